"""Reads an agent's replies: how each one ended, and its text once its parts are joined and unescaped."""

from inspect_widesearch.transcript.replies.finish import Finish, finish_of, is_blank, provider_reason
from inspect_widesearch.transcript.replies.messages import (
    SUBMIT,
    is_cut_off,
    raw_texts,
    sendable,
    without_lone_surrogates,
)
from inspect_widesearch.transcript.replies.size import is_too_large, within_limits
from inspect_widesearch.transcript.replies.texts import graded_texts, last_table, texts_by_reply
from inspect_widesearch.transcript.replies.written_calls import is_written_call

__all__ = [
    "SUBMIT",
    "Finish",
    "finish_of",
    "graded_texts",
    "is_blank",
    "is_cut_off",
    "is_too_large",
    "is_written_call",
    "last_table",
    "provider_reason",
    "raw_texts",
    "sendable",
    "texts_by_reply",
    "within_limits",
    "without_lone_surrogates",
]
