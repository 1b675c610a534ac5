"""Finds where each cell of an HWPX table lies."""

from collections.abc import Callable
from typing import NamedTuple

from inspect_widesearch.web.reader.office.hwp.header import Element, integer
from inspect_widesearch.web.reader.office.prose.tables import Cell

_USUAL_WIDTH = 7200
"""A column whose width the table does not give is taken to be an inch wide."""


class _Place(NamedTuple):
    row: int
    down: int
    column: int
    end_column: int
    width: int


def cells_of(table: Element, html_of: Callable[[Element], str]) -> list[Cell]:
    """Return the table's cells. `html_of` is called for each, in the order of reading."""
    places: dict[Element, _Place] = {}
    for row_index, row in enumerate(table.iterfind("{*}tr")):
        next_column = 0
        for element in row.iterfind("{*}tc"):
            address = element.find("{*}cellAddr")
            span = element.find("{*}cellSpan")
            column = integer(address, "colAddr", next_column)
            across = max(integer(span, "colSpan"), 1)
            down = max(integer(span, "rowSpan"), 1)
            width = integer(element.find("{*}cellSz"), "width") or across * _USUAL_WIDTH
            next_column = column + across
            places[element] = _Place(integer(address, "rowAddr", row_index), down, column, next_column, width)
    edges = _edges(list(places.values()))
    cells = []
    for element, place in places.items():
        left = edges[place.column]
        right = edges[place.end_column]
        cells.append(Cell(html_of(element), place.row, left, right, place.down, element.get("header") == "1"))
    return cells


def _edges(places: list[_Place]) -> dict[int, int]:
    """Return each column's distance from the table's left edge. The file gives only the cells' widths."""
    # The narrowest cell that ends at an edge tells most exactly where it is.
    ending_at = {place.end_column: place for place in sorted(places, key=lambda place: place.column)}
    edges: dict[int, int] = {}
    last = 0
    for column in sorted({place.column for place in places} | set(ending_at)):
        place = ending_at.get(column)
        edge = edges[place.column] + place.width if place else last + _USUAL_WIDTH
        last = edges[column] = max(edge, last + 1)
    return edges
