"""What every web answers: query → hits, and address → page."""

from abc import ABC, abstractmethod
from typing import NamedTuple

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
    """Names the content of a web that never changes, for a score's signature. None for the live web."""

    @abstractmethod
    async def search(self, query: str, count: int, page: int) -> list[Hit]:
        """At most `count` hits, best first. The first page is 1."""

    @abstractmethod
    async def download(self, url: str) -> Download:
        """The page at a whole address, after redirects."""

    def warnings(self) -> list[str]:
        """What the user should know before a run on this web."""
        return []

    async def aclose(self) -> None:  # noqa: B027
        """Close any connections. A web that trials share has none."""
