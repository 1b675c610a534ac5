"""How Inspect's own agents are built, and how it records anyone's.

An agent sees only the tools that it was created with, and no hook or model wrapper can add to them.
"""

import inspect
import re
from collections.abc import Awaitable, Callable, Sequence
from types import NoneType, UnionType
from typing import Any, Literal, Union, cast, get_args, get_origin, get_type_hints

from inspect_ai._util.registry import (
    create_registry_object,
    is_registry_object,
    registry_lookup,
    registry_params,
)
from inspect_ai.agent import Agent
from inspect_ai.log import EvalSpec
from inspect_ai.model import ModelOutput, get_model
from inspect_ai.solver import Generate, Solver, TaskState
from inspect_ai.util import registry_info

from inspect_widesearch._inspect.models import intercepting


async def run_basic_agent(
    agent: Solver, state: TaskState, generate: Generate, reply: Callable[[], Awaitable[ModelOutput]]
) -> None:
    """Run a `basic_agent` that takes each of its replies from `reply`, and not from the model."""

    async def respond(input: Any, *args: Any, **kwargs: Any) -> ModelOutput:
        # It sends the state's own list. Any other request is a tool's, such as one to sift its results.
        return await (reply() if input is state.messages else get_model().generate(input, *args, **kwargs))

    with intercepting(get_model(), respond):
        # Called as a chain, each step gets a span, and the viewer draws the lead as a sub-agent.
        for step in cast(Sequence[Solver], agent):
            await step(state, generate)


def tools_of_bare_react(step: Solver) -> list[Any] | None:
    """For a step that is `react()` without `tools`: the list from which it takes them at each turn."""
    if not is_registry_object(step) or registry_info(step).name != "inspect_ai/react":
        return None
    if registry_params(step).get("tools") is not None:
        return None
    return cast(list[Any], _enclosed(_enclosed(step, "agent"), "tools"))


def _enclosed(function: Callable[..., Any], name: str) -> Any:
    return inspect.getclosurevars(inspect.unwrap(function)).nonlocals[name]


def agent_function(run: EvalSpec) -> Callable[..., Any] | None:
    """The `@agent` function that the run names as its solver, if it names one."""
    function = registry_lookup("agent", _solver_name(run)) if run.solver else None
    return function if callable(function) else None


def create_again(run: EvalSpec, **more: Any) -> Agent:
    """As `--solver` does. The public `registry_create` cannot pass on an argument called `name`."""
    arguments = {**(run.solver_args_passed or {}), **more}
    return cast(Agent, create_registry_object("agent", _solver_name(run), arguments))


def unrecorded_arguments(run: EvalSpec) -> list[str]:
    """Of an agent with a `tools` parameter: those that `create_again` might not pass as they were given."""
    # Of an agent that was made in Python, the log has every argument. Of a named one, only those given.
    if "tools" not in (run.solver_args or {}):
        return []
    hints, passed = get_type_hints(agent_function(run)), run.solver_args_passed or {}
    return [name for name, value in passed.items() if not _is_as_given(value, hints.get(name, Any))]


def _solver_name(run: EvalSpec) -> str:
    return (run.solver or "").rpartition("@")[2]


def _is_as_given(recorded: object, hint: Any) -> bool:
    """Inspect records a function or an object by its name: `check=f` becomes "f".

    So a single word is taken at face value only where the parameter's type leaves no doubt.
    """
    if not isinstance(recorded, str):
        return not isinstance(recorded, list | dict)
    if not re.fullmatch(r"<?\w+>?", recorded):
        return True
    kinds = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    return all(kind in (str, NoneType) or get_origin(kind) is Literal for kind in kinds)
