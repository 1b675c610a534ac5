import datetime
import io
import struct
import zipfile
from pathlib import Path

import openpyxl
import pytest
from openpyxl.styles import Font
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.reader.documents import read_page
from inspect_widesearch.web.reader.finding import find_in
from inspect_widesearch.web.reader.parts import part_of
from support.pages import URL, rows

FILES = Path(__file__).parent / "files"
"""It holds two workbooks, each of which LibreOffice 7.4 saved in three formats."""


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


def test_an_error_is_given_by_its_name():
    assert formatted("#DIV/0!", "General") == "#DIV/0!"


@pytest.mark.parametrize("name", ["formats.xlsx", "formats.xls", "formats.ods"])
def test_every_kind_of_workbook_gives_what_its_formats_and_fonts_show(name):
    """Each row of the workbook has a formatted cell, and then its right text."""
    cells = [row.split(" | ") for row in rows(read((FILES / name).read_bytes()))]
    assert len(cells) == 34
    assert [text for text, _ in cells] == [right for _, right in cells]


def test_a_unit_does_not_put_a_row_of_numbers_into_the_header():
    book = openpyxl.Workbook()
    for row in (["Town", "Sales"], [None, 2020], ["Alder", 12], ["Birch", 7]):
        book.active.append(row)
    book.active["B2"].number_format = '0"년"'
    book.active["B3"].number_format = '0"억원"'
    assert "| | 2020년 |\n|---|---|\n| Alder | 12억원 |" in read(saved(book))


@pytest.mark.parametrize(
    ("character_set", "format_id", "text"),
    [
        (134, 57, "1987-06"),
        (134, 58, "6月1日"),
        (129, 57, "1987-06-01"),
        (128, 55, "1987-06"),
        (0, 57, "1987-06-01"),
    ],
)
def test_an_east_asian_format_id_is_read_by_the_script_of_the_fonts(character_set, format_id, text):
    book = openpyxl.Workbook()
    book.active.append(["Alder", 31929])
    book.active["A1"].font = Font(charset=character_set)
    book.active["B1"].number_format = "0.00"
    body = edited(saved(book), "xl/styles.xml", b'numFmtId="2"', b'numFmtId="%d"' % format_id)
    assert rows(read(body)) == [f"Alder | {text}"]


def with_sheet_data(xml, **font):
    book = openpyxl.Workbook()
    book.active["A1"].font = Font(**font)
    return edited(saved(book), "xl/worksheets/sheet1.xml", b'<row r="1">', xml.encode() + b'<row r="9">')


def test_rows_and_cells_that_name_no_place_follow_each_other():
    body = with_sheet_data(
        '<row><c><v>1</v></c><c/><c t="b"><v>1</v></c></row>'
        '<row><c r="B2" t="d"><v>1987-06-01T00:00:00Z</v></c><c t="str"><f>A1</f><v>a_x000A_b</v></c></row>'
    )
    assert rows(read(body)) == ["1 | | TRUE", "| 1987-06-01 | a<br>b"]


def test_a_first_run_takes_the_font_of_its_cell_and_a_phonetic_guide_is_left_out():
    body = with_sheet_data(
        '<row><c s="1" t="inlineStr"><is><r><t>1</t></r><r><rPr/><t>2019</t></r></is></c>'
        '<c t="inlineStr"><is><t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh></is></c></row>',
        vertAlign="superscript",
    )
    assert rows(read(body)) == ["^1 2019 | 東京"]


def test_a_missing_shared_string_spoils_only_its_cell():
    body = with_sheet_data('<row><c t="s"><v>7</v></c><c><v>41</v></c></row>')
    assert rows(read(body)) == ["(damaged cell) | 41"]


@pytest.mark.parametrize(
    "rename",
    [lambda path: path.replace("/", "\\"), str.upper, lambda path: path.removeprefix("xl/"), "/{}".format],
)
def test_odd_paths_inside_an_xlsx_file_change_nothing(rename):
    source = zipfile.ZipFile(FILES / "boats.xlsx")
    with source, zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        for name in source.namelist():
            copy.writestr(rename(name), source.read(name))
    assert read(file.getvalue()) == read((FILES / "boats.xlsx").read_bytes())


def test_a_worksheet_of_excel_4_has_no_container():
    def record(kind, data):
        return struct.pack("<HH", kind, len(data)) + data

    start = record(0x409, struct.pack("<HHH", 0, 0x10, 0)) + record(0x443, bytes(12))
    cells = b"".join(record(0x203, struct.pack("<HHHd", 0, column, 0, 41 + column)) for column in range(2))
    assert rows(read(start + cells + record(0x0A, b""))) == ["41 | 42"]


XML_2003 = """
<?xml version="1.0" encoding="EUC-KR"?><?mso-application progid="Excel.Sheet"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
 xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Styles>
 <Style ss:ID="won"><NumberFormat ss:Format="0&quot;억원&quot;"/></Style>
 <Style ss:ID="bold" ss:Parent="won"/>
 <Style ss:ID="share"><NumberFormat ss:Format="Percent"/></Style>
 <Style ss:ID="month"><NumberFormat ss:Format="mmm\\ yyyy"/></Style>
 <Style ss:ID="hours"><NumberFormat ss:Format="[h]:mm"/></Style>
</Styles>
<Worksheet ss:Name="마을"><Table>
 <Column ss:Index="3" ss:StyleID="share"/>
 <Row><Cell><Data ss:Type="String">Town</Data></Cell>
  <Cell ss:MergeAcross="1"><Data ss:Type="String">Sales</Data></Cell>
  <Cell><ss:Data ss:Type="String" xmlns="http://www.w3.org/TR/REC-html40">2019<Sup>1</Sup></ss:Data></Cell></Row>
 <Row ss:Index="4"><Cell ss:MergeDown="1"><Data ss:Type="String">가람리</Data>
   <Comment><Data>A remark</Data></Comment></Cell>
  <Cell ss:StyleID="bold"><Data ss:Type="Number">12</Data></Cell>
  <Cell><Data ss:Type="Number">0.125</Data></Cell>
  <Cell ss:StyleID="month"><Data ss:Type="DateTime">1987-06-01T00:00:00.000</Data></Cell></Row>
 <Row><Cell ss:Index="3"><Data ss:Type="Number">-</Data></Cell>
  <Cell ss:StyleID="hours"><Data ss:Type="DateTime">1900-01-01T02:00:00.000</Data></Cell></Row>
</Table><WorksheetOptions xmlns="urn:schemas-microsoft-com:office:excel"><Visible>SheetHidden</Visible>
</WorksheetOptions></Worksheet></Workbook>"""


@pytest.mark.parametrize("content_type", ["application/vnd.ms-excel", "text/html", "text/xml", ""])
def test_excel_2003_xml_is_read_as_a_workbook(content_type):
    assert read(XML_2003.encode("euc-kr"), content_type) == (
        "## Sheet: 마을 (hidden)\n\n| Town | Sales | Sales | 2019^1 |\n|---|---|---|---|\n"
        "| 가람리 | 12억원 | 12.5% | 1987-06 |\n| 가람리 | | - | 26:00 |"
    )


def test_excel_2003_xml_stays_as_it_is_when_it_is_asked_for_raw():
    assert read_page(XML_2003.encode("euc-kr"), "text/xml", URL, raw=True) == XML_2003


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
