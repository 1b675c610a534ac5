"""Defines DeepWideSearch, which has 220 English and Chinese tasks whose subject must first be found."""

from inspect_widesearch.catalog.benchmark import BY_LANGUAGE, Benchmark, published
from inspect_widesearch.catalog.deep_wide_search.layout import KINDS, LAYOUT
from inspect_widesearch.catalog.deep_wide_search.prompts import JUDGE_PROMPTS
from inspect_widesearch.catalog.signs import ON_A_HUB, SHARED_SIGNS, SLASH, LeakSign, known_copy

DEEP_WIDE_SEARCH = Benchmark(
    id="deep_wide_search",
    title="DeepWideSearch",
    hubs={"huggingface": "AIDC-AI/DeepWideSearch"},
    layout=LAYOUT,
    judge_prompts=JUDGE_PROMPTS,
    default_data="huggingface",
    rules="deep",
    prompts="official",
    max_steps=50,
    epochs=4,
    headline="item_f1",
    metrics=("success_rate", "row_f1", "item_f1", "membership_f1", "entity_accuracy"),
    scopes={"kind": KINDS, **BY_LANGUAGE},
    set_sizes=(15, 30, 100, 300),
    published=published(
        "success_rate/avg success_rate/pass row_f1/avg row_f1/max item_f1/avg item_f1/max "
        "membership_f1/avg membership_f1/max entity_accuracy/avg entity_accuracy/max",
        {
            "WebSailor, Claude Sonnet 4": (2.39, 3.64, 16.88, 24.26, 32.9, 42.35, 42.01, 54.01, 70.91, 80.9),
            "Gemini 2.5 Pro, no agent": (0.9, 1.82, 15.42, 18.96, 32.06, 37.1, 45.27, 52.86, 73.98, 81.82),
            "WebSailor, GPT-5": (0.34, 1.36, 10.97, 16.17, 25.96, 35.65, 37.18, 49.48, 74.32, 85.00),
        },
        trials=4,
        source="arXiv 2510.20168",
        setting="all 220 tasks and the authors' own scorer, judged by gpt-4o",
    ),
    leak_signs=(
        *SHARED_SIGNS,
        LeakSign("a gold file's name", "overall_2025", r"overall_20250916(?:_tables|\.jsonl)"),
        LeakSign("an instance id", "deep2wide_", r"deep2wide_result_\d"),
        # The `deep2wide` questions come from BrowseComp and BrowseComp-ZH, whose answers are the entities.
        known_copy(
            "comp",
            rf"{ON_A_HUB}(?:[\w.-]{{0,60}}[_.-])?browse[_-]?comp(?![a-z])"
            rf"|palin2018{SLASH}browsecomp|browse_comp_test_set",
        ),
    ),
)
