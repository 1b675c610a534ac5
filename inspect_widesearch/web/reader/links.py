"""Resolves a page's links, and writes them in few characters."""

import re
import zlib
from contextlib import suppress
from itertools import zip_longest
from urllib.parse import quote, unquote, urljoin, urlsplit

from inspect_widesearch.web.reader.cuts import start_of

LINK_URL = re.compile(r"\]\(((?:[^()\s]++|\([^()\s]*+\))++)\)")
"""This matches the `](URL)` that ends a Markdown link as the reader writes it. Group 1 is the URL."""

_LINK = re.compile(rf"\[((?:[^\[\]\n]++|\[[^\[\]\n]*+\])*+){LINK_URL.pattern}")
_CLEAN_PATH = re.compile(r"(?:/[\w%,:;=&?+~@!$*'-][\w%,:;=&?+~@!$*'.-]*)+", re.ASCII)
"""A path such as `/wiki/Oslo` needs no escaping or resolving, and neither does a `_CLEAN_URL`."""
_CLEAN_URL = re.compile(rf"https?://[\w.-]+(?:{_CLEAN_PATH.pattern})?+/?(?:[?#][\w%=&+-]+)?", re.ASCII)
_BALANCED = re.compile(r"(?:[^()]|\([^()]*\))*+")
# This matches what can be written relative to the page's folder. That excludes `File:Oslo.jpg`, which would
# read as a scheme, and `?page=2`, which would read as a query to the page itself.
_IN_FOLDER = re.compile(r"[^:/?#]++(?!:)")
_WORD = re.compile(r"[^\W_]+")
_FEW_LINKS = 40
_CARD = 400
"""Two links within this many characters are taken to belong to one item of a listing, or "card"."""
_MAX_BASE = 500
_LONG_QUERY = 80
"""A longer query is nearly always a share button's text, or a token that tracks the click."""
_LONG_PATH = 250
_KEPT_PATH = 60
_ESCAPED_LETTERS = re.compile(r"(?:%E[3-9A-D](?:%[89AB][0-9A-F]){2})+")
_BREAKS_A_LINK = re.compile(r'[\s|<>"]')


def without_urls(text: str) -> str:
    """Return the text with each link reduced to its words, so that `[Oslo](/wiki/Oslo)` becomes `Oslo`."""
    return LINK_URL.sub("]", _LINK.sub(r"\1", text)) if "](" in text else text


def without_links(text: str) -> str:
    """Return the text with each link removed, words and all."""
    return _LINK.sub("", text) if "](" in text else text


def is_only_links(text: str) -> bool:
    return "](" in text and not _WORD.search(without_links(text))


def words_in(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


class Links:
    """This class resolves and shortens the links of the page at `url`."""

    def __init__(self, url: str, encoding: str, abridged: dict[str, str] | None = None) -> None:
        self._abridged = abridged
        self.page = url.partition("#")[0]
        self.encoding = encoding
        self.origin = "{}://{}/".format(*urlsplit(url)[:2])
        self.base = self.page
        self._folder = urljoin(self.page, ".")

    def rebase(self, href: str) -> None:
        """Resolve later links against `href`, as a page's <base> tag asks."""
        # An absurdly long base is ignored, since every relative link would repeat it.
        if len(href) <= _MAX_BASE:
            with suppress(ValueError):
                self.base = urljoin(self.page, href.strip())

    def resolve(self, href: str) -> str | None:
        """Return the link's whole URL, escaped for Markdown, or None if it leads to no other page."""
        # Most links need no change, and urljoin would take a third of the reader's time.
        if _CLEAN_PATH.fullmatch(href) and self.base.startswith(self.origin):
            return self.origin + href[1:]
        if _CLEAN_URL.fullmatch(href) and not href.startswith(f"{self.page}#"):
            return href
        href = href.strip()
        if not href or href.startswith("#"):
            return None
        try:
            url = urljoin(self.base, href)
        except ValueError:
            return None
        if url.startswith(f"{self.page}#") or url.lower().startswith(("javascript:", "data:", "about:")):
            return None
        if not url.isascii() and self.encoding != "utf-8":
            # A GBK site expects `?city=北京` in GBK, as a browser would send it.
            path, mark, query = url.partition("?")
            url = path + mark + quote(query, "%&=+/?#:;,", self.encoding, "xmlcharrefreplace")
        url = _BREAKS_A_LINK.sub(lambda found: quote(found[0]), url)
        if not _BALANCED.fullmatch(url):
            url = url.replace("(", "%28").replace(")", "%29")
        return url

    def shorten(self, text: str, content_ends: int) -> str:
        """Return the text with very long URLs abridged and, if it has many links, with those written briefly.

        A link within the site then becomes relative, and a repeated link is reduced to its words. Whole URLs
        would be more than half of a Wikipedia article. The navigation starts at the index `content_ends`.
        """
        links = list(_LINK.finditer(text))
        if len(links) <= _FEW_LINKS:
            return LINK_URL.sub(lambda link: f"]({self._abridge(link[1], link[1])})", text)
        pieces = []
        end = 0
        url_by_words: dict[str, str] = {}
        last_written: dict[str, re.Match[str]] = {}
        for link, following in zip_longest(links, links[1:]):
            words, url = link[1], link[2]
            if words.startswith("![") and words_in(words) <= words_in(unquote(url)):
                words = ""  # The URL says all that the image does, as when a flag links to its country.
            if words in url_by_words:
                # "Details" may lead elsewhere in each row, so bare words always stand for their latest URL.
                is_repeat = url_by_words[words] == url
            elif url in last_written and _repeats(link, words, last_written[url], content_ends):
                is_repeat = True
            else:
                is_repeat = not words and _is_named_by(link, following)
            pieces.append(text[end : link.start()])
            if is_repeat:
                # Without its brackets, a link would run into a link or a number that it touches.
                if link.start() == end or text[link.start() - 1].isdigit():
                    pieces.append(" ")
                pieces.append(words)
                if text[link.end() : link.end() + 1].isdigit():
                    pieces.append(" ")
            else:
                pieces.append(f"[{words}]({self._abridge(self._relative(url), url)})")
                last_written[url] = link
                if words:
                    url_by_words[words] = url
            end = link.end()
        return "".join(pieces) + text[end:]

    def _abridge(self, written: str, url: str) -> str:
        """Return `written`, the form of `url` in the text, cut short and ended by a key if it is very long.

        One link of an advertisement can take 2,000 characters.
        """
        if self._abridged is None or len(written) <= _LONG_QUERY:
            return written
        path, mark, query = written.partition("?")
        # Lengths are measured without escapes, or a short Chinese title would count as long.
        if len(unquote(path)) > _LONG_PATH:
            start = start_of(path, _KEPT_PATH).partition("(")[0]
        elif len(unquote(query)) > _LONG_QUERY:
            start = path.partition("(")[0] if ")" in query else path + mark
        else:
            return written
        key = f"…{zlib.crc32(url.encode()):08x}"
        self._abridged[key] = url
        return start + key

    def _relative(self, url: str) -> str:
        if not url.startswith(self.origin) or url.startswith(f"{self.origin}/"):
            return url
        folder = self._folder
        in_folder = folder != self.origin and url.startswith(folder) and _IN_FOLDER.match(url, len(folder))
        relative = url[len(folder) if in_folder else len(self.origin) - 1 :]
        return _ESCAPED_LETTERS.sub(_unescaped, relative) if "%E" in relative else relative


def _repeats(link: re.Match[str], words: str, earlier: re.Match[str], content_ends: int) -> bool:
    """Return whether a link needs no URL, because an `earlier` one has the same."""
    # A card links to one page from its picture, its title and a button.
    if link.start() - earlier.end() < _CARD:
        return True
    # A menu repeats the content's links in nearly the same words.
    return link.start() > content_ends and (not words or bool(words_in(words) & words_in(earlier[1])))


def _is_named_by(link: re.Match[str], following: re.Match[str] | None) -> bool:
    """Return whether the next link is in the same card, has the same URL, and has words."""
    if following is None or not following[1]:
        return False
    return following[2] == link[2] and following.start() - link.end() < _CARD


def _unescaped(found: re.Match[str]) -> str:
    """Decode percent-escaped Chinese or Korean letters, which take nine characters each.

    The link still works, since a request escapes them again.
    """
    letters = unquote(found[0])
    return letters if letters.isalpha() else found[0]
