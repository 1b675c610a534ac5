"""Lends the task's tools to agents from elsewhere.

A solver finds them in `state.tools`. An Inspect *agent*, such as `react()`, sees only the tools that it
was created with, and would otherwise sit the benchmark without any.
"""

import re
from contextvars import ContextVar

from inspect_ai.agent import Agent, as_solver
from inspect_ai.log import EvalSpec
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolSource
from inspect_ai.util import registry_create

from inspect_widesearch.errors import InputError
from inspect_widesearch.preflight import on_command_line

_tools: ContextVar[list[Tool]] = ContextVar("widesearch_tools")
_equipped: ContextVar[Agent | None] = ContextVar("widesearch_agent", default=None)


class _TaskTools(ToolSource):
    async def tools(self) -> list[Tool]:
        return list(_tools.get([]))


def task_tools() -> ToolSource:
    """The running sample's tools, for an agent that takes its own: `react(tools=[task_tools(), ...])`."""
    return _TaskTools()


def equip_agent(run: EvalSpec) -> None:
    """If the run's solver is an agent that takes `tools` and was given none, make it again with the task's."""
    _equipped.set(None)
    arguments = run.solver_args_passed or {}
    if not run.solver or "tools" not in (run.solver_args or {}) or "tools" in arguments:
        return
    try:
        agent = registry_create("agent", run.solver, **arguments, tools=[task_tools()])
    except LookupError:
        return
    # Inspect records a function or an object by its bare name, from which it cannot be made again.
    lossy = [k for k, v in arguments.items() if isinstance(v, str) and re.fullmatch(r"<?\w+>?", v)]
    if lossy and not on_command_line():
        raise InputError(
            f"{run.solver} has no tools. Create it with tools=[inspect_widesearch.task_tools()]."
        )
    _equipped.set(agent)


@solver
def lend_tools() -> Solver:
    """The last step of a task's setup. If `equip_agent` made an agent, it runs in the solver's place."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        _tools.set(list(state.tools))
        if agent := _equipped.get():
            state = await as_solver(agent)(state, generate)
            state.completed = True
        return state

    return solve
