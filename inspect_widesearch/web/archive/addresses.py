"""Between an archive's paths and the addresses that its pages had on the web.

warc2zim and zimit store a page under its host and path. Kiwix stores a wiki's page under its name, and gives
the wiki's address in each page or in the archive's metadata.
"""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, quote, unquote, unquote_plus, urljoin, urlsplit

from inspect_widesearch.web.archive.chinese import REGIONS, in_each
from inspect_widesearch.web.archive.zim import Zim

if TYPE_CHECKING:
    from libzim.reader import Entry, Item

_WIKIS = "wikipedia|wikibooks|wiktionary|wikiquote|wikisource|wikinews|wikiversity|wikivoyage"
_WITH_HOST = re.compile(r"(?:A/)?((?:(?:[a-z0-9-]+\.)+(?:[a-z]{2,}|\d+)|localhost)(?::\d+)?/.*)", re.S)
_OWN_ADDRESS = re.compile(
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
_PLAIN = ";@$!*(),/~:"
"""What MediaWiki leaves unescaped in an address."""


def bare_host(host: str) -> str:
    """Without what does not change the site: `www.` in front, or the `m.` of en.m.wikipedia.org."""
    return re.sub(r"^www\.|(?<![^.])m\.(?=.*\.)", "", host.lower())


class Addresses:
    def __init__(self, zim: Zim) -> None:
        self.zim, samples = zim, zim.samples()
        source = zim.metadata("Source")
        hosts = [found for item in samples if (found := _WITH_HOST.match(zim.name_of(item)))]
        self.by_host = 2 * len(hosts) > len(samples) or "warc2zim" in zim.metadata("Scraper")
        self.scheme = "http" if source.startswith("http://") else "https"
        # Kiwix's older wikis store Esperanto/Verbs as Esperanto_Verbs.html.
        wiki = re.search(rf"({_WIKIS})_([a-z-]+)", zim.name)
        self.by_title = bool(wiki and samples) and all(item.path.endswith(".html") for item in samples)
        named = f"https://{wiki[2].removeprefix('en-')}.{wiki[1]}.org/wiki/" if wiki else ""
        base = next(filter(None, map(self._base_in, samples)), "") or _base_from(source, samples) or named
        self.site_is_known = bool(self.by_host or base)
        slug = re.sub(r"[^a-z0-9]+", "-", zim.name.lower()).strip("-")[:40] or "archive"
        self.base = base or f"https://{slug}.zim.invalid/"
        self.home = (
            f"{self.scheme}://{hosts[0][1].partition('/')[0]}/" if self.by_host and hosts else self.base
        )

    def of(self, entry: "Entry | Item") -> str:
        return self._of_name(self._name(entry))

    def find(self, address: str) -> "Entry | None":
        """The entry for an address as a page or a model writes it."""
        parts, base = urlsplit(address), urlsplit(self.base)
        host, path = parts.hostname or "", unquote(parts.path) or "/"
        if self.by_host:
            query = parts.query and f"?{unquote_plus(parts.query)}"
            hosts = dict.fromkeys((parts.netloc.lower(), host, bare_host(host), f"www.{bare_host(host)}"))
            names = [f"{a}{h}{p}{query}" for a in ("", "A/") for h in hosts for p in _with_endings(path)]
            return next(filter(None, map(self.zim.entry, names)), None)
        if bare_host(host) != bare_host(base.hostname or ""):
            return None
        folder = unquote(base.path)
        if folder == "/wiki/":
            # /w/index.php?title=X, and Chinese Wikipedia's /zh-cn/X, are /wiki/X.
            titles = parse_qs(parts.query).get("title")
            path = f"/wiki/{titles[0]}" if titles else re.sub(r"^/zh(?:-\w+)?/", "/wiki/", path)
        elif parts.query and (
            entry := self.zim.entry(f"{path.removeprefix(folder)}?{unquote_plus(parts.query)}")
        ):
            return entry
        if path.rstrip("/") in ("", folder.rstrip("/")) and self.zim.archive.has_main_entry:
            return self.zim.archive.main_entry
        return (
            next(filter(None, self._spellings(path[len(folder) :])), None)
            if path.startswith(folder)
            else None
        )

    def redirect_in(self, item: "Item") -> str | None:
        """The address to which this page leads on, if that is all it does."""
        if item.size > _REDIRECT_BYTES or "html" not in item.mimetype:
            return None
        if not (refresh := _REFRESH.search(bytes(item.content).decode(errors="replace"))):
            return None
        target = refresh[1] or refresh[2]
        # Kiwix's target climbs to the archive's root, and then names the page.
        entry = refresh[1] and not self.by_host and self.zim.entry(re.sub(r"^(?:\.\.?/)+", "", target))
        return self.of(entry) if entry else self.linked(item, target)

    def with_original_links(self, item: "Item") -> bytes:
        """The page, in which a link such as `../other.example/a%3Fb=1` has its address on the web again."""
        body = bytes(item.content)
        if "html" not in item.mimetype or not (self.by_host or self.by_title):
            return body

        def rewrite(link: re.Match[bytes]) -> bytes:
            target = self.linked(item, link[3].decode(errors="replace"))
            return link[1] + html.escape(target).encode() + link[2]

        return _LINK.sub(rewrite, body)

    def linked(self, item: "Item", link: str) -> str:
        """The address to which a link in this page leads."""
        with suppress(ValueError):
            here = quote(self.zim.name_of(item).partition("?")[0] if self.by_host else self.zim.name_of(item))
            target = urlsplit(urljoin(f"https://zim/{here}", link := html.unescape(link)))
            if target.netloc == "zim" and not link.startswith("/"):
                name = unquote(target.path[1:]) + (target.query and f"?{unquote_plus(target.query)}")
                entry = self.zim.entry(name) if self.by_title else None
                return (self.of(entry) if entry else self._of_name(name)) + (
                    target.fragment and f"#{target.fragment}"
                )
            return urljoin(self.of(item), link)
        return link

    def _name(self, entry: "Entry | Item") -> str:
        name = self.zim.name_of(entry)
        return entry.title.replace(" ", "_") if self.by_title and name.endswith(".html") else name

    def _of_name(self, name: str) -> str:
        if self.by_host and (whole := _WITH_HOST.match(name)):
            path, mark, query = whole[1].partition("?")
            return f"{self.scheme}://{quote(path, _PLAIN + '+=&')}{mark}{quote(query, _PLAIN + '=&')}"
        return self.base + quote(name, _PLAIN)

    def _spellings(self, name: str) -> Iterator["Entry | None"]:
        """A wiki takes a space for an underscore, a small first letter, and either Chinese script."""
        capitals = dict.fromkeys((name, name[:1].upper() + name[1:]))
        for written in (spelling for each in capitals for spelling in in_each(each, REGIONS)):
            for each in _with_endings(written.replace(" ", "_")):
                yield self.zim.entry(each)
            yield self.zim.entry(written) or self.zim.titled(written.replace("_", " "))

    def _base_in(self, item: "Item") -> str:
        """https://en.wikipedia.org/wiki/, if the page Oslo gives its own address as that and `Oslo`."""
        own = _OWN_ADDRESS.search(bytes(item.content).decode(errors="replace"))
        address, name = unquote(html.unescape(own[1] or own[2])) if own else "", self._name(item)
        return quote(address.removesuffix(name), _PLAIN) if address.endswith(f"/{name}") else ""


def _base_from(source: str, samples: list["Item"]) -> str:
    """`Source` may be an address, a bare host, or any words."""
    found = re.fullmatch(r"(https?://)?([\w-]+(?:\.[\w-]+)+(?::\d+)?)(/[^\s?#]*)?", source)
    if not found:
        return ""
    path = (found[3] or "").rstrip("/") + "/"
    is_wiki = re.search(rf"\b({_WIKIS})\.org$", found[2]) or path.startswith("/wiki/")
    if is_wiki:
        path = "/" if any(item.path.startswith("wiki/") for item in samples) else "/wiki/"
    return f"{found[1] or 'https://'}{found[2]}{path}"


def _with_endings(path: str) -> tuple[str, ...]:
    folder = path.rstrip("/")
    return path, folder, f"{folder}/", f"{folder}/index.html"
