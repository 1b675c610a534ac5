"""Compares numbers and dates in the ways that `corrected` and `ko` share."""

from inspect_widesearch.grading.columns import nearness
from inspect_widesearch.grading.normalization.bounds import is_date_bound, is_number_bound
from inspect_widesearch.grading.normalization.dates import read_both, read_dates
from inspect_widesearch.grading.normalization.magnitudes import header_scale
from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.normalization.quantities import (
    agree,
    answer_quantity,
    claim_in,
    gold_quantity,
    units_in,
)
from inspect_widesearch.grading.normalization.units import (
    Units,
    contradict,
    counted_units,
    may_hide_magnitude,
    noted_measure,
)
from inspect_widesearch.grading.normalization.urls import read_urls
from inspect_widesearch.grading.pipeline.gold import GoldColumn, Ruling

_OTHER_UNIT = Ruling("wrong", "different unit")
_ONLY_A_BOUND = Ruling("wrong", "not one value")


def ruled(right: bool, if_right: str, if_wrong: str) -> Ruling:
    return Ruling("right", if_right) if right else Ruling("wrong", if_wrong)


def typed_form(text: str, field: GoldColumn) -> str | None:
    """Return one spelling for a cell's number, date or URL, so that `1.2K` and `1,200` give the same text.

    The result is None if the column has another type, or if the cell holds no such value. Where the gold is
    exact, `2022 ft` and `over 2022` do not hold the value 2022.
    """
    if field.type == "number":
        quantity = gold_quantity(text)
        if not quantity:
            return None
        if field.exact and (_is_foreign(units_in(text), field) or is_number_bound(text)):
            return None
        bare_scale = noted_measure(text).scale or field.scale or 1
        values = (amount.value if amount.scale else amount.value * bare_scale for amount in quantity)
        return "~".join(f"{value.normalize():f}" for value in values)
    if field.type == "date":
        dates = read_dates(text)
        if len(dates) != 1 or (field.exact and is_date_bound(text, dates[0])):
            return None
        return "-".join(str(part) for part in dates[0] if part)
    if field.type == "url":
        urls = sorted(host + path for host, path in read_urls(text))
        return " ".join(urls) if urls else None
    return None


def compare_numbers(answer: str, gold: str, tolerance: float, field: GoldColumn, header: str) -> Ruling:
    """Compare two cleaned cells as quantities. `header` is the one that the answer wrote over its cell."""
    ours = answer_quantity(answer)
    theirs = gold_quantity(gold)
    if ours is None or theirs is None:
        return Ruling("wrong", "no number")
    header = clean(header)
    our_units = units_in(answer) or noted_measure(header).units
    their_units = units_in(gold) or field.units
    bare_scales = (
        noted_measure(answer).scale or header_scale(header) or field.scale,
        noted_measure(gold).scale or field.scale,
    )
    our_scale = ours[0].scale or bare_scales[0]
    their_scale = theirs[0].scale or bare_scales[1]

    if field.exact:
        # 4400% is 44 in arithmetic, but it is no count and no height.
        stray_percentage = our_scale is not None and our_scale < 1 and their_scale is None
        if stray_percentage or _is_foreign(our_units, field):
            return _OTHER_UNIT
        scale_in_doubt = False
    else:
        if contradict(our_units, their_units):
            return _OTHER_UNIT
        scale_in_doubt = their_scale is not None or may_hide_magnitude(
            their_units, our_scale, field.column.label, units_in(answer)
        )

    near = agree(ours, theirs, tolerance, bare_scales, scale_in_doubt)
    if not near and len(ours) > 1 and ours[1].link == "either":
        return Ruling("wrong", "lists other values")
    if near and field.exact and len(theirs) == 1 and is_number_bound(claim_in(answer)):
        return _ONLY_A_BOUND
    return Ruling("right" if near else "wrong", nearness(near, tolerance))


def compare_exact_dates(answer: str, gold: str) -> Ruling:
    """Compare a cleaned cell with an exact gold date. The answer must give that day, and no other."""
    ours, theirs = read_both(answer, gold)
    if not ours:
        return Ruling("wrong", "no date")
    if ours != theirs:
        return Ruling("wrong", "different date" if all(date.day for date in ours) else "no day")
    return _ONLY_A_BOUND if is_date_bound(answer, theirs[0]) else Ruling("right", "same date")


def _is_foreign(units: Units, field: GoldColumn) -> bool:
    """Return whether a unit does not fit a column of exact gold. A header without a unit means a count."""
    if not units:
        return False
    return not units & (field.units or counted_units(clean(field.column.label)))
