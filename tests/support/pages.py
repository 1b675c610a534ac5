"""Short ways to read a page, and pages to read."""

import gzip
import io
import json

from inspect_widesearch.web import Download, Session, Web
from inspect_widesearch.web.reader.documents import read_document, read_page
from support.shared import SHARED

URL = "https://example.org/wiki/Page"
HTML = "text/html; charset=utf-8"


def read(html, **options):
    return read_page(html.encode(), HTML, URL, **options)


def read_abridged(html):
    return read_document(html.encode(), HTML, URL, raw=False, brief=True).text


def rows(text):
    """The lines of its tables, without their outer pipes and the rules under their headers."""
    return [line[1:-1].strip() for line in text.splitlines() if line.startswith("| ")]


def fetcher(page, asked=None):
    """A fetch tool that gets `page(url)` as the HTML at each URL, and lists the URLs in `asked`."""

    class Pages(Web):
        async def search(self, query, count, page):
            return []

        async def download(self, url):
            if asked is not None:
                asked.append(url)
            return Download(url, HTML, page(url).encode())

    return Session(Pages())


class OneFile(Web):
    """Gives these bytes at every URL."""

    def __init__(self, body, content_type="application/octet-stream"):
        self.body, self.content_type = body, content_type

    async def search(self, query, count, page):
        return []

    async def download(self, url):
        return Download(url, self.content_type, self.body)


def whole_pages():
    """Four real Wikipedia pages with their navigation, each with its `title` and `html`."""
    with gzip.open(SHARED / "data/pages/whole.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def modern_pages():
    """63 pages of today's web, each with its `name`, `html`, and the `rows` of its longest table."""
    with gzip.open(SHARED / "data/pages/modern.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def pdf(*pages, password=None):
    """Each page is a list of (x, y, words), or a function that draws on ReportLab's canvas."""
    from reportlab.lib.pdfencrypt import StandardEncryption
    from reportlab.pdfgen.canvas import Canvas

    file = io.BytesIO()
    lock = None if password is None else StandardEncryption(password, "the owner's", strength=128)
    canvas = Canvas(file, pagesize=(600, 600), encrypt=lock, initialFontSize=10, invariant=True)
    for page in pages:
        if callable(page):
            page(canvas)
        else:
            for placed in page:
                canvas.drawString(*placed)
        canvas.showPage()
    canvas.save()
    return file.getvalue()
