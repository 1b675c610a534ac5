"""What a cell claims as a quantity, one number or a range, and whether two such claims agree."""

import re
from decimal import Decimal
from functools import lru_cache

from inspect_widesearch.grading.normalization.numbers import Amount, read_numbers
from inspect_widesearch.grading.normalization.text import without_asides

Quantity = tuple[Amount, ...]
"""One amount, or the ends of a range, or the options of a choice."""

_LABEL = re.compile(r"[^\W\d][^:,;]{0,60}:(?!\d\d(?!\d))|\d{4}[年년][^\d:]{0,10}:")


@lru_cache(maxsize=65_536)
def gold_quantity(text: str) -> Quantity | None:
    """The gold's one number or range. None if it has no number, or several that are no range."""
    amounts = read_numbers(text)
    if len(amounts) == 1:
        return (amounts[0],)
    return _range(*amounts) if len(amounts) == 2 else None


@lru_cache(maxsize=65_536)
def answer_quantity(text: str) -> Quantity | None:
    """The number, range or choice with which an answer begins. A label or an aside is passed over."""
    amounts = read_numbers(text)
    if len(amounts) > 1:
        text = without_asides(text)
        if (label := _LABEL.match(text)) and len(labelled := read_numbers(text[label.end() :])) == 1:
            return (labelled[0],)
        amounts = read_numbers(text) or amounts
    if not amounts:
        return None
    first, *others = amounts
    if choices := [amount for amount in others if amount.link == "either"]:
        return (first, *choices) if others[0].link else (first,)
    chained = len(others) > 1 and others[1].link == "through"  # A date, perhaps.
    return (others and not chained and _range(first, others[0])) or (first,)


def _range(low: Amount, high: Amount) -> Quantity | None:
    if high.link != "through":
        return None
    if low.scale is None and high.scale and low.value * high.scale < high.value:
        low = Amount(low.value * high.scale, high.scale)  # As in `1–2 million`.
    return (low, high) if low.value < high.value else None


def agree(
    answer: Quantity, gold: Quantity, tolerance: float, scales: tuple[Decimal | None, Decimal | None]
) -> bool:
    """Whether each end is near its counterpart. `scales` are from the answer's and the gold's header."""
    if len(answer) > 1 and len(gold) > 1:
        ends = list(zip(answer, gold, strict=False))
        if len(answer) != len(gold) or answer[1].link != gold[1].link:
            return False
    else:
        ends = [(ours, theirs) for ours in answer for theirs in gold]
    allowed = Decimal(str(tolerance))
    return all(_near(_scaled(ours, scales[0]), _scaled(theirs, scales[1]), allowed) for ours, theirs in ends)


def _scaled(amount: Amount, scale: Decimal | None) -> Amount:
    return Amount(amount.value * scale, scale) if scale and not amount.scale else amount


def _near(answer: Amount, gold: Amount, allowed: Decimal) -> bool:
    readings = [(answer.value, gold.value)]
    if (answer.scale is None) != (gold.scale is None):
        readings.append((answer.value / (answer.scale or 1), gold.value / (gold.scale or 1)))
    return any(abs(ours - theirs) <= abs(theirs) * allowed for ours, theirs in readings)
