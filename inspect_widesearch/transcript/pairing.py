"""Arranges an imported conversation so that `inspect view` draws every tool's result.

The viewer draws a result only under its call, and looks for the call only in the last message before the
result that is not itself a result.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import uuid4

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageTool
from inspect_ai.tool import ToolCall, ToolCallContent

_UNRECORDED = ToolCallContent(title="A result whose call was not recorded", format="text")


@dataclass
class _Turn:
    """A message, and the results that the viewer draws under its calls."""

    message: ChatMessage
    results: list[ChatMessageTool] = field(default_factory=list)

    @property
    def calls(self) -> list[ToolCall]:
        return (self.message.tool_calls or []) if self.message.role == "assistant" else []

    def has_call(self, call_id: str | None) -> bool:
        return any(call.id == call_id for call in self.calls)


def pair_results_with_calls(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    """Return the conversation with each result after the message that holds its call.

    Calls that were made together share one message. A result whose call is missing gets a call with no
    arguments, whose title says so. A conversation that is already in this form keeps it.
    """
    turns: list[_Turn] = []
    # Some servers give every call the same id, so several turns may be waiting for a result with one id.
    waiting: dict[str | None, list[_Turn]] = {}
    latest_call: dict[str | None, ToolCall] = {}
    seen: set[tuple[str | None, str]] = set()
    for message in messages:
        if not isinstance(message, ChatMessageTool):
            turn = _Turn(message)
            calls = turn.calls
            if len(calls) == 1 and not message.text and turns and _is_still_calling(turns[-1], calls[0]):
                turn = turns[-1]
                turn.message = turn.message.model_copy(update={"tool_calls": turn.calls + calls})
            else:
                turns.append(turn)
            for call in calls:
                waiting.setdefault(call.id, []).append(turn)
                latest_call[call.id] = call
            continue

        call_id = message.tool_call_id
        if waiting.get(call_id):
            waiting[call_id].pop(0).results.append(message)
        elif (call_id, message.text) in seen and call_id is not None:
            # This repeats a result that is drawn already.
            turns[-1].results.append(message)
        else:
            # A further result of a call is drawn under a copy of that call.
            call = latest_call.get(call_id) or _unrecorded_call(message)
            result = message.model_copy(update={"tool_call_id": call.id})
            turns.append(_Turn(ChatMessageAssistant(content="", tool_calls=[call]), [result]))
        seen.add((call_id, message.text))
    return [message for turn in turns for message in (turn.message, *turn.results)]


def _is_still_calling(turn: _Turn, call: ToolCall) -> bool:
    """Return whether `call` can join this turn. The viewer cannot tell apart two calls with one id in it."""
    return bool(turn.calls) and not turn.results and not turn.has_call(call.id)


def _unrecorded_call(result: ChatMessageTool) -> ToolCall:
    # "a tool" is also the name that the transcript's reader gives to a tool that it cannot identify.
    return ToolCall(result.tool_call_id or uuid4().hex, result.function or "a tool", {}, view=_UNRECORDED)
