"""Writes a workbook's sheets as tables, whatever format they came in."""

import datetime
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from inspect_widesearch.web.reader import markdown
from inspect_widesearch.web.reader.office.limits import check_cells, check_characters

_LITERALS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]|[_*].')


@dataclass
class Sheet:
    name: str
    hidden: bool = False
    rows: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    """The cells that hold something are stored as `rows[row][column]`."""
    merged: list[tuple[range, range]] = field(default_factory=list)
    """Each merged cell is given as the rows and the columns that it covers."""
    characters: int = 0

    def put(self, row: int, column: int, value: object, number_format: str = "") -> None:
        if text := _text(value, number_format):
            self.rows[row][column] = text
            self.characters += len(text)
            check_characters(self.characters)


class Style(NamedTuple):
    """A style holds the parts of a number format without which the stored number would mislead."""

    factor: float = 1
    """The number is multiplied by this: 100 for a percentage, and 0.001 if it is shown in thousands."""
    suffix: str = ""
    digits: int = 0
    """The number is padded with zeros to this many digits, as in the postal code 00501."""
    decimals: int = 0
    """The number is written with at least this many decimals, as in 2020.10 for October 2020."""


@lru_cache(maxsize=1024)
def style_of(number_format: str) -> Style:
    """Return the style of an Excel number format, such as `0.0%`, `#,##0,` or `00000`."""
    positive = number_format.partition(";")[0]
    bare = _LITERALS.sub("", positive).strip()
    if "%" in positive:
        return Style(100 if "%" in bare else 1, "%")
    # Each comma at the end of a format divides by 1,000. If the format also writes a unit, as in 1.2M, the
    # number is not divided, since no heading then gives the unit.
    commas = re.search("[0#](,+)$", bare)
    writes_unit = re.search(r'"[^"]*\w[^"]*"|\\\w', positive)
    if commas and not writes_unit:
        return Style(1000 ** -len(commas[1]))
    if re.fullmatch("00+", bare):
        return Style(digits=len(bare))
    return Style(decimals=2 if bare == "0.00" else 0)


def negative_date(days: float, from_1904: bool) -> datetime.datetime | datetime.timedelta:
    """Return the date or duration that a negative number of days stands for.

    LibreOffice and openpyxl store a date before the workbook's epoch as a negative number. A negative
    duration, such as -1:30, is stored the same way, and is told apart by being less than a day.
    """
    epoch = datetime.datetime(1904, 1, 1) if from_1904 else datetime.datetime(1899, 12, 30)
    span = datetime.timedelta(days=days)
    return span if days > -1 else epoch + span


def _number(value: float, style: Style) -> str:
    # A spreadsheet keeps 15 digits, and so shows 0.1 + 0.2 as 0.3.
    text = f"{value * style.factor:.15g}".zfill(style.digits)
    padded = f"{value:.{style.decimals}f}" if style.decimals else text
    return (padded if padded.startswith(text) else text) + style.suffix


def _text(value: object, number_format: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, style_of(number_format))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(abs(value.total_seconds()), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
        return f"-{clock}" if value.days < 0 else clock
    return markdown.cell(str(value))


def written(sheets: Iterable[Sheet]) -> str:
    """Return the sheets as Markdown, each under its name, or "" if all of them are empty."""
    blocks = []
    cells = characters = 0
    for sheet in sheets:
        columns = sorted({column for row in sheet.rows.values() for column in row})
        cells += len(sheet.rows) * len(columns)
        check_cells(cells)
        content = list(_blocks(sheet, columns, characters))
        characters += sum(map(len, content))
        heading = f"## Sheet: {' '.join(sheet.name.split())}"
        blocks.append(f"{heading} (hidden)" if sheet.hidden else heading)
        blocks += content or ["(empty)"]
    return "\n\n".join(blocks) if characters else ""


def _blocks(sheet: Sheet, columns: list[int], earlier_characters: int) -> Iterator[str]:
    """Yield a sheet's titles, its table without empty rows and columns, and the notes below the table."""
    used_rows = sorted(sheet.rows)
    one_cell_rows = {number for number in used_rows if len(sheet.rows[number]) == 1}
    top, end = _table_within(sheet, used_rows, one_cell_rows, min(columns, default=0))
    titles = [markdown.prose(*sheet.rows[number].values()) for number in used_rows[:top]]
    notes = [markdown.prose(*sheet.rows[number].values()) for number in used_rows[end:]]
    _fill_merged(sheet, used_rows[top:end], columns, one_cell_rows)
    grid = [[sheet.rows[number].get(column, "") for column in columns] for number in used_rows[top:end]]
    check_characters(earlier_characters + sum(len(text) for row in grid for text in row))
    table = markdown.table(grid, markdown.header_rows(grid))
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
