"""The page on paper, and its tables in LaTeX and in CSV."""

import csv
import io
import re
import shutil
import subprocess
from itertools import combinations

import pypdfium2
import pytest
from pypdf import PdfReader

from support.reports import copied, open_trial

pytestmark = pytest.mark.browser

MARGIN = 32
"""The page's margin of 12 mm is 34 points."""


def overlap(a, b):
    width = min(a[2], b[2]) - max(a[0], b[0])
    height = min(a[3], b[3]) - max(a[1], b[1])
    return width > 2 and height > 2


def test_six_runs_print_on_a4_with_no_text_over_another_or_off_the_sheet(visit):
    page = visit("crowded")
    texts = []
    for sheet in pypdfium2.PdfDocument(page.pdf(format="A4")):
        text = sheet.get_textpage()
        texts.append(text.get_text_range())
        width, height = sheet.get_size()
        boxes = [text.get_rect(n) for n in range(text.count_rects())]
        outside = [
            box
            for box in boxes
            if min(box[:2]) < MARGIN or box[2] > width - MARGIN or box[3] > height - MARGIN
        ]
        assert [text.get_text_bounded(*box) for box in outside] == []
        assert [text.get_text_bounded(*a) for a, b in combinations(boxes, 2) if overlap(a, b)] == []
    # A chart's title is on the sheet where the chart starts, and each category is printed once.
    assert ["kind-00 (" in text for text in texts if "By category" in text] == [True]
    assert re.findall(r"kind-(\d\d) \(", " ".join(texts)) == [f"{n:02}" for n in range(12)]

    # Chromium would shrink a page that is too wide, so the PDF alone does not show one.
    page.set_viewport_size({"width": 703, "height": 1000})
    page.emulate_media(media="print")
    try:
        too_wide = "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth + 1).map(b => b.innerText)"
        assert page.locator(".scroll, body").evaluate_all(too_wide) == []
    finally:
        page.emulate_media(media="screen")


def compiled(tables, folder):
    """Compile the tables in a standard article, check that they fit its pages, and return its text."""
    document = "\n".join([r"\documentclass{article}\begin{document}", *tables, r"\end{document}"])
    (folder / "paper.tex").write_text(document, "utf-8")
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=folder, capture_output=True, text=True)
    assert (done.returncode, re.findall(r"Overfull \\[hv]box.*", done.stdout)) == (0, []), done.stdout
    return "".join(sheet.extract_text() for sheet in PdfReader(folder / "paper.pdf").pages)


needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")


@needs_latex
@pytest.mark.parametrize(("name", "words"), [("troubled", "5 of 7"), ("crowded", "12 of 12")])
def test_every_table_in_latex_fits_a_standard_article_and_keeps_its_two_hyphens(visit, tmp_path, name, words):
    page = visit(name)
    page.locator("summary", has_text="Each scope").click()
    text = compiled(
        [copied(button) for button in page.locator('[data-copy="LaTeX"]:visible').all()], tmp_path
    )
    assert "--output" in text and words in text


@needs_latex
def test_a_long_answer_with_a_cell_taller_than_a_page_is_whole_in_latex(visit, tmp_path):
    page = visit()
    open_trial(page, "posts")
    text = compiled([copied(page.locator("#viewer").get_by_role("button", name="LaTeX"))], tmp_path)
    assert "Post 399" in text
    assert text.count("Una") == 399 + 1200


def as_csv(page, table):
    box = page.locator(".scroll", has=page.get_by_role("table", name=table, exact=True)).first
    return list(
        csv.DictReader(io.StringIO(copied(box.locator("+ .tools").get_by_role("button", name="CSV"))))
    )


def test_csv_has_the_number_behind_a_rounded_figure_and_its_unit_in_the_heading(visit):
    page = visit("crowded")
    shown = page.locator(".leaderboard tbody tr").first.inner_text()
    assert "1.34k" in shown and "16.7%" in shown
    row = as_csv(page, "Leaderboard")[0]
    assert row["Tokens per trial"] == "1342"
    assert float(row["Leak flagged (%)"]) == pytest.approx(100 / 6, abs=0.05)
    assert (row["Trials scored"], row["Trials scored out of"]) == ("12", "12")
    flags = [cell for task in as_csv(page, "Tasks") for name, cell in task.items() if "leak flag" in name]
    assert flags == ["1"] * 2 * 6 + ["0"] * 10 * 6


@pytest.mark.parametrize("name", ["open", "troubled", "sources"])
def test_in_csv_every_column_of_figures_holds_only_numbers(visit, name):
    page = visit(name)
    for summary in page.locator("summary:visible", has_text="Each scope").all():
        summary.click()
    for box in page.locator(".scroll:visible").all():
        text = copied(box.locator("+ .tools").get_by_role("button", name="CSV"))
        text_columns = box.locator("thead th.text:not(.uncopied)").count()
        _, *rows = csv.reader(io.StringIO(text))
        columns = zip(*rows, strict=True)
        others = [cells for cells in columns if not all(re.fullmatch(r"(-?\d+(\.\d+)?)?", c) for c in cells)]
        assert len(others) <= text_columns, others
