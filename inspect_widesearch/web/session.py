"""One agent's use of a web: the two tools, from their arguments to their text."""

import re

from inspect_widesearch._util.credentials import hide_secrets
from inspect_widesearch.web.errors import WebError
from inspect_widesearch.web.fetcher import PAGE_CHARACTERS, Fetcher
from inspect_widesearch.web.hits import MOST_HITS, NO_HITS, USUAL_COUNT, one_line, show_hits
from inspect_widesearch.web.interface import Web


class Session:
    """Remembers the pages that were fetched, for their later parts and their relative links.

    A call that fails raises WebError, whose message is what the tool would tell the model. A hit or an
    address in which `blocked` is found is withheld. `shared` means that several agents use this session.
    """

    def __init__(self, web: Web, blocked: re.Pattern[str] | None = None, shared: bool = False) -> None:
        self.web, self._blocked = web, blocked
        self._fetcher = Fetcher(web.download, blocked.pattern if blocked else None, shared)

    async def search(self, query: str, count: int = USUAL_COUNT, page: int = 1) -> str:
        """Search the web. Returns ranked hits, each with its title, its address and a snippet.

        Args:
            query: What to look for.
            count: How many hits to return, at most 20.
            page: Which page of hits: 2 for those that follow the first `count`.
        """
        if not (query := one_line(query)):
            raise WebError("The query is empty.", "bad_arguments")
        count, page = min(count, MOST_HITS) if count > 0 else USUAL_COUNT, max(page, 1)
        hits = await self.web.search(query, count, page)
        if self._blocked:
            hits = [hit for hit in hits if not self._blocked.search(" ".join(hit))]
        if not hits:
            return f"{NO_HITS} {'This query has no more pages.' if page > 1 else 'Try other words.'}"
        return hide_secrets(show_hits(hits, (page - 1) * count + 1))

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
        return await self._fetcher.fetch(url, max_length, start_index, raw, find)
