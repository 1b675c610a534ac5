"""What a trace says of a score: how much of it was shown, and why the rest was lost."""

from collections import Counter
from dataclasses import replace
from typing import Literal

from inspect_widesearch.grading.normalization.text import gives_no_value
from inspect_widesearch.grading.result import Cell, Grade
from inspect_widesearch.grading.rules import RULES
from inspect_widesearch.grading.tracing.result import Sighting, Trace

Cause = Literal[
    "row_never_met",
    "row_left_out",
    "value_never_found",
    "other_value_written",
    "source_disagrees",
    "from_nowhere",
    "row_outside_gold",
    "unknown",
]

CAUSES: dict[Cause, str] = {
    "row_never_met": "Row never met",
    "row_left_out": "Row met and left out",
    "value_never_found": "Value never found",
    "other_value_written": "Right value shown, another written",
    "source_disagrees": "A source disagrees with the gold",
    "from_nowhere": "Value from nowhere",
    "row_outside_gold": "Row met, but not in the gold",
    "unknown": "Unknown: the sources are hidden",
}


def cause_of_cell(grade: Grade, found: Trace, row: int, column: int) -> Cause:
    """Why a cell of `grade.matched` is wrong or blank."""
    cell, answer, gold = grade.matched[row][column], found.cells[row][column], found.gold[row][column]
    gave_value = not gives_no_value(cell.answer)
    if gold.where == "with_row" and not gives_no_value(cell.gold):
        return "other_value_written"
    if gave_value and answer.where == "with_row":
        return "source_disagrees"
    if not found.complete:
        return "unknown"
    return "from_nowhere" if gave_value and answer.where == "nowhere" else "value_never_found"


def cause_of_row(grade: Grade, found: Trace, part: Literal["missing", "extra"], row: int) -> Cause:
    """Why a row is missing, or extra."""
    sightings = (found.missing if part == "missing" else found.extra)[row]
    if all(sightings[column].where == "with_row" for column in grade.key):
        return "row_left_out" if part == "missing" else "row_outside_gold"
    if not found.complete:
        return "unknown"
    return "row_never_met" if part == "missing" else "from_nowhere"


def lost_points(grade: Grade, found: Trace, metric: str) -> dict[Cause, float]:
    """One minus `item_f1` or `row_f1`, shared out among the causes.

    A missing row costs recall and an extra row precision. A wrong cell costs both, so it weighs double.
    """
    weights: Counter[Cause] = Counter()
    width = len(grade.columns)
    weights.update(cause_of_row(grade, found, "missing", row) for row in range(len(grade.missing)))
    weights.update(cause_of_row(grade, found, "extra", row) for row in range(len(grade.extra)))
    points = {cause: float(weights[cause]) for cause in CAUSES}
    for row, cells in enumerate(grade.matched):
        wrong = [column for column, cell in enumerate(cells) if cell.verdict in ("wrong", "blank")]
        for column in wrong:
            points[cause_of_cell(grade, found, row, column)] += 2 / (
                width if metric.startswith("item") else len(wrong)
            )
    loss = 1 - grade.metrics[metric]
    if not any(points.values()):
        # Under `official`, several answer rows can join one gold row, and take a metric past 1.
        points["row_outside_gold"] = 1
    return {cause: loss * weight / sum(points.values()) for cause, weight in points.items()}


def right_cells(grade: Grade, found: Trace) -> Counter[str]:
    """How many right cells have each `where`. One that rightly gives no value had nothing to be shown."""
    return Counter(
        sighting.where
        for row in zip(grade.matched, found.cells, strict=True)
        for cell, sighting in zip(*row, strict=True)
        if cell.verdict == "right" and not gives_no_value(cell.answer)
    )


def shown_only(grade: Grade, found: Trace, rules: str) -> dict[str, float]:
    """The grade's metrics, with each right cell that was shown nowhere counted as wrong."""

    def counted(cell: Cell, sighting: Sighting) -> Cell:
        is_unshown = (
            cell.verdict == "right" and sighting.where == "nowhere" and not gives_no_value(cell.answer)
        )
        return cell._replace(verdict="wrong") if is_unshown else cell

    matched = [list(map(counted, *row)) for row in zip(grade.matched, found.cells, strict=True)]
    return RULES[rules].count(replace(grade, matched=matched)) if matched else grade.metrics
