"""dateparser's reading of a cell, on a fixed day."""

import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

TODAY = datetime(2025, 8, 11)
"""The day from which dateparser completes a partial date."""

_MAX_LENGTH = 200
_YEAR_FIRST = re.compile(r"(19\d\d|20\d\d)([-/])(\d\d?)\2(\d\d?)", re.ASCII)


@lru_cache(maxsize=65_536)
def parse_date(text: str) -> datetime | None:
    # dateparser's time grows faster than the length of its input, and no date is this long.
    if len(text) > _MAX_LENGTH:
        return None
    return plain_date(text) or ask_dateparser(text)


def plain_date(text: str) -> datetime | None:
    """The commonest forms, read exactly as dateparser reads them at a small part of its cost."""
    with suppress(ValueError):
        if found := _YEAR_FIRST.fullmatch(text):
            return datetime(int(found[1]), int(found[3]), int(found[4]))
    return None


def ask_dateparser(text: str) -> datetime | None:
    import dateparser  # Slow to import, and most tables never need it.

    return dateparser.parse(text, settings={"PREFER_DAY_OF_MONTH": "first", "RELATIVE_BASE": TODAY})
