"""A PDF's text, page by page."""

from contextlib import closing

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.reader.pdf.layout import text_of
from inspect_widesearch.web.reader.pdf.pages import Page, pages_of

SCANNED = "(This page is a scan or a picture. Words in the image cannot be read.)"
RECOGNISED = "(This page is a scan. Its text was recognised by a program, and may have errors.)"
GARBLED = "(A font on this page does not say which characters it draws, so the text may be garbled.)"
DAMAGED = "(This page is damaged, and cannot be read.)"

_STAMP = 200
"""A scan may bear this many characters of real text, such as a page number or a library's stamp."""


def read_pdf(body: bytes) -> str:
    with closing(pages_of(body)) as read:
        pages = [(_note(page), text_of(page)) if page else (DAMAGED, "") for page in read]
    if not any(text for _, text in pages):
        why = "It is a scan" if any(note == SCANNED for note, _ in pages) else "It may be a scan or a drawing"
        raise PageError(f"The PDF has no text. {why}.", "unreadable")
    return "\n\n".join(
        "\n".join(filter(None, (f"## Page {number}", note, "\n" * text.startswith("|") + text)))
        for number, (note, text) in enumerate(pages, 1)
    )


def _note(page: Page) -> str:
    if page.pictured > 0.5 and page.has_invisible_text:
        return RECOGNISED
    if page.pictured > (0.5 if page.glyphs else 0.1) and len(page.glyphs) < _STAMP:
        return SCANNED
    return GARBLED if 4 * page.unnamed > sum(bool(glyph.space) for glyph in page.glyphs) else ""
