"""Solvers, long replies and how a trial ends."""

from inspect_widesearch.agents.lending import equip_agent, task_tools
from inspect_widesearch.agents.options import AgentOptions
from inspect_widesearch.agents.solvers import closed_book, multi_agent, single_agent

__all__ = ["AgentOptions", "closed_book", "equip_agent", "multi_agent", "single_agent", "task_tools"]
