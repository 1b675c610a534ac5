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

from inspect_widesearch._util.preflight import on_command_line
from inspect_widesearch.errors import InputError

_tools: ContextVar[list[Tool]] = ContextVar("widesearch_tools")
_equipped: ContextVar[Agent | None] = ContextVar("widesearch_agent", default=None)


class _TaskTools(ToolSource):
    async def tools(self) -> list[Tool]:
        return list(_tools.get([]))


def task_tools() -> ToolSource:
    """The running sample's tools, for an agent that takes its own: `react(tools=[task_tools(), ...])`."""
    return _TaskTools()


def equip_agent(run: EvalSpec) -> None:
    """For `--solver react` and its like: create the agent a second time, with `tools=[task_tools()]`."""
    _equipped.set(None)
    arguments = run.solver_args_passed or {}
    if not run.solver or "tools" in arguments:
        return
    fix = f"{run.solver} has no tools. Create it with tools=[inspect_widesearch.task_tools()]."
    try:
        agent = registry_create("agent", run.solver.rpartition("@")[2], **arguments, tools=[task_tools()])
    except Exception as error:
        # A solver is not found among the agents, and an agent with no `tools` argument brings its own.
        if isinstance(error, LookupError) or "argument 'tools'" in str(error):
            return
        raise InputError(fix) from error
    # The log has react(on_continue=print) as on_continue="print", which would make a different agent.
    if not on_command_line() and any(map(_may_stand_for_an_object, arguments.values())):
        raise InputError(fix)
    _equipped.set(agent)


@solver
def lend_tools() -> Solver:
    """Ends a task's setup. An agent that `equip_agent` made runs here, and `completed` skips the first."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        _tools.set(list(state.tools))
        if agent := _equipped.get():
            state = await as_solver(agent)(state, generate)
            state.completed = True
        return state

    return solve


def _may_stand_for_an_object(value: object) -> bool:
    return isinstance(value, list | dict) or bool(isinstance(value, str) and re.fullmatch(r"<?\w+>?", value))
