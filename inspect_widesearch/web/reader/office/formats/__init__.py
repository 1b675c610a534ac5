"""Writes a cell's value according to its Excel number format, such as `0.0" bn"` or `mmm yyyy`.

A cell is given as it is shown, or as its stored value with the format's words beside it. It is never given as
a third number. Libraries for these formats give only what is shown, and so round away the stored digits.
"""

import datetime
import math

from inspect_widesearch.web.reader.office.formats import dates, numbers
from inspect_widesearch.web.reader.office.formats.codes import Kind, section_for, sections_of


def number_text(value: float, code: str, from_1904: bool = False) -> str:
    """Return the text of a stored number. A date is stored as a count of days, from 1900 or from 1904."""
    if not code or not math.isfinite(value):
        return numbers.plain(value)
    section = section_for(value, code)
    if section.is_date:
        return dates.from_serial(value, section, from_1904) or numbers.plain(value)
    return numbers.written(value, section, sections_of(code)[0])


def date_text(moment: datetime.datetime, code: str) -> str:
    """Return the text of a date that the file stores as a date, and not as a count of days."""
    section = sections_of(code)[0]
    return dates.from_moment(moment, section) if section.is_date else dates.iso(moment)


def string_text(text: str, code: str) -> str:
    """Return a stored text with the words that its format adds, as `@"市"` does."""
    section = sections_of(code)[-1]
    if not text or not section.has(Kind.TEXT):
        return text
    return "".join(text if token.kind == Kind.TEXT else token.text for token in section.tokens)
