"""A page's links: where they lead, and how to write them briefly."""

import re
from contextlib import suppress
from urllib.parse import quote, unquote, urljoin, urlsplit

ADDRESS = re.compile(r"\]\(((?:[^()\s]++|\([^()\s]*+\))++)\)")
"""The second half of a Markdown link, as the reader writes it."""

_LINK = re.compile(rf"\[((?:[^\[\]\n]++|\[[^\[\]\n]*+\])*+){ADDRESS.pattern}")
_READY = re.compile(r"(?:/[\w%,:;=&?+~@!$*'-][\w%,:;=&?+~@!$*'.-]*)+", re.ASCII)
_BALANCED = re.compile(r"(?:[^()]|\([^()]*\))*+")
# `File:Oslo.jpg` would read as a scheme, and `?page=2` as a query to the page itself.
_IN_FOLDER = re.compile(r"[^:/?#]++(?!:)")
_WORD = re.compile(r"[^\W_]+")
_FEW = 40
_MAX_BASE = 500
_ESCAPED_LETTERS = re.compile(r"(?:%E[3-9A-D](?:%[89AB][0-9A-F]){2})+")
_BREAKS_A_LINK = re.compile(r'[\s|<>"]')


def without_addresses(text: str) -> str:
    """`[Oslo](/wiki/Oslo)` becomes `Oslo`."""
    return ADDRESS.sub("]", _LINK.sub(r"\1", text)) if "](" in text else text


def words_in(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


class Links:
    """The links of the page at `url`."""

    def __init__(self, url: str, encoding: str) -> None:
        self.page, self.encoding = url.partition("#")[0], encoding
        self.origin = "{}://{}/".format(*urlsplit(url)[:2])
        self.base = self.page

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

    def shorten(self, text: str) -> str:
        """Where there are many links within the site, make them relative and give each one's address once.

        Whole addresses would be more than half of a Wikipedia article. Links to other sites stay as they are.
        """
        if text.count(f"]({self.origin}") <= _FEW:
            return text
        folder = urljoin(self.page, ".")
        given: dict[str, str] = {}
        last_end = -1

        def shortened(link: re.Match[str]) -> str:
            nonlocal last_end
            words, url = link[1], link[2]
            # Without their brackets, two links that touch would read as one word or number.
            gap, last_end = " " * (link.start() == last_end), link.end()
            if not url.startswith(self.origin) or url.startswith(f"{self.origin}/"):
                return link[0]
            if words.startswith("![") and words_in(words) <= words_in(unquote(url)):
                words = ""  # A flag that links to its country: the address says it all.
            # "Details" may lead elsewhere in each row, so bare words always mean their latest address.
            if words and given.get(words) == url:
                return gap + words
            given[words] = url
            in_folder = (
                folder != self.origin and url.startswith(folder) and _IN_FOLDER.match(url, len(folder))
            )
            address = url[len(folder) if in_folder else len(self.origin) - 1 :]
            return f"[{words}]({_ESCAPED_LETTERS.sub(_unescaped, address) if '%E' in address else address})"

        return _LINK.sub(shortened, text)


def _unescaped(found: re.Match[str]) -> str:
    """Escaped, each Chinese or Korean letter takes nine characters. A request escapes it again."""
    letters = unquote(found[0])
    return letters if letters.isalpha() else found[0]
