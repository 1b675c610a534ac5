import datetime
import io
import zipfile
from pathlib import Path

import openpyxl
import pytest
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.reader.documents import read_page
from inspect_widesearch.web.reader.finding import find_in
from inspect_widesearch.web.reader.parts import part_of
from support.pages import URL, rows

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


@pytest.mark.parametrize("content_type", ["application/vnd.ms-excel", "application/zip", "text/html"])
@pytest.mark.parametrize("name", ["boats.xlsx", "boats.xls", "boats.ods"])
def test_every_format_gives_its_sheets_with_dates_and_merged_cells(name, content_type):
    text = read((FILES / name).read_bytes(), content_type)
    assert text.startswith(
        "## Sheet: 人口 2020\n\nTable 1. Boats\n\n"
        "| Region | Town | Boats | Boats | Built | Share | Code | Note |\n"
        "| Region | Town | 2019 | 2020 | | | | |\n|---|---|---|---|---|---|---|---|\n"
        "| North | Alder | 41 | 0.3 | 1901-03-07 | 12.5% | 00501 | a\\|b<br>c |\n"
        "| North | 가람리 | | 1234567890123 | 2020-01-02 03:04:05 | 100% | 7 | "
    )
    assert "9:30:00 | 26:00:05 | 82 | " in text and "| 1850-01-02 |" in text
    assert "## Sheet: Empty\n\n(empty)\n\n## Sheet: Old" in text and text.endswith("| x | 1 |")


def test_a_sheet_is_cut_into_parts_and_searched_as_a_page_is():
    text = read(
        workbook(["Town", "Built"], *([f"Town {n}", datetime.date(1900 + n, 3, 7)] for n in range(99)))
    )
    assert part_of(text, part_of(text, 0, 500)[1], 500)[0].startswith("| Town | Built |\n|---|---|\n| Town ")
    assert find_in(text, "1942").endswith(
        "## Sheet: Sheet\n\n| Town | Built |\n|---|---|\n| Town 42 | 1942-03-07 |\n"
    )


def test_a_heading_over_columns_is_filled_in_but_a_subheading_is_not():
    body = workbook(
        [None, "Boats"], ["Town", "Old", "New"], ["North"], ["Alder", 1, 2], merged=["B1:C1", "A3:C3"]
    )
    assert rows(read(body)) == ["| Boats | Boats", "Town | Old | New", "North | |", "Alder | 1 | 2"]


def test_a_note_after_an_empty_row_is_not_a_row():
    body = workbook(["Town", "Boats"], ["Alder", 1], ["Birch"], [], ["Source: the harbour"])
    assert read(body).endswith("| Birch | |\n\nSource: the harbour")


def test_a_merge_to_the_end_of_the_sheet_costs_nothing():
    body = workbook(["Town", "Boats"], ["Alder", 1], ["Birch"], merged=["B2:B3"])
    body = edited(body, "xl/worksheets/sheet1.xml", b'"B2:B3"', b'"B2:XFD1048576"')
    assert rows(read(body))[1:] == ["Alder | 1", "Birch | 1"]


def test_a_web_page_that_is_sent_as_a_workbook_is_read_as_a_page():
    body = b"<table><tr><th>Town<th>Boats<tr><td>Alder<td>41</table>"
    assert rows(read(body, "application/vnd.ms-excel")) == ["Town | Boats", "Alder | 41"]


def formatted(value, number_format, epoch=WINDOWS_EPOCH):
    book = openpyxl.Workbook()
    book.epoch = epoch
    book.active.append(["Alder", value, "end"])
    book.active["B1"].number_format = number_format
    return rows(read(saved(book)))[0].split(" | ")[1]


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        ("#DIV/0!", "General", "#DIV/0!"),
        (0.07, "0.0%;(0.0%)", "7%"),
        (12.5, '0.0"%"', "12.5%"),
        (1234567, "#,##0,_);(#,##0,)", "1234.567"),
        (1234567, '0.0,,"M"', "1234567"),
        (2020.1, "0.00", "2020.10"),
        (2.999, "0.00", "2.999"),
        (-0.0625, "h:mm", "-1:30:00"),
    ],
)
def test_a_cell_means_what_its_format_shows(value, number_format, text):
    assert formatted(value, number_format) == text


@pytest.mark.parametrize(
    ("shown", "text"),
    [("1,235", "1234.567"), ("1,2", "1.234567"), ("1.234.567", "1234567"), ("1.2M", "1234567")],
)
def test_an_ods_number_that_is_shown_in_thousands_is_given_so(shown, text):
    cell = 'office:value="{}" calcext:value-type="float"><text:p>{}<'.format
    body = (FILES / "boats.ods").read_bytes()
    assert f"| {text} |" in read(
        edited(body, "content.xml", cell(41, 41).encode(), cell(1234567, shown).encode())
    )


@pytest.mark.parametrize("day", [datetime.date(2020, 3, 1), datetime.date(1850, 9, 18)])
def test_a_workbook_that_counts_from_1904_gives_the_same_dates(day):
    assert formatted(day, "yyyy-mm-dd", MAC_EPOCH) == str(day)


def refusal(body):
    with pytest.raises(PageError) as caught:
        read(body)
    return caught.value.cause, str(caught.value)


def test_a_damaged_or_empty_workbook_says_so():
    assert refusal(workbook()) == ("unreadable", "The workbook has no text.")
    assert "may be damaged" in refusal(edited(workbook(["a"]), "xl/workbook.xml", b"<sheets>", b"<"))[1]
    assert (
        "workbook cannot be read"
        in refusal((FILES / "boats.xls").read_bytes().replace(b"\x09\x08", b"\0\0"))[1]
    )
