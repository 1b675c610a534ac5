"""Writes names and figures in the same way for every format of the report."""

import math

DASH = "–"

NAMES = {
    "success_rate": "Success",
    "parse_rate": "Parse",
    "entity_accuracy": "Entity",
    "url": "URL",
}


class Rounded(str):
    """A figure as it is shown, such as `1.34k`. It keeps its number for a table that is copied as CSV."""

    number: float

    @classmethod
    def of(cls, number: float, text: str) -> "Rounded":
        rounded = cls(text)
        rounded.number = number
        return rounded


def title(name: str) -> str:
    return NAMES.get(name) or name.replace("_", " ").capitalize().replace("f1", "F1")


def in_sentence(name: str) -> str:
    return title(name)[0].lower() + title(name)[1:]


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def percent(value: float, sign: str = "") -> str:
    return DASH if math.isnan(value) else f"{100 * value:{sign}z.1f}"


def span(low: float, high: float, sign: str = "") -> str:
    return DASH if math.isnan(low) else f"{percent(low, sign)} to {percent(high, sign)}"


def share(value: float) -> str:
    """Write a share as a percentage. A tiny one reads `<0.1%`, so that one trial in thousands still shows."""
    if math.isnan(value):
        return DASH
    return Rounded.of(100 * value, "<0.1%" if 0 < value < 0.001 else f"{percent(value)}%")


def count(value: float) -> str:
    if math.isnan(value):
        return DASH
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if value >= size * 0.9995:
            return Rounded.of(value, f"{value / size:.3g}{letter}")
    return f"{value:.3g}"


def dollars(value: float) -> str:
    if math.isnan(value):
        return DASH
    return Rounded.of(value, f"${value:,.2f}" if value >= 0.1 else f"${value:.4f}")
