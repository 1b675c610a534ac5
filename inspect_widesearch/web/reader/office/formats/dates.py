"""Writes dates, times and durations. A date has only the parts that its format shows."""

import datetime
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from inspect_widesearch.web.reader.office.formats.codes import Kind, Section

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
_DAY = 86_400_000
_MAX_DAYS = 3_000_000
_MILLISECONDS = {"hour": 3_600_000, "minute": 60_000, "second": 1000}
_FIELDS = {"y": "year", "e": "year", "b": "year", "m": "month", "d": "day", "h": "hour", "s": "second"}
# A literal with a letter says something of its own, unless the letter only names a part of the date.
_WORD = re.compile(r"[^\W\d_年月日时時分秒년월일시분초]")
# These are the Hijri, Hebrew and lunar calendars, whose months and years do not start with Gregorian ones.
_OTHER_CALENDAR = re.compile(r"^B2|\[\$-(?:[0-9A-F]{2})?(?:0?[68E]|1[1237])[0-9A-F]{4}\]", re.I)
_NAMED_CALENDAR = re.compile(r"\[\$-[0-9A-F]{5,8}\]", re.I)


@dataclass(frozen=True)
class Pattern:
    """A pattern is a section of a format in which each token is named, as "month" or "minute" is."""

    parts: tuple[tuple[str, str], ...]
    """Each part is a field's name and its code in lower case, or "" and a literal."""
    fields: frozenset[str]
    has_words: bool

    @cached_property
    def is_time(self) -> bool:
        return not self.fields & {"year", "month", "day", "weekday"}

    @cached_property
    def is_elapsed(self) -> bool:
        return any(field and code.startswith("[") for field, code in self.parts)


def iso(moment: datetime.datetime) -> str:
    return moment.isoformat(" ", "seconds").removesuffix(" 00:00:00")


def from_serial(days: float, section: Section, from_1904: bool) -> str:
    """Return the date or time that a count of days stands for, or "" if it stands for none."""
    pattern = _pattern(section)
    if abs(days) > _MAX_DAYS:
        return ""
    milliseconds = round(days * _DAY)
    if pattern.is_time or pattern.is_elapsed:
        return _time(milliseconds, pattern)
    if from_1904:
        epoch = datetime.datetime(1904, 1, 1)
    elif 0 <= days < 1:
        # Excel shows day 0 as 1900-01-00. It is a time without a date, or a formula that found nothing.
        return _clock(milliseconds) if days else ""
    else:
        # Excel counts a 29 February 1900. Other programs store earlier dates as negative counts without it.
        epoch = datetime.datetime(1899, 12, 31 if 0 < days < 60 else 30)
    try:
        return from_moment(epoch + datetime.timedelta(milliseconds=milliseconds), section)
    except OverflowError:  # The date is outside the years 1 to 9999.
        return ""


def from_moment(moment: datetime.datetime, section: Section) -> str:
    pattern = _pattern(section)
    midnight = moment.replace(hour=0, minute=0, second=0, microsecond=0)
    milliseconds = round((moment - midnight).total_seconds() * 1000)
    if pattern.is_time:
        return _time(milliseconds, pattern)
    if _OTHER_CALENDAR.search(section.code):
        return iso(moment)
    # Excel gives a date that is typed without a year the current one, so a hidden year may well be false.
    if "year" not in pattern.fields or pattern.has_words:
        return _shown(pattern, milliseconds, moment)
    if "day" in pattern.fields:
        return iso(moment)
    return f"{moment.year:04}-{moment.month:02}" if "month" in pattern.fields else str(moment.year)


def _time(milliseconds: int, pattern: Pattern) -> str:
    """Return a time or a duration as it is shown, or in full if the format hides a part of it."""
    sign = "-" if milliseconds < 0 else ""
    size = abs(milliseconds)
    if not pattern.is_elapsed:
        size %= _DAY
    units = [unit for field, unit in _MILLISECONDS.items() if field in pattern.fields]
    if not units:
        return ""
    decimals = sum(field == "decimal" for field, _ in pattern.parts)
    hides_end = size % max(min(units) // 10**decimals, 1)
    hides_start = size >= 60 * max(units) and not pattern.is_elapsed
    if hides_start or hides_end or not pattern.is_time:
        return sign + _clock(size)
    return sign + _shown(pattern, size, datetime.datetime.min).lstrip("-")


def _clock(milliseconds: int) -> str:
    minutes, rest = divmod(milliseconds, 60_000)
    return f"{minutes // 60}:{minutes % 60:02}:{rest / 1000:06.3f}".rstrip("0").rstrip(".")


def _shown(pattern: Pattern, milliseconds: int, date: datetime.datetime) -> str:
    """Return the date and time as shown, but with English names and the whole Gregorian year."""
    decimals = iter(f"{milliseconds % 1000:03}")
    pieces = []
    for field, code in pattern.parts:
        if field in _MILLISECONDS:
            count = milliseconds // _MILLISECONDS[field]
            if field == "hour" and "half" in pattern.fields:
                count = count % 12 or 12
            elif not code.startswith("["):
                count %= 60
            pieces.append(str(count).zfill(len(code.strip("[]"))))
        elif field == "decimal":
            pieces.append(next(decimals, "0"))
        elif field == "half":
            pieces.append(code.upper().split("/")[milliseconds >= _DAY // 2])
        else:
            pieces.append(_date_part(field, code, date) if field else code)
    return "".join(pieces).strip()


def _date_part(field: str, code: str, date: datetime.datetime) -> str:
    if field == "year":
        return str(date.year)
    if len(code) <= 2:
        return str(date.day if field == "day" else date.month).zfill(len(code))
    name = _WEEKDAYS[date.weekday()] if field == "weekday" else _MONTHS[date.month - 1]
    return name if len(code) == 4 else name[:3]


@lru_cache(maxsize=1024)
def _pattern(section: Section) -> Pattern:
    parts = []
    for kind, text in section.tokens:
        code = text.lower()
        if kind == Kind.DIGIT:
            parts.append(("decimal", code))
        elif kind != Kind.DATE:
            parts.append(("", text))
        # An era's name and the choice of a calendar are left out, since the year is given as a Gregorian one.
        elif not code.startswith(("g", "b1", "b2")):
            parts.append((_field(code), code))
    # `m` is the minute if it follows the hour or comes before the second, and otherwise the month.
    named = [index for index, (field, _) in enumerate(parts) if field]
    names = ["", *(parts[index][0] for index in named), ""]
    for index, before, after in zip(named, names, names[2:], strict=False):
        code = parts[index][1]
        if parts[index][0] == "month" and len(code) <= 2 and (before == "hour" or after == "second"):
            parts[index] = ("minute", code)
    literals = "".join(code for field, code in parts if not field)
    # Words such as 民國 and 단기 name an era, and would be false beside a Gregorian year.
    has_era_year = any(field == "year" and code[0] != "y" for field, code in parts)
    has_era = has_era_year or _NAMED_CALENDAR.search(section.code)
    has_words = bool(_WORD.search(literals)) and not has_era
    return Pattern(tuple(parts), frozenset(field for field, _ in parts), has_words)


def _field(code: str) -> str:
    if "/" in code:
        return "half"
    if code.startswith(("ddd", "aaa")):
        return "weekday"
    return "minute" if code.startswith("[m") else _FIELDS[code.lstrip("[")[0]]
