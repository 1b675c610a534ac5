"""Reads Excel's xlsx workbooks from their XML.

Calamine is quicker, but gives neither a cell's number format nor the runs of its text. Openpyxl gives both,
but refuses many files that other programs export.
"""

import datetime
import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from lxml import etree

from inspect_widesearch.web.reader.office.formats.built_in import codes_by_id
from inspect_widesearch.web.reader.office.runs import Effect, joined
from inspect_widesearch.web.reader.office.sheets import Sheet, written
from inspect_widesearch.web.reader.source import Source

_WORKBOOK = re.compile(r"(?:[^/]+/)?workbook\d*\.xml")
_ESCAPE = re.compile("_x(00[0-9A-Fa-f]{2})_")
_SHIFTS = {"superscript": Effect.RAISED, "subscript": Effect.LOWERED}

RichText = list[tuple[str, Effect | None]]
"""Each run has its text and its effect, which is None if the run takes the cell's font."""


class Style(NamedTuple):
    number_format: str = ""
    effect: Effect = Effect.NONE


class Package:
    """A package is the workbook's ZIP archive. Like Excel, it ignores case and backslashes in paths."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._members = {_normal(name): name for name in archive.namelist()}
        candidates = filter(_WORKBOOK.fullmatch, self._members)
        self.workbook = next((path for path in candidates if _relationships_of(path) in self), "")

    def __contains__(self, path: str) -> bool:
        return path in self._members

    def root(self, path: str) -> etree._Element:
        """Return the root element of a part, or an empty element if the workbook lacks the part."""
        if path not in self:
            return etree.Element("missing")
        xml = self._archive.read(self._members[path])
        return etree.fromstring(xml, etree.XMLParser(resolve_entities=False))

    def elements(self, path: str, *tags: str) -> Iterator[etree._Element]:
        """Yield the elements with these tags from a part that may be large, and free each after its use."""
        with self._archive.open(self._members[path]) as file:
            for _, element in etree.iterparse(file, tag=tags, resolve_entities=False):
                yield element
                element.clear()
                if element.getprevious() is not None:
                    element.getparent().remove(element.getprevious())

    def related(self) -> dict[str, tuple[str, str]]:
        """Return the kind and the path of each part that the workbook refers to, by the id that it uses."""
        folder = posixpath.dirname(self.workbook)
        parts = {}
        for each in self.root(_relationships_of(self.workbook)).iterfind("{*}Relationship"):
            target = each.get("Target", "").replace("\\", "/")
            path = _normal(posixpath.join(folder, target))
            # Some programs write the path from the archive's root, but without its first slash.
            parts[each.get("Id")] = (
                posixpath.basename(each.get("Type", "")),
                path if path in self else _normal(target),
            )
        return parts


def _relationships_of(path: str) -> str:
    folder, name = posixpath.split(path)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def _normal(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/")).lstrip("/").lower()


@dataclass
class Book:
    """A book holds what the cells of all sheets refer to."""

    strings: list[str | RichText]
    styles: dict[str, Style]
    from_1904: bool


def matches(source: Source) -> bool:
    return source.archive is not None and bool(Package(source.archive).workbook)


def read(source: Source) -> str:
    assert source.archive
    return written(_sheets(Package(source.archive)))


def _sheets(package: Package) -> Iterator[Sheet]:
    workbook = package.root(package.workbook)
    related = package.related()
    paths = {kind: path for kind, path in related.values() if path in package}
    folder = posixpath.dirname(package.workbook)
    strings = paths.get("sharedStrings", posixpath.join(folder, "sharedstrings.xml"))
    book = Book(
        strings=[_string(each) for each in package.elements(strings, "{*}si")] if strings in package else [],
        styles=_styles(package.root(paths.get("styles", posixpath.join(folder, "styles.xml")))),
        from_1904=any(each.get("date1904") in ("1", "true") for each in workbook.iterfind("{*}workbookPr")),
    )
    for entry in workbook.iterfind("{*}sheets/{*}sheet"):
        key = next((value for name, value in entry.items() if name.endswith("}id")), "")
        kind, path = related.get(key, ("", ""))
        # The other kinds of sheet hold charts, dialogs or macros.
        if kind == "worksheet":
            hidden = entry.get("state", "visible") != "visible"
            sheet = Sheet(_unescaped(entry.get("name", "")), hidden, book.from_1904)
            _fill(sheet, package.elements(path, "{*}row", "{*}mergeCell"), book)
            yield sheet


def _fill(sheet: Sheet, elements: Iterator[etree._Element], book: Book) -> None:
    """Put a sheet's rows and merged cells into `sheet`. A row or a cell that names no place is the next."""
    row = -1
    for element in elements:
        if _local_name(element.tag) == "mergeCell":
            first, _, last = element.get("ref", "A1").partition(":")
            top, left = _place(first)
            bottom, right = _place(last or first)
            sheet.merged.append((range(top, bottom + 1), range(left, right + 1)))
            continue
        row = int(element.get("r") or row + 2) - 1
        column = -1
        for cell in element.iterchildren("{*}c"):
            reference = cell.get("r")
            row, column = _place(reference) if reference else (row, column + 1)
            if len(cell):
                style = book.styles.get(cell.get("s", "0")) or Style()
                sheet.put(row, column, _value(cell, style, book), style.number_format)


def _value(cell: etree._Element, style: Style, book: Book) -> str | float | datetime.datetime:
    kind = cell.get("t", "n")
    stored = ""
    for child in cell:
        name = _local_name(child.tag)
        if name == "is":
            return _text(_string(child), style)
        if name == "v":
            stored = child.text or ""
    if not stored.strip():
        return ""
    if kind == "s":
        index = int(stored)
        return _text(book.strings[index], style) if 0 <= index < len(book.strings) else "(damaged cell)"
    if kind == "b":
        return "FALSE" if stored in ("0", "false") else "TRUE"
    try:
        if kind == "n":
            return float(stored)
        if kind == "d":
            return datetime.datetime.fromisoformat(stored).replace(tzinfo=None)
    except ValueError:  # Some programs store a text without saying so, and a time of day has no date.
        pass
    return _unescaped(stored)


def _string(item: etree._Element) -> str | RichText:
    """Return a shared or inline string, without the phonetic guide that Japanese text may have."""
    plain = ""
    runs: RichText = []
    for child in item:
        name = _local_name(child.tag)
        if name == "t":
            plain = _unescaped(child.text or "")
        elif name == "r":
            font = child.find("{*}rPr")
            runs.append((_unescaped(child.findtext("{*}t") or ""), None if font is None else _effect(font)))
    return [(plain, None), *runs] if runs else plain


def _text(string: str | RichText, style: Style) -> str:
    if isinstance(string, str):
        return string
    return joined((text, effect or style.effect) for text, effect in string)


def _unescaped(text: str) -> str:
    """Return the text with each escape of a control character, such as `_x000D_`, replaced."""
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text


def _effect(font: etree._Element) -> Effect:
    for shift in font.iterfind("{*}vertAlign"):
        if shift.get("val") in _SHIFTS:
            return _SHIFTS[shift.get("val")]
    is_struck = any(each.get("val") not in ("0", "false") for each in font.iterfind("{*}strike"))
    return Effect.STRUCK if is_struck else Effect.NONE


def _styles(root: etree._Element) -> dict[str, Style]:
    """Return the cell styles by their index, as a cell's attribute `s` gives it."""
    own = {
        int(each.get("numFmtId")): _unescaped(each.get("formatCode", ""))
        for each in root.iterfind("{*}numFmts/{*}numFmt")
    }
    character_sets = (int(each.get("val", 0)) for each in root.iterfind("{*}fonts//{*}charset"))
    codes = codes_by_id(own, character_sets)
    effects = dict(enumerate(map(_effect, root.iterfind("{*}fonts//{*}font"))))
    styles = {}
    for index, each in enumerate(root.iterfind("{*}cellXfs//{*}xf")):
        code = codes.get(int(each.get("numFmtId") or 0), "")
        styles[str(index)] = Style(code, effects.get(int(each.get("fontId") or 0), Effect.NONE))
    return styles


@cache
def _local_name(tag: object) -> str:
    """Return a tag without its namespace, which differs between strict files and the usual ones."""
    return str(tag).rpartition("}")[2]


def _place(reference: str) -> tuple[int, int]:
    """Return the indexes of the row and the column that a reference such as `B7` names."""
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :]) - 1, _column(letters)


@cache
def _column(letters: str) -> int:
    """Return the index of a column from its letters: 0 for A, and 26 for AA."""
    digits = [ord(letter) - ord("A") + 1 for letter in letters.upper().replace("$", "")]
    return sum(digit * 26**place for place, digit in enumerate(reversed(digits))) - 1
