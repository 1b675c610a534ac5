"""Values and pages are compared as words without case, accents, markup or punctuation."""

import re
import unicodedata
from functools import lru_cache

from inspect_widesearch._util.text import CJK, fold_accents, remove_thousands_separators
from inspect_widesearch.grading.normalization.small_digits import RAISED, numbers_set_apart

_LINK_TARGET = re.compile(r"\]\((?:[^()\s]++|\([^()\s]*+\))*+\)")
_FOOTNOTE = re.compile(r"\[\^?\d{1,3}\]")
_EXPONENT = re.compile(rf"(?:(?<=[×x]10)|(?<=[×x] 10))(?=[⁻{RAISED}])")
# Chinese has no spaces and Korean joins its particles to words, so there each character counts as a word.
_WORD = re.compile(rf"[a-z]++(?![^\W\d_{CJK}])|\d++(?:\.\d++)?|[{CJK}]|[^\W\d_{CJK}]++")
_ASCII_WORD = re.compile(r"[a-z]++|[0-9]++(?:\.[0-9]++)?")


def visible(text: str) -> str:
    """Return the text without the URLs of its links, its emphasis and its footnote marks."""
    if "[" in text:
        text = _FOOTNOTE.sub(" ", _LINK_TARGET.sub("]", text)).replace("[", "").replace("]", "")
    text = text.replace("**", "").replace("<br>", "; ")
    if text.isascii():
        return text.strip()
    if "10" in text:
        text = _EXPONENT.sub("^", text)
    return unicodedata.normalize("NFKC", numbers_set_apart(text)).strip()


def split_words(text: str) -> list[str]:
    """Return the words of a text that has been through `visible`."""
    if "," in text:
        text = remove_thousands_separators(text)
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return _WORD.findall(fold_accents(text.casefold()))


def locate_words(text: str) -> list[re.Match[str]]:
    """Return the words of a text that has been through `visible`, each with its place in that text."""
    folded = fold_accents(text.casefold())
    if len(folded) != len(text):  # A letter such as `ß` has become two, which would shift the places.
        folded = "".join((fold_accents(letter.casefold()) or " ")[0] for letter in text)
    return list(_WORD.finditer(folded))


@lru_cache(maxsize=16_384)
def spaced(text: str) -> str:
    """Return the text's words with a space on each side of each, so that `in` finds only whole words."""
    return f" {' '.join(split_words(visible(text)))} "
