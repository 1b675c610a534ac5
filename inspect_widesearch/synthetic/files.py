"""Writes a page that has one table and a note as a CSV file, a workbook or a PDF.

The files are written by hand, uncompressed, since a library's output changes between its releases.
"""

import csv
import io
import re
import zipfile
from collections.abc import Sequence
from html import escape
from itertools import accumulate

from inspect_widesearch.synthetic.pages import Page, Table, text_in

_NUMBER = re.compile(r"[\d,]+(?:\.\d+)?")

_OFFICE = "http://schemas.openxmlformats.org"
_SHEETS = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_RELATIONSHIP = (
    f'<Relationships xmlns="{_OFFICE}/package/2006/relationships"><Relationship Id="rId1" '
    f'Type="{_OFFICE}/officeDocument/2006/relationships/{{}}" Target="{{}}"/></Relationships>'
)
_WORKBOOK = {
    "[Content_Types].xml": f'<Types xmlns="{_OFFICE}/package/2006/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    f'<Override PartName="/xl/workbook.xml" ContentType="{_SHEETS}.sheet.main+xml"/>'
    f'<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{_SHEETS}.worksheet+xml"/></Types>',
    "_rels/.rels": _RELATIONSHIP.format("officeDocument", "xl/workbook.xml"),
    "xl/_rels/workbook.xml.rels": _RELATIONSHIP.format("worksheet", "worksheets/sheet1.xml"),
    "xl/workbook.xml": f'<workbook xmlns="{_OFFICE}/spreadsheetml/2006/main" '
    f'xmlns:r="{_OFFICE}/officeDocument/2006/relationships">'
    '<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>',
}

# Fonts that a PDF may name without embedding them. Latin letters have a fixed width in each.
_CID_FONT = (
    "<< /Type /Font /Subtype /Type0 /BaseFont /{0} /Encoding /{1} /DescendantFonts [<< /Type /Font "
    "/Subtype /CIDFontType0 /BaseFont /{0} /DW 1000 /W [1 95 600] "
    "/CIDSystemInfo << /Registry (Adobe) /Ordering ({2}) /Supplement 1 >> "
    "/FontDescriptor << /Type /FontDescriptor /FontName /{0} /Flags 6 /FontBBox [0 -200 1000 900] "
    "/ItalicAngle 0 /Ascent 880 /Descent -120 /CapHeight 880 /StemV 80 >> >>] >>"
)
_FONTS = {
    "en": ("<< /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding >>", "cp1252"),
    "zh": (_CID_FONT.format("STSong-Light", "UniGB-UCS2-H", "GB1"), "utf-16-be"),
    "ko": (_CID_FONT.format("HYSMyeongJo-Medium", "UniKS-UCS2-H", "Korea1"), "utf-16-be"),
}
# These measures are in points, on a sheet of A4 that lies on its side.
_SHEET_WIDTH = 842
_LEFT = 40
_TOP = 520
_LINE = 16
_ROWS_A_PAGE = 26


def as_csv(page: Page) -> bytes:
    table, _ = _content(page)
    out = io.StringIO()
    csv.writer(out).writerows([_bare(cell) or cell for cell in row] for row in table)
    return out.getvalue().encode()


def as_xlsx(page: Page) -> bytes:
    table, note = _content(page)
    rows = "".join(
        f'<row r="{r}">{"".join(_xlsx_cell(f"{chr(65 + c)}{r}", cell) for c, cell in enumerate(row))}</row>'
        for r, row in enumerate([[page.title], [], *table, [], [note]], 1)
    )
    sheet = f'<worksheet xmlns="{_OFFICE}/spreadsheetml/2006/main"><sheetData>{rows}</sheetData></worksheet>'
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, xml in (_WORKBOOK | {"xl/worksheets/sheet1.xml": sheet}).items():
            member = zipfile.ZipInfo(name)
            member.create_system = 0  # It would differ between Windows and the rest.
            archive.writestr(member, f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n{xml}')
    return out.getvalue()


def as_pdf(page: Page) -> bytes:
    (header, *rows), note = _content(page)
    font, encoding = _FONTS[page.site.language]
    widths = [max(map(_width, column)) + 16 for column in zip(header, *rows, strict=True)]
    edges = list(accumulate(widths, initial=_LEFT))
    width = max(_SHEET_WIDTH, edges[-1] + _LEFT, _width(note) + 2 * _LEFT, 2 * _width(page.title))

    def text(words: str, x: int, y: int, size: int = 10) -> str:
        # PDFium drops a lone character that the machine has no font for, so each text ends in a space.
        return f"BT /F1 {size} Tf {x} {y} Td <{(words + ' ').encode(encoding).hex()}> Tj ET"

    objects = ["<< /Type /Catalog /Pages 2 0 R >>", "", font]
    for start in range(0, len(rows), _ROWS_A_PAGE):
        part = [header, *rows[start : start + _ROWS_A_PAGE]]
        bottom = _TOP - len(part) * _LINE
        drawn = [text(page.title, _LEFT, _TOP + 24, 14), text(note, _LEFT, bottom - 30), "0.5 w"]
        drawn += [f"{x} {_TOP} m {x} {bottom} l S" for x in edges]
        drawn += [f"{_LEFT} {y} m {edges[-1]} {y} l S" for y in range(bottom, _TOP + 1, _LINE)]
        for r, row in enumerate(part, 1):
            drawn += [text(cell, x + 5, _TOP - r * _LINE + 4) for cell, x in zip(row, edges, strict=False)]
        stream = "\n".join(drawn)
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {width} 595] /Contents {len(objects)} 0 R "
            "/Resources << /Font << /F1 3 0 R >> >> >>"
        )
    kids = [f"{number} 0 R" for number in range(5, len(objects) + 1, 2)]
    objects[1] = f"<< /Type /Pages /Kids [{' '.join(kids)}] /Count {len(kids)} >>"
    return _pdf_file(objects)


def _pdf_file(objects: Sequence[str]) -> bytes:
    parts = ["%PDF-1.4\n", *(f"{n} 0 obj\n{body}\nendobj\n" for n, body in enumerate(objects, 1))]
    *offsets, end = accumulate(map(len, parts))
    parts += [
        f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n",
        *(f"{at:010} 00000 n \n" for at in offsets),
    ]
    parts += [f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{end}\n%%EOF\n"]
    return "".join(parts).encode("ascii")


def _content(page: Page) -> tuple[list[list[str]], str]:
    """Return the table with its header, and the note under it."""
    table, note = page.blocks
    assert isinstance(table, Table) and isinstance(note, str)
    return [list(map(text_in, row)) for row in (table.header, *table.rows)], note


def _bare(cell: str) -> str | None:
    """Return a number without its thousands separators, or None for any other cell."""
    return cell.replace(",", "") if _NUMBER.fullmatch(cell) else None


def _xlsx_cell(place: str, cell: str) -> str:
    if number := _bare(cell):
        return f'<c r="{place}"><v>{number}</v></c>'
    return f'<c r="{place}" t="inlineStr"><is><t>{escape(cell, quote=False)}</t></is></c>'


def _width(text: str) -> int:
    return sum(6 if letter.isascii() else 10 for letter in text)
