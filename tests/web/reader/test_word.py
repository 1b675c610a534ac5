import io

import docx
import pytest
from PIL import Image

from inspect_widesearch.web.reader.documents import read_page
from support.pages import URL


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
