"""Reads the dates in cleaned text, each at the precision at which it is written, without a clock."""

import re
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple

from inspect_widesearch.grading.normalization.text import plain_marks, without_asides

_MAX_LENGTH = 500
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
MONTH_NAME = (
    r"(?<![a-z])(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
_YEAR = r"(?<!\d)(?P<year>[12]\d{3})(?!\d)"
_MONTH = r"(?<!\d)(?P<month>0?[1-9]|1[0-2])(?!\d)"
_DAY = r"(?<!\d)(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th)?"
_TO_DAY = r"(?: ?- ?\d\d?(?!\d)(?:st|nd|rd|th)?)?"
_MARK = r" ?[-/.] ?"
_GAP = r"[-/., ]{0,3}"

# The patterns are tried in this order. What one of them has read, the later ones do not see.
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"(?<!\d)(?P<year>\d{3,4}) ?[年년] ?(?P<month>\d\d?) ?[月월](?: ?(?P<day>\d\d?)(?= ?[日号일~-]|$))?",
        rf"{_YEAR}{_MARK}(?P<month>\d\d?){_MARK}{_DAY}",
        rf"^{_YEAR} {_MONTH} {_DAY}$",
        r"(?<!\d)(?P<year>[12]\d{3})(?P<month>0[1-9]|1[0-2])(?P<day>[0-3]\d)?(?!\d)",
        rf"{_DAY}\. ?{_MONTH}\. ?{_YEAR}",
        rf"{_MONTH}{_MARK}{_DAY}{_MARK}{_YEAR}",
        rf"{_DAY}{_MARK}{_MONTH}{_MARK}{_YEAR}",
        rf"{MONTH_NAME}{_GAP}{_DAY}{_TO_DAY}{_GAP}{_YEAR}",
        rf"{_DAY}{_TO_DAY}(?: of)?{_GAP}{MONTH_NAME}{_GAP}{_YEAR}",
        rf"{MONTH_NAME}(?: of)?{_GAP}{_YEAR}",
        rf"{_YEAR}{_GAP}{MONTH_NAME}(?:{_GAP}{_DAY})?",
        rf"{_YEAR}{_MARK}{_MONTH}",
        rf"{_MONTH}[-/.]{_YEAR}",
        _YEAR,
        r"(?<![\d,.])(?P<year>\d{3})(?= ?[年년])",
        r"^(?P<year>\d{3})$",
    )
]
# A year of two digits needs an apostrophe, as in `Jul '24`, except in the forms `24년 7월` and `24.7.22.`
_SHORT_YEAR = re.compile(
    r"(?<![\d'])['′\u0301] ?\d\d(?![\d'a-z])(?![-/.] ?(?:\d\d?[-/.] ?)?\d{4})(?! [a-z]{3})"
    r"|(?<![\d.])\d\d(?= ?[年년] ?\d\d? ?[月월])"
    r"|^\d\d(?=\. ?\d\d?\. ?\d\d?(?:\.(?! ?\d)|\.? ?\([월화수목금토일]\)))"
)
TIME_OF_DAY = re.compile(r"(?<!\d)t?\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[-+]\d\d:?\d\d)?")
_BEFORE_COMMON_ERA = re.compile(r"\bb\.?c\.?e?\b|公元前|기원전")
_STILL_GOING = re.compile(r"incumbent|\bpresent\b|in office|ongoing|在任|现任|至今|현재|재임")
_HAN_DATE = re.compile(r"[〇零一二三四五六七八九十]{1,4}(?=[年月日号])")
_HAN_DIGITS = str.maketrans("〇零一二三四五六七八九", "00123456789")
_LANGUAGES = ["en", "de", "es", "fr", "it", "nl", "pt", "ru"]
# dateparser is asked only about a month's name in another language, and about a year of two digits.
_FOR_DATEPARSER = re.compile(
    r"(?:\d\d?\.? )?(?:de )?[a-zà-ӿ]{3,12}\.?,? (?:de )?\d{4}(?: г\.?)?"
    r"|\d\d?[-/. ](?:\d\d?|[a-z]{3,9})[-/. ]\d\d|[a-z]{3,9}\.? \d\d?, \d\d"
)


class Date(NamedTuple):
    year: int
    month: int | None = None
    day: int | None = None

    def first_day(self) -> date:
        return date(self.year, self.month or 1, self.day or 1)


@lru_cache(maxsize=65_536)
def read_dates(text: str, near: int = 1990) -> tuple[Date, ...]:
    """Return the dates in the text, in order. Those in parentheses count only if there is no other.

    A year that lacks its century, as `'24` does, takes the one that brings it closest to the year `near`.
    """
    if len(text) > _MAX_LENGTH:
        return ()
    text = _HAN_DATE.sub(_han_number, plain_marks(text.lower()))
    text = _SHORT_YEAR.sub(lambda year: f" {_full_year(int(year[0][-2:]), near)}", text).strip()
    if _BEFORE_COMMON_ERA.search(text):
        return ()
    main = without_asides(text)
    dates = _find(main) or _find(text)
    if all(found.month is None for found in dates):
        # `In office as of 2024` tells of no event in that year.
        if _STILL_GOING.search(main):
            return ()
        if _FOR_DATEPARSER.fullmatch(main):
            return _ask_dateparser(main) or dates
    return dates


def read_both(answer: str, gold: str) -> tuple[tuple[Date, ...], tuple[Date, ...]]:
    """Return the dates of two cells.

    A year without its century takes it from the other cell, so `'19.3.1.` is in 1919 beside `1919-03-01`.
    """
    ours = read_dates(answer, *[date.year for date in read_dates(gold)[:1]])
    return ours, read_dates(gold, *[date.year for date in ours[:1]]) or read_dates(gold)


def month_number(name: str) -> int:
    """Return 3 for `march` or `mar.`, or likewise for any other text that `MONTH_NAME` matches."""
    return _MONTHS.index(name[:3]) + 1


def _full_year(last_two_digits: int, near: int) -> int:
    earliest = near - 50
    return earliest + (last_two_digits - earliest) % 100


def _find(text: str) -> tuple[Date, ...]:
    text = TIME_OF_DAY.sub(" ", text)
    dates = {}
    for pattern in _PATTERNS:
        for found in pattern.finditer(text):
            text = text[: found.start()] + "\0" * len(found[0]) + text[found.end() :]
            dates[found.start()] = _date(found.groupdict())
    return tuple(dict.fromkeys(found for _, found in sorted(dates.items()) if found))


def _date(parts: dict[str, str | None]) -> Date | None:
    """Return the date with these parts, or None if the calendar has no such day."""
    name = parts.get("name")
    month = month_number(name) if name else int(parts.get("month") or 0)
    found = Date(int(parts["year"] or 0), month or None, int(parts.get("day") or 0) or None)
    try:
        found.first_day()
    except ValueError:
        return None
    return found if found.month else Date(found.year)


def _han_number(found: re.Match[str]) -> str:
    tens, ten, ones = found[0].translate(_HAN_DIGITS).partition("十")
    return f"{tens or 1}{ones or 0}" if ten else tens


def _ask_dateparser(text: str) -> tuple[Date, ...]:
    import dateparser  # It is slow to import, and seldom needed.

    found = dateparser.parse(
        text,
        languages=_LANGUAGES,
        settings={
            "PARSERS": ["absolute-time"],
            "REQUIRE_PARTS": ["year", "month"],
            "PREFER_DAY_OF_MONTH": "first",
            "RELATIVE_BASE": datetime(2000, 1, 1),  # This keeps the clock out. No result shows it.
        },
    )
    has_day = len(re.findall(r"\d+", text)) > 1
    return (Date(found.year, found.month, found.day if has_day else None),) if found else ()
