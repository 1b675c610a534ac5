"""Reads and writes chat messages in OpenAI's form."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from inspect_widesearch.errors import InputError

Message = dict[str, Any]


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: Any
    """The arguments are JSON, as OpenAI gives them, or a mapping, as Hugging Face's parsers do."""


def as_message(message: object) -> Mapping[str, Any]:
    """Return a message as a mapping. The `openai` library gives a reply as a pydantic model."""
    if hasattr(message, "model_dump"):
        message = message.model_dump()
    if not isinstance(message, Mapping):
        raise InputError(f"A chat message is a dict with a `role`, not {message!r:.200}.")
    return message


def text_of(message: Mapping[str, Any]) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(part.get("text") or "" for part in content)


def calls_of(message: Mapping[str, Any]) -> list[ToolCall]:
    return [
        ToolCall(call.get("id", ""), call["function"].get("name"), call["function"].get("arguments"))
        for call in message.get("tool_calls") or ()
    ]


def reply_with(calls: Iterable[ToolCall]) -> Message:
    tool_calls = [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)},
        }
        for call in calls
    ]
    return {"role": "assistant", "content": "", "tool_calls": tool_calls}
