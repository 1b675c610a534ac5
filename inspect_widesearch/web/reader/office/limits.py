"""Refuses Word files that are too large. A small file can unpack to gigabytes."""

import zipfile

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.reader.source import Source

MAX_WORD_BYTES = 10_000_000
"""Mammoth takes some 80 bytes of memory for each byte of a Word file's XML."""

_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".emf", ".wmf", ".odttf", ".bin")


def _too_large(what: str) -> PageError:
    return PageError(f"It is too large to read: {what}. Download it and open it with Python.", "too_large")


def archive_within(source: Source, limit: int) -> zipfile.ZipFile:
    """Return the file as a ZIP archive, or raise PageError if it unpacks to more than `limit` bytes.

    Pictures, fonts and embedded objects do not count, since they are never unpacked.
    """
    assert source.archive
    members = [each for each in source.archive.infolist() if not each.filename.lower().endswith(_MEDIA)]
    if sum(each.file_size for each in members) > limit:
        raise _too_large(f"it unpacks to over {limit:,} bytes")
    return source.archive
