"""What Inspect knows of the run and does not tell a task: it is in its registry and its callers' frames."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any, cast

import click
from inspect_ai._eval.task.task import PreviousTask
from inspect_ai._util.registry import create_registry_object, registry_lookup
from inspect_ai.agent import Agent
from inspect_ai.log import EvalSpec
from inspect_ai.solver import Plan, Solver


def under_inspects_command() -> bool:
    """Whether `inspect` is running this, with every option known, and not some other click program."""
    context = click.get_current_context(silent=True)
    return context is not None and getattr(context.command.callback, "__module__", "").startswith(
        "inspect_ai."
    )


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


def agent_function(name: str) -> Callable[..., Any] | None:
    """The `@agent` function of this name."""
    function = registry_lookup("agent", name)
    return function if callable(function) else None


def create_agent(name: str, arguments: dict[str, Any]) -> Agent:
    """As `--solver` does. The public `registry_create` cannot pass on an argument called `name`."""
    return cast(Agent, create_registry_object("agent", name, arguments))


def _callers(function: str) -> Iterator[dict[str, Any]]:
    """The local variables of each caller of this name, the nearest first."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if frame.f_code.co_name == function:
            yield frame.f_locals
