"""Turns the fetch tool's arguments into a part of a page, whichever web the page comes from."""

import re
import threading
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeVar
from urllib.parse import urljoin

import anyio

from inspect_widesearch.web.capped import pool
from inspect_widesearch.web.errors import PageError, WebError
from inspect_widesearch.web.guard import refuse_if_blocked
from inspect_widesearch.web.reader.documents import read_document
from inspect_widesearch.web.reader.finding import MAX_FIND, find_in
from inspect_widesearch.web.reader.links import LINK_URL
from inspect_widesearch.web.reader.parts import part_of

Result = TypeVar("Result")

PAGE_CHARACTERS = 20_000
MAX_BYTES = 20_000_000

_KEPT_PAGES = 6
"""One trial keeps this many pages in memory, so that their later parts need no new download."""
_KEPT_SHARED_PAGES = 128
"""A server with many clients keeps this many."""
_KEPT_SIZE = 300_000_000
"""Fewer pages are kept if they hold more bytes and characters than this in all."""
_KEPT_LINKS = 200_000
_ABRIDGED_KEY = re.compile("…[0-9a-f]{8}$")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d)", re.I)
_HOST = re.compile(r"(?://)?(?:[\w-]+\.)+[\w-]+(?::\d+)?(?:[/?#]|$)")


@dataclass(frozen=True)
class Download:
    """A page's bytes, and its text once that has been read."""

    url: str
    """The page's URL after any redirects."""
    content_type: str
    body: bytes
    is_generated: bool = False
    """Whether this package wrote the bytes. Such a page is read at once, and needs no event loop."""
    abridged: dict[str, str] = field(default_factory=dict, compare=False, repr=False)
    """Maps the key at the end of each link that the text shortens to that link's whole URL."""
    _texts: dict[tuple[bool, bool], str] = field(default_factory=dict, compare=False, repr=False)
    """The texts that have been read, by the reader's options `raw` and `brief`."""
    _too_large: dict[tuple[bool, bool], str] = field(default_factory=dict, compare=False, repr=False)
    """The message of each reading that breached a cap, so that no later call waits for the same breach."""
    _reading: threading.Lock = field(default_factory=threading.Lock, compare=False, repr=False)

    @property
    def size(self) -> int:
        """Return how many bytes and characters this object holds."""
        return len(self.body) + sum(map(len, set(self._texts.values())))

    def text(self, raw: bool, find: str) -> str:
        """Return the page's text, or only the passages that hold the words in `find`."""
        brief = not find
        # Threads take turns, so that a large page is parsed once and not once by each.
        with self._reading:
            if (raw, brief) in self._too_large:
                raise PageError(self._too_large[raw, brief], "too_large")
            if (raw, brief) not in self._texts:
                self._parse(raw, brief)
        text = self._texts[raw, brief]
        return self._run(partial(find_in, text, find), len(text), "text/plain") if find else text

    async def read(self, raw: bool, find: str) -> str:
        """Return what `text` does, without holding up the event loop. Cancelling this call stops the work."""
        if not find and (raw, True) in self._texts:
            return self._texts[raw, True]
        if self.is_generated:
            return self.text(raw, find)
        return await pool.waiting_threads.run(partial(self.text, raw, find))

    def _parse(self, raw: bool, brief: bool) -> None:
        read = partial(read_document, self.body, self.content_type, self.url, raw=raw, brief=brief)
        try:
            document = self._run(read, len(self.body), self.content_type)
        except PageError as error:
            if error.cause == "too_large":
                self._too_large[raw, brief] = str(error)
            raise
        self.abridged.update(document.abridged)
        self._texts[raw, brief] = document.text
        if not document.has_brief_form:
            self._texts[raw, not brief] = document.text

    def _run(self, call: Callable[[], Result], size: int, content_type: str) -> Result:
        return call() if self.is_generated else pool.shared.run(call, size, content_type)


class PagePart(NamedTuple):
    """What one call of the fetch tool read."""

    url: str
    """The page's URL after any redirects."""
    text: str
    note: str = ""
    """Tells the model how to get the rest of the page, or that there is no more."""


@dataclass
class _Pending:
    """A download that is under way. Parallel calls for the same URL wait for it."""

    ended: anyio.Event | None = None
    """The first call that has to wait makes this event, so a lone call needs no event loop."""
    outcome: Download | WebError | None = None
    """This stays None if the call that downloads is cancelled."""


class Fetcher:
    """Fetches pages for one trial, and refuses any URL in which the pattern `blocked` is found.

    If it is `shared` by agents that it cannot tell apart, it follows a relative link only where that can
    mean one page.
    """

    def __init__(
        self, download: Callable[[str], Awaitable[Download]], blocked: str | None = None, shared: bool = False
    ) -> None:
        self._download, self._blocked, self._shared = download, blocked, shared
        self._pending: dict[tuple[int, str], _Pending] = {}
        """The downloads under way, by thread and URL. An event cannot wake a call in another thread."""
        self._recent: dict[str, Download] = {}
        self._linked_from: dict[str, str | None] = {}
        """Maps each relative link to the page that it stood on, and each abridged link's key to its URL.

        A relative link maps to None if different agents met it on pages where it leads to different places.
        """

    async def fetch(
        self,
        url: str,
        max_length: int = PAGE_CHARACTERS,
        start_index: int = 0,
        raw: bool = False,
        find: str = "",
    ) -> PagePart:
        """Return a part of the page at this URL. The arguments are those of the fetch tool."""
        if max_length < 0 or start_index < 0:
            raise PageError(
                "Invalid arguments: max_length and start_index cannot be negative.", "bad_arguments"
            )
        if len(find) > MAX_FIND:
            message = f"Invalid arguments: find is over {MAX_FIND:,} characters. Give only a few words."
            raise PageError(message, "bad_arguments")
        # Under a strict schema a model must give every argument, and gives 0 for "no limit".
        length = min(max_length or PAGE_CHARACTERS, PAGE_CHARACTERS)
        try:
            url = self._absolute_url(url.strip())
        except ValueError as error:
            raise PageError(f"Invalid URL {url[:200]!r}: {error}", "bad_arguments") from None
        find = find.strip()
        try:
            page = await self._page(url, again=bool(start_index or find))
            text = await page.read(raw, find)
        except WebError as error:
            raise PageError(f"Failed to fetch {url[:500]} - {error}", error.cause) from error.__cause__
        if start_index >= len(text):
            return PagePart(page.url, "", f"No more content available. It ends at character {len(text):,}.")
        part, end = part_of(text, start_index, length)
        self._remember_links(part, page.url)
        self._linked_from.update(page.abridged)
        if end >= len(text):
            return PagePart(page.url, part)
        how = "the same find and a" if find else "a"
        note = (
            f"Content truncated. Call the fetch tool with {how} start_index of {end} "
            f"to get more content. There are {len(text):,} characters in all."
        )
        return PagePart(page.url, part, note)

    def _remember_links(self, text: str, page: str) -> None:
        if len(self._linked_from) > _KEPT_LINKS:
            self._linked_from = dict(list(self._linked_from.items())[-_KEPT_LINKS // 2 :])
        for link in (link for link in LINK_URL.findall(text) if not _SCHEME.match(link)):
            earlier = self._linked_from.pop(link, page)
            unclear = self._shared and earlier != page and not _same_target(link, earlier, page)
            self._linked_from[link] = None if unclear else page

    def _absolute_url(self, url: str) -> str:
        """Return the URL that a model means. Models pass on relative links, and leave out `https://`."""
        if key := _ABRIDGED_KEY.search(url):
            if not (whole := self._linked_from.get(key[0])):
                raise ValueError("this link is abridged. Fetch the page that gave it, and then the link.")
            return whole
        if url in self._linked_from:
            if not (page := self._linked_from[url]):
                raise ValueError("several pages have this link, so give its whole URL.")
            return urljoin(page, url)
        if _HOST.match(url):
            return f"https://{url.removeprefix('//')}"
        if url.startswith("/") and self._recent and not self._shared:
            return urljoin(next(reversed(self._recent)), url)
        if not _SCHEME.match(url):
            raise ValueError("give a whole URL, or a link from a fetched page.")
        return url

    async def _page(self, url: str, again: bool) -> Download:
        """Download the page, or with `again` return the copy that was kept.

        A page that changed between the reading of two of its parts would lose rows.
        """
        refuse_if_blocked(url, self._blocked)
        page = self._recent[url] if again and url in self._recent else await self._download_once(url)
        refuse_if_blocked(page.url, self._blocked)
        if len(page.body) > MAX_BYTES:
            raise PageError(f"It is over {MAX_BYTES:,} bytes.", "too_large")
        if self._recent.get(page.url) == page:
            page = self._recent[page.url]  # The same bytes, already parsed.
        for known_as in (url, page.url):
            self._recent.pop(known_as, None)
            self._recent[known_as] = page
        self._forget_old_pages()
        return page

    def _forget_old_pages(self) -> None:
        kept = _KEPT_SHARED_PAGES if self._shared else _KEPT_PAGES
        counted: set[int] = set()  # A page that was reached by a redirect is kept under two URLs.
        total = 0
        for age, (url, page) in enumerate(reversed(list(self._recent.items()))):
            if id(page) not in counted:
                counted.add(id(page))
                total += page.size
            if age >= kept or total > _KEPT_SIZE:
                self._recent.pop(url, None)

    async def _download_once(self, url: str) -> Download:
        key = (threading.get_ident(), url)
        while pending := self._pending.get(key):
            pending.ended = pending.ended or anyio.Event()
            await pending.ended.wait()
            if isinstance(pending.outcome, WebError):
                raise pending.outcome
            if pending.outcome:
                return pending.outcome
        pending = self._pending[key] = _Pending()
        try:
            pending.outcome = await self._download(url)
            return pending.outcome
        except WebError as error:
            pending.outcome = error
            raise
        finally:
            del self._pending[key]
            if pending.ended:
                pending.ended.set()


def _same_target(link: str, page: str | None, other_page: str) -> bool:
    return page is not None and urljoin(page, link) == urljoin(other_page, link)
