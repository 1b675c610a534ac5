"""Writes a table with each value in its own column, or unfolds one that only lays out the page."""

from dataclasses import dataclass, field
from itertools import takewhile

from inspect_widesearch.web.reader import markdown
from inspect_widesearch.web.reader.html.lines import Line, Region
from inspect_widesearch.web.reader.links import without_addresses
from inspect_widesearch.web.reader.markdown import CAPTION, MAX_HEADER_ROWS

SPANS_IGNORED = "(The next table's merged cells are too many to fill in, so its columns may be shifted.)"

_LONG_CELL = 2000


@dataclass(slots=True)
class HtmlCell:
    lines: list[Line]
    is_header: bool
    across: int
    down: int


@dataclass(slots=True)
class HtmlRow:
    group: int
    """No cell reaches from one <thead>, <tbody> or <tfoot> into the next."""
    hidden: bool = False
    cells: list[HtmlCell] = field(default_factory=list)


@dataclass
class CopyBudget:
    """The characters that one page may spend on copies. A few bytes of rowspan could ask for gigabytes."""

    left: int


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
        self.group, self.in_head, self.group_hidden, self.in_row = self.group + 1, is_head, hidden, False

    def start_row(self, hidden: bool = False) -> None:
        self.rows.append(HtmlRow(self.group, hidden or self.group_hidden))
        self.in_row = True

    def end_row(self) -> None:
        self.in_row = False

    def add(self, cell: HtmlCell) -> None:
        """As in a browser, a cell after </tr> starts a new row."""
        if not self.in_row:
            self.start_row()
        cell.is_header |= self.in_head
        self.rows[-1].cells.append(cell)

    def lines(self) -> list[Line]:
        # One or two hidden rows are a script's templates. More are a list that a click unfolds.
        folded = sum(row.hidden for row in self.rows) > 2
        rows = [row for row in self.rows if folded or not row.hidden]
        filled = [cells for row in rows if (cells := [cell for cell in row.cells if cell.lines])]
        wide = [cells for cells in filled if len(cells) > 1]
        plain = [cells for cells in wide if not any(map(_is_section, cells))]
        has_header = any(all(cell.is_header for cell in cells) for cells in plain)
        is_list = not wide and len(filled) > 1 and filled[0][0].is_header
        holds_sections = any(_is_section(cell) for cells in filled for cell in cells)
        has_columns = wide or (len(filled) > 1 and len(rows[0].cells) > 1)
        if has_header or len(plain) > 2 or ((has_columns or is_list) and not holds_sections):
            return self._as_data(rows)
        lines = [Line(self.caption, self.region)] if self.caption else []
        self.caption = ""
        for cells in filled:
            if len(cells) > 1 and not any(map(_is_section, cells)):
                lines += self._as_data([HtmlRow(0, cells=cells)])
            else:
                lines += (line for cell in cells for line in cell.lines)
        return lines

    def _as_data(self, rows: list[HtmlRow]) -> list[Line]:
        inner: list[Line] = []
        texts = [[_cell_text(cell, inner) for cell in row.cells] for row in rows]
        try:
            grid, notes = _fill_spans(rows, texts, self.budget), []
        except _TooManyCopies:
            grid, notes = texts, [Line(SPANS_IGNORED, self.region)]
        shown = [(row, cells) for row, cells in zip(rows, grid, strict=True) if row.cells and any(cells)]
        grid = [cells for _, cells in shown]
        written = [markdown.table(grid, _header_height([row for row, _ in shown], grid))] if grid else []
        caption = [CAPTION + self.caption] if self.caption else []
        return [*notes, Line("\n".join(caption + written), self.region, grid=grid), *inner]


def _is_table(line: Line) -> bool:
    return line.grid is not None and len(line.grid) > 1 and any(len(cells) > 1 for cells in line.grid)


def _is_section(cell: HtmlCell) -> bool:
    """Whether a cell holds a piece of the page, rather than a value."""
    if len(cell.lines) < 2 and not (cell.lines and cell.lines[0].grid):
        return False
    if any(_is_table(line) or line.marker in ("# ", "## ") for line in cell.lines):
        return True
    return sum(len(line.text) for line in cell.lines) > _LONG_CELL


def _cell_text(cell: HtmlCell, inner: list[Line]) -> str:
    """The cell on one line. A table within it is moved to `inner`, to follow the outer one."""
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
            pieces += [line.text.partition("\n")[0].replace("|", "\\|")] * line.text.startswith(CAPTION)
            pieces += ("; ".join(filter(None, cells)) for cells in line.grid)
    return "<br>".join(pieces)


def _fill_spans(rows: list[HtmlRow], texts: list[list[str]], budget: CopyBudget) -> list[list[str]]:
    """Repeat each merged cell in all the places that it covers. A subheading across a row stays one cell."""
    # Each entry is (first column, column after the last, row after the last, text).
    hanging: list[tuple[int, int, int, str]] = []
    placed, group = [], 0
    for number, (row, values) in enumerate(zip(rows, texts, strict=True)):
        above = [entry for entry in hanging if entry[2] > number and row.group == group]
        _spend(budget, sum(len(entry[3]) + 3 for entry in above))
        entries, column, passed = [], 0, 0
        for cell, text in zip(row.cells, values, strict=True):
            while passed < len(above) and above[passed][0] <= column:
                entries.append(above[passed])
                column, passed = max(column, above[passed][1]), passed + 1
            entries.append((column, column + cell.across, number + (cell.down or len(rows)), text))
            column += cell.across
        hanging, group = entries + above[passed:], row.group
        placed.append(hanging)
    # Only where some cell starts is there a column: colspan="99" is a way to say "the whole width".
    starts = sorted({entry[0] for entries in placed for entry in entries})
    grid = []
    for entries in placed:
        cells = [entries[0][3]] if len(entries) == 1 and entries[0][0] == 0 and entries[0][1] > 1 else []
        for first, end, _, text in [] if cells else entries:
            while len(cells) < len(starts) and starts[len(cells)] < first:
                cells.append("")
            cells.append(text)
            if end - first > 1:
                copy = markdown.copy(without_addresses(text))
                while len(cells) < len(starts) and starts[len(cells)] < end:
                    cells.append(copy)
                    budget.left -= len(copy)
        _spend(budget, 3 * (len(cells) - len(entries)))
        grid.append(cells)
    return grid


def _spend(budget: CopyBudget, characters: int) -> None:
    budget.left -= max(characters, 0)
    if characters > 0 and budget.left < 0:
        raise _TooManyCopies


def _header_height(rows: list[HtmlRow], grid: list[list[str]]) -> int:
    """The rows that are marked as a header, or else the first row after any titles."""
    titles = len(list(takewhile(lambda cells: len(cells) == 1, grid[: MAX_HEADER_ROWS + 1])))
    titles = titles if titles < min(MAX_HEADER_ROWS, len(grid) - 1) else 0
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
