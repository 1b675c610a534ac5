"""Searches through the ddgs library, which reads the result pages of several public search engines.

We ask its engines one at a time, and do not use `DDGS().text()`. That call reports a refusal as it does a
query without hits. It also merges a random choice of engines whose pages differ in size, which loses hits.
"""

import os
from dataclasses import dataclass, field

import anyio

from inspect_widesearch._util.credentials import describe
from inspect_widesearch.web.interface import Hit
from inspect_widesearch.web.live.listing import CONTROL_QUERY, Listing, TransientError
from inspect_widesearch.web.live.locales import Locale
from inspect_widesearch.web.live.pacing import pacer_for
from inspect_widesearch.web.live.providers import DDGS, ENCYCLOPEDIAS

FIRST_ENGINE = "duckduckgo"
"""This engine is asked first, because ddgs passes it the whole region. The others follow by name."""
LAST_PAGE = 10
TIMEOUT_SECONDS = 5


class _EngineError(Exception):
    """One engine refused a request, or could not be reached."""


@dataclass
class _Engine:
    """How far one engine's hits for a query have been read."""

    name: str
    next_page: int = 1
    urls: set[str] = field(default_factory=set)
    is_finished: bool = False
    failure: str | None = None
    """Why the latest request to the engine failed, or None if it was answered."""


class EngineListing(Listing):
    """A query's hits from ddgs. When one engine refuses or runs out of hits, the next takes over."""

    def __init__(self, query: str, locale: Locale | None) -> None:
        from ddgs.engines import ENGINES

        super().__init__(hits_per_paid_request=None)
        self._query = query
        self._options = {"region": locale.ddgs_region} if locale else {}
        names = [name for name in ENGINES["text"] if name not in ENCYCLOPEDIAS]
        names.sort(key=lambda name: (name != FIRST_ENGINE, name))
        self._engines = [_Engine(name) for name in names]

    async def _extend(self, wanted: int) -> bool:
        for engine in self._engines:
            if await self._read_new_hits(engine):
                return True
        if any(engine.is_finished for engine in self._engines):
            return False
        # A page without hits may be a captcha. We believe it if the same engine has hits for the control
        # query, and then gives a page without hits again.
        for engine in self._engines:
            if engine.failure or not await self._ask(engine, CONTROL_QUERY, 1):
                continue
            if await self._read_new_hits(engine):
                return True
            if not engine.failure:
                return False
        failures = [f"{engine.name}: {engine.failure or 'no hits for any query'}" for engine in self._engines]
        raise TransientError(f"its engines failed ({'; '.join(failures)})")

    async def _read_new_hits(self, engine: _Engine) -> bool:
        """Read the engine's pages until one has a hit that the listing lacks, and return whether one had."""
        while not engine.is_finished:
            hits = await self._ask(engine, self._query, engine.next_page)
            if not hits:
                return False
            urls = {hit.url for hit in hits}
            repeats_itself = urls <= engine.urls
            engine.is_finished = repeats_itself or engine.next_page == LAST_PAGE
            engine.urls |= urls
            engine.next_page += 1
            if self._add(hits):
                return True
        return False

    async def _ask(self, engine: _Engine, query: str, page: int) -> list[Hit]:
        """Return a page of the engine's hits. A failed request sets `engine.failure` and gives no hits."""
        engine.failure = None
        try:
            async with pacer_for(DDGS).turn():
                return await anyio.to_thread.run_sync(
                    _search, engine.name, query, page, self._options, abandon_on_cancel=True
                )
        except _EngineError as error:
            engine.failure = str(error)[:150]
            return []


def _search(name: str, query: str, page: int, options: dict[str, str]) -> list[Hit]:
    from ddgs.engines import ENGINES

    try:
        engine = ENGINES["text"][name](proxy=os.environ.get("DDGS_PROXY"), timeout=TIMEOUT_SECONDS)
        results = engine.search(query, page=page, **options)
    except Exception as error:
        # Besides the library's own errors, its parsers raise any kind on a page that they do not expect.
        raise _EngineError(describe(error)) from None
    if results is None:
        # The library returns None for an empty reply, and for any status but 200.
        raise _EngineError("refused")
    return [Hit(result.title, result.href, result.body) for result in results if result.href]
