"""How a trial's tools fared. The tools count in the sample's store, and the scorer reads it."""

from collections import Counter
from collections.abc import Iterable, Mapping

from inspect_ai.util import Store
from pydantic import BaseModel

TOOL_USE = "widesearch:tool_use"


class ToolUse(BaseModel):
    """One tool's calls in one trial, its sub-agents' included."""

    web: bool
    """Whether the trial depends on such tools for the web. It does not on bash."""
    calls: int = 0
    failures: dict[str, int] = {}
    """Failed calls by cause, such as `http_403` or `timeout`."""
    empty: int = 0
    """Calls that worked and found nothing."""
    outage: str | None = None
    """What the service behind the tool said when it failed for good. An agent may catch the error itself."""

    @property
    def failed(self) -> int:
        return sum(self.failures.values())


def read_tool_use(store: Store) -> dict[str, ToolUse]:
    """By the name of each tool that was called."""
    stored: dict[str, object] = store.get(TOOL_USE, {})
    return {name: ToolUse.model_validate(use) for name, use in stored.items()}


def added_up(trials: Iterable[Mapping[str, ToolUse]]) -> dict[str, ToolUse]:
    totals: dict[str, ToolUse] = {}
    for tools in trials:
        for name, use in tools.items():
            total = totals.setdefault(name, ToolUse(web=use.web))
            total.calls += use.calls
            total.empty += use.empty
            total.failures = dict(Counter(total.failures) + Counter(use.failures))
    return totals
