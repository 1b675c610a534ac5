"""Reads OpenDocument workbooks (ods). Calamine reads these too, but gives none of their merged cells."""

import datetime
import io
import re
from collections.abc import Iterator
from itertools import product
from typing import IO

from lxml import etree

from inspect_widesearch.web.reader.office.limits import MAX_WORKBOOK_BYTES, archive_within, check_cells
from inspect_widesearch.web.reader.office.sheets import Sheet, written
from inspect_widesearch.web.reader.source import Source

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_GAPS = {f"{_TEXT}s": " ", f"{_TEXT}tab": " ", f"{_TEXT}line-break": "\n"}


def matches(source: Source) -> bool:
    if not source.archive or not source.has_member("mimetype"):
        return False
    return b"opendocument.spreadsheet" in source.archive.open("mimetype").read(100)


def read(source: Source) -> str:
    xml = archive_within(source, MAX_WORKBOOK_BYTES).read("content.xml")
    check_cells(xml.count(b"office:value-type="))
    return written(_sheets(io.BytesIO(xml)))


def _sheets(content: IO[bytes]) -> Iterator[Sheet]:
    """Yield the sheets. The parser reports an element at its end, so a sheet's rows come before its name."""
    sheet = Sheet("")
    row = 0
    cells = 0
    for _, element in etree.iterparse(
        content, tag=(f"{_TABLE}table", f"{_TABLE}table-row"), resolve_entities=False
    ):
        if element.tag == f"{_TABLE}table":
            sheet.name = element.get(f"{_TABLE}name", "")
            yield sheet
            sheet = Sheet("")
            row = 0
        else:
            rows = _span(element, row, "rows-repeated")
            column = 0
            for cell in element:
                columns = _span(cell, column, "columns-repeated")
                if len(cell) or cell.get(f"{_OFFICE}value-type"):
                    cells += len(rows) * len(columns)
                    check_cells(cells)
                    value, number_format = _value(cell)
                    for place in product(rows, columns):
                        sheet.put(*place, value, number_format)
                    down = _span(cell, row, "rows-spanned")
                    across = _span(cell, column, "columns-spanned")
                    if len(down) * len(across) > 1:
                        sheet.merged.append((down, across))
                column = columns.stop
            row = rows.stop
        element.clear()


def _span(element: etree._Element, start: int, attribute: str) -> range:
    """Return the rows or columns from `start` over which the element is repeated or merged."""
    return range(start, start + int(element.get(f"{_TABLE}number-{attribute}", 1)))


def _value(cell: etree._Element) -> tuple[object, str]:
    """Return a cell's value, and an Excel number format that says how it was shown.

    The file holds both the value and the text that was shown, which is rounded and in the author's locale.
    """
    kind = cell.get(f"{_OFFICE}value-type")
    shown = "\n".join(map(_words, cell.iterfind(f"{_TEXT}p")))
    # An error, such as #DIV/0!, may be stored with the value 0.
    if kind in ("float", "currency", "percentage") and not re.fullmatch(r"0\d+|#\w.*|Err:\d+", shown):
        number = float(cell.get(f"{_OFFICE}value"))
        if kind == "percentage" or "%" in shown:
            return number, "0%" if kind == "percentage" else '0"%"'
        return number, "0.00" if shown == f"{number:.2f}" else _scaling(number, shown)
    if kind == "date":
        return datetime.datetime.fromisoformat(cell.get(f"{_OFFICE}date-value")), ""
    return shown, ""


def _scaling(number: float, shown: str) -> str:
    """Return the format `0,` if the number is shown in thousands, `0,,` if in millions, and otherwise "".

    For example, 1234567 that is shown as `1,235` is in thousands.
    """
    if abs(number) < 1000 or any(map(str.isalpha, shown)):
        return ""
    digits = re.sub(r"\D", "", shown)
    for commas, decimals in product(range(3), repeat=2):
        if digits and abs(abs(number) / 1000**commas * 10**decimals - int(digits)) <= 0.5:
            return f"0{',' * commas}" if commas else ""
    return ""


def _words(element: etree._Element) -> str:
    inner = "".join(_words(child) + (child.tail or "") for child in element)
    return _GAPS.get(element.tag, "") + (element.text or "") + inner
