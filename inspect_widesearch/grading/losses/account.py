"""Shares out one minus a grade's F1 among the kinds of loss and their causes.

F1 is twice the right rows divided by the rows of both tables. So with 4 answer rows and 6 gold rows, a
missing or extra row loses 1/10, and a matched row can lose up to 2/10.
"""

from collections.abc import Iterator

from inspect_widesearch.grading.losses.causes import Causes
from inspect_widesearch.grading.losses.terms import Cause, Kind
from inspect_widesearch.grading.normalization.text import gives_no_value
from inspect_widesearch.grading.result import Grade

Account = dict[Kind, dict[Cause, float]]
"""An account holds the lost points by kind and then by cause, as fractions of 1. It has no part that is 0."""

_KIND_OF_TABLE: dict[Cause, Kind] = {
    "no_table": "no_table",
    "old_log": "no_table",
    "wrong_entity": "wrong_entity",
}


def lost_points(grade: Grade, causes: Causes, metric: str) -> Account:
    """Return the account of `item_f1` or `row_f1`. Its parts and the metric add up to 1."""
    account: Account = {}
    for kind, cause, points in _losses(grade, causes, metric):
        of_kind = account.setdefault(kind, {})
        of_kind[cause] = of_kind.get(cause, 0.0) + points
    return account


def points_by_cell(grade: Grade, metric: str) -> Iterator[tuple[int, int, float]]:
    """Yield the row, the column and the lost points of each wrong or blank cell of `Grade.matched`."""
    for r, row in enumerate(grade.matched):
        columns = [c for c, cell in enumerate(row) if cell.verdict in ("wrong", "blank")]
        # Row F1 loses the whole row to its bad cells, and item F1 only their part of it.
        shares = len(columns) if metric == "row_f1" else len(row)
        for c in columns:
            yield r, c, 2 / (grade.answer_rows + grade.gold_rows) / shares


def _losses(grade: Grade, causes: Causes, metric: str) -> Iterator[tuple[Kind, Cause, float]]:
    if causes.table:
        yield _KIND_OF_TABLE.get(causes.table, "refused_table"), causes.table, 1.0
        return
    rows = grade.answer_rows + grade.gold_rows
    for cause in causes.missing:
        yield "unmatched_keys" if cause == "key_not_matched" else "missing_rows", cause, 1 / rows
    for cause in causes.extra:
        yield "unmatched_keys" if cause == "key_not_matched" else "extra_rows", cause, 1 / rows
    for r, c, points in points_by_cell(grade, metric):
        cell = grade.matched[r][c]
        is_blank = cell.verdict == "blank" or gives_no_value(cell.answer)
        if of_cell := causes.cells[r][c]:
            yield "blank_cells" if is_blank else "wrong_cells", of_cell, points
    # The reference joins many rows to many, so a row can be in `matched` more often than in its table.
    repeats = 2 * len(grade.matched) + len(grade.missing) + len(grade.extra) - rows
    if repeats:
        yield "counted_twice", "counted_twice", -repeats / rows
