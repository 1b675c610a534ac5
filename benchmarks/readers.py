"""Our reader beside others on 150 real articles and 41 real PDFs, and how its time grows with a page's size.

`cap` measures what it costs to read a page in a capped process and not in this one.
Rows are counted as ../shared/tools/pagecheck.py and doccheck.py count them, on each document's whole text.

Usage: python benchmarks/readers.py [pages] [pdfs] [growth] [cap]    (all by default)
"""

import io
import logging
import os
import sys
import tarfile
import time
from collections.abc import Callable
from contextlib import redirect_stderr
from typing import TypeVar

import anyio
import html_to_markdown
import pdfplumber
import psutil
import pypdf
import pypdfium2
import trafilatura
from mcp_server_fetch.server import extract_content_from_html
from replay import shared

# isort: split
from inspect_widesearch.web.fetcher import MAX_BYTES, Download
from inspect_widesearch.web.reader.documents import read_page
from support.archives import articles
from support.pages import HTML, URL, modern_pages, read, whole_pages

Reader = Callable[[str], str]
Document = TypeVar("Document", str, bytes)


def page_readers() -> dict[str, Reader]:
    options = {"url": URL, "output_format": "markdown", "include_links": True, "favor_recall": True}
    return {
        "ours": read,
        "html-to-markdown": lambda html: html_to_markdown.convert(html).content or "",
        "trafilatura": lambda html: trafilatura.extract(f"<html><body>{html}", **options) or "",
        "mcp-server-fetch": extract_content_from_html,
    }


def pdf_readers() -> dict[str, Callable[[bytes], str]]:
    def with_pypdf(body: bytes) -> str:
        pages = pypdf.PdfReader(io.BytesIO(body)).pages
        texts = (
            page.extract_text(extraction_mode="layout", layout_mode_strip_rotated=False) for page in pages
        )
        return "\n".join(line.rstrip() for text in texts for line in text.splitlines() if line.strip())

    return {
        "ours": lambda body: read_page(body, "application/pdf", URL),
        "pypdf in layout mode": with_pypdf,
        "pdfplumber's text": lambda body: "\n".join(
            page.extract_text() for page in pdfplumber.open(io.BytesIO(body)).pages
        ),
        "PDFium's own text": lambda body: "\n".join(
            page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(body)
        ),
    }


def timed(reader: Callable[[Document], str], document: Document) -> tuple[str, float]:
    start = time.process_time()
    return reader(document), time.process_time() - start


def compare(
    named: dict[str, Callable[[Document], str]],
    documents: list[Document],
    count: Callable[[int, str], tuple[int, int]],
    characters: int,
) -> None:
    """`count` gives the right rows and all rows, from a document's number and its text."""
    # Document by document, so that a change in the machine's load falls on all readers alike.
    with redirect_stderr(io.StringIO()):
        results = [[timed(reader, document) for reader in named.values()] for document in documents]
    ours = sum(result[0][1] for result in results)
    print("\n| Reader | Rows right | Size | CPU seconds | Against ours |\n|---|---|---|---|---|")
    for name, column in zip(named, zip(*results, strict=True), strict=True):
        texts, seconds = zip(*column, strict=True)
        right, total = map(sum, zip(*(count(*each) for each in enumerate(texts)), strict=True))
        size = sum(map(len, texts)) / characters
        print(
            f"| {name} | {right / total:.1%} | {size:.2f} | {sum(seconds):.1f} | {sum(seconds) / ours:.1f} |"
        )


def pages() -> None:
    from pagecheck import rows_read

    found = articles()
    compare(
        page_readers(),
        [page["html"] for page in found],
        lambda number, text: rows_read(text, found[number]["rows"]),
        sum(page["visible"] for page in found),
    )


def pdfs() -> None:
    from doccheck import DOCUMENTS, INK, fold, is_read, true_rows

    with tarfile.open(DOCUMENTS / "icdar.tar.xz") as archive:
        files = {member.name: archive.extractfile(member).read() for member in archive}
    names = sorted(name.removesuffix(".pdf") for name in files if name.endswith(".pdf"))

    def count(number: int, text: str) -> tuple[int, int]:
        lines = [(" ".join(line.split()), "".join(line.split())) for line in fold(text).split("\n")]
        read = [is_read(row, lines) for row in true_rows(files[f"{names[number]}-str.xml"])]
        return sum(read), len(read)

    compare(pdf_readers(), [files[f"{name}.pdf"] for name in names], count, INK)


def growth() -> None:
    shapes = {
        "A real list, repeated": ("", max((page["html"] for page in whole_pages()), key=len)),
        "One numbered list": ("<ol>", "<li>The next item of a very long list</li>"),
        "One table": ("<table>", "<tr><td><a href='/wiki/Alder'>Alder</a></td><td rowspan='2'>3</td></tr>"),
        "Records in a script": ("<script type=application/json>[0", ',{"name": "Alder", "boats": [41, 17]}'),
        "Tags never closed": ("", "<font size='2'>A paragraph as old editors wrote it.</p>"),
    }
    print("\n| Page | CPU seconds a MB, at 2 MB | At 20 MB | Ratio |\n|---|---|---|---|")
    for name, (start, unit) in shapes.items():
        sized = [start + unit * (size // len(unit.encode())) + "]" for size in (MAX_BYTES // 10, MAX_BYTES)]
        small, large = (timed(read, html)[1] / len(html) * 1e6 for html in sized)
        print(f"| {name} | {small:.2f} | {large:.2f} | {large / small:.2f} |", flush=True)


def cap() -> None:
    def cpu_seconds_of_children() -> float:
        return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())

    async def seconds_to_read(html: str, in_process: bool) -> float:
        page = Download(URL, HTML, html.encode(), is_generated=in_process)
        start = time.process_time()
        await page.read(raw=False, find="")
        return time.process_time() - start

    async def measure() -> None:
        await seconds_to_read("<p>Alder", in_process=False)
        print(f"\nThe first process starts in {cpu_seconds_of_children():.2f} CPU seconds.")
        samples = {
            "Wikipedia articles": [page["html"] for page in articles()],
            "Pages of today's web": [page["html"] for page in modern_pages()],
            "Pages of 1 KB": ["<p>A line about <a href='/wiki/Alder'>Alder</a>, a town.</p>" * 17] * 1000,
        }
        print("\n| Pages | CPU ms a page, in process | Capped, with the child's | Ratio |\n|---|---|---|---|")
        for name, sample in samples.items():
            before = cpu_seconds_of_children()
            here = capped = 0.0
            for html in sample:
                here += await seconds_to_read(html, in_process=True)
                capped += await seconds_to_read(html, in_process=False)
            capped += cpu_seconds_of_children() - before
            each = 1000 / len(sample)
            print(f"| {name} | {here * each:.1f} | {capped * each:.1f} | {capped / here:.2f} |")

    anyio.run(measure)


if __name__ == "__main__":
    # As in the image, mcp-server-fetch finds no Node.js. It says so for every page, on standard error.
    os.environ["PATH"] = ""
    logging.disable()
    sys.path.append(str(shared.SHARED / "tools"))
    for name in sys.argv[1:] or ["pages", "pdfs", "growth", "cap"]:
        {"pages": pages, "pdfs": pdfs, "growth": growth, "cap": cap}[name]()
