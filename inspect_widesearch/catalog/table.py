"""Lists the benchmarks by id, and tells which of them a sample belongs to."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from inspect_widesearch.catalog.benchmark import Benchmark
from inspect_widesearch.catalog.deep_wide_search import DEEP_WIDE_SEARCH
from inspect_widesearch.catalog.ko_wide_search import KO_WIDE_SEARCH
from inspect_widesearch.catalog.synthetic_wide_search import SYNTHETIC_WIDE_SEARCH
from inspect_widesearch.catalog.wide_search import WIDE_SEARCH
from inspect_widesearch.errors import InputError

if TYPE_CHECKING:
    from inspect_ai.log import EvalSpec

BENCHMARKS = {b.id: b for b in (WIDE_SEARCH, KO_WIDE_SEARCH, DEEP_WIDE_SEARCH, SYNTHETIC_WIDE_SEARCH)}


def benchmark_named(name: str) -> Benchmark:
    if name not in BENCHMARKS:
        raise InputError(
            f"There is no benchmark named {name!r}. Choose one of: {', '.join(BENCHMARKS)}. "
            "If a later release wrote the name, upgrade inspect-widesearch."
        )
    return BENCHMARKS[name]


def benchmark_of(metadata: Mapping[str, Any], run: "EvalSpec | None" = None) -> Benchmark:
    """Return the benchmark of the sample with this metadata. `run` is its log's `eval`, if any."""
    if "benchmark" in metadata:
        return benchmark_named(metadata["benchmark"])
    # Version 1 logs do not record it. Both dataset builders named their dataset for the benchmark, but
    # `widesearch score` took the name from the rules, even for Korean tasks graded under `corrected`.
    tiered = "tier" in metadata
    if run and run.model.startswith("imported/") and tiered and metadata.get("language") == "ko":
        return KO_WIDE_SEARCH
    if run and run.dataset.name in BENCHMARKS:
        return BENCHMARKS[run.dataset.name]
    return KO_WIDE_SEARCH if tiered else WIDE_SEARCH
