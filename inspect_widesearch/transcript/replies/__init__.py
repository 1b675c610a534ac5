"""Reads an agent's replies: how each ended, and what it said once its parts are joined and unescaped."""

from inspect_widesearch.transcript.replies.finish import Finish, finish_of, is_blank, providers_words
from inspect_widesearch.transcript.replies.size import is_too_large, within_limits
from inspect_widesearch.transcript.replies.texts import (
    SUBMIT,
    Saying,
    is_cut_off,
    last_table,
    said,
    sayings,
    usable,
    without_half_characters,
    written,
)
from inspect_widesearch.transcript.replies.turns import (
    agent_events,
    leads_turns,
    spans_in_tools,
    sub_agents_started,
    turns,
)
from inspect_widesearch.transcript.replies.written_calls import is_written_call

__all__ = [
    "SUBMIT",
    "Finish",
    "Saying",
    "agent_events",
    "finish_of",
    "is_blank",
    "is_cut_off",
    "is_too_large",
    "is_written_call",
    "last_table",
    "leads_turns",
    "providers_words",
    "said",
    "sayings",
    "spans_in_tools",
    "sub_agents_started",
    "turns",
    "usable",
    "within_limits",
    "without_half_characters",
    "written",
]
