"""Defines the benchmarks, each as one `Benchmark` in a file of its own, and loads their datasets."""

from inspect_widesearch.catalog.benchmark import Benchmark, Published
from inspect_widesearch.catalog.load import Dataset, load_dataset, load_problems
from inspect_widesearch.catalog.samples import (
    deep_wide_search_dataset,
    ko_wide_search_dataset,
    load_samples,
    synthetic_wide_search_dataset,
    wide_search_dataset,
)
from inspect_widesearch.catalog.table import BENCHMARKS, benchmark_named, benchmark_of

__all__ = [
    "BENCHMARKS",
    "Benchmark",
    "Dataset",
    "Published",
    "benchmark_named",
    "benchmark_of",
    "deep_wide_search_dataset",
    "ko_wide_search_dataset",
    "load_dataset",
    "load_problems",
    "load_samples",
    "synthetic_wide_search_dataset",
    "wide_search_dataset",
]
