"""Widens a passage of text so that it neither begins nor ends inside a number, an amount or a date.

A part of a value reads as another value: `1.5 million` could become `1.5`, and `3억 5000만` could become
`5000만`. `reader/cuts.py` keeps a number's digits together, and this module adds the words around them.
"""

import re
from collections.abc import Callable, Iterator

from inspect_widesearch.web.reader.cuts import after_number, before_number

_NUMERAL = r"[\d〇零一二两兩三四五六七八九十]"
_NUMBER = rf"{_NUMERAL}++(?:[.,点點]{_NUMERAL}++)*+"
_PREFIX = r"(?:[-+−±$€£¥₩负負]|minus|零下|百分之|영하|마이너스) ?"
_MAGNITUDE = (
    r"[多余餘여]?[百千万萬亿億兆십백천만억조]"
    r"|(?:hundred|thousand|[mb]illion|trillion|lakh|crore|[mbt]n|[kmb])(?![a-z])"
)
_NUMBER_WORD = (
    r"(?<![a-z])(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]{3,5}teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mb]illion|trillion)(?![a-z])"
)
_SUFFIX = r"[%％‰]|per ?cent|BCE?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}+\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?(?!\d)"

_VALUES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        # An amount, such as -$1.5 million, 12 %, 三千五百万 or 3억 5000만.
        rf"(?:{_PREFIX})*+{_NUMBER}(?: ?(?:{_MAGNITUDE})(?: ?{_NUMBER})?)*+(?: ?(?:{_SUFFIX}))?",
        # An amount in words, such as two hundred and five thousand.
        rf"{_NUMBER_WORD}(?:[- ](?:and )?{_NUMBER_WORD})++",
        # A range, such as 1990–1995, and a number that is followed by a fraction or a time of day.
        r"\d ?[–~～] ?\d|\d \d\d?[/:]\d",
        # A date, such as 5 March 2024 or March 5th, 2024.
        rf"{_DAY} (?:of )?{_MONTH}(?:,? \d++)?",
        rf"{_MONTH} (?:{_DAY}(?:,? \d++)?|\d++)",
        # A Chinese or Korean date, such as 2024年3月5日, 2024년 3월 5일 or 2024. 3. 5.
        rf"{_NUMBER} ?[年月년월](?: ?{_NUMBER} ?[月日号號월일]){{0,2}}",
        r"\d++\. \d\d?\. \d\d?",
    )
]
_SIGN_OF_VALUE = re.compile(f"{_NUMERAL}|undred|housand|illion")
_SIGN_DISTANCE = 20
"""The slower patterns are tried only if a numeral or a magnitude is within this many characters of a cut."""
_LONGEST_VALUE = 40
_MOST_STEPS = 4
"""How often one end is moved. In a table of values each may seem to run into the next, without end."""


def widen_to_whole_values(text: str, start: int, end: int) -> tuple[int, int]:
    """Return `start` and `end`, each moved outwards past the value that it would split, if there is one."""
    return _move(text, start, min), _move(text, end, max)


def _move(text: str, cut: int, outermost: Callable[[list[int]], int]) -> int:
    for _ in range(_MOST_STEPS):
        moved = outermost([cut, *_ends_of_values_split_by(text, cut)])
        if moved == cut:
            break
        cut = moved
    return cut


def _ends_of_values_split_by(text: str, cut: int) -> Iterator[int]:
    if not _SIGN_OF_VALUE.search(text, max(cut - _SIGN_DISTANCE, 0), cut + _SIGN_DISTANCE):
        return
    yield before_number(text, cut)
    yield after_number(text, cut)
    for pattern in _VALUES:
        for value in pattern.finditer(text, max(cut - _LONGEST_VALUE - 1, 0), cut + _LONGEST_VALUE + 1):
            if value.start() < cut < value.end() and len(value[0]) <= _LONGEST_VALUE:
                yield from value.span()
