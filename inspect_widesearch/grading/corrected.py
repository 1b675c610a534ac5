"""Defines the `corrected` rules for cells: WideSearch's tolerances, without its scorer's faults."""

import re

from inspect_widesearch.grading.columns import metric_types, tolerance
from inspect_widesearch.grading.normalization.dates import Date, read_both, read_dates
from inspect_widesearch.grading.normalization.lists import may_be_absent
from inspect_widesearch.grading.normalization.notation import in_one_notation
from inspect_widesearch.grading.normalization.quantities import gold_quantity
from inspect_widesearch.grading.normalization.ranks import untied
from inspect_widesearch.grading.normalization.text import exact_form, fold, is_absent, letters, plain_marks
from inspect_widesearch.grading.normalization.urls import read_urls
from inspect_widesearch.grading.pipeline.gold import CellRules, GoldColumn, Ruling
from inspect_widesearch.grading.pipeline.values import compare_exact_dates, compare_numbers, ruled, typed_form

_FOR_THE_JUDGE = Ruling(None, "not equal")


def _form(text: str, field: GoldColumn) -> str:
    text = _untied(text, field)
    return "" if is_absent(text) else typed_form(text, field) or exact_form(text)


def _compare(answer: str | None, gold: str, field: GoldColumn, header: str) -> Ruling:
    if answer is None:
        return Ruling("blank", "column missing")
    # Equal digits are not the same number under headers with different magnitudes.
    if answer == gold and (field.type != "number" or header == field.column.label):
        return Ruling("right", "equal")
    if is_absent(gold):
        return ruled(is_absent(answer) or fold(answer) == fold(gold), "both absent", "the gold has no value")
    if is_absent(answer) and fold(answer) != fold(gold):
        return Ruling("blank", "no value given")

    answer = _untied(answer, field)
    gold = _untied(gold, field)
    metric = field.column.metric
    steps = field.column.preprocess
    if field.type in ("number", "date") and may_be_absent(answer) and not may_be_absent(gold):
        return Ruling("wrong", "lists other values")
    must_equal = metric == "exact_match"
    as_numbers = metric == "number_near" or (must_equal and "extract_number" in steps)
    as_dates = metric == "date_near" or (must_equal and "norm_date" in steps)
    if as_numbers and gold_quantity(gold):
        return compare_numbers(answer, gold, 0 if must_equal else tolerance(field.column), field, header)
    if _is_same_text(answer, gold):
        return Ruling("right", "equal")
    if as_dates and len(read_dates(gold)) == 1:
        if field.exact:
            return compare_exact_dates(answer, gold)
        ours, theirs = read_both(answer, gold)
        return _compare_dates(ours, theirs[0], 0 if must_equal else 31)
    if metric == "url_match" and _hosts(gold):
        return ruled(_hosts(answer) == _hosts(gold), "same host", "different host")
    if metric == "in_match":
        return ruled(_is_part(answer, gold), "part of the gold", "not part of the gold")
    return Ruling("wrong", "not equal") if must_equal else _FOR_THE_JUDGE


def _is_same_text(answer: str, gold: str) -> bool:
    if exact_form(answer) == exact_form(gold):
        return True
    ours, theirs = in_one_notation(answer, gold)
    return exact_form(ours) == exact_form(theirs)


def _is_part(answer: str, gold: str) -> bool:
    """Return whether the answer is whole words of the gold. A mere `e` would be in almost any gold."""
    if fold(answer) not in fold(gold) or not letters(answer):
        return False
    spaced = " ?".join(map(re.escape, fold(answer)))
    return bool(re.search(rf"(?<![a-z\d]){spaced}(?![a-z\d])", plain_marks(gold.casefold())))


def _untied(text: str, field: GoldColumn) -> str:
    # In a column of numbers, 47T may be 47 trillion. It is left for the reading of numbers, which takes both.
    may_be_trillions = field.type == "number" and text.endswith("T")
    return untied(text, field.ranks and not may_be_trillions)


def _compare_dates(answer: tuple[Date, ...], gold: Date, days: int) -> Ruling:
    """Compare dates with a tolerance in days. Every date that the answer offers must be near the gold's."""
    if not answer:
        return Ruling("wrong", "no date")
    if gold.month is None:
        return ruled(all(date.year == gold.year for date in answer), "same year", "different year")
    if any(date.month is None for date in answer):
        return Ruling("wrong", "only a year")
    near = all(abs((date.first_day() - gold.first_day()).days) <= days for date in answer)
    return ruled(near, f"within {days} days", f"over {days} days apart")


def _hosts(text: str) -> set[str]:
    return {url.host for url in read_urls(text)}


_SECOND_CRITERION = (
    "The cells are from the column {label!r}. The answer is right if it names what the gold names: in full "
    "or abbreviated, in another transliteration, or at a finer or coarser granularity. It is wrong if it "
    "names another entity or another value, or if it adds detail that is invented."
)

CELL_RULES = CellRules(metric_types, is_absent, _form, _compare, _SECOND_CRITERION)
