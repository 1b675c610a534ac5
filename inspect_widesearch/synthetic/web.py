"""A seed's pages as a web to search and fetch. It lives in memory, and writes nothing to disk."""

import threading
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import parse_qs, urlsplit

import anyio
import numpy as np
from numpy.typing import NDArray

from inspect_widesearch.synthetic.dice import VERSION
from inspect_widesearch.synthetic.facts import registers
from inspect_widesearch.synthetic.files import as_csv, as_pdf, as_xlsx
from inspect_widesearch.synthetic.html import as_html
from inspect_widesearch.synthetic.index import Index
from inspect_widesearch.synthetic.pages import Kind, Page
from inspect_widesearch.synthetic.sites import front_pages, written
from inspect_widesearch.web import Download, Hit, PageError, Web
from inspect_widesearch.web.archive.query import Wanted, read_query, terms_of
from inspect_widesearch.web.archive.snippets import snippet

_FORMATS: dict[str, tuple[str, Callable[[Page], bytes]]] = {
    "pdf": ("application/pdf", as_pdf),
    "xlsx": ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", as_xlsx),
    "csv": ("text/csv; charset=utf-8", as_csv),
}
_HTML = ("text/html; charset=utf-8", as_html)

_POPULARITY: dict[Kind, int] = {"copy": 15, "home": 12, "list": 13}
"""In tenths, how a search engine favours a kind of page. Any other has 10."""
_DEEPEST_HIT = 1000
_SHOWN_TERMS = 5


def download_of(page: Page) -> Download:
    content_type, write = _FORMATS.get(page.address.rpartition(".")[2], _HTML)
    return Download(page.address, content_type, write(page))


class SyntheticWeb(Web):
    """Its pages are made at the first call, in a thread. After that a call is too short to need one."""

    def __init__(self, seed: int) -> None:
        self.seed, self.identity = seed, f"synthetic:{seed} v{VERSION}"
        self._content: _Content | None = None
        self._building = threading.Lock()

    async def search(self, query: str, count: int, page: int) -> list[Hit]:
        return (await self._built()).search(read_query(query), count * (page - 1), count * page)

    async def download(self, url: str) -> Download:
        content = await self._built()
        if (number := content.numbers.get(_plain(url))) is None:
            raise PageError(
                "status code 404. Use an address from a search or from a page's links.", "http_404"
            )
        return content.download(number)

    async def pages(self) -> list[Page]:
        return (await self._built()).pages

    async def _built(self) -> "_Content":
        return self._content or await anyio.to_thread.run_sync(self._build, abandon_on_cancel=True)

    def _build(self) -> "_Content":
        with self._building:
            self._content = self._content or _Content(self.seed)
            return self._content


@lru_cache(maxsize=4)
def synthetic_web(seed: int) -> SyntheticWeb:
    """The web of the tasks that `synthetic_problems` gives for this seed."""
    return SyntheticWeb(seed)


class _Content:
    def __init__(self, seed: int) -> None:
        pages = [writer.page for register in registers(seed) for writer in written(register)]
        pages += list(front_pages(pages))
        self.pages, self.texts = pages, [" ".join(page.texts()) for page in pages]
        self.titles = [
            page.title if page.title == page.site.name else f"{page.title} - {page.site.name}"
            for page in pages
        ]
        self.index = Index(zip(self.titles, self.texts, strict=True))
        self.numbers = {_plain(page.address): number for number, page in enumerate(pages)}
        self.popularity = np.array([_POPULARITY.get(page.kind, 10) for page in pages])
        # A Download keeps its text once it has been read, for every trial that asks.
        self.download = lru_cache(maxsize=8192)(lambda number: download_of(pages[number]))
        self._on_site = lru_cache(maxsize=256)(self._on)

    def search(self, wanted: Wanted, start: int, stop: int) -> list[Hit]:
        scores = self._scores(wanted)
        # Of two pages with the same score, the earlier comes first.
        matches = np.flatnonzero(scores)
        ranks = scores[matches] * -len(scores) + matches
        depth = min(stop, _DEEPEST_HIT, len(ranks))
        best = np.sort(np.partition(ranks, depth - 1)[:depth])[start:] % len(scores) if depth else ranks
        rarest = sorted(((self.index.rarity(term), term) for term in wanted.terms), reverse=True)
        return [self._hit(number, rarest) for number in best.tolist()]

    def _hit(self, number: int, rarest: list[tuple[int, str]]) -> Hit:
        """The snippet shows the rarest terms that the title lacks. Each term costs a pass over the text."""
        title = self.titles[number]
        lowered = title.lower()
        wanted = [(term, rarity) for rarity, term in rarest if rarity and term not in lowered]
        return Hit(
            title, self.pages[number].address, snippet(self.texts[number], dict(wanted[:_SHOWN_TERMS]))
        )

    def _scores(self, wanted: Wanted) -> NDArray[np.int64]:
        scores = self.index.scores(wanted.terms)
        if wanted.sites and not wanted.terms:
            scores += 1
        scores *= self.popularity
        for phrase in wanted.phrases[:3]:
            scores[self.index.having(terms_of(phrase))] *= 4
        for words in wanted.excluded:
            scores[self.index.having(words.split())] = 0
        if wanted.sites:
            scores *= np.any([self._on_site(site) for site in wanted.sites[:10]], axis=0)
        for site in wanted.other_than_sites[:10]:
            scores[self._on_site(site)] = 0
        return scores

    def _on(self, site: str) -> NDArray[np.bool_]:
        """Which pages are on a site, given as after `site:`: a host or its end, and maybe a path's start."""
        host, _, path = site.lower().removeprefix("www.").partition("/")
        wanted = f".{host}/{path.rstrip('*/')}"
        return np.array([wanted in f".{address}/" for address in self.numbers])


def _plain(url: str) -> str:
    """An address without what servers ignore: the scheme, `www.`, a last slash, any argument but `page`."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    page = parse_qs(parts.query).get("page", ["1"])[0] if parts.query else "1"
    address = parts.netloc.lower().removeprefix("www.") + parts.path.rstrip("/")
    return address if page == "1" else f"{address}?page={page}"
