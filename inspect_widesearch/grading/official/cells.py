"""Repeats the reference scorer's preprocessing steps and cell metrics."""

import re
from collections.abc import Callable
from urllib.parse import urlparse

from inspect_widesearch.grading.columns import nearness, tolerance
from inspect_widesearch.grading.limits import UnreadableError, excerpt
from inspect_widesearch.grading.official.dates import parse_date
from inspect_widesearch.grading.problem import Column

# Kept for parity: only an ASCII sign is read, and no magnitude.
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)%?")
_ADDRESS = re.compile(r"https?://[a-z!$-_]+")


def preprocess(texts: list[str], column: Column) -> list[str]:
    for step in column.preprocess:
        texts = list(map(_STEPS[step], texts))
    return texts


def compare(answer: str, gold: str, column: Column) -> tuple[bool, str]:
    """Return whether a preprocessed cell is right under its column's metric, and the reason."""
    return _METRICS[column.metric](answer, gold, column)


def _norm_str(text: str) -> str:
    return text.lower().strip().replace(" ", "").replace("*", "")


def _extract_number(text: str) -> str:
    found = _NUMBER.search(text.replace(",", ""))
    return found[0] if found else "NULL"


def _norm_date(text: str) -> str:
    try:
        date = parse_date(text)
    except Exception as error:  # Kept for parity: whatever dateparser raises voids the whole answer.
        raise UnreadableError(f"dateparser failed on the cell {excerpt(text)}.") from error
    return f"{date.year}-{date.month:02}-{date.day:02}" if date else text


def _exact_match(answer: str, gold: str, column: Column) -> tuple[bool, str]:
    return (True, "equal") if answer.lower() == gold.lower() else (False, "not equal")


def _in_match(answer: str, gold: str, column: Column) -> tuple[bool, str]:
    return (True, "part of the gold") if answer in gold else (False, "not part of the gold")


def _number_near(answer: str, gold: str, column: Column) -> tuple[bool, str]:
    ours, theirs = _number(answer), _number(gold)
    if ours is None or theirs is None:
        # Kept for parity: any two cells without a number are `NULL` by now, and so equal.
        return answer == gold, "neither has a number" if ours == theirs else "only one has a number"
    near = abs(ours - theirs) <= abs(theirs) * tolerance(column)
    return near, nearness(near, tolerance(column))


def _number(text: str) -> float | None:
    try:
        return float(text.replace("%", "")) / (100 if "%" in text else 1)
    except ValueError:
        return None


def _date_near(answer: str, gold: str, column: Column) -> tuple[bool, str]:
    if answer == gold:
        return True, "equal"
    ours, theirs = parse_date(answer), parse_date(gold)
    if ours is None or theirs is None:
        # Kept for parity: any two cells without a date match.
        return (True, "neither is a date") if ours == theirs else (False, "only one is a date")
    if (ours.tzinfo is None) != (theirs.tzinfo is None):
        raise UnreadableError(f"Only one of {excerpt(answer)} and {excerpt(gold)} has a time zone.")
    return (True, "within 31 days") if abs((ours - theirs).days) <= 31 else (False, "over 31 days apart")


def _url_match(answer: str, gold: str, column: Column) -> tuple[bool, str]:
    return (True, "same host") if _hosts(answer) == _hosts(gold) else (False, "different host")


def _hosts(text: str) -> set[str]:
    try:
        return {urlparse(address).netloc for address in _ADDRESS.findall(text)}
    except ValueError as error:  # Kept for parity: a bracket in one host voids the whole answer.
        raise UnreadableError(f"An address did not parse in the cell {excerpt(text)}.") from error


_STEPS: dict[str, Callable[[str], str]] = {
    "norm_str": _norm_str,
    "extract_number": _extract_number,
    "norm_date": _norm_date,
}
_METRICS: dict[str, Callable[[str, str, Column], tuple[bool, str]]] = {
    "exact_match": _exact_match,
    "in_match": _in_match,
    "number_near": _number_near,
    "date_near": _date_near,
    "url_match": _url_match,
}
