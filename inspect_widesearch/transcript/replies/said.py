"""What an agent said: each reply in a form that can be sent back, and its texts made whole."""

from collections.abc import Sequence
from copy import copy
from dataclasses import is_dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar, cast

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ContentText, ModelOutput, StopReason
from pydantic import BaseModel

from inspect_widesearch.grading import has_table
from inspect_widesearch.transcript.replies.escapes import Unescaped, unescape, unescape_rest
from inspect_widesearch.transcript.replies.finish import Finish, broke_off, finish_of
from inspect_widesearch.transcript.replies.joining import join

T = TypeVar("T")

SUBMIT = "submit"

_CUT_OFF = "cut_off"
_NOTHING = "(no text)"
_INSPECTS_NAMES: dict[Finish, StopReason] = {
    Finish.FILTERED: "content_filter",
    Finish.OVERFLOW: "model_length",
}


class Saying(NamedTuple):
    written: str
    whole: str
    """Unescaped, and joined to the cut-off replies that it goes on from."""


def said(messages: Sequence[ChatMessage]) -> list[str]:
    """What the agent submitted or wrote, latest first."""
    return [saying.whole for reply in reversed(sayings(messages)) for saying in reply]


def last_table(messages: Sequence[ChatMessage]) -> str | None:
    """The latest text that holds a table."""
    return next(filter(has_table, said(messages)), None)


def sayings(messages: Sequence[ChatMessage]) -> list[list[Saying]]:
    """For each reply in turn, what it submitted and then what it wrote."""
    replies: list[list[Saying]] = []
    unfinished: Unescaped | None = None
    continued: dict[str, Unescaped] = {}
    for message in messages:
        if not isinstance(message, ChatMessageAssistant):
            continue
        texts, cut_off = written(message), is_cut_off(message)
        if not texts and not message.tool_calls:
            continue
        # A model that wrote the rest of a table may go on to submit that rest alone.
        wholes = [continued.get(text.strip()) or unescape(text) for text in texts]
        # Beside a call, words without a table, such as "see above", are no part of the answer.
        rest = [n for n, text in enumerate(texts) if not message.tool_calls or "|" in text or has_table(text)]
        if unfinished and rest:
            part = texts[rest[0]]
            wholes[rest[0]] = continued[part.strip()] = _joined(unfinished, part, cut_off)
        unfinished = wholes[-1] if cut_off else None
        replies.append([Saying(text, whole.text) for text, whole in zip(texts, wholes, strict=True)])
    return replies


def written(message: ChatMessage) -> list[str]:
    # An example answer in a task's own input is not the agent's.
    if not isinstance(message, ChatMessageAssistant) or message.source == "input":
        return []
    calls = [call for call in message.tool_calls or [] if call.function == SUBMIT]
    texts = [*(value for call in calls for value in call.arguments.values()), message.text]
    return [text for text in texts if isinstance(text, str) and text.strip() not in ("", _NOTHING)]


# After each part of a long reply, the loop joins all the parts again.
@lru_cache(maxsize=256)
def _joined(unfinished: Unescaped, part: str, more: bool) -> Unescaped:
    head, tail = unescape_rest(unfinished, part)
    return Unescaped(join(head, tail.text, more), tail.times)


def is_cut_off(message: ChatMessage) -> bool:
    """Whether a reply that went through `usable` is text that the model had not finished."""
    return bool((message.metadata or {}).get(_CUT_OFF))


def usable(output: ModelOutput) -> ModelOutput:
    """A copy that every provider takes back: not empty, and without half a character."""
    cut_off = broke_off(output)
    output = without_half_characters(ModelOutput.from_content(output.model, "") if output.empty else output)
    finish = finish_of(output)
    message = output.message
    if finish is Finish.MALFORMED_CALL:
        # The provider has rejected these calls, so they neither run nor hold an answer.
        message = message.model_copy(update={"tool_calls": None})
    changes: dict[str, Any] = {}
    if not message.text.strip():
        # Some providers refuse a blank block of text, and others a reply with neither text nor a call.
        kept = [part for part in message.content_list if not isinstance(part, ContentText)]
        changes["content"] = (kept or "") if message.tool_calls else [*kept, ContentText(text=_NOTHING)]
    if cut_off:
        changes["metadata"] = {**(message.metadata or {}), _CUT_OFF: True}
    choice = output.choices[0].model_copy(update={"message": message.model_copy(update=changes)})
    # A user's agent knows a filter or an overflow only by Inspect's name for it.
    choice.stop_reason = _INSPECTS_NAMES.get(finish, choice.stop_reason)
    return output.model_copy(update={"choices": [choice, *output.choices[1:]]})


def without_half_characters(value: T) -> T:
    """JSON can carry half of an emoji, such as `\\ud83d`, which no request can then be encoded with."""
    return cast(T, _mended(value))


def _mended(value: object) -> object:
    if isinstance(value, str) and not value.isascii():
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    if isinstance(value, list):
        return list(map(_mended, value))
    if isinstance(value, dict):
        return {_mended(name): _mended(item) for name, item in value.items()}
    if isinstance(value, BaseModel) or is_dataclass(value):
        value = copy(value)
        vars(value).update({name: _mended(item) for name, item in vars(value).items()})
    return value
