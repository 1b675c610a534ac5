"""Several archives as one web."""

import re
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
from inspect_widesearch.web.archive.query import Wanted, read_query, run_of_words
from inspect_widesearch.web.archive.ranking import Ranked, rank
from inspect_widesearch.web.archive.snippets import snippet, words_of
from inspect_widesearch.web.archive.zim import Zim, open_zim
from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.fetcher import MAX_BYTES, Download
from inspect_widesearch.web.interface import Hit, Web

if TYPE_CHECKING:
    from libzim.reader import Item

PHRASE_DEPTH = 20
"""The best pages, which are read to see whether they hold a quoted phrase."""
SEARCHES_AT_ONCE = 4
"""libzim holds the interpreter's lock, so more threads would search no faster, and would starve all else."""

_search_threads: RunVar[anyio.CapacityLimiter] = RunVar("archive_search_threads")

# Kiwix stores a redirect to a section of a page as a small page with this.
_REFRESH = re.compile(rb"""http-equiv=["']?refresh[^<>]*?\b0\s*;\s*url='?([^"<>]+?)'?\"""", re.I)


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
        return [
            f"{zim.path.name} has no full-text index, so web_search looks only at titles."
            for zim in self.zims
            if not zim.has_full_text
        ]

    def load(self, address: str) -> Download:
        """The page at this address, after redirects. Raises PageError."""
        with self._reading():
            for _ in range(5):
                site, item = self._item(address)
                refresh = item.size < 2000 and _REFRESH.search(bytes(item.content))
                if not refresh:
                    break
                address = site.linked(item, refresh[1].decode(errors="replace"))
            if item.size > MAX_BYTES:
                raise PageError(f"It is over {MAX_BYTES:,} bytes.", "too_large")
            return Download(site.of(item), item.mimetype, site.with_original_links(item))

    def holds(self, address: str) -> bool:
        with self._reading(), suppress(PageError):
            return bool(self._item(address))
        return False

    def hits(self, query: str, count: int, page: int) -> list[Hit]:
        wanted = read_query(query)

        @cache
        def words(ranked: Ranked) -> str:
            item = self._ranked_item(ranked)
            return words_of(bytes(item.content), item.mimetype) if item.size <= MAX_BYTES else ""

        def lacks_phrases(ranked: Ranked) -> int:
            text = run_of_words(words(ranked))
            return sum(phrase not in text for phrase in wanted.phrases)

        with self._reading():
            # Only an archive of several sites loses hits to `site:`.
            mixed = (wanted.sites or wanted.other_than_sites) and any(site.by_host for site in self.sites)
            ranking, weights = rank(self.zims, wanted, 10 if mixed else 1)
            if wanted.sites and not wanted.terms:
                ranking = [
                    Ranked(0, n, item.path) for n, zim in enumerate(self.zims) for item in zim.samples()
                ]
            best = dict(islice(self._on_sites(ranking, wanted), max(PHRASE_DEPTH, min(count * page, 10_000))))
            order = list(best)
            if wanted.phrases:
                order[:PHRASE_DEPTH] = sorted(order[:PHRASE_DEPTH], key=lacks_phrases)
            return [
                Hit(self._ranked_item(ranked).title, best[ranked], snippet(words(ranked), weights))
                for ranked in order[count * (page - 1) : count * page]
            ]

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

    def _ranked_item(self, ranked: Ranked) -> "Item":
        return self.zims[ranked.archive].archive.get_entry_by_path(ranked.path).get_item()

    def _on_sites(self, ranking: list[Ranked], wanted: Wanted) -> Iterator[tuple[Ranked, str]]:
        """Each page once, with its address. An archive that does not tell its site may be of any."""
        seen = set()
        for ranked in ranking:
            site = self.sites[ranked.archive]
            is_on = partial(_is_on, address := site.of(self._ranked_item(ranked)))
            fits = not (wanted.sites and site.told) or any(map(is_on, wanted.sites))
            if fits and address not in seen and not any(map(is_on, wanted.other_than_sites)):
                seen.add(address)
                yield ranked, address


_web = lru_cache(maxsize=16)(FrozenWeb)


def _is_on(address: str, site: str) -> bool:
    """`site` is as after `site:`: wikipedia.org, or en.wikipedia.org/wiki/List."""
    (host, _, path), (name, _, start) = (
        unquote(each).partition("/") for each in (address.split("/", 2)[2], site)
    )
    return f".{bare_host(host)}".endswith(f".{bare_host(name)}") and path.startswith(start.rstrip("*"))
