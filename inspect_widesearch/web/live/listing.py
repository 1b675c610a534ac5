"""Cuts the model's pages of hits from a provider's replies, which may be of any size and may overlap."""

import math
from abc import ABC, abstractmethod

import anyio

from inspect_widesearch.web.interface import Hit

CONTROL_QUERY = "weather forecast"
"""A query that any working provider has hits for. It shows whether a failure lies with the model's query."""


class TransientError(Exception):
    """The provider failed in a way that may be gone on the next try."""


class Listing(ABC):
    """The hits that a provider has given for one query so far, in order and each URL once."""

    def __init__(self, hits_per_paid_request: int | None) -> None:
        """`hits_per_paid_request` is the size of a full reply, or None if requests cost nothing."""
        self._hits_per_paid_request = hits_per_paid_request
        self._hits: list[Hit] = []
        self._urls: set[str] = set()
        self._has_more = True
        self._page_starts: dict[int, int] = {}
        """Where pages really start. If the first page of ten held only eight hits, this maps 10 to 8."""
        self._lock = anyio.Lock()

    async def page(self, count: int, page: int) -> list[Hit]:
        """Return up to `count` hits that go on from the page before. A call that fails can be repeated."""
        async with self._lock:
            offset = (page - 1) * count
            start = self._page_starts.get(offset, offset)
            await self._fill(start, count)
            hits = self._hits[start : start + count]
            self._page_starts[offset + count] = start + len(hits)
            return hits

    async def _fill(self, start: int, count: int) -> None:
        # Google often gives eight or nine hits for ten. Filling each such page would double the user's bill,
        # so a page that has any hits stays short once it has cost as many requests as a full one would.
        requests_left = math.inf
        if self._hits_per_paid_request:
            requests_left = math.ceil(count / self._hits_per_paid_request)
        while self._has_more and len(self._hits) < start + count:
            if requests_left <= 0 and len(self._hits) > start:
                return
            # Requests for earlier pages that the model skipped are not counted.
            if len(self._hits) >= start:
                requests_left -= 1
            self._has_more = await self._extend(start + count)

    def _add(self, hits: list[Hit]) -> bool:
        """Append the hits that are new, and return whether there were any."""
        known = len(self._hits)
        for hit in hits:
            if hit.url not in self._urls:
                self._urls.add(hit.url)
                self._hits.append(hit)
        return len(self._hits) > known

    @abstractmethod
    async def _extend(self, wanted: int) -> bool:
        """Ask the provider for its next hits, `_add` them, and return whether it may have more.

        `wanted` is the length that the listing should reach.
        """
