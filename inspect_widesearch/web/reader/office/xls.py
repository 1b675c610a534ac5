"""Reads Excel's workbooks from before 2007 (xls), in which statistics offices still publish."""

import io
import re
from collections.abc import Iterator
from typing import Any

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.reader.office import ole
from inspect_widesearch.web.reader.office.formats.built_in import codes_by_id
from inspect_widesearch.web.reader.office.runs import Effect, joined
from inspect_widesearch.web.reader.office.sheets import Sheet, written
from inspect_widesearch.web.reader.source import Source

# A file from before Excel 5 has no container. It starts with a record that gives its version and its kind.
_BARE = re.compile(rb"\x09[\x00\x02\x04\x08][\x04\x06\x08\x10]\x00..(?:[\x05\x10]\x00|\x00\x01)", re.S)
_SHIFTS = {1: Effect.RAISED, 2: Effect.LOWERED}


def matches(source: Source) -> bool:
    if _BARE.match(source.body):
        return True
    names = ("Workbook", "Book", "EncryptedPackage")
    return any(ole.has_stream(source.body, name) for name in names) and not ole.has_stream(
        source.body, "WordDocument"
    )


def read(source: Source) -> str:
    import xlrd

    if ole.has_stream(source.body, "EncryptedPackage"):
        raise PageError("The file cannot be read: it needs a password.", "unreadable")
    # xlrd logs to standard output, which in the sandbox carries the fetch server's replies.
    options = {"formatting_info": True, "ragged_rows": True, "on_demand": True, "logfile": io.StringIO()}
    try:
        book = xlrd.open_workbook(file_contents=source.body, ignore_workbook_corruption=True, **options)
    except xlrd.XLRDError as error:
        raise PageError(f"The workbook cannot be read: {str(error)[:100]}.", "unreadable") from None
    return written(_sheets(book))


def _sheets(book: Any) -> Iterator[Sheet]:
    own = {each.format_key: each.format_str for each in book.format_list}
    codes = codes_by_id(own, (font.character_set for font in book.font_list))
    effects = dict(enumerate(map(_effect, book.font_list)))
    for number in range(book.nsheets):
        read = book.sheet_by_index(number)
        sheet = Sheet(read.name, hidden=read.visibility != 0, from_1904=bool(book.datemode))
        for row in range(read.nrows):
            for column, cell in enumerate(read.row(row)):
                if cell.value == "":
                    continue
                style = book.xf_list[cell.xf_index]
                if changes := read.rich_text_runlist_map.get((row, column)):
                    value: str | float = _rich_text(cell.value, [(0, style.font_index), *changes], effects)
                else:
                    value = _value(cell)
                sheet.put(row, column, value, codes.get(style.format_key, ""))
        sheet.merged = [
            (range(top, bottom), range(left, right)) for top, bottom, left, right in read.merged_cells
        ]
        book.unload_sheet(number)
        yield sheet


def _effect(font: Any) -> Effect:
    return _SHIFTS.get(font.escapement, Effect.STRUCK if font.struck_out else Effect.NONE)


def _rich_text(text: str, changes: list[tuple[int, int]], effects: dict[int, Effect]) -> str:
    """Return a text whose font changes. Each change is an offset in UTF-16 units, and the font from there."""
    units = text.encode("utf-16-le")
    ends = [offset for offset, _ in changes[1:]] + [len(units)]
    return joined(
        (units[2 * start : 2 * end].decode("utf-16-le", "replace"), effects.get(font, Effect.NONE))
        for (start, font), end in zip(changes, ends, strict=True)
    )


def _value(cell: Any) -> str | float:
    import xlrd

    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, ""))
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return "TRUE" if cell.value else "FALSE"
    return str(cell.value) if cell.ctype == xlrd.XL_CELL_TEXT else float(cell.value)
