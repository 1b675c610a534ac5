"""Compares cells as Ko-WideSearch does: each column has a type, and each type has its own test."""

import re

from inspect_widesearch._util.text import remove_thousands_separators
from inspect_widesearch.grading.columns import TYPE_OF_METRIC, tolerance
from inspect_widesearch.grading.normalization.dates import Date, read_both, read_dates
from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.normalization.names import likeness, read_name
from inspect_widesearch.grading.normalization.notation import in_one_notation
from inspect_widesearch.grading.normalization.quantities import gold_quantity
from inspect_widesearch.grading.normalization.text import fold, without_asides
from inspect_widesearch.grading.normalization.urls import read_urls
from inspect_widesearch.grading.pipeline.gold import GoldColumn, Ruling
from inspect_widesearch.grading.pipeline.values import compare_exact_dates, compare_numbers, ruled, typed_form
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.grading.result import CellType

_DEFAULT_TOLERANCE = 0.05
_BY_FORMAT: dict[str, CellType] = {
    **dict.fromkeys(("name", "location"), "name"),
    **dict.fromkeys(("int", "integer", "float", "number"), "number"),
    **dict.fromkeys(("date", "year"), "date"),
    **dict.fromkeys(("text", "free_text"), "text"),
    "url": "url",
    "enum": "enum",
}
_TRUTHS = {
    **dict.fromkeys(fold("true,yes,y,o,○,◯,✓,✔,✅,예,네,있음,유,참").split(","), "true"),
    **dict.fromkeys(fold("false,no,n,x,×,✕,✗,❌,아니오,아니요,없음,무,거짓").split(","), "false"),
}
_SHORT_DATE = re.compile(r"\d\d\. ?\d\d?\. ?\d\d?")
_YEAR = re.compile(r"(?:19\d\d|20\d\d|2100)(?:\.0)? ?(?:년도?|年)?")


def column_types(problem: Problem) -> list[CellType]:
    types: list[CellType] = []
    for index, column in enumerate(problem.columns):
        stated = (column.format or "").partition(":")[0].strip().lower()
        kind = _BY_FORMAT.get(stated) or TYPE_OF_METRIC.get(column.metric)
        may_be_years = kind == "number" and stated != "float" and not problem.has_exact_gold
        if may_be_years and _are_years([clean(row[index]) for row in problem.gold]):
            kind = "date"  # As a number, 2005 would match anything within a century.
        types.append(kind or ("name" if column.name in problem.key else "text"))
    return types


def _are_years(cells: list[str]) -> bool:
    present = [remove_thousands_separators(cell) for cell in cells if not is_uncounted(cell)]
    return bool(present) and all(map(_YEAR.fullmatch, present))


def is_uncounted(text: str) -> bool:
    """Return whether a gold cell has no value, and so is left out of every count."""
    return text in ("/", "")


def form(text: str, field: GoldColumn) -> str:
    name = read_name(text)
    if field.type == "name" and name.stem:
        return f"{name.stem} {name.numbers}"
    return typed_form(text, field) or name.whole or fold(text)


def compare_cell(answer: str | None, gold: str, field: GoldColumn, header: str) -> Ruling:
    if is_uncounted(gold):
        return Ruling("absent", "not counted")
    if not answer:
        return Ruling("blank", "column missing" if answer is None else "no value given")
    if field.type == "number":
        number = gold if gold_quantity(gold) else without_asides(gold)
        if gold_quantity(number):
            allowed = 0 if field.is_key else tolerance(field.column, _DEFAULT_TOLERANCE)
            return compare_numbers(answer, number, allowed, field, header)
    if answer == gold:
        return Ruling("right", "equal")
    if gold in ("true", "false"):  # A JSON boolean in the dataset, which a Korean answer words otherwise.
        return ruled(truth(answer) == gold, "equal", "not equal")
    if field.type == "date" and read_dates(date_text(gold)):
        if field.exact:
            return compare_exact_dates(date_text(answer), date_text(gold))
        return _compare_dates(*read_both(date_text(answer), date_text(gold)))
    if field.type == "url" and read_urls(gold):
        return ruled(set(read_urls(answer)) == set(read_urls(gold)), "same URL", "different URL")
    ours, theirs = map(read_name, in_one_notation(answer, gold))
    if not theirs.whole:  # Punctuation is all there is to compare.
        return ruled(fold(answer) == fold(gold), "equal", "not equal")
    if field.type == "name":
        score, why = likeness(ours, theirs)
        return ruled(score > 0, why, why)
    return ruled(ours.whole == theirs.whole, "equal", "not equal")


def date_text(text: str) -> str:
    """Prepare a cell for `read_dates`.

    Korean puts the year first in `24.07.22`. `read_dates` reads it so only if it ends in a dot, which is
    added.
    """
    return f"{text}." if _SHORT_DATE.fullmatch(text) else remove_thousands_separators(text)


def _compare_dates(answer: tuple[Date, ...], gold: tuple[Date, ...]) -> Ruling:
    if not answer:
        return Ruling("wrong", "no date")
    if len(gold) == 1:
        gold *= len(answer)  # Every date that the answer offers must be the gold's.
    same = len(answer) == len(gold) and all(
        ours == theirs
        for dates in zip(answer, gold, strict=True)
        for ours, theirs in zip(*dates, strict=True)
        if ours and theirs
    )
    return ruled(same, "same date", "different date")


def truth(text: str) -> str | None:
    """Return `true` or `false` if the text is a usual way to say yes or no, and otherwise None."""
    return _TRUTHS.get(fold(text).rstrip("."))
