"""The interface that every web implements: it gives hits for a query, and a page for a URL."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from inspect_widesearch.web.descriptions import SEARCH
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
    search_description: str = SEARCH
    """This is what a model is told of the search tool on this web."""
    has_only_short_pages: bool = False
    """Whether every page is a few lines of plain HTML, so that the fetch tool needs no argument but a URL."""

    @abstractmethod
    async def search(self, query: str, count: int, page: int) -> list[Hit]:
        """Return one page of at most `count` hits, best first. Pages are numbered from 1."""

    @abstractmethod
    async def download(self, url: str) -> Download:
        """Return the page at an absolute URL, after following its redirects."""

    def warnings(self) -> list[str]:
        """Return the warnings to show to the user before a run on this web."""
        return []

    async def aclose(self) -> None:  # noqa: B027
        """Close any connections. A web that trials share has none."""
