"""A world's pages as a web to search and fetch. It lives in memory, and writes nothing to disk."""

import re
import threading
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import urlsplit

import anyio

from inspect_widesearch._util.sharing import shared_while_used
from inspect_widesearch._util.text import HAN, HANGUL
from inspect_widesearch.synthetic.country import Country
from inspect_widesearch.synthetic.files import as_csv, as_pdf, as_xlsx
from inspect_widesearch.synthetic.html import as_html
from inspect_widesearch.synthetic.pages import Page
from inspect_widesearch.synthetic.search import SearchEngine, description
from inspect_widesearch.synthetic.sites import gazetteer_pages, pages_of
from inspect_widesearch.synthetic.task import Task
from inspect_widesearch.synthetic.world import World
from inspect_widesearch.web import Download, Hit, PageError, Web
from inspect_widesearch.web.descriptions import FETCH, PLAIN_FETCH, describe_search

_FORMATS: dict[str, tuple[str, Callable[[Page], bytes]]] = {
    "pdf": ("application/pdf", as_pdf),
    "xlsx": ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", as_xlsx),
    "csv": ("text/csv; charset=utf-8", as_csv),
}
_HTML = ("text/html; charset=utf-8", as_html)
_SCRIPTS = {"ko": re.compile(f"[{HANGUL}]"), "zh": re.compile(f"[{HAN}]")}


def download_of(page: Page) -> Download:
    content_type, write = _FORMATS.get(page.url.rpartition(".")[2], _HTML)
    return Download(page.url, content_type, write(page), is_generated=True)


class LanguageWeb:
    """The pages of one language, with their search engine."""

    def __init__(self, world: World, language: str) -> None:
        self.written_for: dict[Country | Task, list[Page]] = {}
        for country in world.countries:
            if country.words.language == language:
                self.written_for[country] = list(gazetteer_pages(country))
                self.written_for |= {task: pages_of(task) for task in world.tasks_with_pages(country)}
        self.pages = {_plain(page.url): page for pages in self.written_for.values() for page in pages}
        self.engine = SearchEngine(list(self.pages.values()))
        # A Download keeps its text once it has been read, for every trial that asks.
        self.download = lru_cache(maxsize=4096)(download_of)

    def at(self, url: str) -> Page | None:
        return self.pages.get(_plain(url))

    def pages_about(self, task: Task) -> list[Page]:
        return self.written_for[task] + self.written_for[task.country]


class SyntheticWeb(Web):
    """A language's pages are written at its first call, in a thread. Later calls are too short for one."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.identity = world.identity
        # The tiers of the standard set have one search engine, and so the same settings for it.
        self._difficulty, _ = world.plan[0]
        self.most_hits = self._difficulty.hits
        self.search_tool = describe_search(description(self._difficulty), self.most_hits)
        self.fetch_tool = PLAIN_FETCH if self._difficulty.has_only_short_pages else FETCH
        self._languages: dict[str, LanguageWeb] = {}
        self._writing = threading.Lock()

    async def search(self, query: str, count: int, page: int) -> list[Hit]:
        count = min(count, self.most_hits)
        engine = (await self._written(self._language_of(query))).engine
        return engine.hits(query, self._difficulty.query_words, count * (page - 1), count * page)

    async def download(self, url: str) -> Download:
        if language := self._language_of_domain(url):
            web = await self._written(language)
            if page := web.at(url):
                return web.download(page)
        raise PageError("status code 404. Use a URL from a search or from a page's links.", "http_404")

    def in_language(self, language: str) -> LanguageWeb:
        """Return a language's pages. Once they are written, no call in that language needs an event loop."""
        with self._writing:
            if language not in self._languages:
                self._languages[language] = LanguageWeb(self.world, language)
            return self._languages[language]

    async def _written(self, language: str) -> LanguageWeb:
        if language in self._languages:
            return self._languages[language]
        return await anyio.to_thread.run_sync(self.in_language, language, abandon_on_cancel=True)

    def _language_of(self, query: str) -> str:
        """Return the language to search in: that of a site which the query names, or else of its script."""
        by_script = (language for language, script in _SCRIPTS.items() if script.search(query))
        language = self._language_of_domain(query) or next(by_script, "en")
        return language if language in self.world.languages else self.world.languages[0]

    def _language_of_domain(self, text: str) -> str | None:
        domains = set(re.findall(r"[a-z]++\.example\b", text[:2000].lower()))
        countries = (country for country in self.world.countries if country.domain in domains)
        return next((country.words.language for country in countries), None)


synthetic_web: Callable[[World], SyntheticWeb] = shared_while_used(SyntheticWeb, also_last=4)
"""Returns a world's web, which the whole process shares."""


def _plain(url: str) -> str:
    """Return a URL without what servers ignore: its scheme, `www.`, a last slash and a fragment."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    plain = parts.netloc.lower().removeprefix("www.") + parts.path.rstrip("/")
    return f"{plain}?{parts.query}" if parts.query else plain
