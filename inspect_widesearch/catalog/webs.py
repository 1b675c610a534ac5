"""The webs by name: the live one, ZIM archives and the synthetic one."""

import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path

import anyio
from dotenv import find_dotenv, load_dotenv

from inspect_widesearch.catalog.synthetic_wide_search import seed_in
from inspect_widesearch.catalog.table import BENCHMARKS
from inspect_widesearch.errors import InputError
from inspect_widesearch.web import Session, Web
from inspect_widesearch.web.archive import open_archives
from inspect_widesearch.web.live import LiveWeb, locale_for, require_locale

WebName = str | Path | Sequence[str | Path]

PAGE_SECONDS = 120

_HUBS = {"huggingface": "huggingface.co", "modelscope": "modelscope.cn"}
KNOWN_REPOSITORIES = (
    *(
        f"{_HUBS[hub]}/datasets/{repository}"
        for benchmark in BENCHMARKS.values()
        for hub, repository in benchmark.hubs.items()
    ),
    "github.com/ByteDance-Seed/WideSearch",
    "github.com/AIDC-AI/Marco-Search-Agent",
    "github.com/OpenRouterTeam/search-benchmarks",
    "widesearch-seed.github.io",
)
"""The main ones of the known copies, for a search service that takes a list and no pattern."""


@cache
def known_copies() -> re.Pattern[str]:
    """Finds the address of any benchmark's gold, since one's repository may hold another's tasks."""
    return re.compile("|".join(dict.fromkeys(b.known_copies.pattern for b in BENCHMARKS.values())), re.I)


def known_copies_on(web: WebName | None) -> re.Pattern[str] | None:
    """None for the synthetic web. It has no copy, and looking through its hits would slow every rollout."""
    return None if _synthetic_name(web) else known_copies()


def _synthetic_name(name: WebName | None) -> str | None:
    only = name[0] if isinstance(name, list | tuple) and len(name) == 1 else name
    return only if isinstance(only, str) and only.partition(":")[0] == "synthetic" else None


def frozen_web(name: WebName) -> Web:
    """`synthetic:SEED`, or one or more ZIM files. It is shared by the whole process, and needs no closing."""
    if not (only := _synthetic_name(name)):
        return open_archives(name)
    from inspect_widesearch.synthetic import synthetic_web

    return synthetic_web(seed_in(only))


@asynccontextmanager
async def open_web(
    web: WebName | None = None,
    *,
    search: str | None = None,
    search_locale: str | None = None,
    block_leaks: bool = True,
    timeout: float = PAGE_SECONDS,
) -> AsyncIterator[Session]:
    """The tools `search` and `fetch`, without Inspect. Open one for each rollout.

    Both give the text that a task's agent would get. A failed call raises WebError, whose message is for the
    model; a search service that is out of order raises ToolServiceError.

    Args:
        web: `synthetic:SEED`, or one or more ZIM files. Without it, the live web.
        search: The live web's search provider, such as `serper`. Its key is in the environment or .env.
        search_locale: The language and country to search in, such as `zh-CN`, or a task's `language`.
        block_leaks: Withhold the known copies of the benchmarks' gold.
        timeout: Seconds for one live page.
    """
    if web is not None and search:
        raise InputError("`web` brings its own search, so it cannot be combined with `search`.")
    if search_locale is not None:
        require_locale("search_locale", search_locale)
    blocked = known_copies_on(web) if block_leaks else None
    if web is None:
        load_dotenv(find_dotenv(usecwd=True))
        opened: Web = LiveWeb(
            search, locale_for(search_locale), timeout, blocked.pattern if blocked else None
        )
    else:
        opened = frozen_web(web)
    try:
        yield Session(opened, blocked)
    finally:
        with anyio.CancelScope(shield=True):
            await opened.aclose()
