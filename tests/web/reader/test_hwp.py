import io
import zipfile

import pytest
from hwpx import HwpxDocument
from hwpx.hwp5.cfb import CompoundFile, build_compound_file, read_all_streams

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.reader.documents import read_page
from support.pages import URL, rows

NAMESPACES = 'xmlns="http://www.hancom.co.kr/hwpml/2011/paragraph"'
HEADER = """<head xmlns="http://www.hancom.co.kr/hwpml/2011/head">
<charPr id="plain"><strikeout shape="3D"/></charPr>
<charPr id="sup"><supscript/></charPr>
<charPr id="raised" height="1000"><offset latin="-40"/></charPr>
<charPr id="struck"><strikeout shape="SOLID"/></charPr>
<numbering id="1">
  <paraHead level="1" start="1" numFormat="DIGIT">^1.</paraHead>
  <paraHead level="2" start="1" numFormat="HANGUL_SYLLABLE">^2)</paraHead>
  <paraHead level="3" start="3" numFormat="DIGIT">^N</paraHead>
</numbering>
<numbering id="2"><paraHead level="1" start="1" numFormat="ROMAN_CAPITAL">제^1장</paraHead></numbering>
<bullet id="1" char="\uf0fe"/>
<paraPr id="0"><heading type="NUMBER" idRef="1" level="0"/></paraPr>
<paraPr id="1"><heading type="NUMBER" idRef="1" level="1"/></paraPr>
<paraPr id="2"><heading type="NUMBER" idRef="1" level="2"/></paraPr>
<paraPr id="outline"><heading type="OUTLINE" idRef="0" level="0"/></paraPr>
<paraPr id="bullet"><heading type="BULLET" idRef="1" level="0"/></paraPr>
</head>"""


def read(body, content_type="application/octet-stream"):
    return read_page(body, content_type, URL)


def hwpx(*sections, manifest="<manifest/>"):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/hwp+zip")
        archive.writestr("META-INF/manifest.xml", manifest)
        archive.writestr("Contents/header.xml", HEADER)
        for number, section in reversed(list(enumerate(sections))):
            archive.writestr(f"Contents/section{number}.xml", f"<sec {NAMESPACES}>{section}</sec>")
    return file.getvalue()


def run(content, look="plain"):
    return f'<run charPrIDRef="{look}">{content if content.startswith("<") else f"<t>{content}</t>"}</run>'


def p(*content, shape=""):
    runs = (each if each.startswith("<run") else run(each) for each in content)
    return f'<p paraPrIDRef="{shape}">{"".join(runs)}</p>'


def inside(name, content, attributes=""):
    return f"<{name} {attributes}><subList>{content}</subList></{name}>"


def tc(content, row, column, across=1, width=1000):
    place = f'<cellAddr rowAddr="{row}" colAddr="{column}"/><cellSpan colSpan="{across}" rowSpan="1"/>'
    return f'<tc><subList>{p(content)}</subList>{place}<cellSz width="{width}"/></tc>'


def tbl(*lines, caption=""):
    return f"<tbl>{caption}{''.join(f'<tr>{line}</tr>' for line in lines)}</tbl>"


def grid(*lines, caption=""):
    cells = ([tc(text, row, column) for column, text in enumerate(line)] for row, line in enumerate(lines))
    return tbl(*map("".join, cells), caption=caption)


@pytest.fixture(scope="module")
def saved():
    """One document as python-hwpx saves it, by the format's name."""
    document = HwpxDocument.new()
    document.add_paragraph("마을별 인구")
    table = document.add_table(4, 3)
    table.merge_cells(0, 0, 1, 0)
    table.merge_cells(0, 1, 0, 2)
    cells = {
        (0, 0): "마을",
        (0, 1): "인구",
        (1, 1): "2019",
        (1, 2): "2020",
        (2, 0): "가람리",
        (2, 1): "1,200",
    }
    for (row, column), text in (cells | {(2, 2): "1,250", (3, 0): "나루리", (3, 2): "340"}).items():
        table.set_cell_text(row, column, text)
    document.add_paragraph("합계 1,590").add_footnote("잠정치")
    return {name: document.to_bytes(format=name) for name in ("hwp", "hwpx")}


@pytest.mark.parametrize("content_type", ["application/octet-stream", "application/x-hwp", "text/html"])
@pytest.mark.parametrize("name", ["hwp", "hwpx"])
def test_both_formats_are_known_by_their_bytes_and_read_alike(saved, name, content_type):
    assert read(saved[name], content_type) == (
        "마을별 인구\n\n| 마을 | 인구 | 인구 |\n| 마을 | 2019 | 2020 |\n|---|---|---|\n"
        "| 가람리 | 1,200 | 1,250 |\n| 나루리 | | 340 |\n\n합계 1,590[1]\n[1] 잠정치"
    )


def test_sections_come_in_the_order_of_their_numbers():
    assert read(hwpx(*(p(str(number)) for number in range(12)))).split() == list(map(str, range(12)))


def test_borders_that_do_not_quite_meet_make_no_column():
    header = tc("마을", 0, 0) + tc("2019", 0, 1, across=2) + tc("2020", 0, 3)
    values = tc("가람리", 1, 0) + tc("41", 1, 1, width=950) + tc("55", 1, 2, across=2, width=1050)
    assert rows(read(hwpx(p(tbl(header, values))))) == ["마을 | 2019 | 2020", "가람리 | 41 | 55"]


def test_a_table_has_its_caption_and_its_inner_table():
    number = (
        '<ctrl><autoNum num="3" numType="TABLE"><autoNumFormat type="DIGIT" suffixChar="."/></autoNum></ctrl>'
    )
    caption = inside("caption", p("표 ", number, " 선박"), 'side="TOP"')
    inner = grid(["종류", "척"], ["어선", "4"])
    text = read(hwpx(p("앞", grid(["마을", "선박"], ["가람리", inner], caption=caption), "뒤")))
    assert text.startswith("앞\n표 3. 선박\n\n| 마을") and text.endswith("\n뒤")
    assert rows(text) == ["마을 | 선박", "가람리 | (inner table 1, below)", "종류 | 척", "어선 | 4"]


LINK = (
    '<ctrl><fieldBegin id="7" type="HYPERLINK"><parameters>'
    '<stringParam name="Command">https\\://example.org/a;1;0;0;</stringParam></parameters></fieldBegin></ctrl>'
)
ENDNOTE = inside("endNote", p("끝"), 'number="2"')
PAGE = '<ctrl><autoNum num="9" numType="PAGE"/></ctrl>'


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (["412", run("3)", "sup")], "412^3)"),
        (["412", run("3", "raised")], "412^3"),
        ([run("38", "struck"), "41"], "~~38~~41"),
        (["<t><deleteBegin/>3</t>", "<t>8<deleteEnd/><insertBegin/>41<insertEnd/></t>"], "41"),
        (["4", f"<ctrl>{inside('hiddenComment', p('38'))}</ctrl>", "1"], "41"),
        (["<t>1<tab/>2<fwSpace/>3<lineBreak/>4</t>"], "1 2 3\n4"),
        (["412", f"<ctrl>{ENDNOTE}</ctrl>"], "412[미주 2]\n[미주 2] 끝"),
        (["4", f"<container><rect>{inside('drawText', p('55'))}</rect></container>", "1"], "41\n55"),
        ([f"<pic><shapeComment>a.bmp</shapeComment>{inside('caption', p('지도'))}</pic>"], "지도"),
        (["2", "<equation><script>1 over 2</script></equation>"], "2 (equation: 1 over 2)"),
        (['<compose composeText="21"/>', "5"], "(21) 5"),
        (
            ['<checkBtn caption="예" value="CHECKED"/><checkBtn caption="아니요" value="UNCHECKED"/>'],
            "☒ 예 ☐ 아니요",
        ),
        (["\U000f02b2 \uf0fe"], "② ☑"),
        (["<switch><case><chart/></case><default><ole/></default></switch>"], "(chart, not read)"),
        (
            [LINK, "누리집", '<ctrl><fieldEnd beginIDRef="7"/></ctrl>', " 끝"],
            "[누리집](https://example.org/a) 끝",
        ),
        ([f"<ctrl>{inside('footer', p(PAGE, '쪽'))}</ctrl>", "41"], "41\n\n# Page headers and footers\n#쪽"),
    ],
    ids=range(16),
)
def test_text_is_given_as_the_page_shows_it(content, text):
    assert read(hwpx(p(*content))) == text


def test_paragraphs_have_their_automatic_numbers():
    body = p('<secPr outlineShapeIDRef="2"/>', "총칙", shape="outline")
    body += "".join(p("글", shape=shape) for shape in ("0", "1", "1", "2", "0", "1", "bullet"))
    assert read(hwpx(body)) == "# 제I장 총칙\n1. 글\n가) 글\n나) 글\n1.2.3. 글\n2. 글\n가) 글\n☑ 글"


@pytest.mark.parametrize(
    ("flag", "message"), [(2, "needs a password"), (4, "locked for distribution"), (16, "DRM")]
)
def test_a_locked_hwp_file_is_refused_by_name(saved, flag, message):
    streams = dict(read_all_streams(CompoundFile(saved["hwp"])))
    header = bytearray(streams["FileHeader"])
    header[36] |= flag
    streams["FileHeader"] = bytes(header)
    with pytest.raises(PageError, match=f"The HWP file .*{message}"):
        read(build_compound_file(list(streams.items())))


def test_other_files_that_cannot_be_read_are_refused_by_name(saved):
    locked = hwpx("", manifest="<manifest><file-entry><encryption-data/></file-entry></manifest>")
    for body, message in [
        (locked, "HWPX file .* needs a password"),
        (b"HWP Document File V3.00 \x1a\x01\x02\x03\x04\x05" + bytes(200), "HWP file of version 3"),
        (saved["hwp"].replace("DocInfo".encode("utf-16-le"), bytes(14)), "HWP file .* may be damaged"),
    ]:
        with pytest.raises(PageError, match=message):
            read(body)
