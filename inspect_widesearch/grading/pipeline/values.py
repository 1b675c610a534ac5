"""Typed values, as `corrected` and `ko` both read them."""

from inspect_widesearch.grading.columns import nearness
from inspect_widesearch.grading.normalization.addresses import read_addresses
from inspect_widesearch.grading.normalization.dates import read_dates
from inspect_widesearch.grading.normalization.quantities import (
    Quantity,
    agree,
    answer_quantity,
    gold_quantity,
)
from inspect_widesearch.grading.pipeline.gold import GoldColumn, Ruling


def ruled(right: bool, if_right: str, if_wrong: str) -> Ruling:
    return Ruling("right", if_right) if right else Ruling("wrong", if_wrong)


def typed_form(text: str, field: GoldColumn) -> str | None:
    """One spelling for a number, a date or an address. None for another type, or if the text holds none."""
    if field.type == "number" and (quantity := gold_quantity(text)):
        values = (amount.value * (1 if amount.scale else field.scale or 1) for amount in quantity)
        return "~".join(f"{value.normalize():f}" for value in values)
    if field.type == "date" and len(dates := read_dates(text)) == 1:
        return "-".join(str(part) for part in dates[0] if part)
    if field.type == "url" and (addresses := read_addresses(text)):
        return " ".join(sorted(host + path for host, path in addresses))
    return None


def compare_numbers(answer: str, gold: Quantity, tolerance: float, field: GoldColumn, header: str) -> Ruling:
    quantity = answer_quantity(answer)
    if quantity is None:
        return Ruling("wrong", "no number")
    near = agree(quantity, gold, tolerance, field.scales(header))
    if not near and len(quantity) > 1 and quantity[1].link == "either":
        return Ruling("wrong", "lists other values")
    return Ruling("right" if near else "wrong", nearness(near, tolerance))
