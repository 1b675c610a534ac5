"""Writes a workbook's sheets as tables, whatever format they came in."""

import datetime
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from inspect_widesearch.web.reader import markdown
from inspect_widesearch.web.reader.office import formats


@dataclass
class Sheet:
    name: str
    hidden: bool = False
    from_1904: bool = False
    """A workbook counts its dates from 1900, or from 1904 as old Excel for the Mac did."""
    rows: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    """The cells that hold something are stored as `rows[row][column]`."""
    merged: list[tuple[range, range]] = field(default_factory=list)
    """Each merged cell is given as the rows and the columns that it covers."""
    worded: dict[str, float] = field(default_factory=dict)
    """A text such as `3.5 bn` that was written from a number is stored with that number."""

    def put(self, row: int, column: int, value: str | float | datetime.datetime, number_format: str) -> None:
        if isinstance(value, str):
            text = markdown.cell(formats.string_text(value, number_format))
        elif isinstance(value, datetime.datetime):
            text = markdown.cell(formats.date_text(value, number_format))
        else:
            text = formats.number_text(value, number_format, self.from_1904)
            if text.strip("-.0123456789"):
                text = markdown.cell(text)
                self.worded[text] = value
        if text:
            self.rows[row][column] = text


def written(sheets: Iterable[Sheet]) -> str:
    """Return the sheets as Markdown, each under its name, or "" if all of them are empty."""
    blocks = []
    has_text = False
    for sheet in sheets:
        columns = sorted({column for row in sheet.rows.values() for column in row})
        content = list(_blocks(sheet, columns))
        has_text = has_text or bool(content)
        heading = f"## Sheet: {' '.join(sheet.name.split())}"
        blocks.append(f"{heading} (hidden)" if sheet.hidden else heading)
        blocks += content or ["(empty)"]
    return "\n\n".join(blocks) if has_text else ""


def _blocks(sheet: Sheet, columns: list[int]) -> Iterator[str]:
    """Yield a sheet's titles, its table without empty rows and columns, and the notes below the table."""
    used_rows = sorted(sheet.rows)
    one_cell_rows = {number for number in used_rows if len(sheet.rows[number]) == 1}
    top, end = _table_within(sheet, used_rows, one_cell_rows, min(columns, default=0))
    titles = [markdown.prose(*sheet.rows[number].values()) for number in used_rows[:top]]
    notes = [markdown.prose(*sheet.rows[number].values()) for number in used_rows[end:]]
    _fill_merged(sheet, used_rows[top:end], columns, one_cell_rows)
    grid = [[sheet.rows[number].get(column, "") for column in columns] for number in used_rows[top:end]]
    # The header ends at the first row with a number, which its unit must not disguise.
    start = grid[: markdown.MAX_HEADER_ROWS + 1]
    bare = [[f"{sheet.worded[text]:.15g}" if text in sheet.worded else text for text in row] for row in start]
    table = markdown.table(grid, markdown.header_rows(bare))
    yield from filter(None, ("\n".join(titles), table, "\n".join(notes)))


def _table_within(sheet: Sheet, used_rows: list[int], one_cell_rows: set[int], left: int) -> tuple[int, int]:
    """Return the indexes in `used_rows` at which the table starts and ends. `left` is its first column.

    The rows with only one cell that stand above the table are titles, and those below it are notes.
    """
    full = [place for place, number in enumerate(used_rows) if number not in one_cell_rows]
    if not full:
        return 0, len(used_rows)
    top, end = full[0], full[-1] + 1
    # A merged heading that starts to the right of the first column is part of the header, and not a title.
    headings = {down.start for down, across in sheet.merged if across.start > left}
    while top and used_rows[top - 1] in headings:
        top -= 1
    # Notes start after an empty row, in the first column. A last row that has only a name stays in the table.
    while end < len(used_rows) and (
        used_rows[end] == used_rows[end - 1] + 1 or left not in sheet.rows[used_rows[end]]
    ):
        end += 1
    return top, end


def _fill_merged(sheet: Sheet, used_rows: list[int], columns: list[int], one_cell_rows: set[int]) -> None:
    """Copy each merged cell's text to the other places that it covers."""
    for down, across in sheet.merged:
        text = sheet.rows.get(down.start, {}).get(across.start)
        # A note or a subheading across the whole table stays one cell.
        if not text or (down.start in one_cell_rows and len(down) == 1 and across.start == columns[0]):
            continue
        for number in _within(used_rows, down):
            for column in _within(columns, across):
                sheet.rows[number].setdefault(column, markdown.copy(text))


def _within(used: list[int], span: range) -> list[int]:
    return used[bisect_left(used, span.start) : bisect_left(used, span.stop)]
