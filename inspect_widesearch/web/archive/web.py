"""Several archives as one web."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import anyio
from anyio.lowlevel import RunVar

from inspect_widesearch.errors import InputError, ToolServiceError
from inspect_widesearch.web.archive.addresses import Addresses, bare_host
from inspect_widesearch.web.archive.chinese import SCRIPTS, in_each
from inspect_widesearch.web.archive.query import QUERY_CHARACTERS, Wanted, read_query, run_of_words
from inspect_widesearch.web.archive.ranking import PART_DEPTH, Ranked, excluded, rank
from inspect_widesearch.web.archive.snippets import snippet, words_of
from inspect_widesearch.web.archive.zim import Zim, open_zim
from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.fetcher import MAX_BYTES, Download
from inspect_widesearch.web.interface import Hit, Web

if TYPE_CHECKING:
    from libzim.reader import Entry, Item

PHRASE_DEPTH = 20
"""The best pages, which are read to see whether they hold a quoted phrase."""
SEARCHES_AT_ONCE = 4
"""libzim holds the interpreter's lock, so more threads would search no faster, and would starve all else."""

_search_threads: RunVar[anyio.CapacityLimiter] = RunVar("archive_search_threads")


def open_archives(files: str | Path | Sequence[str | Path]) -> "FrozenWeb":
    """Raises InputError. Where two archives hold a page the later edition wins, whatever their order."""
    listed: Sequence[Any] = files if isinstance(files, list | tuple) else [files]
    if not listed or not all(isinstance(file, str | Path) for file in listed):
        raise InputError(f"web must name one or more .zim files, not {files!r}.")
    zims = {zim.identity: zim for zim in map(open_zim, listed)}.values()
    return _web(tuple(sorted(zims, key=lambda zim: (zim.metadata("Date"), zim.identity), reverse=True)))


class FrozenWeb(Web):
    """Every trial of a process shares one. Its plain methods may be called from any thread."""

    def __init__(self, zims: Sequence[Zim]) -> None:
        self.identity = " + ".join(zim.identity for zim in zims)
        self.zims = zims
        with self._reading(InputError):
            self.sites = [Addresses(zim) for zim in zims]

    async def search(self, query: str, count: int, page: int) -> list[Hit]:
        if (threads := _search_threads.get(None)) is None:
            _search_threads.set(threads := anyio.CapacityLimiter(SEARCHES_AT_ONCE))
        return await anyio.to_thread.run_sync(self.hits, query, count, page, limiter=threads)

    async def download(self, url: str) -> Download:
        return await anyio.to_thread.run_sync(self.load, url)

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

    def load(self, address: str) -> Download:
        """The page at this address, after redirects. Raises PageError."""
        with self._reading():
            site, item = self._followed(*self._item(address))
            if item.size > MAX_BYTES:
                raise PageError(f"It is over {MAX_BYTES:,} bytes.", "too_large")
            return Download(site.of(item), item.mimetype, site.with_original_links(item))

    def holds(self, address: str) -> bool:
        with self._reading(), suppress(PageError):
            return bool(self._item(address))
        return False

    def hits(self, query: str, count: int, page: int) -> list[Hit]:
        readings = [read_query(spelling) for spelling in in_each(query[:QUERY_CHARACTERS], SCRIPTS)]

        @cache
        def words(address: str) -> str:
            item = best[address].get_item()
            return words_of(bytes(item.content), item.mimetype) if item.size <= MAX_BYTES else ""

        def missing_phrases(address: str) -> int:
            text = run_of_words(words(address))
            return min(sum(phrase not in text for phrase in wanted.phrases) for wanted in readings)

        with self._reading():
            best, weights = self._best_pages(readings, max(PHRASE_DEPTH, min(count * page, 10_000)))
            order = list(best)
            if readings[0].phrases:
                order[:PHRASE_DEPTH] = sorted(order[:PHRASE_DEPTH], key=missing_phrases)
            return [
                Hit(best[address].title, address, snippet(words(address), weights))
                for address in order[count * (page - 1) : count * page]
            ]

    def _best_pages(self, readings: list[Wanted], most: int) -> tuple[dict[str, "Entry"], dict[str, float]]:
        """By address, best first, and the weights of the query's terms."""
        wanted = readings[0]
        ruled_out = set().union(*(excluded(self.zims, reading) for reading in readings))
        # `site:` drops pages from an archive of several sites, so more are looked at from the start.
        mixed = (wanted.sites or wanted.other_than_sites) and any(site.by_host for site in self.sites)
        for breadth in (10,) if mixed else (1, 10):
            ranking, weights = self._ranking(readings, breadth)
            best: dict[str, Entry] = {}
            redirects = 0
            for ranked in ranking:
                site = self.sites[ranked.archive]
                listed = site.zim.archive.get_entry_by_path(ranked.path).get_item()
                # A redirect to a section is indexed as a page, and stands for the article that it leads to.
                with suppress(PageError):
                    site, item = self._followed(site, listed)
                    redirects += item is not listed
                    is_ruled_out = (self.sites.index(site), item.path) in ruled_out
                    if not is_ruled_out and _is_on_wanted_site(address := site.of(item), site, wanted):
                        # An entry is kept, since an item that was read holds its unpacked block in memory.
                        best.setdefault(address, site.zim.archive.get_entry_by_path(item.path))
                if len(best) == most:
                    return best, weights
            # One list may have hundreds of redirects to its rows, which crowd other pages out of the ranking.
            if redirects < PART_DEPTH // 2:
                break
        return best, weights

    def _ranking(self, readings: list[Wanted], breadth: int) -> tuple[list[Ranked], dict[str, float]]:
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
        try:
            yield
        except RuntimeError as error:
            files = " or ".join(str(zim.path) for zim in self.zims)
            raise failure(f"{files} is cut off or damaged ({error}). Download it again.") from None

    def _item(self, address: str) -> tuple[Addresses, "Item"]:
        try:
            for site in self.sites:
                if entry := site.find(address):
                    return site, entry.get_item()
        except ValueError:
            raise PageError("Invalid address.", "bad_arguments") from None
        homes = ", ".join(islice(dict.fromkeys(site.home for site in self.sites), 5))
        raise PageError(
            f"It is not in the archive. This run has no internet, only a frozen copy of {homes}",
            "not_archived",
        )

    def _followed(self, site: Addresses, item: "Item") -> tuple[Addresses, "Item"]:
        for _ in range(5):
            if not (address := site.redirect_in(item)):
                break
            site, item = self._item(address)
        return site, item


_web = lru_cache(maxsize=16)(FrozenWeb)


def _is_on_wanted_site(address: str, site: Addresses, wanted: Wanted) -> bool:
    """An archive whose site is unknown passes any `site:`."""
    is_on = partial(_is_on, address)
    fits = not (wanted.sites and site.site_is_known) or any(map(is_on, wanted.sites))
    return fits and not any(map(is_on, wanted.other_than_sites))


def _is_on(address: str, site: str) -> bool:
    """`site` is as after `site:`: wikipedia.org, or en.wikipedia.org/wiki/List."""
    (host, _, path), (name, _, start) = (
        unquote(each).partition("/") for each in (address.split("/", 2)[2], site)
    )
    return f".{bare_host(host)}".endswith(f".{bare_host(name)}") and path.startswith(start.rstrip("*"))
