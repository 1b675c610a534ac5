"""Small files that ask a reader for far more memory or time than any real one."""

import io
import zipfile

_SHEET = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006/relationships"
_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def _zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return file.getvalue()


def _relations(**targets):
    listed = (
        f'<Relationship Id="{kind}" Type="{_RELATION}/{kind}" Target="{to}"/>' for kind, to in targets.items()
    )
    return f'<Relationships xmlns="{_PACKAGE}">{"".join(listed)}</Relationships>'


def _xlsx(rows, string=""):
    sheets = '<sheets><sheet name="A" sheetId="1" r:id="worksheet"/></sheets>'
    return _zipped(
        {
            "_rels/.rels": _relations(officeDocument="xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook xmlns="{_SHEET}" xmlns:r="{_RELATION}">{sheets}</workbook>',
            "xl/_rels/workbook.xml.rels": _relations(worksheet="a.xml", sharedStrings="sharedStrings.xml"),
            "xl/sharedStrings.xml": f'<sst xmlns="{_SHEET}"><si><t>{string}</t></si></sst>',
            "xl/a.xml": f'<worksheet xmlns="{_SHEET}"><sheetData>{rows}</sheetData></worksheet>',
        }
    )


def xlsx_without_references():
    """Its two values lie 9,900 rows and columns apart, and no cell says where it is."""
    last_row = f"<row>{'<c/>' * 9_900}<c><v>2</v></c></row>"
    return _xlsx(f"<row><c><v>1</v></c></row>{'<row/>' * 9_900}{last_row}")


def xlsx_of_shared_strings():
    """Each of its 2,000 cells holds the same million characters."""
    return _xlsx('<row><c t="s"><v>0</v></c></row>' * 2000, "a" * 1_000_000)


def docx_of_paragraphs():
    paragraphs = "<w:p><w:r><w:t>a</w:t></w:r></w:p>" * 250_000
    return _zipped(
        {
            "_rels/.rels": _relations(officeDocument="word/document.xml"),
            "word/document.xml": f'<w:document xmlns:w="{_WORD}"><w:body>{paragraphs}</w:body></w:document>',
        }
    )


def html_of_nested_tables():
    return b"<!doctype html>" + b"<table><tr><td>a<td>b<tr><td>c<td>" * 100_000
