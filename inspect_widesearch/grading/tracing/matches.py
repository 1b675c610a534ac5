"""Compares a cell's number with a page's, by what each text says of it: its sign, role, unit and topic."""

import re
from decimal import Decimal
from typing import NamedTuple

from inspect_widesearch.grading.normalization.units import NO_UNIT, Units
from inspect_widesearch.grading.tracing.columns import PERCENT, Label, topic_of
from inspect_widesearch.grading.tracing.figures import Figure, years_in
from inspect_widesearch.grading.tracing.subjects import Part
from inspect_widesearch.grading.tracing.values import Number

_LAST_WORDS = re.compile(r"(?<![^\s\d;])(?:[^\s\d;]++\s*+){1,7}$")
_NEXT_WORDS = re.compile(r"(?:[ -]?[^\s\d,;.:()，。；]{1,16}+){0,3}")
_NEXT_WORD = re.compile(r"[ -]?[a-z]++")
_YEAR_AFTER = re.compile(
    r"[^\d,;.]{0,24}(?:\b(?:in|for|of|during) (?:fiscal |FY ?)?|\()(\d{4}(?:[-–/]\d\d)?)"
)
_DAY_AND_MONTH = re.compile(
    r"(?:\d\d?(?:st|nd|rd|th)? [A-Z][a-z]{2,8}|\d\d? [A-Z]{3}|[A-Z][a-z]{2,8}\.? \d\d?),? $"
)


class Match(NamedTuple):
    """A number of the right size, in a passage about the cell's row."""

    number: Number
    row: int
    column: int
    position: int
    part: Part
    figure: Figure
    ours: Label
    """What the name of the cell's column says."""
    theirs: Label
    """What the page's header above the figure says."""

    @property
    def our_units(self) -> Units:
        own = self.number.figure.units if self.number.figure else NO_UNIT
        return _measures(own or self.ours.units)

    @property
    def their_units(self) -> Units:
        return _measures(self.figure.units or self.theirs.units)

    @property
    def our_scale(self) -> Decimal | None:
        return self.number.amount.scale or self.ours.scale

    @property
    def their_scale(self) -> Decimal | None:
        return self.figure.amount.scale or self.theirs.scale

    @property
    def our_role(self) -> str:
        return self.number.figure.role if self.number.figure else "amount"


def _measures(units: Units) -> Units:
    """Return the units without words such as `people` and `lakh`, which contradict no other unit."""
    return frozenset(unit for unit in units if unit.dimension not in ("count", "magnitude"))


def is_common(match: Match) -> bool:
    """Return whether the number is one that many pages have by chance."""
    if match.figure.role == "year" or match.figure.is_fragment:
        return True
    has_magnitude = (match.figure.amount.scale or 1) > 1
    if has_magnitude and abs(match.number.amount.value) == match.figure.amount.value:
        return False
    written = re.sub(r"\D", "", match.figure.written).lstrip("0")
    return len(written) < 3 or (len(written) == 3 and written.endswith("00"))


def has_other_sign(match: Match) -> bool:
    if match.number.amount.value < 0:
        return not match.figure.may_be_negative
    return match.figure.is_negative and match.number.amount.value != 0


def has_other_role(match: Match) -> bool:
    """Return whether the digits serve another purpose than the cell's, as in `10:00 AM` for a price."""
    role = match.figure.role
    if role == match.our_role:
        return False
    if role == "rank":
        next_word = _NEXT_WORD.match(match.figure.after, 2)
        is_ordinal_of_column = bool(next_word and topic_of(next_word[0]) & match.ours.topic)
        return not (match.ours.is_rank or is_ordinal_of_column)
    if role == "year":
        return any(map(str.isalpha, match.part.shown))
    return role != "amount"


def has_other_unit(match: Match) -> bool:
    """Return whether the units differ. A percentage and a rank have none, so any unit differs from theirs."""
    if match.our_units and match.their_units:
        return not match.our_units & match.their_units
    if match.their_scale == PERCENT:
        return match.our_scale != PERCENT and bool(match.our_units or match.our_scale or match.ours.is_rank)
    is_bare = match.our_scale == PERCENT or match.ours.is_rank
    return is_bare and bool(_measures(match.figure.units))


def has_same_measure(match: Match) -> bool:
    """Return whether the figure has the unit or the magnitude that its column calls for."""
    if match.our_units & match.their_units:
        return True
    if any(unit.dimension in match.ours.dimensions for unit in match.their_units):
        return True
    if match.their_scale and match.their_scale == match.our_scale:
        return True
    return match.their_scale == PERCENT and match.ours.is_share


def topic_beside(figure: Figure) -> frozenset[str]:
    """Return the topic of the few words on each side of a number, up to the next number."""
    text_before = figure.text[max(0, figure.start - 60) : figure.start]
    if figure.role == "year":
        text_before = _DAY_AND_MONTH.sub("", text_before)
    before = _LAST_WORDS.search(text_before)
    after = _NEXT_WORDS.match(figure.text, figure.end)
    return topic_of(f"{before[0] if before else ''} {after[0] if after else ''}")


def years_beside(figure: Figure) -> set[int]:
    """Return the year that follows a number, as in `41 in 2020`, or else the years before it."""
    after = _YEAR_AFTER.match(figure.text, figure.end)
    return years_in(after[1] if after else figure.text[max(0, figure.start - 120) : figure.start])


def counts_something(figure: Figure) -> bool:
    """Return whether a telling word follows the number, as in `41 bridges`."""
    next_word = _NEXT_WORD.match(figure.after)
    return bool(next_word and topic_of(next_word[0]))
