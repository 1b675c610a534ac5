"""Gives a cause to each cell and row of a grade that lost points.

What the grade alone explains comes first, so that search and reading are not blamed for a table's format.
"""

from collections.abc import Sequence
from typing import NamedTuple

from inspect_widesearch.grading.losses.same_value import has_gold_value
from inspect_widesearch.grading.losses.terms import Cause
from inspect_widesearch.grading.normalization.text import gives_no_value
from inspect_widesearch.grading.result import Cell, Grade, ZeroCause
from inspect_widesearch.grading.same_row import unmatched_pairs
from inspect_widesearch.grading.tracing import Sighting, Trace, Where

_OF_A_TABLE: dict[ZeroCause | None, Cause] = {
    "no_table": "no_table",
    "unreadable": "unreadable",
    "columns_differ": "columns_differ",
    "too_large": "too_large",
    "wrong_entity": "wrong_entity",
}


class Causes(NamedTuple):
    """The causes of one grade's losses, in lists of the same shape as the grade's."""

    cells: list[list[Cause | None]]
    """Each cell of `Grade.matched` has its cause here, or None if it lost nothing."""
    missing: list[Cause]
    extra: list[Cause]
    table: Cause | None = None
    """This says why no table was compared. It is then the cause of every missing row too."""


def find_causes(grade: Grade, trace: Trace | None, untraced: Cause) -> Causes:
    """Return why each wrong cell, missing row and extra row lost its points.

    `untraced` says why the trace is absent or incomplete. It is given wherever the cause depends on text
    that we lack.
    """
    if not grade.parsed:
        table = _OF_A_TABLE.get(grade.cause, "old_log")
        return Causes([], [table] * len(grade.missing), [], table)

    def of_cell(row: int, column: int) -> Cause | None:
        cell = grade.matched[row][column]
        if cell.verdict not in ("wrong", "blank"):
            return None
        if has_gold_value(cell, grade.columns[column]):
            return "other_form"
        if trace is None:
            return untraced
        return (
            _of_value(cell, trace.cells[row][column].where, trace.gold[row][column].where, trace) or untraced
        )

    missing = [untraced] * len(grade.missing)
    extra = [untraced] * len(grade.extra)
    if trace:
        missing = [
            _of_row(row, grade, trace, "row_left_out", "row_never_met") or untraced for row in trace.missing
        ]
        extra = [
            _of_row(row, grade, trace, "row_outside_gold", "from_nowhere") or untraced for row in trace.extra
        ]
    for extra_row, missing_row in unmatched_pairs(grade):
        extra[extra_row] = "key_not_matched"
        missing[missing_row] = "key_not_matched"
    cells = [[of_cell(r, c) for c in range(len(row))] for r, row in enumerate(grade.matched)]
    return Causes(cells, missing, extra)


def _of_value(cell: Cell, answer: Where, gold: Where, trace: Trace) -> Cause | None:
    """Return the cause from where the two values were shown, or None if hidden text could change it."""
    gave_value = not gives_no_value(cell.answer)
    if not gives_no_value(cell.gold):
        if gold == "with_row":
            return "other_value_written" if gave_value else "left_blank"
        if gold == "nearby":
            return "unsettled"
    if gave_value and answer == "with_row":
        return "source_disagrees"
    if gave_value and answer == "nearby":
        return "unsettled"
    if not trace.complete:
        return None
    return "from_nowhere" if gave_value and answer == "nowhere" else "value_never_found"


def _of_row(
    row: Sequence[Sighting], grade: Grade, trace: Trace, if_met: Cause, if_not: Cause
) -> Cause | None:
    """Return the cause from where the row's key was shown, or None if hidden text could change it."""
    places = {row[column].where for column in grade.key}
    if places == {"with_row"}:
        return if_met
    if places <= {"with_row", "nearby"}:
        return "unsettled"
    return if_not if trace.complete else None
