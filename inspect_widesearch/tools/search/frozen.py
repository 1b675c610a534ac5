"""Search in a frozen web."""

import anyio
from inspect_ai.util import concurrency

from inspect_widesearch.tools.search.hits import Hit, Search
from inspect_widesearch.web.archive import FrozenWeb

AT_ONCE = 4
"""libzim holds the interpreter's lock, so more threads would search no faster, and would starve all else."""


def frozen_search(web: FrozenWeb) -> Search:
    async def search(query: str, count: int, page: int) -> list[Hit]:
        async with concurrency("archive_search", AT_ONCE):
            return [Hit(*hit) for hit in await anyio.to_thread.run_sync(web.search, query, count, page)]

    return search
