import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.platypus import Table

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.reader.documents import read_page
from inspect_widesearch.web.reader.pdf.document import RECOGNISED, SCANNED
from inspect_widesearch.web.reader.pdf.pages import Glyph, Space
from inspect_widesearch.web.reader.pdf.words import is_number, words_by_turn
from support.pages import URL, pdf, rows

MEDALS = [["Town", "Gold", "Silver"], ["Alder", "3", ""], ["Birch", "", "12"], ["Cedar", "4", "96"]]
ROWS = ["Town | Gold | Silver", "Alder | 3 |", "Birch | | 12", "Cedar | 4 | 96"]
GRID = ("GRID", (0, 0), (-1, -1), 0.5, "black")


def read(*pages):
    return read_page(pdf(*pages), "application/pdf", URL)


def table(cells, *style, at=(50, 300)):
    def draw(canvas):
        drawn = Table(cells, style=style)
        drawn.wrapOn(canvas, 500, 500)
        drawn.drawOn(canvas, *at)

    return draw


def scan(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 600, 600)


@pytest.mark.parametrize("content_type", ["application/pdf", "application/octet-stream", "text/html"])
@pytest.mark.parametrize("password", [None, ""])
def test_a_pdf_gives_its_text_page_by_page(content_type, password):
    body = pdf([(20, 300, "Start")], [], [(20, 300, "# End")], password=password)
    assert read_page(body, content_type, URL) == "## Page 1\nStart\n\n## Page 2\n\n## Page 3\n\\# End"


@pytest.mark.parametrize(
    "style",
    [
        [],
        [GRID],
        [("INNERGRID", *GRID[1:])],
        [("LINEBELOW", *GRID[1:])],
        [("BOX", *GRID[1:]), ("LINEAFTER", *GRID[1:]), ("LINEBELOW", (0, 0), (-1, 0), 1, "black")],
        [("GRID", (1, 0), *GRID[2:])],
        [("GRID", (1, 0), *GRID[2:]), ("BOX", *GRID[1:])],
        [("ALIGN", (1, 1), (-1, -1), "RIGHT"), ("LEFTPADDING", (1, 1), (-1, -1), 70)],
    ],
    ids=["bare", "grid", "open sides", "rows", "columns", "numbers only", "boxed labels", "far headings"],
)
def test_a_value_beside_a_blank_keeps_its_column_however_the_table_is_ruled(style):
    assert rows(read(table(MEDALS, *style))) == ROWS


@pytest.mark.parametrize("angle", [90, 180, 270])
@pytest.mark.parametrize("style", [[], [GRID]])
def test_a_turned_page_is_not_transposed(angle, style):
    def draw(canvas):
        canvas.translate(300, 300)
        canvas.rotate(angle)
        table(MEDALS, *style, at=(0, 0))(canvas)

    assert rows(read(draw)) == ROWS


def test_a_table_in_an_embedded_form_is_read_under_a_watermark():
    def draw(canvas):
        canvas.beginForm("inner")
        table([*MEDALS, ["Elm\nEnd", "1", "2"]], GRID)(canvas)
        canvas.endForm()
        canvas.scale(0.8, 0.8)
        canvas.doForm("inner")
        canvas.rotate(45)
        canvas.drawString(280, 170, "DRAFT COPY")

    text = read(draw)
    assert rows(text) == [*ROWS, "Elm End | 1 | 2"] and text.endswith("\nDRAFT COPY")


def test_wrapped_and_merged_cells_of_a_ruled_table_are_whole():
    cells = [
        ["Region", "Town", "Medals", ""],
        ["", "", "Gold", "Silver"],
        ["North", "Alder upon\nThe Sea", "3", "5"],
        ["", "Birch | Ash", "4\n(2)", "7"],
    ]
    spans = [
        ("SPAN", *each) for each in [((0, 0), (0, 1)), ((1, 0), (1, 1)), ((2, 0), (3, 0)), ((0, 2), (0, 3))]
    ]
    assert read(table(cells, GRID, *spans)) == (
        "## Page 1\n\n| Region | Town | Medals | |\n| Region | Town | Gold | Silver |\n|---|---|---|---|\n"
        "| North | Alder upon The Sea | 3 | 5 |\n| North | Birch \\| Ash | 4<br>(2) | 7 |"
    )


HOURS = [
    ["Month", "Saturday", "Sunday", "Weekday"],
    ["May", "09:00", "10:00", "07:30"],
    ["July", "08:00", "09:30", "07:45"],
]
PADDED = ("LEFTPADDING", (0, 0), (-1, -1), 12)
CENTRED = ("ALIGN", (1, 0), (-1, -1), "CENTER")


@pytest.mark.parametrize("style", [[GRID], [GRID, CENTRED], [CENTRED], [CENTRED, ("LINEBELOW", *GRID[1:])]])
@pytest.mark.parametrize("value", ["11", "11:00", "Closed for repairs"])
@pytest.mark.parametrize("row", [1, 2, 3])
def test_a_value_across_two_columns_fills_both(style, value, row):
    cells = [*HOURS[:row], ["June", value, "", "07:15"], *HOURS[row:]]
    text = read(table(cells, *style, PADDED, ("SPAN", (1, row), (2, row))))
    cells[row][2] = value
    assert rows(text) == [" | ".join(each) for each in cells]


def test_a_value_across_rows_and_columns_fills_them_all_but_a_subheading_is_given_once():
    cells = [*HOURS, ["Winter", "", "", ""], ["November", "Closed", "", "8"], ["December", "", "", "9"]]
    text = read(table(cells, GRID, ("SPAN", (0, 3), (3, 3)), ("SPAN", (1, 4), (2, 5))))
    assert rows(text)[3:] == [
        "Winter | | |",
        "November | Closed | Closed | 8",
        "December | Closed | Closed | 9",
    ]


def test_a_value_in_a_column_that_is_mostly_empty_is_not_spread():
    cells = [["Town", "Gold", "Tied", "Lost", "Mayor"], ["Alder", "3", "", "5", "Ida"]]
    cells += [["Birch", "4", "", "6", "Bo"], ["Cedar", "", "7", "", "Cy"]]
    assert rows(read(table(cells, CENTRED, PADDED)))[-1] == "Cedar | | 7 | | Cy"


def test_the_label_of_a_charts_bar_is_not_repeated():
    def draw(canvas):
        canvas.rect(50, 300, 300, 80)
        for number, length in enumerate([60, 120, 180, 240]):
            canvas.rect(50, 360 - 20 * number, length, 20)
            canvas.line(50, 360 - 20 * number, 350, 360 - 20 * number)
            canvas.drawString(55, 365 - 20 * number, "Town")
            canvas.drawString(55 + length, 365 - 20 * number, str(length))

    assert re.findall(r"\d+", read(draw)) == ["1", "60", "120", "180", "240"]


def test_wrapped_headings_and_labels_are_joined_without_rules():
    cells = [["Town", "Gold\nmedals"], ["Alder and\nthe islands", "3"], ["South"], ["Birch", "4"]]
    assert rows(read(table(cells))) == [
        "Town | Gold medals",
        "Alder and the islands | 3",
        "South |",
        "Birch | 4",
    ]


def test_a_sideways_heading_stays_in_its_cell():
    def draw(canvas):
        canvas.grid([50, 100, 130], [300, 320, 340, 400])
        for placed in [
            (55, 345, "Town"),
            (55, 325, "Alder"),
            (110, 325, "3"),
            (55, 305, "Birch"),
            (110, 305, "4"),
        ]:
            canvas.drawString(*placed)
        canvas.rotate(90)
        canvas.drawString(343, -118, "Gold won")

    assert rows(read(draw)) == ["Town | Gold won", "Alder | 3", "Birch | 4"]


@pytest.mark.parametrize(
    ("font", "cells", "expected"),
    [
        (
            "STSong-Light",
            [["地区", "说明"], ["北　京", "不含现役\n军人"]],
            ["地区 | 说明", "北京 | 不含现役军人"],
        ),
        (
            "HYSMyeongJo-Medium",
            [["마을", "인구"], ["가람 마을", "1,200"]],
            ["마을 | 인구", "가람 마을 | 1,200"],
        ),
        (
            "HYSMyeongJo-Medium",
            [["마을", "길", "둑"], ["가람", "흙", "흙"], ["나루", "흙", "돌"]],
            ["마을 | 길 | 둑", "가람 | 흙 | 흙", "나루 | 흙 | 돌"],
        ),
        ("STSong-Light", [["姓名", "性别"], ["李明", "男"]], ["姓名 | 性别", "李明 | 男"]),
    ],
)
def test_chinese_and_korean_are_read_with_no_font_in_the_file(font, cells, expected):
    registerFont(UnicodeCIDFont(font))
    assert rows(read(table(cells, GRID, ("FONT", (0, 0), (-1, -1), font)))) == expected


@pytest.mark.parametrize(
    ("spacing", "words", "text"), [(100, "49", "4  9"), (1.5, "TOTAL 1200", "TOTAL 1200")]
)
def test_letter_spacing_parts_columns_but_not_a_spread_title(spacing, words, text):
    assert read(lambda canvas: canvas.drawString(50, 300, words, charSpace=spacing)) == f"## Page 1\n{text}"


@pytest.mark.parametrize("pieces", [["Allee 1100"], list("Allee 1100")])
def test_overprinted_bold_is_read_once(pieces):
    def draw(canvas):
        x = 50
        for piece in pieces:
            for right, up in [(0, 0), (0.4, 0), (0, 0.4), (0.4, 0.4)]:
                canvas.drawString(x + right, 300 + up, piece)
            x += canvas.stringWidth(piece)

    assert read(draw) == "## Page 1\nAllee 1100"


@pytest.mark.parametrize(
    ("word", "rise", "text"), [("120", 4, "120³"), ("120", -2, "120₃"), ("NO", -2, "NO3")]
)
def test_a_footnote_mark_or_a_subscript_does_not_join_its_number(word, rise, text):
    def draw(canvas):
        canvas.drawString(50, 300, word)
        end = 50 + canvas.stringWidth(word)
        canvas.setFontSize(6)
        canvas.drawString(end, 300 + rise, "3")

    assert read(draw) == f"## Page 1\n{text}"


@pytest.mark.parametrize("text", ["120³", "120₃", "120①", "120⁽³⁾", "120ʳ", "4.2%ᵃ,ᵇ", "1½", "1 ½", "¾"])
def test_a_number_with_a_mark_or_a_fraction_is_a_number(text):
    assert is_number(text)
    assert not is_number(f"CO{text}")


def test_two_columns_of_prose_are_read_one_after_the_other():
    def lines(side):
        return [f"the {side} side goes on in its line {word}" for word in ("one", "two", "three", "four")]

    page = [
        (x, 300 - 12 * n, line)
        for x, side in [(50, "left"), (260, "right")]
        for n, line in enumerate(lines(side))
    ]
    assert read(page).splitlines()[1:] == [" ".join(lines("left")), " ".join(lines("right"))]


def test_a_table_that_is_drawn_column_by_column_keeps_its_rows():
    labels = [f"receipts from the harbour dues of year {n}" for n in "abcd"]
    page = [(50, 300 - 12 * n, label) for n, label in enumerate(labels)]
    page += [(300, 300 - 12 * n, str(n)) for n in range(4)]
    assert rows(read(page)) == [f"{label} | {n}" for n, label in enumerate(labels)]


def test_a_scanned_page_says_that_it_is_one():
    def recognised(canvas):
        scan(canvas)
        canvas.drawString(50, 300, "A1der", mode=3)

    def stamped(canvas):
        scan(canvas)
        canvas.drawString(50, 20, "17")

    assert read(scan, stamped, recognised) == (
        f"## Page 1\n{SCANNED}\n\n## Page 2\n{SCANNED}\n17\n\n## Page 3\n{RECOGNISED}\nA1der"
    )


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (pdf(scan), "It is a scan"),
        (pdf([]), "has no text"),
        (pdf([(1, 1, "a")])[:200], "damaged"),
        (pdf([(1, 1, "a")], password="secret"), "needs a password"),
    ],
    ids=range(4),
)
def test_a_pdf_with_nothing_to_read_says_why(body, message):
    with pytest.raises(PageError, match=message) as caught:
        read_page(body, "application/pdf", URL)
    assert caught.value.cause == "unreadable"


def test_an_image_that_lacks_the_library_names_it(monkeypatch):
    for name in [name for name in sys.modules if ".reader.pdf." in name]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(PageError, match="this image has no pypdfium2"):
        read_page(b"%PDF-", "application/pdf", URL)


def test_threads_read_files_at_once():
    bodies = [pdf(*[table([*MEDALS, ["Elm", str(n), "1"]], GRID)] * 3) for n in range(16)]
    with ThreadPoolExecutor(8) as pool:
        texts = list(pool.map(lambda body: read_page(body, "", URL), bodies))
    assert list(map(rows, texts)) == [[*ROWS, f"Elm | {n} | 1"] * 3 for n in range(16)]


def test_tables_that_chromium_printed_are_read():
    text = read_page((Path(__file__).parent / "files/chromium.pdf").read_bytes(), "", URL)
    assert {
        "华北 | 2,154 | 2,189 | 包括北京市、天津市以及河北省的部分地区，不含现役军人",
        "华北 | | 1,387 | 长江与黄河之间",
        "나루리 | 35 | 없음",
        "Birch | | 120³ | Bo Office",
        "Cedar | 11 | 2 | Cy",
    } <= set(rows(text))
    assert "TOTAL 2019 and 1200" in text and "各地区统计局的年度调查，调查对象为常住人口" in text


@pytest.mark.parametrize(
    ("drawn", "text"),
    [
        ("\x030.5", "\ufffd0.5"),
        ("4\x015", "4\ufffd5"),
        ("\uf02d7", "−7"),
        ("4\ud8355", "4\ufffd5"),
        ("\ud840\udc005", "\U000200005"),
    ],
)
def test_a_sign_that_its_font_does_not_name_is_not_dropped_from_a_number(drawn, text):
    glyphs = [Glyph(letter, 5 * n, 5 * n + 5, 0, 10, 0, Space.NONE) for n, letter in enumerate(drawn)]
    assert [word.text for word in words_by_turn(glyphs)[0]] == [text]
