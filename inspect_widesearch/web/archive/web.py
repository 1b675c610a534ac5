"""Implements `Web` for one or more ZIM archives."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from inspect_widesearch.errors import InputError, ToolServiceError
from inspect_widesearch.web.archive.chinese import SCRIPTS, spellings_of
from inspect_widesearch.web.archive.query import QUERY_CHARACTERS, Wanted, read_query
from inspect_widesearch.web.archive.ranking import PART_DEPTH, Ranked, excluded, rank
from inspect_widesearch.web.archive.snippets import Summary, summary_of
from inspect_widesearch.web.archive.urls import Site, bare_host
from inspect_widesearch.web.archive.zim import Zim, open_zim
from inspect_widesearch.web.capped import pool
from inspect_widesearch.web.capped.cancelling import Threads
from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.fetcher import MAX_BYTES, Download
from inspect_widesearch.web.interface import Hit, Web

if TYPE_CHECKING:
    from libzim.reader import Entry, Item

PHRASE_DEPTH = 20
"""This many of the best pages are read, to see whether they hold a quoted phrase."""
SEARCHES_AT_ONCE = 4
"""libzim holds the interpreter's lock, so more threads would search no faster, and would starve all else."""

_search_threads = Threads(SEARCHES_AT_ONCE)


def open_archives(files: str | Path | Sequence[str | Path]) -> "FrozenWeb":
    """Open the archives as one web, or raise InputError if a file cannot be used.

    If two archives hold the same page, the one with the later date wins, in whatever order they are given.
    """
    listed: Sequence[Any] = files if isinstance(files, list | tuple) else [files]
    if not listed or not all(isinstance(file, str | Path) for file in listed):
        raise InputError(f"web must name one or more .zim files, not {files!r}.")
    zims = {zim.identity: zim for zim in map(open_zim, listed)}.values()
    return _web(tuple(sorted(zims, key=lambda zim: (zim.metadata("Date"), zim.identity), reverse=True)))


class FrozenWeb(Web):
    """A web of archives, which all of a process's trials share. Any thread may call its non-async methods."""

    def __init__(self, zims: Sequence[Zim]) -> None:
        self.identity = " + ".join(zim.identity for zim in zims)
        self.zims = zims
        self._too_large: set[str] = set()
        """The URLs of the pages that breached a cap in a search. No later search waits for them again."""
        with self._reading(InputError):
            self.sites = [Site(zim) for zim in zims]

    async def search(self, query: str, count: int, page: int) -> list[Hit]:
        return await _search_threads.run(partial(self.hits, query, count, page))

    async def download(self, url: str) -> Download:
        return await pool.waiting_threads.run(partial(self.load, url))

    def warnings(self) -> list[str]:
        by_title = "has no full-text index, so web_search looks only at titles."
        no_pictures = (
            "was made without pictures, so a table's cell that holds only a flag or a medal is empty. "
            "Kiwix's `maxi` editions keep their names."
        )
        return [
            *(f"{zim.path.name} {by_title}" for zim in self.zims if not zim.has_full_text),
            *(f"{zim.path.name} {no_pictures}" for zim in self.zims if zim.lacks_pictures()),
        ]

    def load(self, url: str) -> Download:
        """Return the page at this URL after its redirects, or raise PageError."""
        with self._reading():
            site, item = self._follow_redirects(*self._item(url))
            if item.size > MAX_BYTES:
                raise PageError(f"It is over {MAX_BYTES:,} bytes.", "too_large")
            return Download(site.url_of(item), item.mimetype, site.with_original_links(item))

    def hits(self, query: str, count: int, page: int) -> list[Hit]:
        readings = [read_query(spelling) for spelling in spellings_of(query[:QUERY_CHARACTERS], SCRIPTS)]

        @cache
        def summary(url: str) -> Summary:
            return self._summary(url, best[url].get_item(), weights, readings)

        with self._reading():
            best, weights = self._best_pages(readings, max(PHRASE_DEPTH, min(count * page, 10_000)))
            order = list(best)
            if readings[0].phrases:
                order[:PHRASE_DEPTH] = sorted(
                    order[:PHRASE_DEPTH], key=lambda url: summary(url).missing_phrases
                )
            return [
                Hit(best[url].title, url, summary(url).snippet)
                for url in order[count * (page - 1) : count * page]
            ]

    def _summary(self, url: str, item: "Item", weights: dict[str, float], readings: list[Wanted]) -> Summary:
        """Return what a search needs from a page's text. A page that cannot be read counts as empty."""
        phrases = [wanted.phrases for wanted in readings]
        if item.size <= MAX_BYTES and url not in self._too_large:
            read = partial(summary_of, bytes(item.content), item.mimetype, weights, phrases)
            try:
                return pool.shared.run(read, item.size, item.mimetype)
            except PageError as error:
                if error.cause == "too_large":
                    self._too_large.add(url)
        return Summary("", min(map(len, phrases)))

    def _best_pages(self, readings: list[Wanted], most: int) -> tuple[dict[str, "Entry"], dict[str, float]]:
        """Return up to `most` pages by their URLs, best first, and the weights of the query's terms."""
        wanted = readings[0]
        ruled_out = set().union(*(excluded(self.zims, reading) for reading in readings))
        # `site:` drops pages from an archive of several sites, so more are looked at from the start.
        names_sites = bool(wanted.sites or wanted.other_than_sites)
        drops_pages = names_sites and any(site.paths_have_hosts for site in self.sites)
        breadths = (10,) if drops_pages else (1, 10)
        for breadth in breadths:
            ranking, weights = self._ranking(readings, breadth)
            best: dict[str, Entry] = {}
            redirects = 0
            for ranked in ranking:
                site = self.sites[ranked.archive]
                listed = site.zim.archive.get_entry_by_path(ranked.path).get_item()
                # A redirect to a section is indexed as a page, and stands for the article that it leads to.
                with suppress(PageError):
                    site, item = self._follow_redirects(site, listed)
                    if item is not listed:
                        redirects += 1
                    url = site.url_of(item)
                    is_ruled_out = (self.sites.index(site), item.path) in ruled_out
                    if not is_ruled_out and _is_on_wanted_site(url, site, wanted):
                        # We keep the entry, since an item that was read holds its unpacked block in memory.
                        best.setdefault(url, site.zim.archive.get_entry_by_path(item.path))
                if len(best) == most:
                    return best, weights
            # One list may have hundreds of redirects to its rows, which crowd other pages out of the ranking.
            # Only then is it worth ranking again with more breadth.
            if redirects < PART_DEPTH // 2:
                break
        return best, weights

    def _ranking(self, readings: list[Wanted], breadth: int) -> tuple[list[Ranked], dict[str, float]]:
        # A query that is only `site:` gets a few pages of each archive.
        if readings[0].sites and not readings[0].terms:
            return [Ranked(0, n, item.path) for n, zim in enumerate(self.zims) for item in zim.samples()], {}
        ranking: list[Ranked] = []
        weights: dict[str, float] = {}
        for reading in readings:
            pages, own_weights = rank(self.zims, reading, breadth)
            ranking += pages
            weights |= own_weights
        return sorted(ranking, key=lambda page: -page.score), weights

    @contextmanager
    def _reading(self, failure: type[Exception] = ToolServiceError) -> Iterator[None]:
        """Turn the RuntimeError that libzim raises for a damaged file into `failure`."""
        try:
            yield
        except ToolServiceError:
            raise
        except RuntimeError as error:
            files = " or ".join(str(zim.path) for zim in self.zims)
            raise failure(f"{files} is cut off or damaged ({error}). Download it again.") from None

    def _item(self, url: str) -> tuple[Site, "Item"]:
        try:
            for site in self.sites:
                if entry := site.find(url):
                    return site, entry.get_item()
        except ValueError:
            raise PageError("Invalid URL.", "bad_arguments") from None
        homes = ", ".join(islice(dict.fromkeys(site.home for site in self.sites), 5))
        raise PageError(
            f"It is not in the archive. This run has no internet, only a frozen copy of {homes}",
            "not_archived",
        )

    def _follow_redirects(self, site: Site, item: "Item") -> tuple[Site, "Item"]:
        for _ in range(5):
            target = site.redirect_in(item)
            if not target:
                break
            site, item = self._item(target)
        return site, item


_web = lru_cache(maxsize=16)(FrozenWeb)


def _is_on_wanted_site(url: str, site: Site, wanted: Wanted) -> bool:
    """Return whether the URL passes `site:` and `-site:`. A page of an unknown site passes any `site:`."""
    is_on = partial(_is_on, url)
    fits = not (wanted.sites and site.is_known) or any(map(is_on, wanted.sites))
    return fits and not any(map(is_on, wanted.other_than_sites))


def _is_on(url: str, site: str) -> bool:
    """Return whether the URL is on a site such as `wikipedia.org` or `en.wikipedia.org/wiki/List`."""
    _, _, without_scheme = url.split("/", 2)
    host, _, path = unquote(without_scheme).partition("/")
    site_host, _, site_path = unquote(site).partition("/")
    is_on_host = f".{bare_host(host)}".endswith(f".{bare_host(site_host)}")
    return is_on_host and path.startswith(site_path.rstrip("*"))
