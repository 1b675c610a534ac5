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
from inspect_widesearch.transcript.replies.finish import Finish, broke_off, finish_of, was_stopped
from inspect_widesearch.transcript.replies.joining import join
from inspect_widesearch.transcript.replies.unfinished import without_unfinished_row

T = TypeVar("T")

SUBMIT = "submit"

_CUT_OFF = "cut_off"
_STOPPED = "stopped"
_NOTHING = "(no text)"
_INSPECTS_NAMES: dict[Finish, StopReason] = {
    Finish.FILTERED: "content_filter",
    Finish.OVERFLOW: "model_length",
}


class Saying(NamedTuple):
    written: str
    joined: str
    """The text unescaped, and joined to the cut-off replies that it continues."""
    whole: str
    """The joined text as it is graded, which is without a last row that was cut off."""
    was_cut: bool
    """Whether the text, or a reply that it continues, was cut off."""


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
        # Beside a call, words without a table, such as "see above", are no part of the answer.
        rest = [n for n, text in enumerate(texts) if not message.tool_calls or "|" in text or has_table(text)]
        # A model that was free to go on and added nothing may have finished its last row after all.
        if unfinished and not rest and not cut_off and not _is_stopped(message):
            replies[-1][0] = replies[-1][0]._replace(whole=_graded_part(unfinished, surely_cut=False))
        if not texts and not message.tool_calls:
            continue
        # A model that wrote the rest of a table may go on to submit that rest alone.
        wholes = [continued.get(text.strip()) or unescape(text) for text in texts]
        cut = _position_of_cut_text(message, texts)
        if unfinished and rest:
            part = texts[rest[0]]
            wholes[rest[0]] = continued[part.strip()] = _joined(unfinished, part, rest[0] == cut)
        unfinished = wholes[-1] if cut_off else None
        reply = []
        for position, (text, joined) in enumerate(zip(texts, wholes, strict=True)):
            whole = _graded_part(joined, _is_stopped(message)) if position == cut else joined.text
            reply.append(Saying(text, joined.text, whole, position == cut or text.strip() in continued))
        replies.append(reply)
    return replies


def _position_of_cut_text(message: ChatMessageAssistant, texts: list[str]) -> int | None:
    """Return which of a reply's texts the model was writing when it was cut off, or None if none."""
    if not is_cut_off(message) and not _is_stopped(message):
        return None
    if not message.tool_calls:
        return 0
    # Some servers close the JSON of a call that was cut off, so that half of an answer arrives.
    last_call = message.tool_calls[-1]
    if last_call.function != SUBMIT:
        return None
    return next((n for n, text in enumerate(texts) if text in last_call.arguments.values()), None)


def _graded_part(joined: Unescaped, surely_cut: bool) -> str:
    # An escaped text may have been cut between the two characters of a `\n`.
    text = joined.text.removesuffix("\\") if joined.times else joined.text
    return without_unfinished_row(text, surely_cut)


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


def _is_stopped(message: ChatMessage) -> bool:
    return bool((message.metadata or {}).get(_STOPPED))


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
    if cut_off or was_stopped(output):
        changes["metadata"] = {**(message.metadata or {}), _CUT_OFF: cut_off, _STOPPED: was_stopped(output)}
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
