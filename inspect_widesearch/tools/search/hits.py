"""A hit, and the tool that shows hits to the model."""

import re
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from inspect_ai.tool import ToolDef, ToolError

from inspect_widesearch._util.credentials import hide_secrets
from inspect_widesearch.tools.failures import NO_HITS

USUAL_COUNT, MOST_HITS = 10, 20
TITLE_CHARACTERS, ADDRESS_CHARACTERS, SNIPPET_CHARACTERS = 200, 2000, 1000


class Hit(NamedTuple):
    title: str
    address: str
    snippet: str
    date: str = ""


Search = Callable[[str, int, int], Awaitable[list[Hit]]]
"""(query, count, page) → hits, best first. The first page is 1."""

_DESCRIPTION = (
    "Search the web. Returns ranked hits, each with its title, its address, its date if known and a snippet. "
    "A snippet is only a part of its page."
)
_PARAMETERS = {
    "query": "What to look for.",
    "count": f"How many hits to return, at most {MOST_HITS}.",
    "page": "Which page of hits: 2 for those that follow the first `count`.",
}


def search_tool(search: Search, blocked: re.Pattern[str] | None = None) -> ToolDef:
    """A hit is dropped if `blocked` is found in its address or its text."""

    async def web_search(query: str, count: int = USUAL_COUNT, page: int = 1) -> str:
        if not (query := _one_line(query)):
            raise ToolError("The query is empty.")
        count, page = min(count, MOST_HITS) if count > 0 else USUAL_COUNT, max(page, 1)
        hits = [
            hit for hit in await search(query, count, page) if not (blocked and blocked.search(" ".join(hit)))
        ]
        if not hits:
            return f"{NO_HITS} {'This query has no more pages.' if page > 1 else 'Try other words.'}"
        shown = [_show(rank, hit) for rank, hit in enumerate(hits, (page - 1) * count + 1)]
        return hide_secrets("\n\n".join(shown))

    # Each hit has its own limit. Inspect's, of 16 KB, would cut ten Chinese hits in the middle.
    return ToolDef(web_search, "web_search", _DESCRIPTION, _PARAMETERS, parallel=True, max_output=0)


def _show(rank: int, hit: Hit) -> str:
    lines = [
        f"{rank}. {_one_line(hit.title, TITLE_CHARACTERS) or '(no title)'}",
        _one_line(hit.address, ADDRESS_CHARACTERS),
        hit.date and f"Date: {_one_line(hit.date, 40)}",
        _one_line(hit.snippet, SNIPPET_CHARACTERS),
    ]
    return "\n".join(filter(None, lines))


def _one_line(text: str, limit: int | None = None) -> str:
    """A line break would let a snippet pose as another hit, and half an emoji cannot be sent on."""
    line = " ".join(text.encode(errors="replace").decode().split())
    return line if limit is None or len(line) <= limit else f"{line[:limit]}…"
