"""What a WideSearch column's metric and criterion say about its cells."""

from inspect_widesearch.grading.problem import Column, Problem
from inspect_widesearch.grading.result import CellType

TYPE_OF_METRIC: dict[str, CellType] = {"number_near": "number", "date_near": "date", "url_match": "url"}


def metric_types(problem: Problem) -> list[CellType]:
    return [
        TYPE_OF_METRIC.get(column.metric)
        or ("name" if column.name in problem.key else "enum" if column.metric == "exact_match" else "text")
        for column in problem.columns
    ]


def tolerance(column: Column, default: float = 0.0) -> float:
    return column.criterion if isinstance(column.criterion, int | float) else default


def nearness(near: bool, allowed: float) -> str:
    """A verdict's reason, for numbers that were compared with the tolerance `allowed`."""
    if not allowed:
        return "same number" if near else "different number"
    return f"{'within' if near else 'off by over'} {allowed * 100:g}%"
