"""A made-up almanac on loopback: paged lists in three encodings, and a search that answers as SearXNG."""

import json
import os
import threading
from contextlib import contextmanager
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from unittest.mock import patch
from urllib.parse import parse_qs, urlsplit

from inspect_widesearch.web.guard import ALLOW_PRIVATE


class Collection(NamedTuple):
    slug: str
    language: str
    title: str
    columns: list[str]
    table: str
    key_width: int = 1

    @property
    def rows(self):
        return [tuple(cell.strip() for cell in line.split("|")) for line in self.table.strip().splitlines()]


COLLECTIONS = [
    Collection(
        "lighthouses",
        "en",
        "Lighthouses of the Verrin Isles",
        ["Lighthouse", "Island", "First lit", "Height (m)"],
        """
        Gannet Head    | Great Verrin  | 1851-06-12 | 34
        Skerry Point   | Great Verrin  | 1868-10-01 | 21
        Cold Harbour   | Little Verrin | 1874-03-20 | 18
        The Anvil      | Anvil Rock    | 1889-09-09 | 47
        Tern Bank      | Sandholm      | 1902-05-30 | 12
        Kelp Sound     | Sandholm      | 1911-11-15 | 26
        North Stack    | Ravenholm     | 1926-07-04 | 39
        Herring Gate   | Little Verrin | 1938-02-27 | 15
        Last Reef      | Ravenholm     | 1957-08-18 | 29
        """,
    ),
    Collection(
        "ferries",
        "en",
        "Ferry routes of the Verrin Isles",
        ["From", "To", "Vessel", "Minutes", "Cars"],
        """
        Port Verrin  | Cold Harbour | Puffin    | 35  | yes
        Port Verrin  | Sandholm     | Guillemot | 80  | yes
        Port Verrin  | Ravenholm    | Fulmar    | 140 | no
        Cold Harbour | Sandholm     | Puffin    | 50  | yes
        Cold Harbour | Anvil Rock   | Petrel    | 25  | no
        Sandholm     | Ravenholm    | Fulmar    | 65  | no
        """,
        key_width=2,
    ),
    Collection(
        "tea",
        "zh",
        "雾岭的茶园",
        ["茶园", "茶类", "海拔（米）"],
        """
        听雨园 | 绿茶 | 620
        半山园 | 红茶 | 880
        栖霞园 | 白茶 | 1140
        漱石园 | 绿茶 | 450
        云顶园 | 白茶 | 1530
        """,
    ),
    Collection(
        "libraries",
        "ko",
        "해솔군의 도서관",
        ["도서관", "개관일", "면적", "주말 개관", "누리집"],
        """
        가람 도서관 | 1998-04-12 | 1520.5 | 있음 | https://library.example/garam
        물빛 도서관 | 2004-10-09 | 860.0  | 없음 | https://library.example/mulbit
        솔숲 도서관 | 2011-03-02 | 2340.8 | 있음 | /
        등대 도서관 | 2016-09-01 | 410.2  | 없음 | https://library.example/deungdae
        별마루 도서관 | 2022-05-05 | 3105.0 | 있음 | https://library.example/byeolmaru
        """,
    ),
]

PER_PAGE = 4
NEXT = {"en": "Next page", "zh": "下一页", "ko": "다음 쪽"}
# As on many older sites, the encoding is named only in <meta>.
ENCODINGS = {"en": "utf-8", "zh": "gbk", "ko": "euc-kr"}


def resources():
    """The whole site, by path."""
    links = "".join(f'<li><a href="/{c.slug}/">{escape(c.title)}</a></li>' for c in COLLECTIONS)
    site = {"/": _html("en", "A made-up almanac", f"<ul>{links}</ul>")}
    for collection in COLLECTIONS:
        site |= {f"/{collection.slug}/{path}": found for path, found in _pages(collection)}
    return site


@contextmanager
def serve(extra=None, host="127.0.0.1"):
    """Run the site, let this process's agents reach it, and yield its address."""
    site = resources() | dict(extra or {})

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            found = _search(self.path, address) if self.path.startswith("/search?") else site.get(self.path)
            content_type, body = found or ("text/plain", b"Not found")
            self.send_response(200 if found else 404)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format, *args):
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


def _search(path, address):
    """The lists, ranked by the pairs of letters that their titles share with the query, in any script."""
    asked = parse_qs(urlsplit(path).query)
    query = asked.get("q", [""])[0].lower() if asked.get("pageno", ["1"]) == ["1"] else ""

    def share(collection):
        title = collection.title.lower()
        return sum(title[at : at + 2] in query for at in range(len(title) - 1)) / len(title)

    results = [
        {"title": c.title, "url": f"{address}/{c.slug}/", "content": ", ".join(c.columns)}
        for c in sorted(COLLECTIONS, key=share, reverse=True)
        if share(c) > 0.25
    ]
    return "application/json", json.dumps({"results": results, "unresponsive_engines": []}).encode()


def _pages(collection):
    language, labels = collection.language, collection.columns
    rows = collection.rows
    names = [" / ".join(row[: collection.key_width]) for row in rows]
    for page, first in enumerate(range(0, len(rows), PER_PAGE), 1):
        members = list(enumerate(names))[first : first + PER_PAGE]
        body = "".join(f'<li><a href="member/{number}">{escape(name)}</a></li>' for number, name in members)
        onward = f'<a href="?page={page + 1}">{NEXT[language]}</a>' if first + PER_PAGE < len(rows) else ""
        body = f"<ul>{body}</ul><nav>{onward}</nav>"
        yield "" if page == 1 else f"?page={page}", _html(language, collection.title, body)
    for number, row in enumerate(rows):
        facts = "".join(
            f"<tr><th>{escape(label)}</th><td>{escape(cell)}</td></tr>"
            for label, cell in zip(labels, row, strict=True)
            if cell not in ("", "/")
        )
        yield f"member/{number}", _html(language, names[number], f"<table>{facts}</table>")


def _html(language, title, body):
    page = (
        f'<html lang="{language}"><meta charset="{ENCODINGS[language]}"><h1>{escape(title)}</h1>{body}</html>'
    )
    return "text/html", page.encode(ENCODINGS[language])
