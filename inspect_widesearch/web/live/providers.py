"""The search services. Each is one entry of PROVIDERS: its key, its address, a request, and reply → hits."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from inspect_widesearch.web.hits import MOST_HITS, SNIPPET_CHARACTERS, USUAL_COUNT
from inspect_widesearch.web.interface import Hit
from inspect_widesearch.web.live.locales import Locale

Json = dict[str, Any]


@dataclass(frozen=True)
class Provider:
    request: Callable[[str, int, int], Json]
    """(query, count, page) → the request's parameters, or the arguments of the `library`."""
    locale: Callable[[Locale], Json]
    """The further parameters that ask for a language and a country."""
    hits: Callable[[Json], list[Hit]]
    """Raises LookupError if the reply is of another shape, which must not pass for an empty one."""
    key: str = ""
    """The environment variable that holds the key."""
    headers: Callable[[str], dict[str, str]] = lambda key: {}
    method: Literal["GET", "POST"] = "POST"
    """GET sends the parameters in the address, and POST as JSON."""
    address: str = ""
    """What NAME_BASE_URL replaces. A service that users host themselves has none."""
    path: str = "/search"
    paging: Literal["by_count", "none", "own"] = "by_count"
    """`by_count` takes a count and a page, `none` has only one page, and `own` sets its pages' size."""
    most: int = MOST_HITS
    """Hits in one reply."""
    depth: int = 100
    """The last page that it serves."""
    failed_engines: Callable[[Json], set[str]] = lambda reply: set()
    """For a service that asks other engines: those that may have failed."""
    library: Callable[..., Json] | None = None
    """For a provider that is a Python package of its name, in place of an address."""
    hint: str = ""
    """What to check when it refuses us, if not the key and the account."""


def _hits(entries: list[Json], title: str, address: str, snippet: str, date: str = "") -> list[Hit]:
    """Takes the names that the service gives to a hit's fields."""
    hits = [
        Hit(*(str(entry.get(name) or "") for name in (title, address, snippet, date))) for entry in entries
    ]
    return [hit._replace(date=re.sub(r"(?<=\d)T\d\d:.*", "", hit.date)) for hit in hits if hit.url]


def _listed(reply: Json, name: str, *signs: str) -> Any:
    """Some services leave the list out when it is empty. One of the `signs` then shows that they searched."""
    return reply.get(name) or [] if any(sign in reply for sign in signs) else reply[name]


def _exa_hits(reply: Json) -> list[Hit]:
    entries = [e | {"text": " … ".join(e.get("highlights") or ()) or e.get("text")} for e in reply["results"]]
    return _hits(entries, "title", "url", "text", "publishedDate")


def _brave_hits(reply: Json) -> list[Hit]:
    def plain(markup: str) -> str:
        return html.unescape(re.sub("</?strong>", "", markup))

    web = _listed(reply, "web", "query", "mixed") if reply.get("type") != "search" else reply.get("web")
    entries = [e | {"date": e.get("page_age") or e.get("age")} for e in (web["results"] if web else ())]
    hits = _hits(entries, "title", "url", "description", "date")
    return [hit._replace(title=plain(hit.title), snippet=plain(hit.snippet)) for hit in hits]


def _ddgs(query: str, **options: Any) -> Json:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    try:
        return {"results": DDGS().text(query, **options)}
    except DDGSException as error:
        # It says "No results found." when every engine turned it away, too.
        return {"results": [], "error": str(error)}


PROVIDERS = {
    "tavily": Provider(
        key="TAVILY_API_KEY",
        address="https://api.tavily.com",
        headers=lambda key: {"Authorization": f"Bearer {key}"},
        request=lambda query, count, page: {
            "query": query,
            "max_results": count,
            "search_depth": "basic",
            "include_answer": False,
        },
        locale=lambda locale: {"country": locale.country_name, "language": locale.language},
        hits=lambda reply: _hits(reply["results"], "title", "url", "content", "published_date"),
        paging="none",
    ),
    "exa": Provider(
        key="EXA_API_KEY",
        address="https://api.exa.ai",
        headers=lambda key: {"x-api-key": key},
        request=lambda query, count, page: {
            "query": query,
            "numResults": count,
            "contents": {"highlights": {"maxCharacters": SNIPPET_CHARACTERS}},
        },
        locale=lambda locale: {"userLocation": locale.country},
        hits=_exa_hits,
        paging="none",
        most=100,
    ),
    "serper": Provider(
        key="SERPER_API_KEY",
        address="https://google.serper.dev",
        headers=lambda key: {"X-API-KEY": key},
        request=lambda query, count, page: {"q": query, "num": count, "page": page},
        locale=lambda locale: {"gl": locale.country.lower(), "hl": locale.language},
        hits=lambda reply: _hits(
            _listed(reply, "organic", "searchParameters"), "title", "link", "snippet", "date"
        ),
        most=10,
    ),
    "brave": Provider(
        key="BRAVE_API_KEY",
        address="https://api.search.brave.com",
        method="GET",
        path="/res/v1/web/search",
        headers=lambda key: {"X-Subscription-Token": key, "Accept": "application/json"},
        request=lambda query, count, page: {"q": query, "count": count, "offset": page - 1},
        locale=lambda locale: {"country": locale.country, "search_lang": locale.brave_language},
        hits=_brave_hits,
        depth=10,
    ),
    "searxng": Provider(
        method="GET",
        request=lambda query, count, page: {"q": query, "format": "json", "pageno": page},
        locale=lambda locale: {"language": locale.searxng_language},
        hits=lambda reply: _hits(reply["results"], "title", "url", "content", "publishedDate"),
        paging="own",
        depth=10,
        failed_engines=lambda reply: {engine for engine, *_ in reply.get("unresponsive_engines") or ()},
        hint="Check that its settings.yml lists `json` under search.formats, and that its limiter is off.",
    ),
    "ddgs": Provider(
        library=_ddgs,
        request=lambda query, count, page: {
            "query": query,
            "max_results": max(count, USUAL_COUNT),
            "page": page,
        },
        locale=lambda locale: {"region": locale.ddgs_region},
        hits=lambda reply: _hits(reply["results"], "title", "href", "body"),
        paging="own",
        depth=10,
        failed_engines=lambda reply: {reply["error"]} if "error" in reply else set(),
    ),
}
