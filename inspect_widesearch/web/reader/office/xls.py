"""Reads Excel's workbooks from before 2007 (xls), in which statistics offices still publish."""

import datetime
import io
from collections.abc import Iterator
from typing import Any

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.reader.office.limits import check_cells
from inspect_widesearch.web.reader.office.sheets import Sheet, negative_date, written
from inspect_widesearch.web.reader.source import Source

# An xls file is an OLE container, which starts with these bytes. So is an old Word file, and any Office file
# that has a password.
_CONTAINER = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


def _has_stream(source: Source, name: str) -> bool:
    return source.body.startswith(_CONTAINER) and f"{name}\0".encode("utf-16-le") in source.body


def matches(source: Source) -> bool:
    names = ("Workbook", "Book", "EncryptedPackage")
    return any(_has_stream(source, name) for name in names) and not _has_stream(source, "WordDocument")


def read(source: Source) -> str:
    import xlrd

    if _has_stream(source, "EncryptedPackage"):
        raise PageError("The file cannot be read: it needs a password.", "unreadable")
    # xlrd logs to standard output, which in the sandbox carries the fetch server's replies.
    options = {"formatting_info": True, "ragged_rows": True, "on_demand": True, "logfile": io.StringIO()}
    try:
        book = xlrd.open_workbook(file_contents=source.body, ignore_workbook_corruption=True, **options)
    except xlrd.XLRDError as error:
        raise PageError(f"The workbook cannot be read: {str(error)[:100]}.", "unreadable") from None
    return written(_sheets(book))


def _sheets(book: Any) -> Iterator[Sheet]:
    codes = {key: each.format_str or "" for key, each in book.format_map.items()}
    formats = [codes.get(style.format_key, "") for style in book.xf_list]
    for number in range(book.nsheets):
        read = book.sheet_by_index(number)
        sheet = Sheet(read.name, hidden=read.visibility != 0)
        check_cells(sum(map(read.row_len, range(read.nrows))))
        for row in range(read.nrows):
            for column, cell in enumerate(read.row(row)):
                if cell.value != "":
                    code = formats[cell.xf_index]
                    sheet.put(row, column, _value(cell, code, book.datemode), code)
        sheet.merged = [
            (range(top, bottom), range(left, right)) for top, bottom, left, right in read.merged_cells
        ]
        book.unload_sheet(number)
        yield sheet


def _value(cell: Any, number_format: str, datemode: int) -> object:
    import xlrd

    # These numbers of days span the years 1 to 9999, which are all that Python's dates can hold.
    if cell.ctype == xlrd.XL_CELL_DATE and -693_593 < cell.value < 2_958_466:
        if "[h" in number_format.lower():
            return datetime.timedelta(days=cell.value)
        if cell.value < 0:
            return negative_date(cell.value, bool(datemode))
        moment = xlrd.xldate_as_datetime(cell.value, datemode)
        return moment.time() if cell.value < 1 else moment
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(cell.value, "")
    return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
