"""The prompts of the benchmarks' own code, downloaded or read from a checkout."""

import hashlib
from dataclasses import replace
from pathlib import Path

from inspect_widesearch.catalog.prompts.builtin import BUILTIN, STRICTNESS, PromptSet
from inspect_widesearch.catalog.prompts.reference import ReferenceFile
from inspect_widesearch.errors import InputError

_WIDESEARCH = "ByteDance-Seed/WideSearch", "9825ba7b140b71d81b364793f86dabe4cfed6749"
AGENT = ReferenceFile(
    *_WIDESEARCH, "src/agent/prompt.py", "1dd4fdc053e85b8314daa79652261d5a7996f3bc2c5d19d80d247c35b3f38fde"
)
JUDGE = ReferenceFile(
    *_WIDESEARCH,
    "src/evaluation/metric_utils.py",
    "32d73ed5198aa96f1a902d03814d85412a7e6f7dd5c97f281046e9c6de67e8fb",
)
DEEP_JUDGE = ReferenceFile(
    "AIDC-AI/Marco-Search-Agent",
    "ee329e98f92b51bd797785f648c7c4e42e678ad7",
    "Marco-DeepResearch-Family/DeepWideSearch/eval/evaluation/metric_utils.py",
    "925423496397ebabbcc1712de52f469916703837793bcf5741576477432c2bef",
)

# What each prompt is called in those files.
_SYSTEM = {
    ("single", "en"): "default_system_prompt_en",
    ("single", "zh"): "default_system_prompt_zh",
    ("multi", "en"): "multi_agent_default_system_prompt_en",
    ("multi", "zh"): "multi_agent_default_system_prompt_zh",
}
_JUDGE = {"align": "primary_key_preprocess_prompt", "match": "eval_column_prompt"}
_DEEP_JUDGE = _JUDGE | {
    "entity": "get_entity_acc_llm_as_a_judge_template()",
    "strictness": "llm_judge_column:criterion+=",
}
_FIELDS = {
    "align": ("response", "reference"),
    "match": ("criterion", "response"),
    "entity": ("question", "entity", "response"),
}


def load_prompts(prompts: str, rules: str = "official") -> PromptSet:
    """The set named `official` or `builtin`, or the one in a checkout, for grading under these rules."""
    deep = rules == "deep"
    if prompts == BUILTIN.name:
        return replace(BUILTIN, strictness=STRICTNESS) if deep else BUILTIN
    checkout = None if prompts == "official" else Path(str(prompts)).expanduser()
    # DeepWideSearch's repository has no prompt for the agent, so with a checkout of it alone ours serve.
    deep_alone = checkout and (checkout / DEEP_JUDGE.path).exists() and not (checkout / AGENT.path).exists()
    file, names = (DEEP_JUDGE, _DEEP_JUDGE) if deep or deep_alone else (JUDGE, _JUDGE)
    texts, pinned = file.read(checkout or file.download(), list(names.values()))
    system, also_pinned = (
        ([], deep) if deep_alone else AGENT.read(checkout or AGENT.download(), list(_SYSTEM.values()))
    )
    judge = dict(zip(names, texts, strict=True))
    for part, fields in _FIELDS.items():
        if part in judge and not _takes(judge[part], fields):
            wanted = " and ".join(f"{{{field}}}" for field in fields)
            raise InputError(
                f"{names[part]} in {prompts} must have the fields {wanted} and no others. "
                "Double any other brace."
            )
    digest = hashlib.sha256(repr([*system, *texts]).encode()).hexdigest()
    return PromptSet(
        name="official" if pinned and also_pinned else f"custom-{digest[:12]}",
        system={**BUILTIN.system, **dict(zip(_SYSTEM, system, strict=False))},
        **judge,
    )


def _takes(template: str, fields: tuple[str, ...]) -> bool:
    try:
        filled = template.format(**{field: f"\0{field}" for field in fields})
    except (AttributeError, LookupError, TypeError, ValueError):
        return False
    return all(f"\0{field}" in filled for field in fields)
