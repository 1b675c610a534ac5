"""Reads the files of Hancom's word processor Hangul, in which Korean agencies publish.

An HWPX file is a ZIP archive of XML. An HWP file (version 5) holds the same in binary records, and
python-hwpx turns those into the XML.
"""

import re
import zipfile

from lxml import etree

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.reader.office import ole
from inspect_widesearch.web.reader.office.hwp.body import Document
from inspect_widesearch.web.reader.office.hwp.header import Header
from inspect_widesearch.web.reader.office.prose.paragraphs import as_text
from inspect_widesearch.web.reader.source import Source

_SIGNATURE = b"HWP Document File"
"""A file of version 3 or older starts with this. One of version 5 has it inside its container."""
_SECTION = re.compile(r"Contents/section(\d+)\.xml", re.I)
_ADVICE = "Look for a PDF or HTML copy."
_LOCKS = {
    "hwp5-password": "needs a password",
    "hwp5-distribution": "is locked for distribution (배포용 문서)",
    "hwp5-drm": "is protected by DRM",
}


def matches(source: Source) -> bool:
    if source.archive is not None:
        return any(map(_SECTION.fullmatch, source.archive.namelist()))
    is_version_5 = ole.is_container(source.body) and _SIGNATURE in source.body
    return is_version_5 or source.body.startswith(_SIGNATURE + b" V")


def read(source: Source) -> str:
    if source.body.startswith(_SIGNATURE):
        raise PageError(f"It is an HWP file of version 3 or older, which cannot be read. {_ADVICE}")
    header, *sections = _hwp_parts(source.body) if source.archive is None else _hwpx_parts(source.archive)
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    document = Document(Header(etree.fromstring(header, parser)))
    body = "".join(document.html(etree.fromstring(section, parser)) for section in sections)
    return as_text(body + "".join(document.notes), document.margins, source.url)


def _hwpx_parts(archive: zipfile.ZipFile) -> list[bytes]:
    """Return the XML of the header, and then that of each section."""
    names = archive.namelist()
    if "META-INF/manifest.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise PageError(
            f"The HWPX file cannot be read: it needs a password or is locked for distribution. {_ADVICE}"
        )
    sections = {int(found[1]): found[0] for found in map(_SECTION.fullmatch, names) if found}
    header = archive.read("Contents/header.xml") if "Contents/header.xml" in names else b"<head/>"
    return [header, *(archive.read(sections[number]) for number in sorted(sections))]


def _hwp_parts(body: bytes) -> list[bytes]:
    """Return the XML of the header, and then that of each section.

    `HwpxDocument.open` would also unpack every picture, and refuse the whole file if one is damaged.
    """
    from hwpx.hwp5.docinfo import decode_docinfo
    from hwpx.hwp5.errors import Hwp5Error
    from hwpx.hwp5.header_xml import build_header
    from hwpx.hwp5.reader import read_hwp5
    from hwpx.hwp5.section_common import ConversionReport
    from hwpx.hwp5.section_xml import build_section

    try:
        file = read_hwp5(body)
    except Hwp5Error as error:
        if error.code in _LOCKS:
            raise PageError(f"The HWP file cannot be read: it {_LOCKS[error.code]}. {_ADVICE}") from None
        raise
    header = build_header(decode_docinfo(file.docinfo), len(file.sections))
    return [header, *(build_section(section, ConversionReport()) for section in file.sections)]
