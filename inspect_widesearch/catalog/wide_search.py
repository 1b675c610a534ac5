"""Defines WideSearch, which has 200 English and Chinese tasks."""

from inspect_widesearch.catalog.benchmark import BY_LANGUAGE, Benchmark, published
from inspect_widesearch.catalog.datasets import plain
from inspect_widesearch.catalog.reference import JudgePrompts, ReferenceFile
from inspect_widesearch.catalog.signs import SHARED_SIGNS

_CODE = "ByteDance-Seed/WideSearch", "9825ba7b140b71d81b364793f86dabe4cfed6749"
AGENT_FILE = ReferenceFile(
    *_CODE, "src/agent/prompt.py", "1dd4fdc053e85b8314daa79652261d5a7996f3bc2c5d19d80d247c35b3f38fde"
)
AGENT_PROMPTS = {
    ("single", "en"): "default_system_prompt_en",
    ("single", "zh"): "default_system_prompt_zh",
    ("multi", "en"): "multi_agent_default_system_prompt_en",
    ("multi", "zh"): "multi_agent_default_system_prompt_zh",
}
"""This gives, by agent and language, the name of each system prompt in `AGENT_FILE`."""
JUDGE_PROMPTS = JudgePrompts(
    ReferenceFile(
        *_CODE,
        "src/evaluation/metric_utils.py",
        "32d73ed5198aa96f1a902d03814d85412a7e6f7dd5c97f281046e9c6de67e8fb",
    ),
    names={"align": "primary_key_preprocess_prompt", "match": "eval_column_prompt"},
)

_PAPER = "arXiv 2508.07999, table 2"
_SETTING = "all 200 tasks, search tools, the official rules, judged by gpt-4.1-2025-04-14"

WIDE_SEARCH = Benchmark(
    id="wide_search",
    title="WideSearch",
    hubs={"modelscope": "bytedance-community/WideSearch", "huggingface": "ByteDance-Seed/WideSearch"},
    layout=plain.LAYOUT,
    judge_prompts=JUDGE_PROMPTS,
    default_data="modelscope",
    rules="official",
    prompts="official",
    max_steps=50,
    epochs=4,
    headline="item_f1",
    metrics=("success_rate", "row_f1", "item_f1"),
    scopes=BY_LANGUAGE,
    set_sizes=(15, 30, 100, 300),
    published=(
        *published(
            "success_rate/avg row_f1/avg item_f1/avg",
            {"One person, one attempt": (20.0, 69.2, 82.4)},
            trials=1,
            source=_PAPER,
            setting=_SETTING,
        ),
        *published(
            "success_rate/avg success_rate/pass row_f1/avg row_f1/max item_f1/avg item_f1/max",
            {
                "Claude Sonnet 4, multi-agent": (3.6, 6.5, 38.5, 52.2, 62.2, 73.1),
                "OpenAI o3-high, multi-agent": (5.1, 9.5, 37.8, 50.5, 57.3, 68.9),
                "OpenAI o3-high, single agent": (4.5, 9.0, 34.0, 44.1, 52.6, 62.3),
            },
            trials=4,
            source=_PAPER,
            setting=_SETTING,
        ),
        *published(
            "item_f1/avg",
            {"Kimi K2.5, agent swarm": (79.0,)},
            trials=4,
            source="its model card",
            setting="its maker's own tools, 100 steps for the lead and for each sub-agent",
        ),
        *published(
            "item_f1/avg",
            {"Kimi K2.5": (72.7,)},
            trials=4,
            source="its model card",
            setting="its maker's own tools, no context management, an overflow counted as failed",
        ),
        *published(
            "item_f1/avg",
            {"Qwen3.5-397B-A17B": (74.0,)},
            trials=None,
            source="copies of its model card",
            setting="its maker's own tools, a 256k context, no context management",
        ),
    ),
    leak_signs=SHARED_SIGNS,
)
