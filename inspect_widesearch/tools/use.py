"""The counts of a trial's tool calls. The tools write them to the sample's store, for the scorer."""

from collections import Counter
from collections.abc import Iterable, Mapping

from inspect_ai.util import Store
from pydantic import BaseModel

TOOL_USE = "widesearch:tool_use"
FAILURE_ORDER = "widesearch:failure_order"
"""Holds the tool and the cause of each failed call, in order. A call's own error does not name its cause."""


class ToolUse(BaseModel):
    """Counts one tool's calls in one trial, including those that sub-agents made."""

    web: bool
    """True for a tool through which the agent reaches the web, such as fetch. It is False for bash."""
    calls: int = 0
    failures: dict[str, int] = {}
    """The number of failed calls for each cause, such as `http_403` or `timeout`."""
    empty: int = 0
    """The number of calls that worked and found nothing."""
    outage: str | None = None
    """What the service behind the tool said when it failed for good. An agent may catch the error itself."""

    @property
    def failed(self) -> int:
        return sum(self.failures.values())


def read_tool_use(store: Store) -> dict[str, ToolUse]:
    """Return the counts of each tool that was called, by the tool's name."""
    stored: dict[str, object] = store.get(TOOL_USE, {})
    return {name: ToolUse.model_validate(use) for name, use in stored.items()}


def causes_in_order(store: Store, tool: str) -> list[str]:
    """Return the cause of each of a tool's failed calls, in the order in which they failed.

    An older log has only the counts, so its causes are grouped, in the order in which each first occurred.
    """
    if FAILURE_ORDER in store:
        return [cause for name, cause in store.get(FAILURE_ORDER) if name == tool]
    return list(Counter(read_tool_use(store)[tool].failures).elements())


def added_up(trials: Iterable[Mapping[str, ToolUse]]) -> dict[str, ToolUse]:
    """Add up the counts of several trials, tool by tool."""
    totals: dict[str, ToolUse] = {}
    for tools in trials:
        for name, use in tools.items():
            total = totals.setdefault(name, ToolUse(web=use.web))
            total.calls += use.calls
            total.empty += use.empty
            total.failures = dict(Counter(total.failures) + Counter(use.failures))
    return totals
