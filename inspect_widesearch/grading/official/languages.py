"""Rules out the languages in which dateparser cannot read a text, so that it need not try them.

dateparser tries its 205 languages in turn, and passes over each that does not know every word. For
`2019-11-07 (per the register)` that is all of them, and takes 0.1 s. The test here is looser than its own:
a language stays if each word can be spelled from the runs of letters in its lists. So no result changes.
"""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

from dateparser.data.languages_info import language_order
from dateparser.date import sanitize_date
from dateparser.timezone_parser import pop_tz_offset_from_string

_EVERY_LANGUAGE = (1 << len(language_order)) - 1
"""A set of languages is an integer, with one bit for each of `language_order`."""

_WORD = re.compile(r"[^\W\d_]+")
_KNOWN_TO_ALL = "am pm utc gmt z t st nd rd th q early morning"
_ROMAN_YEAR = re.compile(r"m[mdclxvi]{2,3}")
# In the pattern `\d+ tage?`, the `d` is no letter, and the `e` may be left out of its run.
_ESCAPE = re.compile(r"\\[a-z]")
_LOOSE_LETTERS = re.compile(r"\[[^\]]*\]|.(?=[?*+{])")
# dateparser takes a Turkish ı for an i, and Persian's yeh and kaf for Arabic's.
_SAME_LETTER = str.maketrans("ıیک", "iيك")


def possible_languages(text: str) -> list[str]:
    """Return the languages in which dateparser might read the text, with its time zone or without."""
    text = sanitize_date(text)
    possible = 0
    for reading in {text, pop_tz_offset_from_string(text, as_offset=False)[0]}:
        knowing = _EVERY_LANGUAGE
        for word in _WORD.findall(_folded(reading)):
            knowing &= _languages_of(word)
        possible |= knowing
    return [language for bit, language in enumerate(language_order) if possible >> bit & 1]


@lru_cache(maxsize=4_096)
def _languages_of(word: str) -> int:
    """Return the set of languages whose runs of letters can spell the word."""
    if not word.isalpha() or _ROMAN_YEAR.fullmatch(word):
        return _EVERY_LANGUAGE
    # spelling[n] is the languages that can spell the first n letters.
    runs, spelling = _runs(), [_EVERY_LANGUAGE] + [0] * len(word)
    for start in range(len(word)):
        for end in range(start + 1, len(word) + 1) if spelling[start] else ():
            spelling[end] |= spelling[start] & runs.get(word[start:end], 0)
    return spelling[-1]


@cache
def _runs() -> dict[str, int]:
    """Map each run of letters in dateparser's words and patterns to the set of languages that have it."""
    runs = defaultdict(int, dict.fromkeys(_KNOWN_TO_ALL.split(), _EVERY_LANGUAGE))
    for bit, language in enumerate(language_order):
        info = import_module(f"dateparser.data.date_translation_data.{language}").info
        text = _vocabulary(info)
        for run in set(text if info.get("no_word_spacing") else _WORD.findall(text)):
            runs[run] |= 1 << bit
    return runs


def _vocabulary(info: dict[str, Any]) -> str:
    words = [word for entry in info.values() if isinstance(entry, list) for word in entry]
    words += [word for entry in info.get("relative-type", {}).values() for word in entry]
    patterns = [pattern for entry in info.get("relative-type-regex", {}).values() for pattern in entry]
    patterns += [pattern for entry in info.get("simplifications", ()) for pattern in entry]
    written = _ESCAPE.sub(" ", _folded(" ".join(patterns)))
    loosened = _LOOSE_LETTERS.sub(lambda letters: f" {' '.join(letters[0])} ", written)
    return _folded(" ".join(word for word in words if isinstance(word, str))) + " " + loosened


def _folded(text: str) -> str:
    """Return the text without case or accents."""
    text = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    accents = {ord(mark): None for mark in set(text) if unicodedata.category(mark) == "Mn"}
    return text.translate(accents).translate(_SAME_LETTER)
