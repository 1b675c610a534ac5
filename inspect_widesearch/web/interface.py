"""The interface that every web implements: it gives hits for a query, and a page for a URL."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from inspect_widesearch.web.descriptions import FETCH, MOST_HITS, SEARCH, ToolDescription, describe_search
from inspect_widesearch.web.fetcher import Download


class Hit(NamedTuple):
    title: str
    url: str
    snippet: str
    date: str = ""


class Web(ABC):
    """The live web, an archive or a generated web. A `Session` turns its answers into the tools' text.

    A call that fails in a way the agent can work around raises WebError. One that fails because the web
    itself is out of order raises ToolServiceError, which leaves the trial unscored.
    """

    identity: str | None = None
    """A web that never changes names its content here, for a score's signature. The live web has None."""
    most_hits: int = MOST_HITS
    """One search returns at most this many hits."""
    search_tool: ToolDescription = describe_search(SEARCH, MOST_HITS)
    """This and `fetch_tool` are what a model is told of the two tools on this web."""
    fetch_tool: ToolDescription = FETCH

    @abstractmethod
    async def search(self, query: str, count: int, page: int) -> list[Hit]:
        """Return one page of at most `count` hits, best first. Pages are numbered from 1."""

    @abstractmethod
    async def download(self, url: str) -> Download:
        """Return the page at an absolute URL, after following its redirects."""

    async def of_task(self, task_id: str) -> "Web":
        """Return the web on which this task is solved, which is this one unless each task has its own."""
        return self

    def warnings(self) -> list[str]:
        """Return the warnings to show to the user before a run on this web."""
        return []

    async def aclose(self) -> None:  # noqa: B027
        """Close any connections. A web that trials share has none."""
