"""What Inspect knows of the run and does not tell a task, though its frames, tasks and spans show it."""

import asyncio
import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import FrameType
from typing import Any

from inspect_ai._eval.task.task import PreviousTask
from inspect_ai.event import Event, SpanBeginEvent
from inspect_ai.log import EvalSpec
from inspect_ai.solver import Plan, Solver
from inspect_ai.util import sample_limits


def run_being_retried() -> EvalSpec | None:
    """For a task function: the header of the log that `eval-retry` is creating the task for."""
    previous = (names.get("previous_task") for names in _callers("resolve_previous_tasks"))
    return next((task.log.eval for task in previous if isinstance(task, PreviousTask)), None)


def later_steps() -> list[Solver]:
    """For a step of a task's setup: the steps after it. The solver that the user named is among them."""
    for names in _callers("__call__"):
        if isinstance(plan := names.get("self"), Plan):
            return plan.steps[names["index"] + 1 :]
    return []


def when_trial_ends(callback: Callable[[], None]) -> None:
    """For `EarlyStopping.schedule_sample`. Inspect reports no scoreless trial, but each has its own task.

    Under trio there is no asyncio task, and nothing is called.
    """
    with suppress(RuntimeError):
        if task := asyncio.current_task():
            task.add_done_callback(lambda _: callback())


def trial_is_running() -> bool:
    """For a scorer. It is not when a log is scored again."""
    try:
        sample_limits()
    except RuntimeError:
        return False
    return True


def starts_solving(event: Event) -> bool:
    return isinstance(event, SpanBeginEvent) and event.type == "solvers"


def starts_scoring(event: Event) -> bool:
    return isinstance(event, SpanBeginEvent) and event.type == "scorers"


def _callers(function: str) -> Iterator[dict[str, Any]]:
    """The local variables of each caller of this name, the nearest first."""
    return (frame.f_locals for frame in _frames() if frame.f_code.co_name == function)


def _frames() -> Iterator[FrameType]:
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        yield frame
