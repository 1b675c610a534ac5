"""Reads Excel's xlsx workbooks. Calamine gives the values, and their formats and extent come from the XML."""

import datetime
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from lxml import etree

from inspect_widesearch.web.reader.office.limits import (
    MAX_WORKBOOK_BYTES,
    archive_within,
    check_cells,
    check_characters,
)
from inspect_widesearch.web.reader.office.sheets import Sheet, Style, negative_date, style_of, written
from inspect_widesearch.web.reader.source import Source

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_BUILT_IN_FORMATS = {"2": "0.00", "9": "0%", "10": "0.00%"}
"""Excel refers to these number formats by id, and does not write them into the file."""
# These patterns find cells in a sheet's XML, where one looks like <c r="B7" s="3" t="s"><v>12</v></c>.
_CELL = rb"<(?:\w+:)?c(?=\s)"
_PLACE = rb"""[^>]*?\sr=["'](?P<column>[A-Z]{1,3})(?P<row>\d+)["']"""
_FILLED = re.compile(_CELL + _PLACE + rb"[^>]*+(?<!/)>(?!</)")
_SHARED = re.compile(rb"""t=["']s["'][^>]*+><(?:\w+:)?v>(\d+)""")
_NEGATIVE = re.compile(_CELL + _PLACE + rb"[^>]*+><(?:\w+:)?v>(?P<days>-\d{1,6}(?:\.\d+)?)<")
_ERROR = re.compile(
    _CELL + rb"""(?=[^>]*?\st=["']e["'])""" + _PLACE + rb"[^>]*+(?<!/)>.*?(?:v>(?P<name>#[^<]+)|c>)"
)


def matches(source: Source) -> bool:
    return source.has_member("xl/workbook.xml")


def read(source: Source) -> str:
    return written(_sheets(source, archive_within(source, MAX_WORKBOOK_BYTES)))


def _sheets(source: Source, archive: zipfile.ZipFile) -> Iterator[Sheet]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    paths, formats = _paths(archive), _formats(archive)
    # Counting the values takes a fraction of the time that finding their places does.
    check_cells(sum(xml.count(b"</v>") + xml.count(b"</is>") for xml in map(archive.read, paths.values())))
    _check_shared_strings(archive, paths)
    cells = 0
    for path in paths.values():
        cells += _checked_area(archive.read(path), cells)
    settings = _elements(archive, "xl/workbook.xml", "{*}workbookPr")
    from_1904 = any(each.get("date1904") in ("1", "true") for each in settings)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(source.body))
    for each in workbook.sheets_metadata:
        if each.typ == SheetTypeEnum.WorkSheet:
            sheet = Sheet(each.name, hidden=each.visible != SheetVisibleEnum.Visible)
            xml = archive.read(paths[each.name])
            loaded = workbook.get_sheet_by_name(each.name, load_merged_cells=True)
            _fill(sheet, loaded, xml, formats, from_1904)
            yield sheet


def _fill(sheet: Sheet, read: "CalamineSheet", xml: bytes, formats: dict[int, str], from_1904: bool) -> None:
    """Put into `sheet` the values that Calamine has `read`, corrected by what the sheet's `xml` says."""
    formatted = _formats_by_place(xml, formats)
    negative = {_place(cell): float(cell["days"]) for cell in _NEGATIVE.finditer(xml)}
    top, left = read.start or (0, 0)
    for row, values in enumerate(read.to_python(), top):
        for column, value in enumerate(values, left):
            # Calamine takes a date before 1900 for a time of day.
            if isinstance(value, datetime.time) and (row, column) in negative:
                sheet.put(row, column, negative_date(negative[row, column], from_1904))
            elif value != "":
                sheet.put(row, column, value, formatted.get((row, column), ""))
    # Calamine gives an error, such as #N/A, as a blank.
    for cell in _ERROR.finditer(xml):
        sheet.put(*_place(cell), (cell["name"] or b"").decode())
    for (first_row, first_column), (last_row, last_column) in read.merged_cell_ranges:
        sheet.merged.append((range(first_row, last_row + 1), range(first_column, last_column + 1)))


def _formats_by_place(xml: bytes, formats: dict[int, str]) -> dict[tuple[int, int], str]:
    """Return, by row and column, the number format of each cell whose style is one of `formats`."""
    if not formats:
        return {}
    styles = "|".join(map(str, formats)).encode()
    styled = re.finditer(_CELL + rb"""(?=[^>]*?\ss=["'](?P<style>%b)["'])""" % styles + _PLACE, xml)
    return {_place(cell): formats[int(cell["style"])] for cell in styled}


def _check_shared_strings(archive: zipfile.ZipFile, paths: dict[str, str]) -> None:
    """Raise PageError if the cells' texts are too long in all.

    The file stores a text once, but Calamine copies it into each cell that refers to it.
    """
    lengths = [len("".join(each.itertext())) for each in _elements(archive, "xl/sharedStrings.xml", "{*}si")]
    named = (int(number) for path in paths.values() for number in _SHARED.findall(archive.read(path)))
    check_characters(sum(lengths[number] for number in named if number < len(lengths)))


def _checked_area(xml: bytes, earlier: int) -> int:
    """Return how many cells lie between A1 and a sheet's last values, or raise PageError if too many do.

    Calamine allocates the whole rectangle around the values, and aborts the process if it cannot. `earlier`
    is the area of the sheets before this one.
    """
    height = width = 0
    for cell in _FILLED.finditer(xml):
        row, column = _place(cell)
        if row >= height or column >= width:
            height, width = max(height, row + 1), max(width, column + 1)
            check_cells(earlier + height * width)
    return height * width


def _place(cell: re.Match[bytes]) -> tuple[int, int]:
    return int(cell["row"]) - 1, _column(cell["column"])


@cache
def _column(letters: bytes) -> int:
    """Return the index of a column from its letters: 0 for A, and 26 for AA."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _elements(archive: zipfile.ZipFile, name: str, path: str) -> list[etree._Element]:
    if name not in archive.namelist():
        return []
    return list(etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False)).iterfind(path))


def _paths(archive: zipfile.ZipFile) -> dict[str, str]:
    """Return the path of each sheet's file within the archive, by the sheet's name."""
    targets = {
        each.get("Id"): each.get("Target") for each in _elements(archive, "xl/_rels/workbook.xml.rels", "*")
    }
    return {
        sheet.get("name"): posixpath.join("/xl", targets[value]).lstrip("/")
        for sheet in _elements(archive, "xl/workbook.xml", "{*}sheets/{*}sheet")
        for name, value in sheet.items()
        if name.endswith("}id") and value in targets
    }


def _formats(archive: zipfile.ZipFile) -> dict[int, str]:
    """Return the number formats that change a value's meaning, by the index of the style that has each."""
    own = _elements(archive, "xl/styles.xml", "{*}numFmts/{*}numFmt")
    codes = _BUILT_IN_FORMATS | {each.get("numFmtId"): each.get("formatCode", "") for each in own}
    styles = [
        codes.get(each.get("numFmtId"), "")
        for each in _elements(archive, "xl/styles.xml", "{*}cellXfs/{*}xf")
    ]
    return {number: code for number, code in enumerate(styles) if style_of(code) != Style()}
