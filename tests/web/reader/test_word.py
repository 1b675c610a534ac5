import io
import zipfile

import docx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from hwpx.hwp5.cfb import build_compound_file
from PIL import Image

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.reader.documents import read_page
from support.pages import URL, rows


def read(body, content_type="application/octet-stream"):
    return read_page(body, content_type, URL)


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def test_a_word_file_gives_its_headings_superscripts_and_merged_cells():
    document = docx.Document()
    document.add_heading("渡船", 2)
    document.add_paragraph("120").add_run("3").font.superscript = True
    table = document.add_table(3, 2)
    table.cell(1, 0).merge(table.cell(2, 0))
    for place, text in {(0, 0): "Town", (0, 1): "Boats", (1, 0): "Alder", (1, 1): "41", (2, 1): "17"}.items():
        table.cell(*place).text = text
    assert read(saved(document), "text/plain") == (
        "## 渡船\n120^3\n\n| Town | Boats |\n|---|---|\n| Alder | 41 |\n| Alder | 17 |"
    )


@pytest.mark.parametrize(
    ("heights", "text"), [((0, 8), "120^3"), ((0, -4), "120_3"), ((6, 6), "1203"), ((0, 1), "1203")]
)
def test_a_run_that_is_shifted_from_its_line_does_not_join_its_number(heights, text):
    paragraph = (document := docx.Document()).add_paragraph()
    for words, height in zip(("120", "3"), heights, strict=True):
        position = docx.oxml.OxmlElement("w:position", {docx.oxml.ns.qn("w:val"): str(height)})
        paragraph.add_run(words).element.get_or_add_rPr().append(position)
    assert read(saved(document)) == text


def test_a_typed_footnote_mark_does_not_join_its_number_and_a_picture_is_not_needed():
    document = docx.Document()
    style = document.styles.add_style("footnote reference", docx.enum.style.WD_STYLE_TYPE.CHARACTER)
    document.add_paragraph("120").add_run("3", style)
    Image.new("L", (8, 8)).save(picture := io.BytesIO(), "png")
    document.add_picture(picture)
    assert read(saved(document)) == "120^3"


RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
NAMESPACES = (
    f"{docx.oxml.ns.nsdecls('w', 'r', 'm', 'wp', 'a', 'c', 'w14')} "
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:v="urn:schemas-microsoft-com:vml" xmlns:o="urn:schemas-microsoft-com:office:office"'
)


def word(body, **parts):
    """A Word file with this XML in its body, and in parts such as `styles`. A part's name is also its id."""
    links = '<Relationship Id="link" Target="https://example.org/a" TargetMode="External"/>'
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(
            "word/document.xml", f"<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>"
        )
        for name, xml in parts.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {NAMESPACES}>{xml}</w:{name}>")
            links += f'<Relationship Id="{name}" Type="{RELATIONSHIPS}/{name}" Target="{name}.xml"/>'
        archive.writestr("word/_rels/document.xml.rels", f"<Relationships>{links}</Relationships>")
    return file.getvalue()


def tags(**values):
    return "".join(f'<w:{name} w:val="{value}"/>' for name, value in values.items())


def run(text, **settings):
    return f"<w:r><w:rPr>{tags(**settings)}</w:rPr><w:t>{text}</w:t></w:r>"


def p(*content, settings=""):
    runs = (each if each.startswith("<") else run(each) for each in content)
    return f"<w:p><w:pPr>{settings}</w:pPr>{''.join(runs)}</w:p>"


def tc(content, **settings):
    return f"<w:tc><w:tcPr>{tags(**settings)}</w:tcPr>{content if '<' in content else p(content)}</w:tc>"


def tr(*cells, **settings):
    content = "".join(each if each.startswith(("<w:tc>", "<w:sdt>")) else tc(each) for each in cells)
    return f"<w:tr><w:trPr>{tags(**settings)}</w:trPr>{content}</w:tr>"


def tbl(*content, widths=()):
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return f"<w:tbl><w:tblGrid>{grid}</w:tblGrid>{''.join(content)}</w:tbl>"


def sdt(content, settings=""):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def style(name, content):
    return f'<w:style w:styleId="{name}">{tags(name=name)}{content}</w:style>'


def mark(kind, content=""):
    return f'<w:r><w:fldChar w:fldCharType="{kind}">{content}</w:fldChar></w:r>'


def code(instruction):
    return f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"


def field(instruction, result="", form=""):
    shown = mark("separate") + run(result) if result else ""
    return mark("begin", f"<w:ffData>{form}</w:ffData>") + code(instruction) + shown + mark("end")


def item(text, level=0, num=1, settings=""):
    return p(text, settings=f"<w:numPr>{tags(ilvl=level, numId=num)}</w:numPr>{settings}")


def lvl(level, text, numFmt="decimal", start=1, **more):
    return f'<w:lvl w:ilvl="{level}">{tags(start=start, numFmt=numFmt, lvlText=text, **more)}</w:lvl>'


def num(number, overrides="", definition=0):
    return f'<w:num w:numId="{number}">{tags(abstractNumId=definition)}{overrides}</w:num>'


def numbering(*levels):
    return f'<w:abstractNum w:abstractNumId="0">{"".join(levels)}</w:abstractNum>{num(1)}'


HEADER = tr("Town", "2019", "2020")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (tr("41", "55", gridBefore=1), ["| 41 | 55"]),
        (tr("Alder", "41", gridAfter=1), ["Alder | 41 |"]),
        (tr(tc("41", gridSpan=2), gridBefore=1), ["| 41 | 41"]),
        (sdt(tr("Alder", sdt(tc("41")), "55")), ["Alder | 41 | 55"]),
        (tr("Alder", tc("41", hMerge="restart"), tc("9", hMerge="continue")), ["Alder | 41 | 41"]),
        (tr("Old", "1", "2", **{"del": 1}) + tr("Alder", "41", "55"), ["Alder | 41 | 55"]),
        (
            tr("Alder", tc("41", vMerge="restart"), "55") + tr(tc("9", vMerge="continue"), "7", gridBefore=1),
            ["Alder | 41 | 55", "| 41 | 7"],
        ),
        (tr("Alder", tc("41", vMerge="continue"), "55"), ["Alder | 41 | 55"]),
    ],
    ids=[
        "late",
        "short",
        "late-span",
        "controls",
        "old-merge",
        "deleted",
        "late-merge",
        "merge-with-nothing",
    ],
)
def test_a_value_stays_under_its_heading(body, expected):
    assert rows(read(word(tbl(HEADER, body)))) == ["Town | 2019 | 2020", *expected]


def test_borders_that_do_not_quite_meet_make_no_column():
    header = tr("Town", tc("2019", gridSpan=2), "2020")
    table = tbl(header, tr("Alder", "41", tc("55", gridSpan=2)), widths=(2000, 1900, 100, 2000))
    assert rows(read(word(table))) == ["Town | 2019 | 2020", "Alder | 41 | 55"]


def test_a_table_in_a_cell_follows_the_outer_table():
    inner = tbl(tr("Kind", "Boats"), tr("Sail", "4"))
    text = read(word(tbl(tr("Town", "Fleet"), tr("Alder", inner))))
    assert rows(text) == ["Town | Fleet", "Alder | (inner table 1, below)", "Kind | Boats", "Sail | 4"]


HIDING = (
    style("Secret", "<w:rPr><w:vanish/></w:rPr>")
    + style("Derived", tags(basedOn="Secret"))
    + style("Raised", f"<w:rPr>{tags(vertAlign='superscript')}</w:rPr>")
    + style("Loop", tags(basedOn="Loop"))
)


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (p(run("38", vanish=1), "41"), "41"),
        (p(run("38", rStyle="Derived"), run("41", rStyle="Loop")), "41"),
        (p("38", run("41", vanish=0), settings=tags(pStyle="Secret")), "41"),
        (p("38", run("41", rStyle="Secret"), settings=tags(pStyle="Secret")), "41"),
        (p(f"<w:del>{run('38')}</w:del><w:ins>{run('41')}</w:ins>"), "41"),
        (p(f"<w:moveFrom>{run('38')}</w:moveFrom><w:moveTo>{run('41')}</w:moveTo>"), "41"),
        (p("4", settings="<w:rPr><w:del/></w:rPr>") + p("1"), "41"),
        (p(run("38", strike=1), "41"), "~~38~~41"),
        (p("41", run("2", rStyle="Raised")), "41^2"),
        (p("10", run("-", vertAlign="superscript"), run("3", vertAlign="superscript")), "10^-3"),
        (p("<w:r><w:t>1</w:t><w:noBreakHyphen/><w:t>2</w:t><w:br/><w:t>3</w:t></w:r>"), "1-2\n3"),
        (p("&lt;b&gt;1 &amp;lt; 2"), "<b>1 &lt; 2"),
        (p("Boats", settings=tags(outlineLvl=1)), "## Boats"),
        (
            p(f"<w:r><w:ruby><w:rt>{run('han')}</w:rt><w:rubyBase>{run('漢')}</w:rubyBase></w:ruby></w:r>"),
            "漢(han)",
        ),
    ],
    ids=range(14),
)
def test_text_is_given_as_the_page_shows_it(body, text):
    assert read(word(body, styles=HIDING)) == text


def lines(body, **parts):
    return read(word(body, **parts)).split("\n")


@pytest.mark.parametrize(
    ("number_format", "start", "label"),
    [
        ("decimalZero", 7, "07"),
        ("upperRoman", 1994, "MCMXCIV"),
        ("lowerLetter", 28, "bb"),
        ("ordinal", 112, "112th"),
        ("decimalEnclosedCircle", 20, "⑳"),
        ("decimalEnclosedCircle", 21, "21"),
        ("ganada", 3, "다"),
        ("koreanCounting", 21, "이십일"),
        ("chineseCounting", 12, "十二"),
        ("chineseCountingThousand", 101, "一百零一"),
        ("chineseCountingThousand", 110, "一百一十"),
        ("japaneseCounting", 110, "百十"),
        ("ideographDigital", 10, "一〇"),
        ("thaiCounting", 5, "5"),
    ],
)
def test_an_automatic_number_has_its_format(number_format, start, label):
    assert lines(item("a"), numbering=numbering(lvl(0, "(%1)", number_format, start))) == [f"({label}) a"]


@pytest.mark.parametrize(
    ("inner", "levels", "labels"),
    [
        ({}, [0, 1, 1, 0, 1], "I I.1 I.2 II II.1"),
        ({}, [1, 0], "I.1 II"),
        ({"lvlRestart": 0}, [0, 1, 0, 1], "I I.1 II II.2"),
        ({"isLgl": 1}, [0, 1], "I 1.1"),
    ],
)
def test_a_list_counts_each_level(inner, levels, labels):
    definition = numbering(lvl(0, "%1", "upperRoman"), lvl(1, "%1.%2", **inner))
    assert lines("".join(item("", level) for level in levels), numbering=definition) == labels.split()


def test_a_list_goes_on_until_it_is_restarted():
    restart = f'<w:lvlOverride w:ilvl="0">{tags(startOverride=7)}</w:lvlOverride>'
    letters = f'<w:lvlOverride w:ilvl="0">{lvl(0, "%1)", "lowerLetter")}</w:lvlOverride>'
    definition = numbering(lvl(0, "%1.")) + num(2, letters) + num(3, restart)
    body = item("a") + p("b") + item("c", num=2) + item("d", num=3) + item("e", num=3)
    assert lines(body, numbering=definition) == ["1. a", "b", "b) c", "7. d", "8. e"]


def test_a_style_numbers_its_paragraphs_unless_one_opts_out():
    listed = f"<w:pPr><w:numPr>{tags(numId=1)}</w:numPr></w:pPr>"
    styles = style("Part", listed) + style("Clause", tags(basedOn="Part")) + style("Law", listed)
    definition = numbering(
        lvl(0, "第%1章", "chineseCounting", suff="nothing"), lvl(1, "%1-%2", pStyle="Clause")
    )
    definition += (
        f'<w:abstractNum w:abstractNumId="1">{tags(numStyleLink="Law")}</w:abstractNum>{num(2, definition=1)}'
    )
    body = p("总则", settings=tags(pStyle="Part")) + p("a", settings=tags(pStyle="Clause"))
    body += item("b", num=0, settings=tags(pStyle="Part")) + item("附则", num=2)
    assert lines(body, numbering=definition, styles=styles) == ["第一章总则", "一-1 a", "b", "第二章附则"]


def test_a_number_that_is_not_shown_is_not_counted():
    table = tbl(
        tr("No.", "Town"),
        tr(tc(item(""), vMerge="restart"), "Alder"),
        tr(tc(item(""), vMerge="continue"), "Birch"),
        tr(item(""), "Old", **{"del": 1}),
        tr(item("", settings="<w:rPr><w:vanish/></w:rPr>"), p(run("Hidden", vanish=1))),
        tr(item(""), "Cedar"),
    )
    text = read(word(table, numbering=numbering(lvl(0, "%1"))))
    assert rows(text)[1:] == ["1 | Alder", "1 | Birch", "2 | Cedar"]


def test_a_label_does_not_join_a_number_and_a_bullet_that_is_a_tick_is_kept():
    ticked = lvl(2, "\uf0fe", "bullet").replace(
        "</w:lvl>", '<w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr></w:lvl>'
    )
    definition = numbering(lvl(0, "%1.", suff="nothing"), lvl(1, "o", "bullet"), ticked)
    assert lines(item("5 km") + item("a", 1) + item("b", 2), numbering=definition) == [
        "1. 5 km",
        "  - a",
        "☑ b",
    ]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (sdt(run("☑"), '<w14:checkbox><w14:checked w14:val="1"/></w14:checkbox>'), "☑"),
        (sdt("", '<w14:checkbox><w14:checked w14:val="1"/></w14:checkbox>'), "☒"),
        (field("FORMCHECKBOX", form=f"<w:checkBox>{tags(default=0)}<w:checked/></w:checkBox>"), "☒"),
        (field("FORMCHECKBOX", form=f"<w:checkBox>{tags(default=1, checked=0)}</w:checkBox>"), "☐"),
        (field("FORMCHECKBOX", form=f"<w:checkBox>{tags(default=1)}</w:checkBox>"), "☒"),
        (
            '<w:r><w:sym w:font="Wingdings" w:char="F0A8"/><w:sym w:font="Wingdings 2" w:char="0052"/></w:r>',
            "☐☑",
        ),
        ('<w:r><w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr><w:t>þü</w:t></w:r>', "☑✓"),
        ('<w:r><w:sym w:font="Symbol" w:char="F02D"/><w:t>5</w:t></w:r>', "−5"),
        (
            field(
                "FORMDROPDOWN",
                form=f"<w:ddList>{tags(result=1, listEntry='a')}{tags(listEntry='b')}</w:ddList>",
            ),
            "b",
        ),
        (field("=SUM(ABOVE) \\# 0", "48"), "48"),
        (f'<w:fldSimple w:instr="SEQ Table">{run("3")}</w:fldSimple>', "3"),
        (
            mark("begin") + code("IF ") + field("REF a", "9") + mark("separate") + run("41") + mark("end"),
            "41",
        ),
        (field('SYMBOL 177 \\f "Symbol"'), "±"),
        (run("4") + field("eq \\f(1,2)"), "4 (equation: \\f(1,2))"),
        (field('HYPERLINK "https://example.org/b"', "b") + run(" c"), "[b](https://example.org/b) c"),
        (f'<w:hyperlink r:id="link">{run("a")}</w:hyperlink>', "[a](https://example.org/a)"),
    ],
    ids=range(16),
)
def test_boxes_symbols_and_fields_give_what_they_show(content, text):
    assert read(word(p(content))) == text


def test_a_field_that_never_ends_hides_nothing_after_its_paragraph():
    assert read(word(p(mark("begin"), code("REF a")) + p("41"))) == "41"


def math(name, **parts):
    texts = (f"<m:{part}><m:r><m:t>{text}</m:t></m:r></m:{part}>" for part, text in parts.items())
    return f"<m:{name}>{''.join(texts)}</m:{name}>"


@pytest.mark.parametrize(
    ("equation", "text"),
    [
        ("<m:r><m:t>2</m:t></m:r>" + math("f", num="1", den="2"), "2 1/2"),
        (math("f", num="a+b", den="2c"), "(a+b)/(2c)"),
        (math("sSup", e="10", sup="3") + "<m:r><m:t>5</m:t></m:r>", "10^3 5"),
        (math("rad", deg="", e="2"), "√2"),
        (math("rad", deg="3", e="8"), "root(3, 8)"),
        (math("nary", sub="0", sup="n+1", e="x"), "∫_0^(n+1) x"),
        (math("d", e="x"), "(x)"),
        (f"<m:m>{math('mr', e='1')}{math('mr', e='2')}</m:m>", "[1; 2]"),
    ],
    ids=range(8),
)
def test_an_equation_is_written_on_one_line(equation, text):
    assert read(word(p("4", f"<m:oMath>{equation}</m:oMath>", "7"))) == f"4 {text} 7"


def test_a_note_has_a_mark_that_joins_no_number():
    body = p(
        "412", '<w:r><w:footnoteReference w:id="5"/></w:r>', "7", '<w:r><w:endnoteReference w:id="2"/></w:r>'
    )
    body += p("9", '<w:r><w:footnoteReference w:customMarkFollows="1" w:id="6"/><w:t>8</w:t></w:r>')
    footnotes = (
        f'<w:footnote w:id="6">{p("8 Typed")}</w:footnote><w:footnote w:id="5">{p("Guessed")}</w:footnote>'
    )
    found = lines(body, footnotes=footnotes, endnotes=f'<w:endnote w:id="2">{p("Late")}</w:endnote>')
    assert found == ["412[1]7[i]", "9^8", "[1] Guessed", "8 Typed", "[i] Late"]


def test_a_text_box_is_read_once_and_after_its_paragraph():
    box = f"<w:txbxContent>{p('55')}</w:txbxContent>"
    copies = f"<mc:Choice><w:drawing><wp:anchor>{box}</wp:anchor></w:drawing></mc:Choice>"
    copies += f"<mc:Fallback><w:pict><v:shape>{box}</v:shape></w:pict></mc:Fallback>"
    hidden = f'<w:r><w:drawing><wp:anchor><wp:docPr hidden="1"/>{box}</wp:anchor></w:drawing></w:r>'
    assert lines(p("4", f"<w:r><mc:AlternateContent>{copies}</mc:AlternateContent></w:r>", hidden, "1")) == [
        "41",
        "55",
    ]


def test_what_cannot_be_read_leaves_a_mark():
    chart = p("<w:r><w:drawing><wp:inline><c:chart/></wp:inline></w:drawing></w:r>")
    equation = p('<w:r><w:object><o:OLEObject ProgID="Equation.DSMT4"/></w:object></w:r>')
    assert lines(chart + equation) == ["(chart, not read)", "(equation, not read)"]


def test_a_header_that_is_shown_comes_once_at_the_end():
    references = (
        '<w:headerReference w:type="default" r:id="hdr"/><w:footerReference w:type="first" r:id="ftr"/>'
    )
    section = f"<w:sectPr>{references}</w:sectPr>"
    header = p("In tons, page ", field("PAGE", "7"))
    found = lines(p("41", settings=section) + section, hdr=header, ftr=p("Draft"))
    assert found == ["41", "", "# Page headers and footers", "In tons, page #"]


@pytest.mark.parametrize(
    "file",
    [
        "<meta charset=gbk><p>渡船 41".encode("gbk"),
        b"MIME-Version: 1.0\nContent-Type: multipart/related; boundary=x\n\n--x\n"
        b"Content-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n"
        b"<p>=E6=B8=A1=E8=88=B9 4=\n1</p>\n--x--\n",
        word(p("渡船 41")),
    ],
    ids=["html", "mht", "docx"],
)
def test_a_file_that_word_merges_in_is_read(file):
    document = docx.Document()
    part = Part(PackURI("/word/chunk.bin"), "application/octet-stream", file)
    part_id = document.part.relate_to(part, f"{RELATIONSHIPS}/aFChunk")
    chunk = f'<w:altChunk {NAMESPACES} r:id="{part_id}"/>'
    document.element.body.insert(0, docx.oxml.parse_xml(chunk))
    assert read(saved(document)) == "渡船 41"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("document.xml", "document2.xml"),
        ("word/", "Text\\"),
        ("schemas.openxmlformats.org/wordprocessingml/2006/", "purl.oclc.org/ooxml/wordprocessingml/"),
    ],
)
def test_other_names_for_parts_and_namespaces_are_read(old, new):
    document = docx.Document()
    document.add_paragraph("Alder", "List Number")
    with (
        zipfile.ZipFile(io.BytesIO(saved(document))) as source,
        zipfile.ZipFile(file := io.BytesIO(), "w") as copy,
    ):
        for name in source.namelist():
            xml = source.read(name)
            if name.endswith(".rels") or old.startswith("schemas"):
                xml = xml.replace(old.encode(), new.encode())
            copy.writestr(name.replace(old, new), xml)
    assert read(file.getvalue()) == "1. Alder"


@pytest.mark.parametrize(
    ("streams", "message"),
    [
        (["WordDocument"], r"Word 97-2003 file \(.doc\)"),
        (["WordDocument", "EncryptedPackage"], "needs a password"),
    ],
)
def test_an_old_or_locked_file_is_refused_by_name(streams, message):
    with pytest.raises(PageError, match=message):
        read(build_compound_file([(name, b"\0" * 64) for name in streams]))
