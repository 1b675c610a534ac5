"""The prompts of the benchmarks' own code, downloaded or read from a checkout."""

import hashlib
from dataclasses import replace
from pathlib import Path

from inspect_widesearch.catalog.prompts.builtin import BUILTIN, PromptSet
from inspect_widesearch.catalog.table import BENCHMARKS
from inspect_widesearch.catalog.wide_search import AGENT_FILE, AGENT_PROMPTS, JUDGE_PROMPTS
from inspect_widesearch.errors import InputError

_BY_RULES = {b.rules: b.judge_prompts for b in BENCHMARKS.values() if b.judge_prompts}
_FIELDS = {
    "align": ("response", "reference"),
    "match": ("criterion", "response"),
    "entity": ("question", "entity", "response"),
}


def load_prompts(prompts: str, rules: str = "official") -> PromptSet:
    """The set named `official` or `builtin`, or the one in a checkout, for grading under these rules."""
    wanted = source = _BY_RULES.get(rules, JUDGE_PROMPTS)
    if prompts == BUILTIN.name:
        return replace(BUILTIN, **wanted.builtin)  # type: ignore[arg-type]
    checkout = None if prompts == "official" else Path(str(prompts)).expanduser()
    # Only WideSearch's repository has prompts for the agent. With a checkout of another's, ours serve.
    held = [other for other in _BY_RULES.values() if checkout and (checkout / other.file.path).exists()]
    if checkout and held and JUDGE_PROMPTS not in held and not (checkout / AGENT_FILE.path).exists():
        source = held[0]
        system: list[str] = []
        also_pinned = source is wanted
    else:
        system, also_pinned = AGENT_FILE.read(checkout or AGENT_FILE.download(), list(AGENT_PROMPTS.values()))
    names = source.names
    texts, pinned = source.file.read(checkout or source.file.download(), list(names.values()))
    judge = dict(zip(names, texts, strict=True))
    for part, fields in _FIELDS.items():
        if part in judge and not _takes(judge[part], fields):
            listed = " and ".join(f"{{{field}}}" for field in fields)
            raise InputError(
                f"{names[part]} in {prompts} must have the fields {listed} and no others. "
                "Double any other brace."
            )
    digest = hashlib.sha256(repr([*system, *texts]).encode()).hexdigest()
    return PromptSet(
        name="official" if pinned and also_pinned else f"custom-{digest[:12]}",
        system={**BUILTIN.system, **dict(zip(AGENT_PROMPTS, system, strict=False))},
        **judge,
    )


def _takes(template: str, fields: tuple[str, ...]) -> bool:
    try:
        filled = template.format(**{field: f"\0{field}" for field in fields})
    except (AttributeError, LookupError, TypeError, ValueError):
        return False
    return all(f"\0{field}" in filled for field in fields)
