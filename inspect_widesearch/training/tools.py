"""`open_web` gives a program the tasks' search and fetch tools, without Inspect."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from dotenv import find_dotenv, load_dotenv

from inspect_widesearch._util.options import count
from inspect_widesearch.catalog.webs import PAGE_SECONDS, WebName, frozen_web, known_copies_on
from inspect_widesearch.errors import InputError
from inspect_widesearch.web import Session, Web
from inspect_widesearch.web.budget import CallBudget
from inspect_widesearch.web.live import LiveWeb, locale_for, require_locale


@asynccontextmanager
async def open_web(
    web: WebName | None = None,
    *,
    search: str | None = None,
    search_locale: str | None = None,
    block_leaks: bool = True,
    timeout: float = PAGE_SECONDS,
    max_calls: int | None = None,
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
        max_calls: How many calls may run. `web.budget.notice()` gives the words that tell the model, and
            `web.budget.spent` says when to ask it for its answer.
    """
    if max_calls is not None:
        count("max_calls", max_calls)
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
        yield Session(opened, blocked, budget=CallBudget(max_calls) if max_calls else None)
    finally:
        with anyio.CancelScope(shield=True):
            await opened.aclose()
