"""What differs between the two benchmarks' reports, and the results that their papers publish."""

from dataclasses import dataclass

from inspect_widesearch.errors import InputError
from inspect_widesearch.grading import RULES


@dataclass(frozen=True, eq=False)
class Benchmark:
    name: str
    headline: str
    metrics: tuple[str, ...]
    """Those of the paper's table, in its order."""
    set_sizes: tuple[int, ...]
    """The largest set of each group but the last."""
    source: str
    setting: str
    epochs: int
    published: dict[str, dict[str, float]]
    """Percentages by system, and by `metric/statistic`."""


def _rows(columns: str, rows: dict[str, tuple[float | None, ...]]) -> dict[str, dict[str, float]]:
    return {
        system: {name: value for name, value in zip(columns.split(), row, strict=True) if value is not None}
        for system, row in rows.items()
    }


WIDESEARCH = Benchmark(
    name="WideSearch",
    headline="item_f1",
    metrics=("success_rate", "row_f1", "item_f1"),
    set_sizes=(15, 30, 100, 300),
    source="arXiv 2508.07999, table 2",
    setting="all 200 tasks, search tools, the official rules, judged by gpt-4.1-2025-04-14",
    epochs=4,
    published=_rows(
        "success_rate/avg success_rate/pass row_f1/avg row_f1/max item_f1/avg item_f1/max",
        {
            "One person, one attempt": (20.0, None, 69.2, None, 82.4, None),
            "Claude Sonnet 4, multi-agent": (3.6, 6.5, 38.5, 52.2, 62.2, 73.1),
            "OpenAI o3-high, multi-agent": (5.1, 9.5, 37.8, 50.5, 57.3, 68.9),
            "OpenAI o3-high, single agent": (4.5, 9.0, 34.0, 44.1, 52.6, 62.3),
        },
    ),
)

KO_WIDESEARCH = Benchmark(
    name="Ko-WideSearch",
    headline="row_f1",
    metrics=("membership_f1", "column_f1", "row_f1", "success_rate", "parse_rate"),
    set_sizes=(15, 30),
    source="arXiv 2606.27595",
    setting="all 228 tasks and the authors' own scorer",
    epochs=1,
    published=_rows(
        "membership_f1/avg column_f1/avg row_f1/avg success_rate/avg parse_rate/avg",
        {
            "GPT-5.5": (92.8, 74.3, 53.7, 19.3, 98.2),
            "Claude Opus 4.8": (94.1, 75.5, 52.9, 16.2, 99.6),
            "DeepSeek-V4-Pro": (80.4, 63.9, 45.0, 12.3, 87.3),
        },
    ),
)

BENCHMARKS = {benchmark.name: benchmark for benchmark in (WIDESEARCH, KO_WIDESEARCH)}


def benchmark_of(rules: str) -> Benchmark:
    """The benchmark whose metrics a rule set gives."""
    if rules not in RULES:
        raise InputError(f"This release does not know the rule set {rules!r}. Upgrade inspect-widesearch.")
    return next(b for b in BENCHMARKS.values() if set(b.metrics) <= set(RULES[rules].metrics))
