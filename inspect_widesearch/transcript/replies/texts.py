"""Reads the texts of a conversation's replies as they are graded: unescaped, and with their parts joined."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from inspect_ai.model import ChatMessage, ChatMessageAssistant

from inspect_widesearch.grading import has_table
from inspect_widesearch.grading.tables.escapes import Unescaped, unescape, unescape_rest
from inspect_widesearch.transcript.replies.joining import join
from inspect_widesearch.transcript.replies.messages import SUBMIT, is_cut_off, is_stopped, raw_texts
from inspect_widesearch.transcript.replies.unfinished import without_unfinished_row


class ReplyText(NamedTuple):
    """One text of a reply, which is either an answer that it passed to `submit` or its own words."""

    raw: str
    """The text as the model wrote it."""
    joined: str
    """The text unescaped, and joined to the cut-off replies that it continues."""
    graded: str
    """The joined text without a last row that was cut off."""
    was_cut: bool
    """Whether the text, or a reply that it continues, was cut off."""


def graded_texts(messages: Sequence[ChatMessage]) -> list[str]:
    """Return every text that the agent submitted or wrote, as it is graded. The latest reply comes first."""
    return [text.graded for reply in reversed(texts_by_reply(messages)) for text in reply]


def last_table(messages: Sequence[ChatMessage]) -> str | None:
    """Return the agent's latest text that holds a table, or None if it has written no table."""
    return next(filter(has_table, graded_texts(messages)), None)


def texts_by_reply(messages: Sequence[ChatMessage]) -> list[list[ReplyText]]:
    """Return the texts of each reply that is not blank. What a reply submitted comes before what it wrote."""
    replies: list[list[ReplyText]] = []
    unfinished: Unescaped | None = None
    # A model that wrote the rest of a table may go on to submit that rest alone, and means the whole table.
    whole_by_part: dict[str, Unescaped] = {}
    for message in messages:
        if not isinstance(message, ChatMessageAssistant):
            continue
        texts = raw_texts(message)
        continuing = _position_of_continuation(message, texts)
        # A model that was free to go on and added nothing may have finished its last row after all.
        if unfinished and continuing is None and not _ended_early(message):
            replies[-1][0] = replies[-1][0]._replace(graded=_graded_part(unfinished, surely_cut=False))
        if not texts and not message.tool_calls:
            continue

        cut = _position_of_cut_text(message, texts)
        wholes = [whole_by_part.get(text.strip()) or unescape(text) for text in texts]
        if unfinished and continuing is not None:
            part = texts[continuing]
            wholes[continuing] = _joined(unfinished, part, part_is_cut=continuing == cut)
            whole_by_part[part.strip()] = wholes[continuing]
        unfinished = wholes[-1] if is_cut_off(message) else None

        reply = []
        for position, (raw, whole) in enumerate(zip(texts, wholes, strict=True)):
            graded = _graded_part(whole, is_stopped(message)) if position == cut else whole.text
            was_cut = position == cut or raw.strip() in whole_by_part
            reply.append(ReplyText(raw, whole.text, graded, was_cut))
        replies.append(reply)
    return replies


def _ended_early(message: ChatMessage) -> bool:
    return is_cut_off(message) or is_stopped(message)


def _position_of_continuation(message: ChatMessageAssistant, texts: list[str]) -> int | None:
    """Return which of a reply's texts would continue an earlier reply, or None if none would."""
    for position, text in enumerate(texts):
        # In a reply with a tool call, words without a table, such as "see above", are no part of the answer.
        if not message.tool_calls or "|" in text or has_table(text):
            return position
    return None


def _position_of_cut_text(message: ChatMessageAssistant, texts: list[str]) -> int | None:
    """Return which of a reply's texts the model was writing when it was cut off, or None if none."""
    if not _ended_early(message):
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


# This is cached because the loop joins all the parts of a long reply again after each new one.
@lru_cache(maxsize=256)
def _joined(unfinished: Unescaped, part: str, part_is_cut: bool) -> Unescaped:
    head, tail = unescape_rest(unfinished, part)
    return Unescaped(join(head, tail.text, part_is_cut), tail.times)
