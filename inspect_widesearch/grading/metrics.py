"""Counts of right rows and cells, as metrics."""

from collections.abc import Sequence

from inspect_widesearch.grading.result import Cell, CellType, Grade
from inspect_widesearch.problem import Problem

WIDESEARCH_METRICS = (
    "success_rate",
    "row_precision",
    "row_recall",
    "row_f1",
    "item_precision",
    "item_recall",
    "item_f1",
)


def share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


def precision_recall_f1(name: str, right: int, answered: int, expected: int) -> dict[str, float]:
    precision, recall = share(right, answered), share(right, expected)
    f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
    return {f"{name}_precision": precision, f"{name}_recall": recall, f"{name}_f1": f1}


def widesearch_metrics(
    matched: Sequence[Sequence[Cell]], answer_rows: int, gold_rows: int
) -> dict[str, float]:
    width = len(matched[0]) if matched else 0
    right = [sum(cell.verdict == "right" for cell in row) for row in matched]
    metrics = {
        **precision_recall_f1("row", right.count(width), answer_rows, gold_rows),
        **precision_recall_f1("item", sum(right), answer_rows * width, gold_rows * width),
    }
    return {"success_rate": float(all(value == 1 for value in metrics.values())), **metrics}


def unanswered(problem: Problem, types: list[CellType], gold: list[list[str]]) -> Grade:
    """The grade of no table at all, without its metrics or notes. Every row of `gold` is missing."""
    return Grade(
        metrics={},
        notes=[],
        parsed=False,
        columns=[column.label for column in problem.columns],
        types=types,
        key=list(problem.key_indexes),
        matched=[],
        missing=gold,
        extra=[],
        answer_rows=0,
        gold_rows=len(gold),
    )
