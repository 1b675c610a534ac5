"""Our page reader beside others on 150 real articles, and how its time grows with a page's size.

Rows are counted as ../shared/tools/pagecheck.py counts them, on each page's whole text.

Usage: python benchmarks/readers.py [CHECKOUT]    where CHECKOUT is one of release 0.1.0, for its reader
"""

import io
import os
import runpy
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stderr

import html_to_markdown
import trafilatura
from mcp_server_fetch.server import extract_content_from_html
from replay import shared

# isort: split
from inspect_widesearch.web.fetcher import MAX_BYTES
from support.archives import articles
from support.pages import URL, read, whole_pages

Reader = Callable[[str], str]


def readers(checkout: str | None) -> dict[str, Reader]:
    found: dict[str, Reader] = {"ours": read}
    if checkout:
        to_markdown = runpy.run_path(f"{checkout}/inspect_widesearch/agent/fetch_server.py")["to_markdown"]
        found["release 0.1.0"] = lambda html: to_markdown(html, URL)
    options = {"url": URL, "output_format": "markdown", "include_links": True, "favor_recall": True}
    return found | {
        "html-to-markdown": lambda html: html_to_markdown.convert(html).content or "",
        "trafilatura": lambda html: trafilatura.extract(f"<html><body>{html}", **options) or "",
        "mcp-server-fetch": extract_content_from_html,
    }


def timed(reader: Reader, html: str) -> tuple[str, float]:
    start = time.process_time()
    return reader(html), time.process_time() - start


def compare(named: dict[str, Reader]) -> None:
    sys.path.append(str(shared.SHARED / "tools"))
    from pagecheck import rows_read

    pages = articles()
    # Page by page, so that a change in the machine's load falls on all readers alike.
    with redirect_stderr(io.StringIO()):
        results = [[timed(reader, page["html"]) for reader in named.values()] for page in pages]
    ours = sum(result[0][1] for result in results)
    print("| Reader | Rows right | Size | CPU seconds | Against ours |\n|---|---|---|---|---|")
    for name, column in zip(named, zip(*results, strict=True), strict=True):
        texts, seconds = zip(*column, strict=True)
        counts = [rows_read(text, page["rows"]) for text, page in zip(texts, pages, strict=True)]
        right, total = map(sum, zip(*counts, strict=True))
        size = sum(map(len, texts)) / sum(page["visible"] for page in pages)
        print(
            f"| {name} | {right / total:.1%} | {size:.2f} | {sum(seconds):.1f} | {sum(seconds) / ours:.1f} |"
        )


def growth() -> None:
    shapes = {
        "A real list, repeated": ("", max((page["html"] for page in whole_pages()), key=len)),
        "One numbered list": ("<ol>", "<li>The next item of a very long list</li>"),
        "One table": ("<table>", "<tr><td><a href='/wiki/Alder'>Alder</a></td><td rowspan='2'>3</td></tr>"),
        "Tags never closed": ("", "<font size='2'>A paragraph as old editors wrote it.</p>"),
    }
    print("\n| Page | CPU seconds a MB, at 2 MB | At 20 MB | Ratio |\n|---|---|---|---|")
    for name, (start, unit) in shapes.items():
        sized = [start + unit * (size // len(unit.encode())) for size in (MAX_BYTES // 10, MAX_BYTES)]
        small, large = (timed(read, html)[1] / len(html) * 1e6 for html in sized)
        print(f"| {name} | {small:.2f} | {large:.2f} | {large / small:.2f} |", flush=True)


if __name__ == "__main__":
    # As in the image, mcp-server-fetch finds no Node.js. It says so for every page, on standard error.
    os.environ["PATH"] = ""
    compare(readers(sys.argv[1] if sys.argv[1:] else None))
    growth()
