"""Short ways to read a page, and pages to read."""

import gzip
import io
import json

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from inspect_widesearch.web.fetcher import Download, Fetcher
from inspect_widesearch.web.reader.documents import read_page
from support.shared import SHARED

URL = "https://example.org/wiki/Page"
HTML = "text/html; charset=utf-8"


def read(html, **options):
    return read_page(html.encode(), HTML, URL, **options)


def rows(text):
    """The lines of its tables, without their outer pipes and the rules under their headers."""
    return [line[1:-1].strip() for line in text.splitlines() if line.startswith("| ")]


def fetcher(page, asked=None):
    """A fetch tool that gets `page(url)` as the HTML at each address, and lists the addresses in `asked`."""

    async def download(url):
        if asked is not None:
            asked.append(url)
        return Download(url, HTML, page(url).encode())

    return Fetcher(download)


def whole_pages():
    """Four real Wikipedia pages with their navigation, each with its `title` and `html`."""
    with gzip.open(SHARED / "data/pages/whole.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def pdf(*pages, password=None):
    """Each page is a list of (x, y, words)."""

    def names(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer, file = PdfWriter(), io.BytesIO()
    font = names(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Courier"))
    for placed in pages:
        page, content = writer.add_blank_page(400, 400), DecodedStreamObject()
        if placed:
            content.set_data("".join(f"BT /F 10 Tf {x} {y} Td ({s}) Tj ET\n" for x, y, s in placed).encode())
            page.update(names(Resources=names(Font=names(F=font))))
            page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "the owner's", algorithm="AES-128")
    writer.write(file)
    return file.getvalue()
