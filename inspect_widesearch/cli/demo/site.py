"""Serves the demo's collections on loopback, with a search that answers as SearXNG does."""

import json
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from unittest.mock import patch
from urllib.parse import parse_qs, urlsplit

from inspect_widesearch.cli.demo.world import COLLECTIONS, Collection
from inspect_widesearch.web.guard import ALLOW_PRIVATE

PER_PAGE = 4
NEXT = {"en": "Next page", "zh": "下一页", "ko": "다음 쪽"}
CORRECTIONS = {"en": "Corrections", "zh": "勘误", "ko": "정정"}
# As on many older sites, the encoding is named only in <meta>.
ENCODINGS = {"en": "utf-8", "zh": "gbk", "ko": "euc-kr"}

Resource = tuple[str, bytes]
"""A content type and a body."""


def resources() -> dict[str, Resource]:
    """The whole site, by path."""
    links = "".join(f'<li><a href="/{c.slug}/">{escape(c.title)}</a></li>' for c in COLLECTIONS)
    site = {"/": _html("en", "A made-up almanac", f"<ul>{links}</ul>")}
    for collection in COLLECTIONS:
        site |= {f"/{collection.slug}/{path}": found for path, found in _pages(collection)}
    return site


@contextmanager
def serve(extra: Mapping[str, Resource] | None = None, host: str = "127.0.0.1") -> Iterator[str]:
    """Run the site, let this process's agents reach it, and yield its address."""
    site = resources() | dict(extra or {})

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            found = _search(self.path, address) if self.path.startswith("/search?") else site.get(self.path)
            content_type, body = found or ("text/plain", b"Not found")
            self.send_response(200 if found else 404)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    class Server(ThreadingHTTPServer):
        # Every trial asks for all its members' pages at once.
        request_queue_size = 128

    reachable = {ALLOW_PRIVATE: "1", "NO_PROXY": host, "no_proxy": host}
    with Server((host, 0), Handler) as server, patch.dict(os.environ, reachable):
        os.environ["SEARXNG_BASE_URL"] = address = f"http://{host}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield address
        finally:
            server.shutdown()


def _search(path: str, address: str) -> Resource:
    """The lists, ranked by the pairs of letters that their titles share with the query, in any script."""
    asked = parse_qs(urlsplit(path).query)
    query = asked.get("q", [""])[0].lower() if asked.get("pageno", ["1"]) == ["1"] else ""

    def share(collection: Collection) -> float:
        title = collection.title.lower()
        return sum(title[at : at + 2] in query for at in range(len(title) - 1)) / len(title)

    results = [
        {"title": c.title, "url": f"{address}/{c.slug}/", "content": ", ".join(c.columns)}
        for c in sorted(COLLECTIONS, key=share, reverse=True)
        if share(c) > 0.25
    ]
    return "application/json", json.dumps({"results": results, "unresponsive_engines": []}).encode()


def _pages(collection: Collection) -> Iterator[tuple[str, Resource]]:
    language, labels = collection.language, list(collection.columns)
    rows = [[collection.rewordings.get(cell, cell) for cell in row] for row in collection.rows]
    names = [" / ".join(row[: collection.key_width]) for row in rows]
    for page, first in enumerate(range(0, len(rows), PER_PAGE), 1):
        members = list(enumerate(names))[first : first + PER_PAGE]
        body = "".join(f'<li><a href="member/{number}">{escape(name)}</a></li>' for number, name in members)
        onward = f'<a href="?page={page + 1}">{NEXT[language]}</a>' if first + PER_PAGE < len(rows) else ""
        body = f'<ul>{body}</ul><nav>{onward} <a href="corrections.txt">{CORRECTIONS[language]}</a></nav>'
        yield "" if page == 1 else f"?page={page}", _html(language, collection.title, body)
    for number, row in enumerate(rows):
        shown = [collection.misprints.get((number, column), cell) for column, cell in enumerate(row)]
        facts = "".join(
            f"<tr><th>{escape(label)}</th><td>{escape(cell)}</td></tr>"
            for label, cell in zip(labels, shown, strict=True)
            if cell not in ("", "/")
        )
        yield f"member/{number}", _html(language, names[number], f"<table>{facts}</table>")
    lines = [f"member/{row}\t{labels[column]}\t{rows[row][column]}\n" for row, column in collection.misprints]
    yield "corrections.txt", ("text/plain; charset=utf-8", "".join(lines).encode())


def _html(language: str, title: str, body: str) -> Resource:
    page = (
        f'<html lang="{language}"><meta charset="{ENCODINGS[language]}"><h1>{escape(title)}</h1>{body}</html>'
    )
    return "text/html", page.encode(ENCODINGS[language])
