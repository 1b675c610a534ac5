import io
import zipfile
from pathlib import Path

import docx
import openpyxl
import pytest

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.reader.documents import read_page
from inspect_widesearch.web.reader.office import limits, word, xlsx
from support.pages import URL

FILES = Path(__file__).parent / "files"
"""It holds one workbook, which LibreOffice 7.4 saved in three formats."""


def read(body, content_type="application/octet-stream"):
    return read_page(body, content_type, URL)


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def workbook(*values, merged=(), **cells):
    book = openpyxl.Workbook()
    for row in values:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    for place in merged:
        book.active.merge_cells(place)
    return saved(book)


def edited(body, member, old, new):
    with zipfile.ZipFile(io.BytesIO(body)) as source, zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        assert old in source.read(member)
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new) if name == member else source.read(name))
    return file.getvalue()


def refusal(body):
    with pytest.raises(PageError) as caught:
        read(body)
    return caught.value.cause, str(caught.value)


def test_a_small_file_that_spans_billions_of_cells_is_refused():
    repeated = b'<table:table-row table:number-rows-repeated="999999999" '
    ods = edited(
        (FILES / "boats.ods").read_bytes(), "content.xml", b"<table:table-row ", b"<table:table-row  "
    )
    ods = edited(ods, "content.xml", b'<table:table-row  table:style-name="ro1">', repeated + b">")
    for body in (workbook(A1="a", XFD1048576="z"), ods):
        cause, message = refusal(body)
        assert cause == "too_large" and "2,000,000 cells" in message


def test_a_file_past_a_limit_on_its_size_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CHARACTERS", 50)
    for name in ("boats.xlsx", "boats.xls", "boats.ods"):
        assert "over 50 characters" in refusal((FILES / name).read_bytes())[1]
    monkeypatch.setattr(xlsx, "MAX_WORKBOOK_BYTES", 1000)
    monkeypatch.setattr(word, "MAX_WORD_BYTES", 1000)
    for body in (workbook(["a"]), saved(docx.Document())):
        cause, message = refusal(body)
        assert cause == "too_large" and "unpacks to over 1,000 bytes" in message
