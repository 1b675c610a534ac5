"""Finds where each cell of a Word table lies."""

from collections.abc import Callable
from itertools import accumulate

from inspect_widesearch.web.reader.office.prose.tables import Cell
from inspect_widesearch.web.reader.office.word.package import (
    Element,
    W,
    child,
    is_on,
    number,
    points,
    value,
    within,
)

_USUAL_WIDTH = 72
"""A column whose width the table does not give is taken to be this many points wide."""


def cells_of(table: Element, html_of: Callable[[Element], str]) -> list[Cell]:
    """Return the cells that the table shows. `html_of` is called for each, in the order of reading."""
    edge = _edges(table)
    cells: list[Cell] = []
    # These cells of the row above may reach further down. Each is listed under its first column.
    above: dict[int, Cell] = {}
    rows = (row for row in within(table, "tr") if child(row, "trPr", "del") is None)
    for index, row in enumerate(rows):
        is_header = is_on(row, "trPr", "tblHeader")
        column = max(number(row, "trPr", "gridBefore"), 0)
        merging: dict[int, Cell] = {}
        cell = None
        for element in within(row, "tc"):
            end = column + max(number(element, "tcPr", "gridSpan"), 1)
            # Word shows nothing of a cell that continues another, not even its automatic number.
            if cell is not None and _continues(element, "hMerge"):
                cell.right = max(cell.right, edge(end))
            elif column in above and _continues(element, "vMerge"):
                cell = above[column]
                cell.down += 1
            else:
                html = html_of(element) if child(element, "tcPr", "cellDel") is None else ""
                cell = Cell(html, index, edge(column), edge(end), is_header=is_header)
                cells.append(cell)
            if child(element, "tcPr", "vMerge") is not None:
                merging[column] = cell
            column = end
        above = merging
    return cells


def _continues(cell: Element, merge: str) -> bool:
    found = child(cell, "tcPr", merge)
    return found is not None and value(found) != "restart"


def _edges(table: Element) -> Callable[[int], float]:
    """Return a function that gives a column's distance from the table's left edge."""
    columns = table.iterfind(f"{W}tblGrid/{W}gridCol")
    widths = [points(column.get(f"{W}w", ""), per_point=20) for column in columns]
    edges = [0, *accumulate(max(width, 0.05) if any(widths) else _USUAL_WIDTH for width in widths)]

    def edge(column: int) -> float:
        known = min(column, len(widths))
        return edges[known] + (column - known) * _USUAL_WIDTH

    return edge
