"""Writes a PDF's text page by page, with a note on each page that may not be read rightly."""

import time
from contextlib import closing

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.reader.effort import CUT_SHORT, cpu_seconds_for
from inspect_widesearch.web.reader.pdf.layout import text_of
from inspect_widesearch.web.reader.pdf.pages import Page, Space, pages_of

SCANNED = "(This page is a scan or a picture. Words in the image cannot be read.)"
RECOGNISED = "(This page is a scan. Its text was recognised by a program, and may have errors.)"
GARBLED = "(A font on this page does not say which characters it draws, so the text may be garbled.)"
DAMAGED = "(This page is damaged, and cannot be read.)"

MAX_PAGES = 2000
_SHARE_OF_TIME = 0.85
"""No page is begun after this share of the time allowed, so that the pages before it are not lost."""
_STAMP = 200
"""A scan may bear this many characters of real text, such as a page number or a library's stamp."""


def read_pdf(body: bytes) -> str:
    deadline = time.thread_time() + _SHARE_OF_TIME * cpu_seconds_for(len(body))
    pages: list[tuple[str, str]] = []
    sections = []
    with closing(pages_of(body)) as read:
        for page in read:
            if pages and (len(pages) == MAX_PAGES or time.thread_time() > deadline):
                sections.append(_cut_short(len(pages)))
                break
            pages.append((_note(page), text_of(page)) if page else (DAMAGED, ""))
    if not any(text for _, text in pages):
        why = "It is a scan" if any(note == SCANNED for note, _ in pages) else "It may be a scan or a drawing"
        raise PageError(f"The PDF has no text. {why}.", "unreadable")
    for number, (note, text) in enumerate(pages, 1):
        if text.startswith("|"):
            text = f"\n{text}"  # A Markdown table needs an empty line above it.
        sections.append("\n".join(filter(None, (f"## Page {number}", note, text))))
    return "\n\n".join(sections)


def _cut_short(last_page: int) -> str:
    return (
        f"{CUT_SHORT} The pages after page {last_page:,} are left out. If you have a shell, download the "
        "file and read them with pdftotext.)"
    )


def _note(page: Page) -> str:
    """Return the warning that the model needs about this page's text, or "" if it needs none."""
    if page.image_share > 0.5 and page.has_invisible_text:
        return RECOGNISED
    share_of_a_scan = 0.5 if page.glyphs else 0.1
    if page.image_share > share_of_a_scan and len(page.glyphs) < _STAMP:
        return SCANNED
    words = sum(glyph.space != Space.NONE for glyph in page.glyphs)
    return GARBLED if page.unnamed_words > words / 4 else ""
