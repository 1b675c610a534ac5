"""Turns a PDF into Markdown. PDFium parses the file, and these modules arrange its characters.

`pages` gets characters and drawn lines from PDFium. `words` joins the characters into words, lines and
phrases, and `rules` joins the drawn lines into rules, which are the borders of tables. `grids` reads the
tables whose cells have such borders, and `columns` reads those that are only aligned. `layout` puts a page in
reading order, and `document` joins the pages.

Positions are in points, with y growing downwards.
"""

from inspect_widesearch.web.reader.source import Source


def matches(source: Source) -> bool:
    return source.body.startswith(b"%PDF-") or ("pdf" in source.media_type and b"%PDF-" in source.body[:1024])


def read(source: Source) -> str:
    from inspect_widesearch.web.reader.pdf.document import read_pdf

    return read_pdf(source.body)
