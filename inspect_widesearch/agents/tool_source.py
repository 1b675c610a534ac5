"""Gives the task's tools to an agent that takes them as an argument. A solver finds them in `state.tools`."""

import json
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any
from uuid import uuid4

from inspect_ai.hooks import BeforeModelGenerate, Hooks, hooks
from inspect_ai.model import ChatMessageAssistant, ChatMessageTool, execute_tools
from inspect_ai.tool import Tool, ToolCall, ToolDef, ToolSource

from inspect_widesearch.errors import InputError
from inspect_widesearch.tools.schema import lenient
from inspect_widesearch.transcript import id_of_latest_call


@dataclass
class TrialTools:
    """The tools that the task's setup made for one trial."""

    tools: list[Tool]
    taken: bool = False
    """Whether the agent has asked for them through `task_tools()`."""

    @cached_property
    def definitions(self) -> list[ToolDef]:
        return [ToolDef(tool) for tool in self.tools]

    @cached_property
    def lenient_copies(self) -> list[Tool]:
        return [lenient(tool) for tool in self.tools]


trial_tools: ContextVar[TrialTools | None] = ContextVar("widesearch_tools", default=None)
"""The running trial's tools, or None outside a trial of one of this package's tasks."""


@dataclass(frozen=True)
class Function:
    """A tool for an agent that was not written for Inspect."""

    name: str
    description: str
    parameters: dict[str, Any]
    """The JSON schema of the arguments, in a form that OpenAI's strict mode accepts."""
    tool: Tool = field(repr=False)

    @classmethod
    def of(cls, tool: Tool) -> "Function":
        plain = ToolDef(tool)
        return cls(plain.name, plain.description, plain.parameters.model_dump(exclude_none=True), tool)

    async def call(self, arguments: str | Mapping[str, Any]) -> str:
        """Run the tool, and return the text to show the model, which may be an error message.

        `arguments` is a mapping, or the JSON that the model wrote. Inspect makes the call, so the call is
        checked, cut to size and put in the transcript like any other agent's.
        """
        try:
            given = dict(json.loads(arguments) if isinstance(arguments, str) else arguments)
        except (ValueError, TypeError) as error:
            return f"Error: the arguments are no JSON object: {error}"
        # The viewer and the trace pair a result with the model's own call by its id.
        call = ToolCall(id_of_latest_call(self.name, given) or uuid4().hex, self.name, given)
        executed = await execute_tools([ChatMessageAssistant(content="", tool_calls=[call])], [self.tool])
        result = executed.messages[0]
        failure = result.error if isinstance(result, ChatMessageTool) else None
        return f"Error: {failure.message}" if failure else result.text


class TaskTools(ToolSource):
    """The running trial's tools, in the forms that different kinds of agent take."""

    async def tools(self) -> list[Tool]:
        """Return the tools for one of Inspect's agents, or for a `BridgedToolsSpec`.

        The sandbox bridge checks a call against the tool's schema exactly as the agent sent it, so these
        schemas let a call leave out optional arguments. The model is still sent the strict ones.
        """
        trial = _take_tools()
        _register_strict_schemas()
        return list(trial.lenient_copies)

    async def functions(self) -> list[Function]:
        """Return the same tools for an agent of another framework, such as one under `agent_bridge`."""
        return [Function.of(tool) for tool in _take_tools().tools]


def task_tools() -> TaskTools:
    """Return the running trial's tools, for an agent that takes its own: `react(tools=[task_tools()])`."""
    return TaskTools()


def _take_tools() -> TrialTools:
    trial = trial_tools.get()
    if trial is None:
        raise InputError(
            "task_tools() has tools only while one of inspect_widesearch's tasks runs a trial: ask for "
            "them inside your agent or solver. To search and fetch anywhere else, use open_web()."
        )
    trial.taken = True
    return trial


class _StrictSchemas(Hooks):
    """Puts the strict schemas back into each request that offers the task's tools, to whichever model."""

    def enabled(self) -> bool:
        trial = trial_tools.get()
        return trial is not None and trial.taken

    async def on_before_model_generate(self, data: BeforeModelGenerate) -> None:
        trial = trial_tools.get()
        for ours in trial.definitions if trial else ():
            for offered in data.tools:
                # A command-line agent offers `fetch` under a name such as `mcp__web__fetch`.
                if offered.name.endswith(ours.name) and offered.description == ours.description:
                    offered.parameters = ours.parameters.model_copy(deep=True)


@cache
def _register_strict_schemas() -> None:
    # This is not done on import, because Inspect would then announce the hook at the start of every eval.
    hooks("strict_schemas", "Sends the task's tools with schemas that strict providers accept.")(
        _StrictSchemas
    )
