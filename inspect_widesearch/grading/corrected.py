"""WideSearch's metrics and tolerances, without the reference scorer's faults."""

import re

from inspect_widesearch.grading.columns import metric_types, tolerance
from inspect_widesearch.grading.normalization.addresses import read_addresses
from inspect_widesearch.grading.normalization.dates import Date, read_both, read_dates
from inspect_widesearch.grading.normalization.lists import may_be_absent
from inspect_widesearch.grading.normalization.notation import in_one_notation
from inspect_widesearch.grading.normalization.quantities import gold_quantity
from inspect_widesearch.grading.normalization.ranks import untied
from inspect_widesearch.grading.normalization.text import exact_form, fold, is_absent, letters, plain_marks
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

    answer, gold = _untied(answer, field), _untied(gold, field)
    metric, steps = field.column.metric, field.column.preprocess
    if field.type in ("number", "date") and may_be_absent(answer) and not may_be_absent(gold):
        return Ruling("wrong", "lists other values")
    exact = metric == "exact_match"
    if (metric == "number_near" or (exact and "extract_number" in steps)) and gold_quantity(gold):
        return compare_numbers(answer, gold, 0 if exact else tolerance(field.column), field, header)
    if (
        exact_form(answer) == exact_form(gold)
        or len(set(map(exact_form, in_one_notation(answer, gold)))) == 1
    ):
        return Ruling("right", "equal")
    if (metric == "date_near" or (exact and "norm_date" in steps)) and len(read_dates(gold)) == 1:
        if field.exact:
            return compare_exact_dates(answer, gold)
        ours, theirs = read_both(answer, gold)
        return _compare_dates(ours, theirs[0], 0 if exact else 31)
    if metric == "url_match" and (hosts := _hosts(gold)):
        return ruled(_hosts(answer) == hosts, "same host", "different host")
    if metric == "in_match":
        return ruled(_is_part(answer, gold), "part of the gold", "not part of the gold")
    return Ruling("wrong", "not equal") if exact else _FOR_THE_JUDGE


def _is_part(answer: str, gold: str) -> bool:
    """In whole words, or else the answer `e` would be part of almost any gold."""
    if fold(answer) not in fold(gold) or not letters(answer):
        return False
    spaced = " ?".join(map(re.escape, fold(answer)))
    return bool(re.search(rf"(?<![a-z\d]){spaced}(?![a-z\d])", plain_marks(gold.casefold())))


def _untied(text: str, field: GoldColumn) -> str:
    # In a column of numbers, 47T may be 47 trillion, and is read as either.
    return untied(text, field.ranks and not (field.type == "number" and text.endswith("T")))


def _compare_dates(answer: tuple[Date, ...], gold: Date, days: int) -> Ruling:
    """As with a range of numbers, every date that the answer offers must be near."""
    if not answer:
        return Ruling("wrong", "no date")
    if gold.month is None:
        return ruled(all(date.year == gold.year for date in answer), "same year", "different year")
    if any(date.month is None for date in answer):
        return Ruling("wrong", "only a year")
    near = all(abs((date.first_day() - gold.first_day()).days) <= days for date in answer)
    return ruled(near, f"within {days} days", f"over {days} days apart")


def _hosts(text: str) -> set[str]:
    return {address.host for address in read_addresses(text)}


_SECOND_CRITERION = (
    "The cells are from the column {label!r}. The answer is right if it names what the gold names: in full "
    "or abbreviated, in another transliteration, or at a finer or coarser granularity. It is wrong if it "
    "names another entity or another value, or if it adds detail that is invented."
)

CELL_RULES = CellRules(metric_types, is_absent, _form, _compare, _SECOND_CRITERION)
