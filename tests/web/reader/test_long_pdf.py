"""A PDF that is too long to read whole gives its first pages."""

from inspect_widesearch.web.reader.documents import read_page
from inspect_widesearch.web.reader.finding import find_in
from inspect_widesearch.web.reader.pdf import document
from support.pages import URL, pdf

TOWNS = pdf(*([(20, 300, town)] for town in ("Alder", "Birch", "Cedar")))


def read():
    return read_page(TOWNS, "application/pdf", URL)


def test_the_pages_past_the_limit_are_left_out_under_a_note_that_find_repeats(monkeypatch):
    monkeypatch.setattr(document, "MAX_PAGES", 2)
    note, _, pages = read().partition("\n\n")
    assert "after page 2 are left out" in note
    assert pages == "## Page 1\nAlder\n\n## Page 2\nBirch"
    assert find_in(read(), "cedar").startswith(f"{note}\nNo passage")


def test_a_pdf_of_just_the_most_pages_has_no_note(monkeypatch):
    monkeypatch.setattr(document, "MAX_PAGES", 3)
    assert read().startswith("## Page 1") and read().endswith("Cedar")


def test_the_pages_that_were_read_in_time_are_kept(monkeypatch):
    monkeypatch.setattr(document, "cpu_seconds_for", lambda size: -1)
    assert "after page 1 are left out" in read() and read().endswith("Alder")
