"""OpenDocument workbooks. Calamine reads these too, but gives none of their merged cells."""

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

_TABLE, _OFFICE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office", "text")
)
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
    sheet, row, cells = Sheet(""), 0, 0
    for _, element in etree.iterparse(
        content, tag=(f"{_TABLE}table", f"{_TABLE}table-row"), resolve_entities=False
    ):
        if element.tag == f"{_TABLE}table":
            sheet.name = element.get(f"{_TABLE}name", "")
            yield sheet
            sheet, row = Sheet(""), 0
        else:
            rows, column = _span(element, row, "rows-repeated"), 0
            for cell in element:
                columns = _span(cell, column, "columns-repeated")
                if len(cell) or cell.get(f"{_OFFICE}value-type"):
                    check_cells(cells := cells + len(rows) * len(columns))
                    value, number_format = _value(cell)
                    for place in product(rows, columns):
                        sheet.put(*place, value, number_format)
                    down, across = _span(cell, row, "rows-spanned"), _span(cell, column, "columns-spanned")
                    sheet.merged += [(down, across)] * (len(down) * len(across) > 1)
                column = columns.stop
            row = rows.stop
        element.clear()


def _span(element: etree._Element, start: int, attribute: str) -> range:
    return range(start, start + int(element.get(f"{_TABLE}number-{attribute}", 1)))


def _value(cell: etree._Element) -> tuple[object, str]:
    """A cell holds its value, and the text that was shown, which is rounded and in the author's locale."""
    kind, shown = cell.get(f"{_OFFICE}value-type"), "\n".join(map(_words, cell.iterfind(f"{_TEXT}p")))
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
    """`0,` for a number that is shown in thousands, as `1,235` is for 1234567, and `0,,` for millions."""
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
