"""Reads what an agent submitted and wrote, and chooses the answer among it, however the agent ended."""

from inspect_widesearch.agents.replies.choice import best_table, choose_answer, spans_in_tools, turns
from inspect_widesearch.agents.replies.said import (
    SUBMIT,
    is_cut_off,
    said,
    sayings,
    usable,
    without_half_characters,
)

STOP = "widesearch:stop"
"""The key in a sample's store that says how the agent stopped."""

FAILED_SUB_AGENTS = "widesearch:failed_sub_agents"
"""The key in a sample's store that counts the sub-agents lost to an error."""

__all__ = [
    "FAILED_SUB_AGENTS",
    "STOP",
    "SUBMIT",
    "best_table",
    "choose_answer",
    "is_cut_off",
    "said",
    "sayings",
    "spans_in_tools",
    "turns",
    "usable",
    "without_half_characters",
]
