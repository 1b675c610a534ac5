"""Translates between an archive's paths and the URLs that its pages had on the web.

warc2zim and zimit store a page under its host and path, such as `lights.example/list?page=2`. Kiwix stores a
wiki's page under its name, such as `Oslo`, and gives the wiki's URL in each page or in the metadata.
"""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import SplitResult, parse_qs, quote, unquote, unquote_plus, urljoin, urlsplit

from inspect_widesearch.web.archive.chinese import REGIONS, spellings_of
from inspect_widesearch.web.archive.zim import Zim
from inspect_widesearch.web.capped.cancelling import raise_if_cancelled
from inspect_widesearch.web.errors import too_large
from inspect_widesearch.web.fetcher import MAX_BYTES

if TYPE_CHECKING:
    from libzim.reader import Entry, Item

_WIKIS = "wikipedia|wikibooks|wiktionary|wikiquote|wikisource|wikinews|wikiversity|wikivoyage"
_WITH_HOST = re.compile(r"(?:A/)?((?:(?:[a-z0-9-]+\.)+(?:[a-z]{2,}|\d+)|localhost)(?::\d+)?/.*)", re.S)
_OWN_URL = re.compile(
    r"""<link\b(?=[^<>]*\brel=["']?canonical)[^<>]*?\bhref=["'](http[^"]*?)["'][\s/>]"""
    r"""|is issued from\s*<a\b[^<>]*?\bhref="(http[^"?]*)"""
)
_LINK = re.compile(
    rb"""(<(?:a|i?frame)\s(?:[^<>]*?\s)?(?:href|src)=(["']))(?![#/]|https?:|mailto:)([^<>]*?)\2"""
)
# Kiwix stores a redirect to a section as a small page with this tag. It puts the target in single quotes and
# does not escape it, so there it may hold `"`, `?` or `%`. No title holds `#`, `<` or `>`.
_REFRESH = re.compile(
    r"""http-equiv=["']?refresh[^<>]*?\b0\s*;\s*url=(?:'([^<>#]+?)(?:#|'")|([^"<>]+)")""", re.I
)
_REDIRECT_BYTES = 4000
_UNESCAPED = ";@$!*(),/~:"
"""MediaWiki leaves these characters unescaped in a URL."""


def bare_host(host: str) -> str:
    """Return the host without a leading `www.`, and without the `m.` of a name like en.m.wikipedia.org."""
    return re.sub(r"^www\.|(?<![^.])m\.(?=.*\.)", "", host.lower())


class Site:
    """One archive, seen as the site or sites that it was made from."""

    def __init__(self, zim: Zim) -> None:
        self.zim = zim
        samples = zim.samples()
        source = zim.metadata("Source")
        hosts = [found for item in samples if (found := _WITH_HOST.match(zim.name_of(item)))]
        wiki = re.search(rf"({_WIKIS})_([a-z-]+)", zim.name)
        all_end_in_html = all(item.path.endswith(".html") for item in samples)

        self.paths_have_hosts = 2 * len(hosts) > len(samples) or "warc2zim" in zim.metadata("Scraper")
        """Whether each path begins with its page's host, so that the archive can hold several sites."""
        self._urls_follow_titles = bool(wiki and samples) and all_end_in_html
        """Kiwix's older wikis store Esperanto/Verbs as Esperanto_Verbs.html, so the title gives the URL."""
        self._scheme = "http" if source.startswith("http://") else "https"

        base = next(filter(None, map(self._base_in_page, samples)), "") or _base_in_source(source, samples)
        if wiki and not base:
            base = f"https://{wiki[2].removeprefix('en-')}.{wiki[1]}.org/wiki/"
        self.is_known = bool(self.paths_have_hosts or base)
        """Whether the archive says where its pages came from. If it does not, their URLs are made up."""
        slug = re.sub(r"[^a-z0-9]+", "-", zim.name.lower()).strip("-")[:40] or "archive"
        self._base = base or f"https://{slug}.zim.invalid/"
        self.home = self._base
        if self.paths_have_hosts and hosts:
            self.home = f"{self._scheme}://{hosts[0][1].partition('/')[0]}/"

    def url_of(self, entry: "Entry | Item") -> str:
        return self._url_of_name(self._name(entry))

    def find(self, url: str) -> "Entry | None":
        """Return the entry for a URL as a page or a model writes it, or None if the archive lacks it."""
        parts = urlsplit(url)
        return self._find_under_host(parts) if self.paths_have_hosts else self._find_under_base(parts)

    def _find_under_host(self, url: SplitResult) -> "Entry | None":
        host = url.hostname or ""
        hosts = dict.fromkeys((url.netloc.lower(), host, bare_host(host), f"www.{bare_host(host)}"))
        names = [
            f"{namespace}{each_host}{path}{_decoded_query(url)}"
            for namespace in ("", "A/")
            for each_host in hosts
            for path in _with_endings(unquote(url.path) or "/")
        ]
        return next(filter(None, map(self.zim.entry, names)), None)

    def _find_under_base(self, url: SplitResult) -> "Entry | None":
        base = urlsplit(self._base)
        if bare_host(url.hostname or "") != bare_host(base.hostname or ""):
            return None
        path = unquote(url.path) or "/"
        folder = unquote(base.path)
        if folder == "/wiki/":
            # Both /w/index.php?title=X and Chinese Wikipedia's /zh-cn/X mean /wiki/X.
            titles = parse_qs(url.query).get("title")
            path = f"/wiki/{titles[0]}" if titles else re.sub(r"^/zh(?:-\w+)?/", "/wiki/", path)
        elif url.query:
            entry = self.zim.entry(path.removeprefix(folder) + _decoded_query(url))
            if entry:
                return entry
        if path.rstrip("/") in ("", folder.rstrip("/")) and self.zim.archive.has_main_entry:
            return self.zim.archive.main_entry
        if not path.startswith(folder):
            return None
        return next(filter(None, self._entries_spelled_like(path[len(folder) :])), None)

    def redirect_in(self, item: "Item") -> str | None:
        """Return the URL that this page redirects to, or None if it is an ordinary page."""
        if item.size > _REDIRECT_BYTES or "html" not in item.mimetype:
            return None
        refresh = _REFRESH.search(bytes(item.content).decode(errors="replace"))
        if not refresh:
            return None
        kiwix_target, other_target = refresh.groups()
        if kiwix_target and not self.paths_have_hosts:
            # Kiwix's target climbs to the archive's root with `../`, and then names the page.
            entry = self.zim.entry(re.sub(r"^(?:\.\.?/)+", "", kiwix_target))
            if entry:
                return self.url_of(entry)
        return self._url_of_link(item, kiwix_target or other_target)

    def with_original_links(self, item: "Item") -> bytes:
        """Return the page, with links such as `../other.example/a%3Fb=1` turned back into their URLs."""
        body = bytes(item.content)
        if "html" not in item.mimetype or not (self.paths_have_hosts or self._urls_follow_titles):
            return body

        size = len(body)

        # This needs the archive, so it runs outside the capped processes and has to limit itself.
        def rewrite(link: re.Match[bytes]) -> bytes:
            nonlocal size
            raise_if_cancelled()
            target = html.escape(self._url_of_link(item, link[3].decode(errors="replace"))).encode()
            size += max(len(target) - len(link[3]), 0)
            if size > MAX_BYTES:
                raise too_large(f"with its links written out, it is over {MAX_BYTES:,} bytes")
            return link[1] + target + link[2]

        return _LINK.sub(rewrite, body)

    def _url_of_link(self, item: "Item", link: str) -> str:
        """Return the URL that a link in this page leads to. A malformed link is returned as it is."""
        link = html.unescape(link)
        here = self.zim.name_of(item)
        if self.paths_have_hosts:
            here = here.partition("?")[0]
        with suppress(ValueError):
            # A made-up host stands for the archive, so a link that keeps it stays within the archive.
            target = urlsplit(urljoin(f"https://zim/{quote(here)}", link))
            if target.netloc != "zim" or link.startswith("/"):
                return urljoin(self.url_of(item), link)
            name = unquote(target.path[1:]) + _decoded_query(target)
            entry = self.zim.entry(name) if self._urls_follow_titles else None
            url = self.url_of(entry) if entry else self._url_of_name(name)
            return f"{url}#{target.fragment}" if target.fragment else url
        return link

    def _name(self, entry: "Entry | Item") -> str:
        name = self.zim.name_of(entry)
        return entry.title.replace(" ", "_") if self._urls_follow_titles and name.endswith(".html") else name

    def _url_of_name(self, name: str) -> str:
        with_host = _WITH_HOST.match(name) if self.paths_have_hosts else None
        if not with_host:
            return self._base + quote(name, _UNESCAPED)
        path, mark, query = with_host[1].partition("?")
        return f"{self._scheme}://{quote(path, _UNESCAPED + '+=&')}{mark}{quote(query, _UNESCAPED + '=&')}"

    def _entries_spelled_like(self, name: str) -> Iterator["Entry | None"]:
        """Look up each spelling that a wiki's server would accept for a page's name.

        It takes a space for an underscore, a small first letter for a capital, and either Chinese script.
        """
        for cased in dict.fromkeys((name, name[:1].upper() + name[1:])):
            for spelling in spellings_of(cased, REGIONS):
                for path in _with_endings(spelling.replace(" ", "_")):
                    yield self.zim.entry(path)
                yield self.zim.entry(spelling) or self.zim.titled(spelling.replace("_", " "))

    def _base_in_page(self, item: "Item") -> str:
        """Return what precedes the page's name in the URL that it gives for itself, or "" if it gives none.

        If the page `Oslo` gives https://en.wikipedia.org/wiki/Oslo, that is https://en.wikipedia.org/wiki/.
        """
        found = _OWN_URL.search(bytes(item.content).decode(errors="replace"))
        if not found:
            return ""
        url = unquote(html.unescape(found[1] or found[2]))
        name = self._name(item)
        return quote(url.removesuffix(name), _UNESCAPED) if url.endswith(f"/{name}") else ""


def _base_in_source(source: str, samples: list["Item"]) -> str:
    """Return the base URL that the metadata's `Source` names as a URL or a host, or "" if it is prose."""
    found = re.fullmatch(r"(https?://)?([\w-]+(?:\.[\w-]+)+(?::\d+)?)(/[^\s?#]*)?", source)
    if not found:
        return ""
    scheme, host, path = found.groups(default="")
    path = path.rstrip("/") + "/"
    is_wiki = re.search(rf"\b({_WIKIS})\.org$", host) or path.startswith("/wiki/")
    if is_wiki:
        path = "/" if any(item.path.startswith("wiki/") for item in samples) else "/wiki/"
    return f"{scheme or 'https://'}{host}{path}"


def _decoded_query(url: SplitResult) -> str:
    return f"?{unquote_plus(url.query)}" if url.query else ""


def _with_endings(path: str) -> tuple[str, ...]:
    folder = path.rstrip("/")
    return path, folder, f"{folder}/", f"{folder}/index.html"
