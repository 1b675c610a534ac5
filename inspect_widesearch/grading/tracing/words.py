"""The form in which a value and a page are compared: words without case, accents, markup or punctuation."""

import re
import unicodedata
from functools import lru_cache

from inspect_widesearch._util.text import CJK, fold_accents, remove_thousands_separators

_LINK_TARGET = re.compile(r"\]\((?:[^()\s]++|\([^()\s]*+\))*+\)")
_FOOTNOTE = re.compile(r"\[\^?\d{1,3}\]")
_RAISED_FOOTNOTE = re.compile(r"[¹²³⁰⁴-⁹](?<=\d.)[¹²³⁰⁴-⁹]*+")
# Chinese marks no words and Korean joins its particles to them, so there each character is a word.
_WORD = re.compile(rf"[a-z]++(?![^\W\d_{CJK}])|\d++(?:\.\d++)?|[{CJK}]|[^\W\d_{CJK}]++")


def visible(text: str) -> str:
    """Without links' addresses, emphasis and footnote marks."""
    if "[" in text:
        text = _FOOTNOTE.sub("", _LINK_TARGET.sub("]", text)).replace("[", "").replace("]", "")
    if not text.isascii():
        text = _RAISED_FOOTNOTE.sub("", text)
    return unicodedata.normalize("NFKC", text.replace("**", "").replace("<br>", "; ")).strip()


def split(text: str) -> list[str]:
    """The words of text that has been through `visible`."""
    return _WORD.findall(remove_thousands_separators(fold_accents(text.casefold())))


@lru_cache(maxsize=16_384)
def spaced(text: str) -> str:
    """Its words with a space on each side, so that `in` finds whole words only."""
    return f" {' '.join(split(visible(text)))} "
