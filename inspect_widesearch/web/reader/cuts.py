"""Chooses where to cut a text so that no number is split.

Half a number reads as another number: a cut in `1,234,567,890 people` could leave `890 people`.
"""

import re

_SIGN = r"[-+−]?\.?"
_MAGNITUDE = "[百千万萬亿億천만억조]*+"
_DIGITS = rf"\d++{_MAGNITUDE}"
# These marks join the digits of one value, as in 1,234.5, 1'234, 6.02e-23, 10^6, 2021-03-04, 9:30 and 1/2.
_MARK = r"[.,，．'’:/-]|[eE^][-+−]?"
_SPACE_BEFORE_THOUSANDS = r"[ \u00a0\u2009\u202f](?=\d{3}(?!\d))"

_READINGS = (
    re.compile(rf"{_SIGN}{_DIGITS}(?:(?:{_MARK}|{_SPACE_BEFORE_THOUSANDS})?{_DIGITS})*+"),
    re.compile(rf"{_SIGN}{_DIGITS}(?:(?:{_MARK})?{_DIGITS})*+"),
    re.compile(rf"{_SIGN}\d++(?:\.\d++)?"),
)
"""These patterns match a number, from the widest reading to the narrowest.

If one reading gives a match that is too long for a number, the match is a list such as `100,250 100,250 …`
or `1.5,2.5,…`, and the next reading finds the list's items.
"""
_LONGEST_NUMBER = 40
_CONTEXT = _LONGEST_NUMBER + 10
"""A match that reaches this far from the cut is too long for a number, so the text beyond is not read."""


def before_number(text: str, cut: int) -> int:
    """Return the index `cut`, moved back to the start of the number that it would split, if there is one."""
    number = _number_split_by(text, cut)
    return number.start() if number else cut


def after_number(text: str, cut: int) -> int:
    """Return the index `cut`, moved on to the end of the number that it would split, if there is one."""
    number = _number_split_by(text, cut)
    return number.end() if number else cut


def start_of(text: str, length: int) -> str:
    """Return the first `length` characters, or fewer if they would end inside a number."""
    return text[: before_number(text, length)]


def _number_split_by(text: str, cut: int) -> re.Match[str] | None:
    for reading in _READINGS:
        nearby = reading.finditer(text, max(cut - _CONTEXT, 0), cut + _CONTEXT)
        number = next((found for found in nearby if found.start() < cut < found.end()), None)
        if number is None or len(number[0]) <= _LONGEST_NUMBER:
            return number
    return None
