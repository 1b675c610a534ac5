"""The `@task` functions, their options, and the checks before and during a run."""

from inspect_widesearch.tasks.benchmarks import (
    deep_wide_search,
    ko_wide_search,
    synthetic_wide_search,
    wide_search,
)

__all__ = ["deep_wide_search", "ko_wide_search", "synthetic_wide_search", "wide_search"]
