"""Finds out what Inspect knows about a run and does not tell a task, from stack frames, tasks and spans."""

import asyncio
import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from inspect_ai.event import Event, SpanBeginEvent
from inspect_ai.log import EvalLog, EvalSpec
from inspect_ai.solver import Solver
from inspect_ai.util import sample_limits

from inspect_widesearch._inspect.probing import changed_inspect

FINDING_THE_SOLVER = "find the solver that the run names"


def run_being_retried() -> EvalSpec | None:
    """Return the header of the log for which `eval-retry` is calling a task function, or else None.

    If Inspect changes, this returns None, and the `Supervisor` finds a log of another version a little later.
    """
    for variables in _variables_of_callers("resolve_previous_tasks"):
        log = getattr(variables.get("previous_task"), "log", None)
        if isinstance(log, EvalLog):
            return log.eval
    return None


def later_steps() -> list[Solver]:
    """Return the steps that follow the calling step of a task's setup. The user's solver is among them."""
    # `Plan` is deprecated, so a later Inspect may not have it.
    with suppress(ImportError):
        from inspect_ai.solver import Plan

        for variables in _variables_of_callers("__call__"):
            plan = variables.get("self")
            if isinstance(plan, Plan) and "index" in variables:
                return plan.steps[variables["index"] + 1 :]
    raise changed_inspect(FINDING_THE_SOLVER)


def when_trial_ends(callback: Callable[[], None]) -> None:
    """Call `callback` when the trial that `EarlyStopping.schedule_sample` is scheduling has ended.

    Inspect reports no trial that ends without a score, but it runs each trial in an asyncio task of its own.
    Under trio there is no such task, and the callback is never called.
    """
    with suppress(RuntimeError):
        if task := asyncio.current_task():
            task.add_done_callback(lambda _: callback())


def trial_is_running() -> bool:
    """Tell a scorer whether it is scoring a live trial, and not a trial from a log."""
    try:
        sample_limits()
    except RuntimeError:
        return False
    return True


def starts_solving(event: Event) -> bool:
    return isinstance(event, SpanBeginEvent) and event.type == "solvers"


def starts_scoring(event: Event) -> bool:
    return isinstance(event, SpanBeginEvent) and event.type == "scorers"


def _variables_of_callers(function: str) -> Iterator[dict[str, Any]]:
    """Yield the local variables of each calling function of this name, the nearest first."""
    frame = inspect.currentframe()
    while frame:
        if frame.f_code.co_name == function:
            yield frame.f_locals
        frame = frame.f_back
