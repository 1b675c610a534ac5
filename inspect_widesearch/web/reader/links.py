"""A page's links: where they lead, and how to write them briefly."""

import re
import zlib
from contextlib import suppress
from itertools import zip_longest
from urllib.parse import quote, unquote, urljoin, urlsplit

from inspect_widesearch.web.reader.cuts import start_of

ADDRESS = re.compile(r"\]\(((?:[^()\s]++|\([^()\s]*+\))++)\)")
"""The second half of a Markdown link, as the reader writes it."""

_LINK = re.compile(rf"\[((?:[^\[\]\n]++|\[[^\[\]\n]*+\])*+){ADDRESS.pattern}")
_READY = re.compile(r"(?:/[\w%,:;=&?+~@!$*'-][\w%,:;=&?+~@!$*'.-]*)+", re.ASCII)
_WHOLE = re.compile(rf"https?://[\w.-]+(?:{_READY.pattern})?+/?(?:[?#][\w%=&+-]+)?", re.ASCII)
_BALANCED = re.compile(r"(?:[^()]|\([^()]*\))*+")
# `File:Oslo.jpg` would read as a scheme, and `?page=2` as a query to the page itself.
_IN_FOLDER = re.compile(r"[^:/?#]++(?!:)")
_WORD = re.compile(r"[^\W_]+")
_FEW = 40
_CARD = 400
"""Characters within which two links are taken to belong to one item."""
_MAX_BASE = 500
_LONG_QUERY, _LONG_PATH, _KEPT_PATH = 80, 250, 60
"""What is longer is nearly always a share button's text, or a token that tracks the click."""
_ESCAPED_LETTERS = re.compile(r"(?:%E[3-9A-D](?:%[89AB][0-9A-F]){2})+")
_BREAKS_A_LINK = re.compile(r'[\s|<>"]')


def without_addresses(text: str) -> str:
    """`[Oslo](/wiki/Oslo)` becomes `Oslo`."""
    return ADDRESS.sub("]", _LINK.sub(r"\1", text)) if "](" in text else text


def without_links(text: str) -> str:
    return _LINK.sub("", text) if "](" in text else text


def is_only_links(text: str) -> bool:
    return "](" in text and not _WORD.search(without_links(text))


def words_in(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


class Links:
    """The links of the page at `url`."""

    def __init__(self, url: str, encoding: str, abridged: dict[str, str] | None = None) -> None:
        self._abridged = abridged
        self.page, self.encoding = url.partition("#")[0], encoding
        self.origin = "{}://{}/".format(*urlsplit(url)[:2])
        self.base, self._folder = self.page, urljoin(self.page, ".")

    def rebase(self, href: str) -> None:
        # Every relative link would repeat an absurdly long one.
        if len(href) <= _MAX_BASE:
            with suppress(ValueError):
                self.base = urljoin(self.page, href.strip())

    def address(self, href: str) -> str | None:
        """The whole URL, fit to stand in Markdown. None if it leads to no other page."""
        # Most links need no change, and urljoin would take a third of the reader's time.
        if _READY.fullmatch(href) and self.base.startswith(self.origin):
            return self.origin + href[1:]
        if _WHOLE.fullmatch(href) and not href.startswith(f"{self.page}#"):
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
        """On a page with many links, make those within the site relative, and repeat few addresses.

        Whole addresses would be more than half of a Wikipedia article. Navigation follows `content_ends`.
        """
        links = list(_LINK.finditer(text))
        if len(links) <= _FEW:
            return ADDRESS.sub(lambda link: f"]({self._abridge(link[1], link[1])})", text)
        pieces, end = [], 0
        address_of: dict[str, str] = {}
        given: dict[str, re.Match[str]] = {}
        for link, following in zip_longest(links, links[1:]):
            words, url = link[1], link[2]
            if words.startswith("![") and words_in(words) <= words_in(unquote(url)):
                words = ""  # A flag that links to its country: the address says it all.
            # A card links to one page from its picture, its title and a button.
            is_near = url in given and link.start() - given[url].end() < _CARD
            # A menu repeats the content's links in nearly the same words.
            if url in given and link.start() > content_ends:
                is_near |= not words or bool(words_in(words) & words_in(given[url][1]))
            is_next = (
                following and following[2] == url and following[1] and following.start() - link.end() < _CARD
            )
            # "Details" may lead elsewhere in each row, so known words are bare only for their latest address.
            is_known = address_of[words] == url if words in address_of else is_near or (not words and is_next)
            pieces.append(text[end : link.start()])
            if is_known:
                # Without its brackets, a link would run into a link or a number that it touches.
                before, after = text[link.start() - 1 : link.start()], text[link.end() : link.end() + 1]
                pieces.append(" " * (link.start() == end or before.isdigit()) + words + " " * after.isdigit())
            else:
                pieces.append(f"[{words}]({self._abridge(self._relative(url), url)})")
                given[url] = link
                address_of.update({words: url} if words else {})
            end = link.end()
        return "".join(pieces) + text[end:]

    def _abridge(self, address: str, url: str) -> str:
        """One link of an advertisement can take 2,000 characters. `address` is how `url` would be written."""
        if self._abridged is None or len(address) <= _LONG_QUERY:
            return address
        path, mark, query = address.partition("?")
        # Escaped, a short Chinese title would count as long.
        if len(unquote(path)) > _LONG_PATH:
            start = start_of(path, _KEPT_PATH).partition("(")[0]
        elif len(unquote(query)) > _LONG_QUERY:
            start = path.partition("(")[0] if ")" in query else path + mark
        else:
            return address
        key = f"…{zlib.crc32(url.encode()):08x}"
        self._abridged[key] = url
        return start + key

    def _relative(self, url: str) -> str:
        if not url.startswith(self.origin) or url.startswith(f"{self.origin}/"):
            return url
        folder = self._folder
        in_folder = folder != self.origin and url.startswith(folder) and _IN_FOLDER.match(url, len(folder))
        address = url[len(folder) if in_folder else len(self.origin) - 1 :]
        return _ESCAPED_LETTERS.sub(_unescaped, address) if "%E" in address else address


def _unescaped(found: re.Match[str]) -> str:
    """Escaped, each Chinese or Korean letter takes nine characters. A request escapes it again."""
    letters = unquote(found[0])
    return letters if letters.isalpha() else found[0]
