"""Runs one agent's calls of the search and fetch tools on a web."""

import re
from collections.abc import Awaitable, Callable
from functools import partial

from inspect_widesearch.errors import ToolServiceError
from inspect_widesearch.web.budget import CallBudget, OverBudgetError
from inspect_widesearch.web.descriptions import USUAL_COUNT
from inspect_widesearch.web.errors import WebError, is_lost_call
from inspect_widesearch.web.fetcher import PAGE_CHARACTERS, Fetcher
from inspect_widesearch.web.hits import NO_HITS, format_hits, one_line
from inspect_widesearch.web.interface import Web
from inspect_widesearch.web.results import WebResult, format_page


class Session:
    """The two web tools. A session remembers the pages that it fetched, for their later parts and links.

    A call that fails raises WebError, whose message is what the tool would tell the model. A hit or a
    URL in which `blocked` is found is withheld. `shared` means that several agents use this session.
    With a `budget`, `search` and `fetch` run only while it lasts, and say how many calls are left.
    """

    def __init__(
        self,
        web: Web,
        blocked: re.Pattern[str] | None = None,
        shared: bool = False,
        budget: CallBudget | None = None,
    ) -> None:
        self.web = web
        self.budget = budget
        self._blocked = blocked
        self._fetcher = Fetcher(web.download, blocked.pattern if blocked else None, shared)

    async def search(self, query: str, count: int = USUAL_COUNT, page: int = 1) -> str:
        """Search the web. Returns ranked hits, each with its title, its URL and a snippet.

        Args:
            query: What to look for.
            count: How many hits to return, at most 20.
            page: Which page of hits: 2 for those that follow the first `count`.
        """
        return await self._text_of("web_search", partial(self.search_result, query, count, page))

    async def fetch(
        self,
        url: str,
        max_length: int = PAGE_CHARACTERS,
        start_index: int = 0,
        raw: bool = False,
        find: str = "",
    ) -> str:
        """Fetch a web page or a document as Markdown, with its tables and links.

        Args:
            url: The page's URL, or a link from a page that you fetched.
            max_length: The most characters to return.
            start_index: Where to go on, as the last result for this page gave it.
            raw: Return the page's HTML source instead of Markdown.
            find: Words to look for. Returns only the passages and table rows that hold them all.
        """
        return await self._text_of(
            "fetch", partial(self.fetch_result, url, max_length, start_index, raw, find)
        )

    async def _text_of(self, tool: str, call: Callable[[], Awaitable[WebResult]]) -> str:
        if self.budget is None:
            return (await call()).text

        def is_services_fault(error: Exception) -> bool:
            if isinstance(error, WebError):
                return is_lost_call(tool, error.cause)
            return isinstance(error, ToolServiceError)

        try:
            result = await self.budget.run(call, is_services_fault)
        except OverBudgetError:
            raise
        except WebError as error:
            raise WebError(f"{error}{self.budget.note()}", error.cause) from None
        return result.text + self.budget.note()

    async def search_result(self, query: str, count: int = USUAL_COUNT, page: int = 1) -> WebResult:
        """Return the text that `search` gives, together with the place of each hit in it."""
        query = one_line(query)
        if not query:
            raise WebError("The query is empty.", "bad_arguments")
        count = min(count if count > 0 else USUAL_COUNT, self.web.most_hits)
        page = max(page, 1)
        hits = await self.web.search(query, count, page)
        if self._blocked:
            hits = [hit for hit in hits if not self._blocked.search(" ".join(hit))]
        if not hits:
            advice = "This query has no more pages." if page > 1 else "Try other words."
            return WebResult(f"{NO_HITS} {advice}", [])
        return format_hits(hits, first_rank=(page - 1) * count + 1)

    async def fetch_result(
        self,
        url: str,
        max_length: int = PAGE_CHARACTERS,
        start_index: int = 0,
        raw: bool = False,
        find: str = "",
    ) -> WebResult:
        """Return the text that `fetch` gives, together with the place of the page's own words in it."""
        return format_page(await self._fetcher.fetch(url, max_length, start_index, raw, find))
