"""Wide-search benchmarks as Inspect AI tasks.

These names, and those that `analysis` and `report` export, are the public interface. The rest may change.
Each is imported when it is first used, so that a program that only grades or searches loads no Inspect.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from inspect_widesearch.agents import closed_book, multi_agent, single_agent, task_tools
    from inspect_widesearch.catalog import (
        deep_wide_search_dataset,
        ko_wide_search_dataset,
        load_problems,
        synthetic_wide_search_dataset,
        wide_search_dataset,
    )
    from inspect_widesearch.errors import InputError, ToolServiceError
    from inspect_widesearch.grading import Grade, Judge, grade
    from inspect_widesearch.grading.problem import Problem
    from inspect_widesearch.grading.tracing import Trace, trace
    from inspect_widesearch.judge import JudgeError, grade_batch, model_judge
    from inspect_widesearch.scoring import over_trials, table_scorer
    from inspect_widesearch.tasks import deep_wide_search, ko_wide_search, synthetic_wide_search, wide_search
    from inspect_widesearch.training import Episode, open_web, training_tasks, trl_environment
    from inspect_widesearch.web import WebError

_MODULES = {
    "agents": ("closed_book", "multi_agent", "single_agent", "task_tools"),
    "catalog": (
        "deep_wide_search_dataset",
        "ko_wide_search_dataset",
        "load_problems",
        "synthetic_wide_search_dataset",
        "wide_search_dataset",
    ),
    "training": ("Episode", "open_web", "training_tasks", "trl_environment"),
    "errors": ("InputError", "ToolServiceError"),
    "grading": ("Grade", "Judge", "grade"),
    "grading.problem": ("Problem",),
    "grading.tracing": ("Trace", "trace"),
    "judge": ("JudgeError", "grade_batch", "model_judge"),
    "scoring": ("over_trials", "table_scorer"),
    "tasks": ("deep_wide_search", "ko_wide_search", "synthetic_wide_search", "wide_search"),
    "web": ("WebError",),
}

__all__ = [
    "Episode",
    "Grade",
    "InputError",
    "Judge",
    "JudgeError",
    "Problem",
    "ToolServiceError",
    "Trace",
    "WebError",
    "closed_book",
    "deep_wide_search",
    "deep_wide_search_dataset",
    "grade",
    "grade_batch",
    "ko_wide_search",
    "ko_wide_search_dataset",
    "load_problems",
    "model_judge",
    "multi_agent",
    "open_web",
    "over_trials",
    "single_agent",
    "synthetic_wide_search",
    "synthetic_wide_search_dataset",
    "table_scorer",
    "task_tools",
    "trace",
    "training_tasks",
    "trl_environment",
    "wide_search",
    "wide_search_dataset",
]


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
