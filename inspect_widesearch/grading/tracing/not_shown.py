"""Says how much of a score rests on values that the agent was shown."""

from collections import Counter
from dataclasses import replace

from inspect_widesearch.grading.normalization.text import gives_no_value
from inspect_widesearch.grading.result import Cell, Grade
from inspect_widesearch.grading.rules import RULES
from inspect_widesearch.grading.tracing.result import Sighting, Trace


def right_cells(grade: Grade, found: Trace) -> Counter[str]:
    """Count the right cells by where they were shown. A cell that rightly gives no value is left out."""
    return Counter(
        sighting.where
        for row in zip(grade.matched, found.cells, strict=True)
        for cell, sighting in zip(*row, strict=True)
        if cell.verdict == "right" and not gives_no_value(cell.answer)
    )


def shown_only(grade: Grade, found: Trace, rules: str) -> dict[str, float]:
    """Return the grade's metrics, with each right cell that was shown nowhere counted as wrong."""

    def counted(cell: Cell, sighting: Sighting) -> Cell:
        is_unshown = (
            cell.verdict == "right" and sighting.where == "nowhere" and not gives_no_value(cell.answer)
        )
        return cell._replace(verdict="wrong") if is_unshown else cell

    matched = [list(map(counted, *row)) for row in zip(grade.matched, found.cells, strict=True)]
    return RULES[rules].count(replace(grade, matched=matched)) if matched else grade.metrics
