"""Holds a table's rows and cells as the page wrote them, and puts those of an ARIA grid in order.

A grid may leave cells out, and write the others in any order, since `aria-rowindex` and `aria-colindex` say
where each belongs. Up to version 32 at least, AG Grid writes a row in three parts if columns are pinned.
"""

from dataclasses import dataclass, field

from inspect_widesearch.web.reader.html.lines import Line


@dataclass(slots=True)
class HtmlCell:
    lines: list[Line]
    is_header: bool
    across: int
    down: int
    column: int | None = None
    """This is the cell's `aria-colindex`, which counts from 1."""


@dataclass(slots=True)
class HtmlRow:
    group: int
    """This numbers the row's <thead>, <tbody> or <tfoot>. No merged cell reaches into the next group."""
    hidden: bool = False
    cells: list[HtmlCell] = field(default_factory=list)
    index: int | None = None
    """This is the row's `aria-rowindex`, which counts from 1."""
    first_column: int | None = None
    """This is the row's own `aria-colindex`, which is that of its first cell."""
    key: str = ""
    """The parts of one row have the same key."""


def in_grid_order(rows: list[HtmlRow]) -> list[HtmlRow]:
    """Return the rows whole and in order. Indexes that cannot be right are set to None."""
    if not any(row.key or row.first_column is not None or _has_columns(row) for row in rows):
        return rows
    for row in rows:
        _number_columns(row)
    rows = _joined_parts(rows)
    for row in filter(_has_columns, rows):
        row.cells.sort(key=lambda cell: cell.column or 0)
    _correct_columns(rows)
    indexes = {row.index for row in rows if row.index and row.index > 0}
    if len(indexes) == len(rows):
        return sorted(rows, key=lambda row: (row.group, row.index))
    for row in rows:
        row.index = None
    return rows


def _has_columns(row: HtmlRow) -> bool:
    return any(cell.column is not None for cell in row.cells)


def _number_columns(row: HtmlRow) -> None:
    """Give a column to all of the row's cells, or to none if two claim the same one.

    A cell without an index follows the cell before it.
    """
    if row.first_column is None and not _has_columns(row):
        return
    following = 1 if row.first_column is None else row.first_column
    for cell in row.cells:
        if cell.column is None or cell.column < 0:
            cell.column = following
        following = cell.column + cell.across
    if len({cell.column for cell in row.cells}) < len(row.cells):
        for cell in row.cells:
            cell.column = None


def _joined_parts(parts: list[HtmlRow]) -> list[HtmlRow]:
    """Join the rows that have the same key and fill different columns."""
    rows = []
    started: dict[tuple[str, bool], tuple[HtmlRow, set[int | None]]] = {}
    for part in parts:
        if not part.key or (part.cells and not _has_columns(part)):
            rows.append(part)
            continue
        columns = {cell.column for cell in part.cells}
        row, filled = started.get((part.key, part.hidden), (None, set()))
        if row and filled.isdisjoint(columns):
            row.cells += part.cells
            filled |= columns
        else:
            rows.append(part)
            started[part.key, part.hidden] = (part, columns)
    return rows


def _correct_columns(rows: list[HtmlRow]) -> None:
    """Correct the columns of a page that counts from 0, or counts its header and its body differently."""
    filled = [row for row in rows if row.cells]
    cells = [cell for row in filled for cell in row.cells]
    widths = {sum(cell.across for cell in row.cells) for row in filled}
    is_complete = len(widths) == 1 and all(cell.down == 1 for cell in cells)
    # If each row has a cell for each heading, then the order of the cells is enough.
    if is_complete and (filled[0].cells[-1].is_header or not _has_columns(filled[0])):
        for cell in cells:
            cell.column = None
    elif any(cell.column == 0 for cell in cells):
        for cell in cells:
            if cell.column is not None:
                cell.column += 1
