"""Reads Word files (docx) as their pages show them."""

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.reader.office import ole
from inspect_widesearch.web.reader.office.prose.paragraphs import as_text
from inspect_widesearch.web.reader.office.word.body import Document
from inspect_widesearch.web.reader.office.word.package import Package, holds_document
from inspect_widesearch.web.reader.source import Source


def matches(source: Source) -> bool:
    if source.archive is not None:
        return holds_document(source.archive)
    return ole.has_stream(source.body, "WordDocument")


def read(source: Source) -> str:
    if ole.has_stream(source.body, "EncryptedPackage"):
        raise PageError("The Word file cannot be read: it needs a password.")
    if source.archive is None:
        raise PageError(
            "It is a Word 97-2003 file (.doc), which cannot be read. Look for a docx, PDF or HTML copy."
        )
    document = Document(Package(source.archive))
    return as_text(document.body(), document.margins(), source.url)
