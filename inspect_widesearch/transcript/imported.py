"""Turns an imported answer's `messages` into Inspect's, so that they can be read as any trial's are.

Inspect's own converters each take one vendor's format whole, and fetch the images that it names. These are
anyone's records, often trimmed, so only text is taken, and what cannot be read is marked as hidden.
"""

import json
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import Any

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageTool, ChatMessageUser, ContentData
from inspect_ai.tool import ToolCall

from inspect_widesearch.transcript.pairing import pair_results_with_calls
from inspect_widesearch.transcript.replies import without_lone_surrogates


class MessageStore:
    """Keeps transcripts on disk until their turn: those of one file can be gigabytes."""

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115 (it goes with the last answer that refers to it)

    def put(self, messages: list[Any]) -> int:
        place = self._file.seek(0, 2)
        self._file.write(json.dumps(messages, default=str).encode() + b"\n")
        return place

    def get(self, place: int) -> list[ChatMessage]:
        self._file.seek(place)
        return as_messages(without_lone_surrogates(json.loads(self._file.readline())))


def as_messages(records: list[Any]) -> list[ChatMessage]:
    messages = [message for record in records for message in _read(record)]
    names = {c.id: c.function for m in messages if m.role == "assistant" for c in m.tool_calls or ()}
    for message in messages:
        if message.role == "tool":
            message.function = names.get(message.tool_call_id or "")
    return pair_results_with_calls(messages)


def _read(record: Any, role: str = "") -> Iterator[ChatMessage]:
    """Read a message, or a part of the content of a message that has this role."""
    match record:
        case (
            None
            | ""
            | {"role": "system" | "developer"}
            | {"type": "thinking" | "redacted_thinking" | "reasoning"}
        ):
            pass
        case str(text) | {"type": "text" | "input_text" | "output_text", "text": str(text)} if role:
            yield ChatMessageAssistant(content=text) if role == "assistant" else ChatMessageUser(content=text)
        # OpenAI's chat completions. The reference harness's results have the id and no role.
        case {"role": "tool"} | {"tool_call_id": _, "content": _}:
            yield from _result(record.get("tool_call_id"), record.get("content"))
        case {"function": {"name": name, **function}}:
            yield _call(record.get("id"), name, function.get("arguments"))
        # OpenAI's responses.
        case {"type": "function_call", "name": name}:
            yield _call(record.get("call_id"), name, record.get("arguments"))
        case {"type": "function_call_output"}:
            yield from _result(record.get("call_id"), record.get("output"))
        # Anthropic's messages.
        case {"type": "tool_use", "name": name}:
            yield _call(record.get("id"), name, record.get("input"))
        case {"type": "tool_result"}:
            yield from _result(record.get("tool_use_id"), record.get("content"))
        # WideSearch's reference harness, in which an assistant's content is a whole step.
        case {"tool_name": name}:
            yield _call(record.get("tool_call_id"), name, record.get("arguments"))
        case {"role": "user" | "assistant"} | {"tool_call_results": _}:
            for field in ("content", "tool_calls", "tool_call_results"):
                for part in _parts(record.get(field)):
                    yield from _read(part, record.get("role", role))
        case _:
            yield _hidden()


def _call(call_id: object, name: object, arguments: object) -> ChatMessage:
    try:
        given = json.loads(arguments) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        given = arguments
    call = ToolCall(str(call_id), str(name), given if isinstance(given, dict) else {"arguments": given})
    return ChatMessageAssistant(content="", tool_calls=[call])


def _result(call_id: object, content: object) -> Iterator[ChatMessage]:
    texts = []
    for part in _parts(content):
        match part:
            case str(text) | {"text": str(text)}:
                texts.append(text)
            case {"type": "image" | "image_url" | "input_image" | "document" | "input_file"}:
                yield _hidden()
            case _ if part is not None:
                texts.append(json.dumps(part, ensure_ascii=False, indent=0))
    yield ChatMessageTool(content="\n".join(texts), tool_call_id=None if call_id is None else str(call_id))


def _hidden() -> ChatMessage:
    """Stand in for what cannot be read, so that the trace calls a value `unknown` and not `nowhere`."""
    return ChatMessageTool(content=[ContentData(data={"note": "The agent read something that is not kept."})])


def _parts(content: object) -> list[Any]:
    return content if isinstance(content, list) else [content]
