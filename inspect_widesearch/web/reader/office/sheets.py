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
    """The cells that hold something, by row and column."""
    merged: list[tuple[range, range]] = field(default_factory=list)
    """The rows and columns of each merged cell."""
    characters: int = 0

    def put(self, row: int, column: int, value: object, number_format: str = "") -> None:
        if text := _text(value, number_format):
            self.rows[row][column] = text
            self.characters += len(text)
            check_characters(self.characters)


class Style(NamedTuple):
    """The parts of a number format without which the stored number would mislead."""

    factor: float = 1
    """100 for a percentage, and 0.001 for a table that is shown, and headed, in thousands."""
    suffix: str = ""
    digits: int = 0
    """The least, as in the code 00501."""
    decimals: int = 0
    """The least, as in 2020.10 for October."""


@lru_cache(maxsize=1024)
def style_of(number_format: str) -> Style:
    positive = number_format.partition(";")[0]
    bare = _LITERALS.sub("", positive).strip()
    if "%" in positive:
        return Style(100 if "%" in bare else 1, "%")
    # With its unit in the cell, as in 1.2M, the number stays whole, since no heading gives the unit.
    if (commas := re.search("[0#](,+)$", bare)) and not re.search(r'"[^"]*\w[^"]*"|\\\w', positive):
        return Style(1000 ** -len(commas[1]))
    if re.fullmatch("00+", bare):
        return Style(digits=len(bare))
    return Style(decimals=2 if bare == "0.00" else 0)


def negative_date(days: float, from_1904: bool) -> datetime.datetime | datetime.timedelta:
    """LibreOffice and openpyxl store a date before the first as a negative number. So is -1:30 stored."""
    first = datetime.datetime(1904, 1, 1) if from_1904 else datetime.datetime(1899, 12, 30)
    span = datetime.timedelta(days=days)
    return span if days > -1 else first + span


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
        return "-" * (value.days < 0) + clock
    return markdown.cell(str(value))


def written(sheets: Iterable[Sheet]) -> str:
    blocks, cells, characters = [], 0, 0
    for sheet in sheets:
        columns = sorted({column for row in sheet.rows.values() for column in row})
        check_cells(cells := cells + len(sheet.rows) * len(columns))
        tables = list(_tables(sheet, columns, characters))
        characters += sum(map(len, tables))
        blocks += [
            f"## Sheet: {' '.join(sheet.name.split())}{' (hidden)' * sheet.hidden}",
            *(tables or ["(empty)"]),
        ]
    return "\n\n".join(blocks) if characters else ""


def _tables(sheet: Sheet, columns: list[int], earlier_characters: int) -> Iterator[str]:
    """Without empty rows and columns. Titles above the table and notes below it are lines of their own."""
    numbers = sorted(sheet.rows)
    alone = {number for number in numbers if len(sheet.rows[number]) == 1}
    top, end = _table_within(sheet, numbers, alone, min(columns, default=0))
    titles, notes = (
        [markdown.prose(*sheet.rows[n].values()) for n in each] for each in (numbers[:top], numbers[end:])
    )
    _fill_merged(sheet, numbers[top:end], columns, alone)
    grid = [[sheet.rows[number].get(column, "") for column in columns] for number in numbers[top:end]]
    check_characters(earlier_characters + sum(len(text) for row in grid for text in row))
    table = markdown.table(grid, markdown.header_rows(grid))
    yield from filter(None, ("\n".join(titles), table, "\n".join(notes)))


def _table_within(sheet: Sheet, numbers: list[int], alone: set[int], left: int) -> tuple[int, int]:
    """Where in `numbers` the table starts and ends. `alone` are the rows with only one cell."""
    full = [place for place, number in enumerate(numbers) if number not in alone]
    if not full:
        return 0, len(numbers)
    top, end = full[0], full[-1] + 1
    # One heading over the columns of numbers, merged and with nothing to its left, is part of the header.
    headings = {down.start for down, across in sheet.merged if across.start > left}
    while top and numbers[top - 1] in headings:
        top -= 1
    # A note follows an empty row, and a last row with only a name does not.
    while end < len(numbers) and (
        numbers[end] == numbers[end - 1] + 1 or left not in sheet.rows[numbers[end]]
    ):
        end += 1
    return top, end


def _fill_merged(sheet: Sheet, numbers: list[int], columns: list[int], alone: set[int]) -> None:
    for down, across in sheet.merged:
        text = sheet.rows.get(down.start, {}).get(across.start)
        # A note or a subheading across the whole table stays one cell.
        if text and not (down.start in alone and len(down) == 1 and across.start == columns[0]):
            for number in _within(numbers, down):
                for column in _within(columns, across):
                    sheet.rows[number].setdefault(column, markdown.copy(text))


def _within(used: list[int], span: range) -> list[int]:
    return used[bisect_left(used, span.start) : bisect_left(used, span.stop)]
