"""Writes a table with each value in its own column, or unfolds one that only lays out the page."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from inspect_widesearch.web.reader import markdown
from inspect_widesearch.web.reader.html.cells import HtmlCell, HtmlRow, in_grid_order
from inspect_widesearch.web.reader.html.lines import Line, Region
from inspect_widesearch.web.reader.links import without_urls
from inspect_widesearch.web.reader.markdown import CAPTION, MAX_HEADER_ROWS

SPANS_IGNORED = "(The next table's merged cells are too many to fill in, so its columns may be shifted.)"

_LONG_CELL = 2000
_ALL_ROWS = 10**10
"""This is the height of a cell with rowspan="0", which reaches to the end of its group."""


@dataclass
class CopyBudget:
    """This counts the characters that one page may still spend on copies of merged cells.

    Without a limit, a few bytes of rowspan could ask for gigabytes.
    """

    left: int


class _PlacedCell(NamedTuple):
    """This is a cell with its position in the table. Each end is the index after its last column or row."""

    column: int
    end_column: int
    end_row: int
    text: str


class _TooManyCopies(Exception):
    pass


@dataclass
class HtmlTable:
    region: Region
    budget: CopyBudget
    rows: list[HtmlRow] = field(default_factory=list)
    caption: str = ""
    group: int = 0
    group_hidden: bool = False
    in_head: bool = False
    in_row: bool = False
    in_cell: bool = False

    def start_group(self, is_head: bool, hidden: bool) -> None:
        self.group += 1
        self.in_head = is_head
        self.group_hidden = hidden
        self.in_row = False

    def start_row(self, hidden: bool = False) -> HtmlRow:
        self.rows.append(HtmlRow(self.group, hidden or self.group_hidden))
        self.in_row = True
        return self.rows[-1]

    def end_row(self) -> None:
        self.in_row = False

    def add(self, cell: HtmlCell) -> None:
        """Add a cell to the current row. As in a browser, a cell after </tr> starts a new row."""
        if not self.in_row:
            self.start_row()
        cell.is_header |= self.in_head
        self.rows[-1].cells.append(cell)

    def lines(self) -> list[Line]:
        """Return the table as Markdown if it holds data, or its cells' lines if it only lays out the page."""
        # One or two hidden rows are a script's templates. More are a list that a click unfolds.
        keeps_hidden_rows = sum(row.hidden for row in self.rows) > 2
        rows = in_grid_order([row for row in self.rows if keeps_hidden_rows or not row.hidden])
        without_blanks = ([cell for cell in row.cells if cell.lines] for row in rows)
        filled = [cells for cells in without_blanks if cells]
        if _holds_data(rows, filled):
            return self._as_data(rows)
        lines = [Line(self.caption, self.region)] if self.caption else []
        self.caption = ""
        for cells in filled:
            if _is_row_of_values(cells):
                lines += self._as_data([HtmlRow(0, cells=cells)])
            else:
                lines += (line for cell in cells for line in cell.lines)
        return lines

    def _as_data(self, rows: list[HtmlRow]) -> list[Line]:
        inner: list[Line] = []
        texts = [[_cell_text(cell, inner) for cell in row.cells] for row in rows]
        notes = []
        try:
            grid = _fill_spans(rows, texts, self.budget)
        except _TooManyCopies:
            grid = texts
            notes.append(Line(SPANS_IGNORED, self.region))
        shown = [(row, cells) for row, cells in zip(rows, grid, strict=True) if row.cells and any(cells)]
        grid = [cells for _, cells in shown]
        written = [markdown.table(grid, _header_height([row for row, _ in shown], grid))] if grid else []
        caption = [CAPTION + self.caption] if self.caption else []
        return [*notes, Line("\n".join(caption + written), self.region, grid=grid), *inner]


def _holds_data(rows: list[HtmlRow], filled: list[list[HtmlCell]]) -> bool:
    """Return whether a table holds data. `filled` is its rows without their empty cells, if any are left."""
    value_rows = [cells for cells in filled if _is_row_of_values(cells)]
    has_header = any(all(cell.is_header for cell in cells) for cells in value_rows)
    if has_header or len(value_rows) > 2:
        return True
    if any(_is_section(cell) for cells in filled for cell in cells):
        return False
    if value_rows:
        return True
    # No row has two values. It is still a table if it has an empty second column, or is a headed list.
    return len(filled) > 1 and (len(rows[0].cells) > 1 or filled[0][0].is_header)


def _is_row_of_values(cells: list[HtmlCell]) -> bool:
    return len(cells) > 1 and not any(map(_is_section, cells))


def _is_table(line: Line) -> bool:
    return line.grid is not None and len(line.grid) > 1 and any(len(cells) > 1 for cells in line.grid)


def _is_section(cell: HtmlCell) -> bool:
    """Return whether a cell holds a whole piece of the page, rather than a value."""
    if len(cell.lines) < 2 and not (cell.lines and cell.lines[0].grid):
        return False
    if any(_is_table(line) or line.marker in ("# ", "## ") for line in cell.lines):
        return True
    return sum(len(line.text) for line in cell.lines) > _LONG_CELL


def _cell_text(cell: HtmlCell, inner: list[Line]) -> str:
    """Return the cell's text on one line. A table within it is moved to `inner`, to follow the outer one."""
    pieces = []
    for line in cell.lines:
        if line.grid is None:
            number = line.marker.lstrip() if line.marker.endswith(". ") else ""
            pieces.append(number + line.text.replace("|", "\\|"))
        elif _is_table(line):
            pieces.append(f"(inner table {len(inner) + 1}, below)")
            line.text = f"{CAPTION}inner table {len(inner) + 1}\n{line.text}"
            inner.append(line)
        else:
            # An inner table of only one row or column stays in the cell, with its caption.
            if line.text.startswith(CAPTION):
                pieces.append(line.text.partition("\n")[0].replace("|", "\\|"))
            pieces += ("; ".join(filter(None, cells)) for cells in line.grid)
    return "<br>".join(pieces)


def _fill_spans(rows: list[HtmlRow], texts: list[list[str]], budget: CopyBudget) -> list[list[str]]:
    """Repeat each merged cell in all the places that it covers. A subheading across a row stays one cell."""
    placed_rows = _place_cells(rows, texts, budget)
    # A column exists only where some cell starts, since colspan="99" is a way to say "the whole width".
    starts = sorted({cell.column for placed in placed_rows for cell in placed})
    grid = []
    for placed in placed_rows:
        if len(placed) == 1 and placed[0].column == 0 and placed[0].end_column > 1:
            grid.append([placed[0].text])
            continue
        cells: list[str] = []
        for column, end_column, _, text in placed:
            while len(cells) < len(starts) and starts[len(cells)] < column:
                cells.append("")
            cells.append(text)
            if end_column - column > 1:
                copy = markdown.copy(without_urls(text))
                while len(cells) < len(starts) and starts[len(cells)] < end_column:
                    cells.append(copy)
                    budget.left -= len(copy)
        # Each added cell also costs the three characters of " | ".
        _spend(budget, 3 * (len(cells) - len(placed)))
        grid.append(cells)
    return grid


def _place_cells(rows: list[HtmlRow], texts: list[list[str]], budget: CopyBudget) -> list[list[_PlacedCell]]:
    """Return each row's cells from left to right, including those that reach down into it from above."""
    placed_rows = []
    previous: list[_PlacedCell] = []
    group = 0
    for position, (row, values) in enumerate(zip(rows, texts, strict=True)):
        number = row.index or position
        from_above = [cell for cell in previous if cell.end_row > number and row.group == group]
        _spend(budget, sum(len(cell.text) + 3 for cell in from_above))
        has_indexes = row.cells and row.cells[0].column is not None
        place = _place_by_index if has_indexes else _place_in_order
        previous = place(zip(row.cells, values, strict=True), number, from_above)
        group = row.group
        placed_rows.append(previous)
    return placed_rows


def _place_in_order(
    cells: Iterable[tuple[HtmlCell, str]], row: int, from_above: list[_PlacedCell]
) -> list[_PlacedCell]:
    """Put each of a row's cells, which comes with its text, in the next column that is free."""
    placed = []
    column = passed = 0
    for cell, text in cells:
        while passed < len(from_above) and from_above[passed].column <= column:
            placed.append(from_above[passed])
            column = max(column, from_above[passed].end_column)
            passed += 1
        placed.append(_PlacedCell(column, column + cell.across, row + (cell.down or _ALL_ROWS), text))
        column += cell.across
    return placed + from_above[passed:]


def _place_by_index(
    cells: Iterable[tuple[HtmlCell, str]], row: int, from_above: list[_PlacedCell]
) -> list[_PlacedCell]:
    """Put each of a row's cells, which comes with its text, in the column that it names.

    A grid may also write the cells that a merged one covers. Those count only if they have text.
    """
    by_column = {cell.column: cell for cell in from_above}
    for cell, text in cells:
        column = (cell.column or 1) - 1
        if text or column not in by_column:
            by_column[column] = _PlacedCell(
                column, column + cell.across, row + (cell.down or _ALL_ROWS), text
            )
    placed: list[_PlacedCell] = []
    for each in sorted(by_column.values()):
        if placed and placed[-1].end_column > each.column:
            if not each.text:
                continue
            placed[-1] = placed[-1]._replace(end_column=each.column)
        placed.append(each)
    return placed


def _spend(budget: CopyBudget, characters: int) -> None:
    budget.left -= max(characters, 0)
    if characters > 0 and budget.left < 0:
        raise _TooManyCopies


def _header_height(rows: list[HtmlRow], grid: list[list[str]]) -> int:
    """Return how many rows form the header: any titles, the next row, and the header rows after it."""
    titles = len(list(takewhile(lambda cells: len(cells) == 1, grid[: MAX_HEADER_ROWS + 1])))
    if titles >= min(MAX_HEADER_ROWS, len(grid) - 1):
        titles = 0
    # In a box of facts, "Capital | Oslo" is a fact like the rest, and only the title stands above them all.
    if titles and [cell.is_header for cell in rows[titles].cells] == [True, False]:
        return 1
    height = titles + 1
    while height < min(MAX_HEADER_ROWS, len(grid) - 1) and len(grid[height]) > 1:
        # A header of <td> has a second row if "Town" reaches down beside a "Medals" that reaches across.
        above = rows[height - 1].cells
        goes_on = any(cell.down > 1 for cell in above) and any(cell.across > 1 for cell in above)
        if not goes_on and not all(cell.is_header or not cell.lines for cell in rows[height].cells):
            break
        height += 1
    return height
