"""Defines Ko-WideSearch, which has 228 Korean tasks in three tiers."""

from inspect_widesearch.catalog.benchmark import BY_TIER, Benchmark, published
from inspect_widesearch.catalog.datasets import sealed
from inspect_widesearch.catalog.signs import SHARED_SIGNS

KO_WIDE_SEARCH = Benchmark(
    id="ko_wide_search",
    title="Ko-WideSearch",
    hubs={"huggingface": "Minbyul/Ko-widesearch"},
    layout=sealed.LAYOUT,
    default_data="huggingface",
    rules="ko",
    prompts="builtin",
    max_steps=30,
    epochs=1,
    headline="row_f1",
    metrics=("membership_f1", "column_f1", "row_f1", "success_rate", "parse_rate"),
    scopes=BY_TIER,
    set_sizes=(15, 30),
    published=published(
        "membership_f1/avg column_f1/avg row_f1/avg success_rate/avg parse_rate/avg",
        {
            "GPT-5.5": (92.8, 74.3, 53.7, 19.3, 98.2),
            "Claude Opus 4.8": (94.1, 75.5, 52.9, 16.2, 99.6),
            "DeepSeek-V4-Pro": (80.4, 63.9, 45.0, 12.3, 87.3),
        },
        trials=1,
        source="arXiv 2606.27595",
        setting="all 228 tasks and the authors' own scorer",
    ),
    leak_signs=SHARED_SIGNS,
)
