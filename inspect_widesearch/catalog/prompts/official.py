"""Loads the prompts of the benchmarks' reference code, from a download or from a checkout."""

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
    """Return the prompts for grading under these rules.

    `prompts` is `official`, `builtin`, or the folder of a checkout. The set is named `official` only if it
    was read from the pinned files, and is otherwise named by a digest of its text.
    """
    wanted = source = _BY_RULES.get(rules, JUDGE_PROMPTS)
    if prompts == BUILTIN.name:
        return replace(BUILTIN, **wanted.builtin)  # type: ignore[arg-type]
    checkout = None if prompts == "official" else Path(str(prompts)).expanduser()
    # Only WideSearch's repository has prompts for the agent. With another's checkout, the agent gets ours.
    in_checkout = [
        other for other in _BY_RULES.values() if checkout and (checkout / other.file.path).exists()
    ]
    if (
        checkout
        and in_checkout
        and JUDGE_PROMPTS not in in_checkout
        and not (checkout / AGENT_FILE.path).exists()
    ):
        source = in_checkout[0]
        system: list[str] = []
        rest_is_official = source is wanted
    else:
        system, rest_is_official = AGENT_FILE.read(
            checkout or AGENT_FILE.download(), list(AGENT_PROMPTS.values())
        )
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
        name="official" if pinned and rest_is_official else f"custom-{digest[:12]}",
        system={**BUILTIN.system, **dict(zip(AGENT_PROMPTS, system, strict=False))},
        **judge,
    )


def _takes(template: str, fields: tuple[str, ...]) -> bool:
    """Return whether the template uses each of these fields, and no others."""
    try:
        filled = template.format(**{field: f"\0{field}" for field in fields})
    except (AttributeError, LookupError, TypeError, ValueError):
        return False
    return all(f"\0{field}" in filled for field in fields)
