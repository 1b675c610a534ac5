"""Compares names, places, enum values and free text as `ko` does."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from inspect_widesearch._util.text import HANGUL, remove_thousands_separators
from inspect_widesearch.grading.normalization.text import plain_marks

# A dash is a sign before a number (-5) or after a grade (A-). Elsewhere it is punctuation.
_SIGN_OR_POINT = r"(?<!\w)-(?=\.?\d)|(?<=[a-z\d])-(?![\w-]| \w)|(?<![^\W\d])\.(?=\d)|(?<=[a-z])#"
_MARK = re.compile(rf"({_SIGN_OR_POINT})|[\W_]")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)*")
# The suffix 도 (province) needs a stem of two syllables, or 독도 and 인도 would lose half their name.
_SUFFIX = re.compile(rf"(?<=.)(?:특별자치[시도]|특별시|광역시)|(?<=[{HANGUL}]{{2}})도(?!\S)")


class Name(NamedTuple):
    whole: str
    """This is the name without case, spaces or punctuation."""
    stem: str
    """This is `whole` without administrative suffixes, so that `서울특별시` becomes `서울`."""
    words: frozenset[str]
    numbers: tuple[str, ...]


@lru_cache(maxsize=65_536)
def read_name(text: str) -> Name:
    spaced = _MARK.sub(_kept_mark, remove_thousands_separators(plain_marks(text.casefold())))
    words = _SUFFIX.sub("", spaced).split()
    return Name(spaced.replace(" ", ""), "".join(words), frozenset(words), tuple(_NUMBER.findall(spaced)))


def _kept_mark(found: re.Match[str]) -> str:
    mark = found[0]
    return mark if found[1] or (unicodedata.category(mark)[0] in "SM" and mark not in "~|") else " "


def likeness(answer: Name, gold: Name) -> tuple[float, str]:
    """Return how alike two names are, from 0 (different) to 3 (equal), and the reason."""
    if answer.numbers != gold.numbers:
        return 0, "digits differ"
    if gold.stem and (answer.whole == gold.whole or answer.stem == gold.stem):
        return 3, "same name"
    short, long = sorted((gold.stem, answer.stem), key=len)
    if len(short) >= 3 and 2 * len(short) >= len(long) and short in long:
        return 1 + len(short) / len(long), "one contains the other"
    shared = len(answer.words & gold.words)
    words = len(answer.words) + len(gold.words) - shared
    return (shared / words, "most words shared") if 2 * shared > words else (0, "different name")
