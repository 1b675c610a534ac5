"""Prepares one reply to be sent back to its model, and reads what that reply holds."""

from copy import copy
from dataclasses import is_dataclass
from typing import Any, TypeVar, cast

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ContentText, ModelOutput, StopReason
from pydantic import BaseModel

from inspect_widesearch._util.text import remove_lone_surrogates
from inspect_widesearch.transcript.replies.finish import Finish, finish_of, needs_continuing, was_stopped

T = TypeVar("T")

SUBMIT = "submit"

# These two are keys in a message's metadata, since a message does not otherwise record how it ended.
_CUT_OFF = "cut_off"
_STOPPED = "stopped"

_NO_TEXT = "(no text)"
_INSPECTS_NAMES: dict[Finish, StopReason] = {
    Finish.FILTERED: "content_filter",
    Finish.OVERFLOW: "model_length",
}


def sendable(output: ModelOutput) -> ModelOutput:
    """Return a copy of the output whose message every provider accepts in a later request.

    The message is never empty and holds no lone surrogate. Its metadata records whether it was cut off.
    """
    cut_off = needs_continuing(output)
    if output.empty:
        output = ModelOutput.from_content(output.model, "")
    output = without_lone_surrogates(output)
    finish = finish_of(output)
    message = output.message
    if finish is Finish.MALFORMED_CALL:
        # The provider has rejected these calls, so they neither run nor hold an answer.
        message = message.model_copy(update={"tool_calls": None})

    changes: dict[str, Any] = {}
    if not message.text.strip():
        # Some providers refuse a blank block of text, and others a reply with neither text nor a call.
        content = [part for part in message.content_list if not isinstance(part, ContentText)]
        if message.tool_calls:
            changes["content"] = content if content else ""
        else:
            changes["content"] = [*content, ContentText(text=_NO_TEXT)]
    if cut_off or was_stopped(output):
        changes["metadata"] = {**(message.metadata or {}), _CUT_OFF: cut_off, _STOPPED: was_stopped(output)}

    choice = output.choices[0].model_copy(update={"message": message.model_copy(update=changes)})
    # A user's agent knows a filter or an overflow only by Inspect's name for it.
    choice.stop_reason = _INSPECTS_NAMES.get(finish, choice.stop_reason)
    return output.model_copy(update={"choices": [choice, *output.choices[1:]]})


def is_cut_off(message: ChatMessage) -> bool:
    """Return whether a message from `sendable` is unfinished text, which the model can be asked to finish."""
    return bool((message.metadata or {}).get(_CUT_OFF))


def is_stopped(message: ChatMessage) -> bool:
    """Return whether the provider said that it stopped the model within this message from `sendable`."""
    return bool((message.metadata or {}).get(_STOPPED))


def raw_texts(message: ChatMessage) -> list[str]:
    """Return what a reply passed to `submit`, and then its own text. Blank texts are left out."""
    # An example answer in a task's own input is not the agent's.
    if not isinstance(message, ChatMessageAssistant) or message.source == "input":
        return []
    calls = [call for call in message.tool_calls or [] if call.function == SUBMIT]
    submitted = [value for call in calls for value in call.arguments.values() if isinstance(value, str)]
    return [text for text in [*submitted, message.text] if text.strip() not in ("", _NO_TEXT)]


def without_lone_surrogates(value: T) -> T:
    """Return a copy of the value with the lone surrogates removed from every string inside it.

    JSON can carry half of an emoji, such as `\\ud83d`, and a request that holds one cannot be encoded.
    """
    return cast(T, _cleaned(value))


def _cleaned(value: object) -> object:
    if isinstance(value, str):
        return remove_lone_surrogates(value)
    if isinstance(value, list):
        return list(map(_cleaned, value))
    if isinstance(value, dict):
        return {_cleaned(name): _cleaned(item) for name, item in value.items()}
    if isinstance(value, BaseModel) or is_dataclass(value):
        value = copy(value)
        vars(value).update({name: _cleaned(item) for name, item in vars(value).items()})
    return value
