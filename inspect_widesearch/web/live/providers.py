"""The search providers. One with an HTTP API is an entry of API_PROVIDERS: its key, URL, request and hits."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from inspect_widesearch.web.hits import SNIPPET_CHARACTERS
from inspect_widesearch.web.interface import Hit
from inspect_widesearch.web.live.locales import Locale

Json = dict[str, Any]

DDGS = "ddgs"
"""The one provider that is a Python package and not an API. `engines.py` asks it."""
ENCYCLOPEDIAS = ("wikipedia", "wikidata", "grokipedia")
"""Engines of ddgs and SearXNG that look up a title. They answer even when every web engine blocks us."""


@dataclass(frozen=True)
class Provider:
    request: Callable[[str, int, int], Json]
    """Returns the request's parameters for a query, a count and a page."""
    locale: Callable[[Locale], Json]
    """Returns the further parameters that ask for a language and a country."""
    hits: Callable[[Json], list[Hit]]
    """Returns a reply's hits. A reply of another shape raises LookupError, so it cannot pass as empty."""
    page_size: int | None
    """The most hits that one request can ask for, or None if the provider decides and charges nothing."""
    last_page: int | None
    """The last page that the provider serves, or None if its requests take no page."""
    key_variable: str = ""
    """The environment variable that holds the key."""
    headers: Callable[[str], dict[str, str]] = lambda key: {}
    method: Literal["GET", "POST"] = "POST"
    """GET sends the parameters in the URL, and POST sends them as JSON."""
    base_url: str = ""
    """The default for the variable NAME_BASE_URL. A provider that users host themselves has none."""
    path: str = "/search"
    failed_engines: Callable[[Json], set[str]] = lambda reply: set()
    """Returns the engines that a reply reports as failed, for a provider that asks other search engines."""
    hint: str = ""
    """What the user should check when the provider refuses us, in place of the key and the account."""


def _hits(entries: list[Json], title: str, url: str, snippet: str, date: str = "") -> list[Hit]:
    """Turn a reply's entries into hits. The other arguments are the provider's names for a hit's fields."""
    hits = [Hit(*(str(entry.get(name) or "") for name in (title, url, snippet, date))) for entry in entries]
    return [hit._replace(date=re.sub(r"(?<=\d)T\d\d:.*", "", hit.date)) for hit in hits if hit.url]


def _optional_field(reply: Json, name: str, *signs: str) -> Any:
    """Return a field that the provider leaves out when it has no hits.

    The field may be missing only if the reply has one of the fields `signs`, which show that it searched.
    """
    if any(sign in reply for sign in signs):
        return reply.get(name) or []
    return reply[name]


def _serper_hits(reply: Json) -> list[Hit]:
    return _hits(_optional_field(reply, "organic", "searchParameters"), "title", "link", "snippet", "date")


def _exa_hits(reply: Json) -> list[Hit]:
    entries = [
        entry | {"text": " … ".join(entry.get("highlights") or ()) or entry.get("text")}
        for entry in reply["results"]
    ]
    return _hits(entries, "title", "url", "text", "publishedDate")


def _brave_hits(reply: Json) -> list[Hit]:
    def plain(markup: str) -> str:
        return html.unescape(re.sub("</?strong>", "", markup))

    web = (
        reply.get("web") if reply.get("type") == "search" else _optional_field(reply, "web", "query", "mixed")
    )
    if not web:
        return []
    entries = [entry | {"date": entry.get("page_age") or entry.get("age")} for entry in web["results"]]
    hits = _hits(entries, "title", "url", "description", "date")
    return [hit._replace(title=plain(hit.title), snippet=plain(hit.snippet)) for hit in hits]


def _searxng_failed_engines(reply: Json) -> set[str]:
    return {engine for engine, *_ in reply.get("unresponsive_engines") or ()}


def _searxng_hits(reply: Json) -> list[Hit]:
    entries = reply["results"]
    engines = {engine for entry in entries for engine in entry.get("engines") or [entry.get("engine")]}
    if _searxng_failed_engines(reply) and engines.issubset(ENCYCLOPEDIAS):
        # An encyclopedia's hit alone would hide that the web was not searched.
        return []
    return _hits(entries, "title", "url", "content", "publishedDate")


API_PROVIDERS = {
    "tavily": Provider(
        key_variable="TAVILY_API_KEY",
        base_url="https://api.tavily.com",
        headers=lambda key: {"Authorization": f"Bearer {key}"},
        request=lambda query, count, page: {
            "query": query,
            "max_results": count,
            "search_depth": "basic",
            "include_answer": False,
        },
        locale=lambda locale: {"country": locale.country_name, "language": locale.language},
        hits=lambda reply: _hits(reply["results"], "title", "url", "content", "published_date"),
        page_size=20,
        last_page=None,
    ),
    "exa": Provider(
        key_variable="EXA_API_KEY",
        base_url="https://api.exa.ai",
        headers=lambda key: {"x-api-key": key},
        request=lambda query, count, page: {
            "query": query,
            "numResults": count,
            "contents": {"highlights": {"maxCharacters": SNIPPET_CHARACTERS}},
        },
        locale=lambda locale: {"userLocation": locale.country},
        hits=_exa_hits,
        page_size=100,
        last_page=None,
    ),
    "serper": Provider(
        key_variable="SERPER_API_KEY",
        base_url="https://google.serper.dev",
        headers=lambda key: {"X-API-KEY": key},
        request=lambda query, count, page: {"q": query, "num": count, "page": page},
        locale=lambda locale: {"gl": locale.country.lower(), "hl": locale.language},
        hits=_serper_hits,
        page_size=10,
        last_page=100,
    ),
    "brave": Provider(
        key_variable="BRAVE_API_KEY",
        base_url="https://api.search.brave.com",
        method="GET",
        path="/res/v1/web/search",
        headers=lambda key: {"X-Subscription-Token": key, "Accept": "application/json"},
        request=lambda query, count, page: {"q": query, "count": count, "offset": page - 1},
        locale=lambda locale: {"country": locale.country, "search_lang": locale.brave_language},
        hits=_brave_hits,
        page_size=20,
        last_page=10,
    ),
    "searxng": Provider(
        method="GET",
        request=lambda query, count, page: {"q": query, "format": "json", "pageno": page},
        locale=lambda locale: {"language": locale.searxng_language},
        hits=_searxng_hits,
        page_size=None,
        last_page=10,
        failed_engines=_searxng_failed_engines,
        hint="Check that its settings.yml lists `json` under search.formats, and that its limiter is off.",
    ),
}

PROVIDERS = (*API_PROVIDERS, DDGS)
"""The names that the option `search` takes for a provider."""
