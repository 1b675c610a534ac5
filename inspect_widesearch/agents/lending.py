"""Lends the task's tools to agents from elsewhere.

A solver finds them in `state.tools`. An Inspect *agent*, such as `react()`, sees only the tools that it
was created with, and no hook or model wrapper can add to them. So it is created a second time, with ours.
"""

import inspect
import re
from collections.abc import Callable
from contextvars import ContextVar
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from inspect_ai.agent import Agent
from inspect_ai.log import EvalSpec
from inspect_ai.tool import Tool, ToolSource

from inspect_widesearch._inspect.running import agent_function, create_agent
from inspect_widesearch.agents.functions import Function
from inspect_widesearch.errors import InputError

trial_tools: ContextVar[list[Tool] | None] = ContextVar("widesearch_tools", default=None)
"""None outside a trial of one of this package's tasks."""
equipped_agent: ContextVar[Agent | None] = ContextVar("widesearch_agent", default=None)
"""What runs in place of the agent that the user named."""


class TaskTools(ToolSource):
    async def tools(self) -> list[Tool]:
        if (tools := trial_tools.get()) is None:
            raise InputError(
                "task_tools() has tools only while one of inspect_widesearch's tasks runs a trial: ask for "
                "them inside your agent or solver. To search and fetch anywhere else, use open_web()."
            )
        return list(tools)

    async def functions(self) -> list[Function]:
        """The same tools for an agent of another framework, as under `agent_bridge`."""
        return [Function.of(tool) for tool in await self.tools()]


def task_tools() -> TaskTools:
    """The running sample's tools, for an agent that takes its own: `react(tools=[task_tools(), ...])`."""
    return TaskTools()


def equip_agent(run: EvalSpec) -> None:
    """For `--solver react` and its like. Raises InputError if the second agent might not be the user's."""
    equipped_agent.set(None)
    name, arguments = (run.solver or "").rpartition("@")[2], run.solver_args_passed or {}
    function = agent_function(name) if name and "tools" not in arguments else None
    # A solver is not found among the agents, and an agent with no `tools` argument brings its own.
    if not function or not _takes_tools(function):
        return
    fix = f"{run.solver} has no tools. Create it with tools=[inspect_widesearch.task_tools()]."
    # Of an agent that was made in Python, the log has every argument. Of a named one, only those given.
    if "tools" in (run.solver_args or {}):
        hints = get_type_hints(function)
        if lost := [key for key, value in arguments.items() if not _is_as_given(value, hints.get(key, Any))]:
            raise InputError(f"{fix} It cannot be given them here without losing `{lost[0]}`.")
    try:
        equipped_agent.set(create_agent(name, {**arguments, "tools": [task_tools()]}))
    except Exception as error:
        if "argument 'tools'" not in str(error):
            raise InputError(fix) from error


def _takes_tools(function: Callable[..., Any]) -> bool:
    parameters = inspect.signature(function).parameters.values()
    return any(p.name == "tools" or p.kind is p.VAR_KEYWORD for p in parameters)


def _is_as_given(recorded: object, hint: Any) -> bool:
    """Inspect records a function or an object by its name: `react(on_continue=f)` becomes "f".

    So a single word is taken at face value only where the parameter's type leaves no doubt.
    """
    if not isinstance(recorded, str):
        return not isinstance(recorded, list | dict)
    if not re.fullmatch(r"<?\w+>?", recorded):
        return True
    kinds = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    if any(get_origin(kind) is Literal and recorded in get_args(kind) for kind in kinds):
        return True
    # A named tuple, such as AgentPrompt, is recorded as a list.
    return all(isinstance(k, type) and issubclass(k, (str, int, float, tuple, NoneType)) for k in kinds)
