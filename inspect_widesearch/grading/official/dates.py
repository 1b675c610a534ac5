"""Reads a cell's date as dateparser does, with a fixed day for today."""

import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import Any

TODAY = datetime(2025, 8, 11)
"""dateparser completes a partial date from this day."""

_MAX_LENGTH = 100
_MONTHS = "January February March April May June July August September October November December"
_BY_NAME = {name: number for number, month in enumerate(_MONTHS.split(), 1) for name in (month, month[:3])}
_YEAR = r"(?P<year>(?:19|20)[0-9]{2})"
_PLAIN = [
    re.compile(rf" *{form} *")
    for form in (
        rf"{_YEAR}(?P<mark>[-/])(?P<month>[0-9]{{1,2}})(?P=mark)(?P<day>[0-9]{{1,2}})",
        rf"{_YEAR}-(?P<month>[0-9]{{2}})",
        rf"(?P<month>{'|'.join(_BY_NAME)}) (?P<day>[0-9]{{1,2}}), ?{_YEAR}",
        rf"(?:-, )?{_YEAR}",
    )
]


@lru_cache(maxsize=65_536)
def parse_date(text: str) -> datetime | None:
    # No date is this long, and dateparser's time grows with the length.
    if len(text) > _MAX_LENGTH:
        return None
    return plain_date(text) or ask_dateparser(text)


def plain_date(text: str) -> datetime | None:
    """Read the commonest forms exactly as dateparser does, but far faster. Return None for any other form."""
    if text == "nan":
        # Kept for parity: a missing cell's text is a word in one of dateparser's languages. Finding that
        # out loads them all, which takes seconds.
        return datetime(2025, 8, 1)
    for form in _PLAIN:
        if found := form.fullmatch(text):
            parts = found.groupdict()
            # Kept for parity: a bare year takes today's month.
            month = parts.get("month", str(TODAY.month))
            with suppress(ValueError):
                return datetime(int(parts["year"]), int(_BY_NAME.get(month, month)), int(parts.get("day", 1)))
    return None


def ask_dateparser(text: str) -> datetime | None:
    # These are slow to import, and most tables never need them.
    import dateparser

    from inspect_widesearch.grading.official.languages import possible_languages

    if not (languages := possible_languages(text)):
        return None
    settings: Any = {"PREFER_DAY_OF_MONTH": "first", "RELATIVE_BASE": TODAY}
    return dateparser.parse(text, languages=languages, settings=settings)
