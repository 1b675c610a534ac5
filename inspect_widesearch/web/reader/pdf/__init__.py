"""PDFs as Markdown. PDFium parses the file, and these modules arrange its characters."""

from inspect_widesearch.web.reader.source import Source


def matches(source: Source) -> bool:
    return source.body.startswith(b"%PDF-") or ("pdf" in source.media_type and b"%PDF-" in source.body[:1024])


def read(source: Source) -> str:
    from inspect_widesearch.web.reader.pdf.document import read_pdf

    return read_pdf(source.body)
