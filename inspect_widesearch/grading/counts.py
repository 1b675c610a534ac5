"""Turns counts of right rows and cells into precision, recall and F1."""

from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.grading.result import CellType, Grade

WIDESEARCH_METRICS = (
    "success_rate",
    "row_precision",
    "row_recall",
    "row_f1",
    "item_precision",
    "item_recall",
    "item_f1",
)
MEMBERSHIP_METRICS = ("membership_precision", "membership_recall", "membership_f1")


def share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


def precision_recall_f1(name: str, right: int, answered: int, expected: int) -> dict[str, float]:
    precision = share(right, answered)
    recall = share(right, expected)
    f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
    return {f"{name}_precision": precision, f"{name}_recall": recall, f"{name}_f1": f1}


def widesearch_metrics(grade: Grade) -> dict[str, float]:
    width = len(grade.columns)
    right = [sum(cell.verdict == "right" for cell in row) for row in grade.matched]
    metrics = {
        **precision_recall_f1("row", right.count(width), grade.answer_rows, grade.gold_rows),
        **precision_recall_f1("item", sum(right), grade.answer_rows * width, grade.gold_rows * width),
    }
    return {"success_rate": float(all(value == 1 for value in metrics.values())), **metrics}


def membership_metrics(grade: Grade) -> dict[str, float]:
    return precision_recall_f1("membership", len(grade.matched), grade.answer_rows, grade.gold_rows)


def unanswered(problem: Problem, types: list[CellType], gold: list[list[str]]) -> Grade:
    """Return the grade of a reply without a table, in which every row of `gold` is missing.

    The caller fills in the metrics and the notes.
    """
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
