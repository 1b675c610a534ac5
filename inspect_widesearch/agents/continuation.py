"""Decides whether a model whose reply was cut off is asked to go on."""

from collections.abc import Sequence
from itertools import takewhile

from inspect_ai.log import transcript
from inspect_ai.model import ChatMessage, ChatMessageAssistant, ModelOutput

from inspect_widesearch.agents.request import broken_reply
from inspect_widesearch.grading.limits import MAX_JUDGED_CHARACTERS, MAX_ROWS
from inspect_widesearch.transcript.answer import row_limit
from inspect_widesearch.transcript.replies import Finish, finish_of, is_cut_off, is_too_large, texts_by_reply

MOST_PARTS = 100
"""A reply has this many parts at most."""


def should_continue(messages: Sequence[ChatMessage], output: ModelOutput) -> bool:
    """Return whether to ask for the rest of `output`, the reply that follows `messages`.

    That is so if it was cut off, got further than the part before it, and can still be graded whole.

    Raises:
        FaultError: The provider broke the reply off, and asking for more does not help.
    """
    if not is_cut_off(output.message):
        return False
    parts = _cut_parts([*messages, output.message])
    if is_table_full(parts):
        transcript().info("The reply has reached the size that can be graded, so it is not continued.")
        return False
    if len(parts) < MOST_PARTS and _progress(parts) > _progress(parts[:-1]):
        return True
    if finish_of(output) is Finish.BROKEN:
        raise broken_reply(output)
    return False


def is_table_full(messages: Sequence[ChatMessage]) -> bool:
    """Return whether the last reply was cut off, and its parts are already more than can be graded."""
    text = _joined(_cut_parts(messages))
    # No trial's limit is lower than MAX_ROWS, so the gold table is read only for a very long reply.
    return is_too_large(text, MAX_ROWS) and is_too_large(text, row_limit(transcript().events))


def _cut_parts(messages: Sequence[ChatMessage]) -> Sequence[ChatMessage]:
    """Return the cut-off replies that stand in a row at the end of the conversation."""
    replies = (message for message in reversed(messages) if isinstance(message, ChatMessageAssistant))
    return list(takewhile(is_cut_off, replies))[::-1]


def _joined(parts: Sequence[ChatMessage]) -> str:
    replies = texts_by_reply(parts)
    return replies[-1][0].joined if replies else ""


def _progress(parts: Sequence[ChatMessage]) -> int:
    """Return the length of the joined parts, without what a model writes when it is stuck.

    A line that is repeated counts once, and a cell counts only up to the length that a judge is shown.
    """
    length = 0
    for line in set(_joined(parts).split("\n")):
        if line.startswith("|") and len(line) > MAX_JUDGED_CHARACTERS:
            length += sum(1 + min(len(cell), MAX_JUDGED_CHARACTERS) for cell in line.split("|"))
        else:
            length += len(line)
    return length
