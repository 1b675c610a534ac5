"""Reads OpenDocument workbooks (ods)."""

import datetime
import re
import zipfile
from collections.abc import Iterator

from lxml import etree

from inspect_widesearch.web.reader.office.ods_styles import Styles
from inspect_widesearch.web.reader.office.runs import Effect, Run, joined
from inspect_widesearch.web.reader.office.sheets import Sheet, written
from inspect_widesearch.web.reader.source import Source

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_GAPS = {f"{_TEXT}s": " ", f"{_TEXT}tab": " ", f"{_TEXT}line-break": "\n"}
_STYLES = (f"{_OFFICE}styles", f"{_OFFICE}automatic-styles")
_ERROR = re.compile(r"#\w.*|Err:\d+")
_BARE_NUMBER = re.compile(r"(?!0\d)[-\d.,\s]*(?:E[+-]?\d+)?|#+")


def matches(source: Source) -> bool:
    if not source.archive or not source.has_member("mimetype"):
        return False
    return b"opendocument.spreadsheet" in source.archive.open("mimetype").read(100)


def read(source: Source) -> str:
    assert source.archive
    styles = Styles()
    if source.has_member("styles.xml"):
        for element in _elements(source.archive, "styles.xml", f"{_OFFICE}styles"):
            styles.add(element)
    return written(_sheets(source.archive, styles))


def _elements(archive: zipfile.ZipFile, member: str, *tags: str) -> Iterator[etree._Element]:
    with archive.open(member) as file:
        for _, element in etree.iterparse(file, tag=tags, resolve_entities=False):
            yield element
            element.clear()


def _sheets(archive: zipfile.ZipFile, styles: Styles) -> Iterator[Sheet]:
    """Yield the sheets. The parser reports an element at its end, so a sheet's rows come before its name."""
    sheet = Sheet("")
    row = 0
    column_styles: list[str] = []
    tags = (*_STYLES, f"{_TABLE}table", f"{_TABLE}table-column", f"{_TABLE}table-row")
    for element in _elements(archive, "content.xml", *tags):
        if element.tag in _STYLES:
            styles.add(element)
        elif element.tag == f"{_TABLE}table-column":
            style = element.get(f"{_TABLE}default-cell-style-name", "")
            column_styles += [style] * len(_span(element, 0, "columns-repeated"))
        elif element.tag == f"{_TABLE}table-row":
            rows = _span(element, row, "rows-repeated")
            _fill(sheet, rows, element, column_styles, styles)
            row = rows.stop
        else:
            sheet.name = element.get(f"{_TABLE}name", "")
            sheet.hidden = element.get(f"{_TABLE}style-name") in styles.hidden_sheets
            yield sheet
            sheet = Sheet("")
            row = 0
            column_styles = []


def _fill(sheet: Sheet, rows: range, row: etree._Element, column_styles: list[str], styles: Styles) -> None:
    """Put the cells of a `row` element into each of the `rows` over which it is repeated."""
    row_style = row.get(f"{_TABLE}default-cell-style-name")
    start = 0
    for cell in row:
        columns = _span(cell, start, "columns-repeated")
        start = columns.stop
        if not len(cell) and not cell.get(f"{_OFFICE}value-type"):
            continue
        own_style = cell.get(f"{_TABLE}style-name") or row_style
        for column in columns:
            style = own_style or (column_styles[column] if column < len(column_styles) else "")
            value, number_format = _value(cell, styles.number_format(style), styles)
            for number in rows:
                sheet.put(number, column, value, number_format)
        down = _span(cell, rows.start, "rows-spanned")
        across = _span(cell, columns.start, "columns-spanned")
        if len(down) * len(across) > 1:
            sheet.merged.append((down, across))


def _span(element: etree._Element, start: int, attribute: str) -> range:
    """Return the rows or columns from `start` over which the element is repeated or merged."""
    return range(start, start + int(element.get(f"{_TABLE}number-{attribute}", 1)))


def _value(
    cell: etree._Element, number_format: str | None, styles: Styles
) -> tuple[str | float | datetime.datetime, str]:
    """Return a cell's value and the number format that is still to be applied to it.

    The file holds both the value and the text that was shown, which is rounded and in the author's locale.
    """
    kind = cell.get(f"{_OFFICE}value-type")
    paragraphs = cell.iterchildren(f"{_TEXT}p")
    shown = "\n".join(joined(_runs(each, Effect.NONE, styles)) for each in paragraphs)
    # An error, such as #DIV/0!, may be stored with the value 0.
    if _ERROR.fullmatch(shown) or (shown and number_format is None):
        return shown, ""
    number_format = number_format or ""
    try:
        if kind == "date":
            moment = datetime.datetime.fromisoformat(cell.get(f"{_OFFICE}date-value", ""))
            return moment.replace(tzinfo=None), number_format
        if kind in ("float", "currency", "percentage"):
            number = float(cell.get(f"{_OFFICE}value", ""))
            if number_format not in ("", "General"):
                return number, number_format
            if kind == "percentage":
                return number, "0%"
            if _BARE_NUMBER.fullmatch(shown):
                return number, ""
    except ValueError:  # The value is missing, or is a date outside the years 1 to 9999.
        pass
    stored = (cell.get(f"{_OFFICE}{each}-value") for each in ("string", "boolean", "time"))
    return shown or next(filter(None, stored), ""), ""


def _runs(element: etree._Element, effect: Effect, styles: Styles) -> Iterator[Run]:
    yield _GAPS.get(element.tag, "") + (element.text or ""), effect
    for child in element:
        yield from _runs(child, styles.effects.get(child.get(f"{_TEXT}style-name"), effect), styles)
        yield child.tail or "", effect
