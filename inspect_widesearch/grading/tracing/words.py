"""The form in which a value and a page are compared: words without case, accents, markup or punctuation."""

import re
import unicodedata
from functools import lru_cache

_LINK_TARGET = re.compile(r"\]\((?:[^()\s]++|\([^()\s]*+\))*+\)")
_FOOTNOTE = re.compile(r"\[\^?\d{1,3}\]")
_RAISED_FOOTNOTE = re.compile(r"[¹²³⁰⁴-⁹](?<=\d.)[¹²³⁰⁴-⁹]*+")
_ACCENT = re.compile(r"[\u0300-\u036f]")
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
_CJK = "\u3040-\u30ff\u3400-\u9fff가-힣"
# Chinese marks no words and Korean joins its particles to them, so there each character is a word.
_WORD = re.compile(rf"[a-z]++(?![^\W\d_{_CJK}])|\d++(?:\.\d++)?|[{_CJK}]|[^\W\d_{_CJK}]++")


def visible(text: str) -> str:
    """Without links' addresses, emphasis and footnote marks."""
    if "[" in text:
        text = _FOOTNOTE.sub("", _LINK_TARGET.sub("]", text)).replace("[", "").replace("]", "")
    if not text.isascii():
        text = _RAISED_FOOTNOTE.sub("", text)
    return unicodedata.normalize("NFKC", text.replace("**", "").replace("<br>", "; ")).strip()


def split(text: str) -> list[str]:
    """The words of text that has been through `visible`."""
    text = text.casefold()
    if not text.isascii() and _ACCENT.search(apart := unicodedata.normalize("NFD", text)):
        text = unicodedata.normalize("NFC", _ACCENT.sub("", apart))
    return _WORD.findall(_THOUSANDS.sub("", text))


@lru_cache(maxsize=16_384)
def spaced(text: str) -> str:
    """Its words with a space on each side, so that `in` finds whole words only."""
    return f" {' '.join(split(visible(text)))} "
