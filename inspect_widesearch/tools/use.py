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


def is_own_doing(tool: str, cause: str) -> bool:
    """Whether the agent brought a failure on itself, as by guessing an address.

    A private address is not its doing, since a proxy may make every host one. Nor is a rejected query,
    since a service may reject an ordinary one that another would take.
    """
    guessed = tool == "fetch" and cause in ("http_404", "http_410", "not_archived", "unreadable", "too_large")
    return guessed or cause in ("blocked", "bad_arguments")


def web_worked(tools: Mapping[str, ToolUse]) -> bool | None:
    """Whether any web call brought something. None if there was no call, or only the agent's own mistakes."""
    web = {name: use for name, use in tools.items() if use.web}
    if any(use.calls > use.empty + use.failed for use in web.values()):
        return True
    return False if any(use.empty or _not_own(name, use) for name, use in web.items()) else None


def added_up(trials: Iterable[Mapping[str, ToolUse]]) -> dict[str, ToolUse]:
    totals: dict[str, ToolUse] = {}
    for tools in trials:
        for name, use in tools.items():
            total = totals.setdefault(name, ToolUse(web=use.web))
            total.calls += use.calls
            total.empty += use.empty
            total.failures = dict(Counter(total.failures) + Counter(use.failures))
    return totals


def failure_warnings(totals: Mapping[str, ToolUse]) -> list[str]:
    """For each tool that failed in half its calls, or in a quarter through no doing of the agent's."""
    warnings = []
    for name, use in totals.items():
        if use.failed and (2 * use.failed >= use.calls or 4 * _not_own(name, use) >= use.calls):
            causes = ", ".join(f"{cause}: {n}" for cause, n in Counter(use.failures).most_common(3))
            warnings.append(
                f"{use.failed / use.calls:.0%} of the calls to {name} failed ({use.failed} of {use.calls}; "
                f"{causes}). The scores may say more of that tool than of the model."
            )
        elif use.empty and 2 * use.empty > use.calls:
            warnings.append(f"{use.empty / use.calls:.0%} of the {use.calls} calls to {name} found nothing.")
    return warnings


def _not_own(name: str, use: ToolUse) -> int:
    return sum(n for cause, n in use.failures.items() if not is_own_doing(name, cause))
