"""The task's tools as plain functions, for an agent that was not written for Inspect."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import ChatMessageAssistant, ChatMessageTool, execute_tools
from inspect_ai.tool import Tool, ToolCall, ToolDef


@dataclass(frozen=True)
class Function:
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
