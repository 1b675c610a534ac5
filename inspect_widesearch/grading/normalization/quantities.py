"""Reads the quantity that a cell claims, and decides whether two quantities agree."""

import re
from decimal import Decimal
from functools import lru_cache

from inspect_widesearch.grading.normalization.numbers import Amount, locate_numbers, read_numbers
from inspect_widesearch.grading.normalization.text import without_asides
from inspect_widesearch.grading.normalization.units import NO_UNIT, Units, noted_measure, unit_beside

Quantity = tuple[Amount, ...]
"""A quantity is one amount, or the two ends of a range, or the options of a choice."""

_LABEL = re.compile(r"[^\W\d][^:,;]{0,60}:(?!\d\d(?!\d))|\d{4}[年년][^\d:]{0,10}:")


@lru_cache(maxsize=65_536)
def gold_quantity(text: str) -> Quantity | None:
    """Return the gold's one number or range, or None if it has no number or several that are no range."""
    amounts = read_numbers(text)
    if len(amounts) == 1:
        return (amounts[0],)
    return _range(*amounts) if len(amounts) == 2 else None


@lru_cache(maxsize=65_536)
def answer_quantity(text: str) -> Quantity | None:
    """Return the number, range or choice with which an answer begins, passing over a label or an aside."""
    amounts = read_numbers(claim_in(text))
    if not amounts:
        return None
    first, *others = amounts
    if not others or not others[0].link:
        return (first,)
    choices = [amount for amount in others if amount.link == "either"]
    if choices:
        return (first, *choices)
    if len(others) > 1 and others[1].link == "through":  # Three numbers in a chain may be a date.
        return (first,)
    return _range(first, others[0]) or (first,)


@lru_cache(maxsize=65_536)
def claim_in(text: str) -> str:
    """Return the part of a cell whose first number is its value: `410` of `FTSE 100 close: 410 (2019)`."""
    if len(read_numbers(text)) <= 1:
        return text
    main = without_asides(text)
    label = _LABEL.match(main)
    if label and len(read_numbers(main[label.end() :])) == 1:
        return main[label.end() :]
    return main if read_numbers(main) else text


@lru_cache(maxsize=65_536)
def units_in(text: str) -> Units:
    """Return the unit of a cell's value, which stands beside the number or in a note: `44 ft`, `44 (ft)`."""
    amounts = locate_numbers(claim_in(text))
    if not amounts:
        return NO_UNIT
    return unit_beside(amounts[0].before, amounts[0].after) or noted_measure(text).units


def _range(low: Amount, high: Amount) -> Quantity | None:
    if high.link != "through":
        return None
    if low.scale is None and high.scale and low.value * high.scale < high.value:
        low = Amount(low.value * high.scale, high.scale)  # In `1–2 million` both ends are millions.
    return (low, high) if low.value < high.value else None


def agree(
    answer: Quantity,
    gold: Quantity,
    tolerance: float,
    scales: tuple[Decimal | None, Decimal | None],
    scale_in_doubt: bool = True,
) -> bool:
    """Return whether each end of the answer is within the relative tolerance of its counterpart in the gold.

    Args:
        answer: What the answer's cell claims.
        gold: What the gold's cell claims.
        tolerance: The share of the gold's value by which the answer may differ.
        scales: The magnitudes of the answer's and the gold's bare numbers, which their headers give.
        scale_in_doubt: Whether a number without a magnitude may be meant in the other side's. If so,
            `3.25 trillion` agrees with `3.25` as well as with `3,250,000,000,000`.
    """
    if len(answer) > 1 and len(gold) > 1:
        ends = list(zip(answer, gold, strict=False))
        if len(answer) != len(gold) or answer[1].link != gold[1].link:
            return False
    else:
        ends = [(ours, theirs) for ours in answer for theirs in gold]
    allowed = Decimal(str(tolerance))
    return all(
        _near(_scaled(ours, scales[0]), _scaled(theirs, scales[1]), allowed, scale_in_doubt)
        for ours, theirs in ends
    )


def _scaled(amount: Amount, scale: Decimal | None) -> Amount:
    return Amount(amount.value * scale, scale) if scale and not amount.scale else amount


def _near(answer: Amount, gold: Amount, allowed: Decimal, scale_in_doubt: bool) -> bool:
    readings = [(answer.value, gold.value)]
    if scale_in_doubt and (answer.scale is None) != (gold.scale is None):
        readings.append((answer.value / (answer.scale or 1), gold.value / (gold.scale or 1)))
    return any(abs(ours - theirs) <= abs(theirs) * allowed for ours, theirs in readings)
