"""Reads a column's cell type and tolerance from its WideSearch metric and criterion."""

from inspect_widesearch.grading.problem import Column, Problem
from inspect_widesearch.grading.result import CellType

TYPE_OF_METRIC: dict[str, CellType] = {"number_near": "number", "date_near": "date", "url_match": "url"}


def metric_types(problem: Problem) -> list[CellType]:
    return [_metric_type(column, column.name in problem.key) for column in problem.columns]


def _metric_type(column: Column, is_key: bool) -> CellType:
    if column.metric in TYPE_OF_METRIC:
        return TYPE_OF_METRIC[column.metric]
    if is_key:
        return "name"
    return "enum" if column.metric == "exact_match" else "text"


def tolerance(column: Column, default: float = 0.0) -> float:
    return column.criterion if isinstance(column.criterion, int | float) else default


def nearness(near: bool, allowed: float) -> str:
    """Return the reason to give with a verdict on two numbers that were compared with the tolerance
    `allowed`.
    """
    if not allowed:
        return "same number" if near else "different number"
    return f"{'within' if near else 'off by over'} {allowed * 100:g}%"
