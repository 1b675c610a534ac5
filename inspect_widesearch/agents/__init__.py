"""The agents that work on a task, and the rules under which they and a user's own agent are run."""

from inspect_widesearch.agents.options import AgentOptions
from inspect_widesearch.agents.solvers import closed_book, multi_agent, single_agent
from inspect_widesearch.agents.tool_source import task_tools

__all__ = ["AgentOptions", "closed_book", "multi_agent", "single_agent", "task_tools"]
