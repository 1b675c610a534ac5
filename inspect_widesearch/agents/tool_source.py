"""Gives the task's tools to an agent of the user's. A solver finds them in `state.tools`."""

import inspect
import json
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from inspect_ai.agent import Agent, as_solver, react
from inspect_ai.event import ModelEvent
from inspect_ai.log import EvalSpec, transcript
from inspect_ai.model import ChatMessageAssistant, ChatMessageTool, execute_tools
from inspect_ai.solver import Solver
from inspect_ai.tool import Tool, ToolCall, ToolDef, ToolSource

from inspect_widesearch._inspect.agents import (
    agent_function,
    create_again,
    tools_of_bare_react,
    unrecorded_arguments,
)
from inspect_widesearch.errors import InputError

trial_tools: ContextVar[list[Tool] | None] = ContextVar("widesearch_tools", default=None)
"""None outside a trial of one of this package's tasks."""
_equipped_agent: ContextVar[Agent | None] = ContextVar("widesearch_agent", default=None)
"""What runs in place of the agent that the user named."""


@dataclass(frozen=True)
class Function:
    """A tool for an agent that was not written for Inspect."""

    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON schema, which OpenAI's strict mode accepts."""
    tool: Tool = field(repr=False)

    @classmethod
    def of(cls, tool: Tool) -> "Function":
        plain = ToolDef(tool)
        return cls(plain.name, plain.description, plain.parameters.model_dump(exclude_none=True), tool)

    async def call(self, arguments: str | Mapping[str, Any]) -> str:
        """What to show the model, also for a call that failed. `arguments` may be the JSON that it wrote.

        Inspect makes the call, so it is checked, cut to size and put in the transcript as any agent's is.
        """
        try:
            given = dict(json.loads(arguments) if isinstance(arguments, str) else arguments)
        except (ValueError, TypeError) as error:
            return f"Error: the arguments are no JSON object: {error}"
        call = ToolCall(self._id_of(given), self.name, given)
        result, *_ = (
            await execute_tools([ChatMessageAssistant(content="", tool_calls=[call])], [self.tool])
        )[0]
        failure = result.error if isinstance(result, ChatMessageTool) else None
        return f"Error: {failure.message}" if failure else result.text

    def _id_of(self, arguments: dict[str, Any]) -> str:
        """That of the model's own call, by which the viewer and the trace pair a result with it."""
        replies = (e.output for e in reversed(transcript().events) if isinstance(e, ModelEvent))
        calls = (call for reply in replies if reply.choices for call in reply.message.tool_calls or [])
        return next((c.id for c in calls if (c.function, c.arguments) == (self.name, arguments)), uuid4().hex)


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


class _ToolsIfInTrial(ToolSource):
    """It stays in the user's `react()`, which may go on to serve a task that is not ours."""

    async def tools(self) -> list[Tool]:
        return list(trial_tools.get() or ())


def equipped(steps: list[Solver]) -> list[Solver]:
    """The user's steps, in which an agent that was created without tools has the task's."""
    for tools in map(tools_of_bare_react, steps):
        if tools is not None and not any(isinstance(tool, _ToolsIfInTrial) for tool in tools):
            tools.insert(0, _ToolsIfInTrial())
    return [*steps[:-1], as_solver(agent)] if (agent := _equipped_agent.get()) else steps


def equip_agent(run: EvalSpec) -> None:
    """Before a run: create any other agent with a `tools` parameter a second time, with ours.

    Raises InputError if the second might not be the user's.
    """
    _equipped_agent.set(None)
    function = agent_function(run)
    given = "tools" in (run.solver_args_passed or {})
    if not function or function is react or given or not _takes_tools(function):
        return
    fix = f"{run.solver} has no tools. Create it with tools=[inspect_widesearch.task_tools()]."
    if lost := unrecorded_arguments(run):
        raise InputError(f"{fix} It cannot be given them here without losing `{lost[0]}`.")
    try:
        _equipped_agent.set(create_again(run, tools=[task_tools()]))
    except Exception as error:
        # One that takes **kwargs may pass them to react() beside tools of its own.
        if "argument 'tools'" not in str(error):
            raise InputError(fix) from error


def _takes_tools(function: Callable[..., Any]) -> bool:
    parameters = inspect.signature(function).parameters.values()
    return any(p.name == "tools" or p.kind is p.VAR_KEYWORD for p in parameters)
