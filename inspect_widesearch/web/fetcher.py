"""What the fetch tool does with its arguments, wherever the pages come from."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import urljoin

import anyio

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.reader.documents import read_page
from inspect_widesearch.web.reader.finding import find_in
from inspect_widesearch.web.reader.links import ADDRESS
from inspect_widesearch.web.reader.parts import part_of

PAGE_CHARACTERS = 20_000
MAX_BYTES = 20_000_000

_KEPT_PAGES = 6
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d)", re.I)
_HOST = re.compile(r"(?://)?(?:[\w-]+\.)+[\w-]+(?::\d+)?(?:[/?#]|$)")


@dataclass(frozen=True)
class Download:
    url: str
    """The address after any redirects."""
    content_type: str
    body: bytes
    texts: dict[tuple[bool, bool], str] = field(default_factory=dict, compare=False)

    def text(self, raw: bool, find: str) -> str:
        if (key := (raw, not find)) not in self.texts:
            self.texts[key] = read_page(self.body, self.content_type, self.url, raw=raw, brief=not find)
        return find_in(self.texts[key], find) if find else self.texts[key]


class Fetcher:
    """One trial's fetch tool."""

    def __init__(self, download: Callable[[str], Awaitable[Download]]) -> None:
        self._download = download
        self._recent: dict[str, Download] = {}
        self._linked_from: dict[str, str] = {}

    async def fetch(
        self,
        url: str,
        max_length: int = PAGE_CHARACTERS,
        start_index: int = 0,
        raw: bool = False,
        find: str = "",
    ) -> str:
        if max_length < 1 or start_index < 0:
            raise PageError("Invalid arguments: max_length must be 1 or more, and start_index 0 or more.")
        try:
            url, find = self._whole(url.strip()), find.strip()
        except ValueError as error:
            raise PageError(f"Invalid address {url[:200]!r}: {error}") from None
        try:
            page = await self._page(url, again=bool(start_index or find))
            text = await anyio.to_thread.run_sync(partial(page.text, raw, find), abandon_on_cancel=True)
        except PageError as error:
            raise PageError(f"Failed to fetch {url[:500]} - {error}") from None
        head = f"Contents of {page.url[:1000]}:\n"
        if start_index >= len(text):
            return f"{head}<error>No more content available.</error>"
        part, end = part_of(text, start_index, min(max_length, PAGE_CHARACTERS))
        self._linked_from.update(
            (link, page.url) for link in ADDRESS.findall(part) if not _SCHEME.match(link)
        )
        if end >= len(text):
            return head + part
        how = "the same find and a" if find else "a"
        return (
            f"{head}{part}\n\n<error>Content truncated. Call the fetch tool with {how} start_index of {end} "
            f"to get more content. There are {len(text):,} characters in all.</error>"
        )

    def _whole(self, url: str) -> str:
        """Models pass on a link as the page gave it, and leave out `https://`."""
        if url in self._linked_from:
            return urljoin(self._linked_from[url], url)
        if _HOST.match(url):
            return f"https://{url.removeprefix('//')}"
        if url.startswith("/") and self._recent:
            return urljoin(next(reversed(self._recent)), url)
        if not _SCHEME.match(url):
            raise ValueError("give a whole URL, or a link from a fetched page.")
        return url

    async def _page(self, url: str, again: bool) -> Download:
        """Later parts come from the copy that gave the first, or a changing page would lose rows."""
        page = self._recent[url] if again and url in self._recent else await self._download(url)
        if len(page.body) > MAX_BYTES:
            raise PageError(f"It is over {MAX_BYTES:,} bytes.")
        for address in (url, page.url):
            self._recent.pop(address, None)
            self._recent[address] = page
        for address in list(self._recent)[:-_KEPT_PAGES]:
            del self._recent[address]
        return page
