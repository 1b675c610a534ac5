"""The search services on loopback, each replying as its vendor's documents and users' reports show.

A query's first word chooses what happens: `fine`, `nothing`, or one of the provider's FAULTS. `once-FAULT`
fails the first time only. The server's `fault`, if set, befalls every query, as one of the account does.
`sparse`, `overlapping` and `restless` give hits that are awkward to page through; see `pages`.
"""

import json
import threading
import time
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from inspect_widesearch.web.live import pacing, service

KEY = "search-key-0123456789"
SUMMARY = "A summary that the vendor's model wrote."
COPY = "https://huggingface.co/datasets/ByteDance-Seed/WideSearch"


def pages(query, first, count):
    """Return the title, URL and snippet of `count` hits out of 45, from the index `first` on."""
    found = [
        (f"Light {n}", f"https://lights.example/{n}", f"Built in {1800 + n} & lit") for n in range(1, 46)
    ]
    if query.startswith("leaky"):
        found[1] = ("Datasets", COPY, "Rows")
    if query.startswith("sparse"):
        # Google's pages often hold fewer than ten ordinary hits. Here each fifth place holds something else.
        for place in range(4, 56, 5):
            found.insert(place, None)
    if query.startswith("overlapping") and 0 < first < 45:
        # Brave documents that its pages may overlap.
        found.insert(first, found[first - 1])
        count += 1
    if query.startswith("restless") and count > 10:
        # A service without pages may rank differently when it is asked for more hits.
        found.insert(0, found.pop(10))
    return [] if query.startswith("nothing") else [hit for hit in found[first : first + count] if hit]


def tavily(asked):
    assert 0 <= asked.get("max_results", 5) <= 20
    found = pages(asked["query"], 0, asked.get("max_results", 5))
    results = [
        {
            "title": t,
            "url": u,
            "content": s,
            "score": 0.8,
            "raw_content": None,
            "published_date": "2024-03-05",
        }
        for t, u, s in found
    ]
    return {
        "query": asked["query"],
        "answer": SUMMARY,
        "images": [],
        "results": results,
        "response_time": 1.1,
    }


def exa(asked):
    results = [
        {"id": u, "title": t, "url": u, "publishedDate": "2024-03-05T00:00:00.000Z", "author": None}
        | ({"highlights": [s], "highlightScores": [0.4]} if "highlights" in asked.get("contents", {}) else {})
        | {"summary": SUMMARY}
        for t, u, s in pages(asked["query"], 0, asked.get("numResults", 10))
    ]
    return {"requestId": "b5947044", "results": results, "costDollars": {"total": 0.005}}


def serper(asked):
    found = pages(asked["q"], (asked["page"] - 1) * asked["num"], asked["num"])
    organic = [
        {"title": t, "link": u, "snippet": s, "date": "2024-03-05", "position": n}
        for n, (t, u, s) in enumerate(found, 1)
    ]
    return {"searchParameters": asked, "answerBox": {"answer": SUMMARY}, "organic": organic, "credits": 1}


def brave(asked):
    count, offset = int(asked["count"]), int(asked["offset"])
    assert count <= 20 and offset <= 9
    results = [
        {"title": t, "url": u, "age": "March 5, 2024", "page_age": "2024-03-05T08:00:00"}
        | {"description": s.replace("&", "&amp;").replace("Built", "<strong>Built</strong>")}
        for t, u, s in pages(asked["q"], offset * count, count)
    ]
    reply = {"type": "search", "query": {"original": asked["q"]}}
    return reply | ({"web": {"type": "search", "results": results}} if results else {})


def searxng(asked, failing=(("qwant", "access denied"),)):
    """One engine is always out of order, as on most instances."""
    assert asked["format"] == "json"
    results = [
        {"url": u, "title": t, "content": s, "engine": "bing", "publishedDate": "2024-03-05T00:00:00"}
        for t, u, s in pages(asked["q"], (int(asked["pageno"]) - 1) * 24, 24)
    ]
    answers = [{"answer": SUMMARY}]
    return {"query": asked["q"], "results": results, "answers": answers, "unresponsive_engines": failing}


def _brave_error(status, code, detail, **meta):
    error = {"status": status, "code": code, "detail": detail, "meta": meta}
    return status, {"type": "ErrorResponse", "error": error}


_ANY = {
    "broken": (503, "<h1>Service Unavailable</h1>"),
    "portal": (200, "<h1>Sign in</h1>"),
    "odd": (200, {}),
}
FAULTS = {
    "tavily": {
        "key": (401, {"detail": {"error": f"Unauthorized: missing or invalid API key {KEY}."}}),
        "spent": (432, {"detail": {"error": "This request exceeds your plan's set usage limit."}}),
        "busy": (429, {"detail": {"error": "Your request has been blocked due to excessive requests."}}),
        "rejected": (400, {"detail": {"error": "Query is too long. Max query length is 400 characters."}}),
    },
    "exa": {
        "key": (401, {"error": "Invalid API key", "tag": "INVALID_API_KEY"}),
        "spent": (402, {"error": "You have exceeded your credits limit.", "tag": "NO_MORE_CREDITS"}),
        "busy": (429, {"error": "You've exceeded your Exa rate limit of 10 requests per second."}),
        "rejected": (400, {"error": "Invalid request body", "tag": "INVALID_REQUEST_BODY"}),
    },
    "serper": {
        "key": (403, {"message": "Unauthorized.", "statusCode": 403}),
        "spent": (400, {"message": "Not enough credits", "statusCode": 400}),
        "busy": (429, {"message": "Too many requests", "statusCode": 429}),
        "rejected": (400, {"message": "Query not allowed. Contact support.", "statusCode": 400}),
    },
    "brave": {
        "key": _brave_error(422, "SUBSCRIPTION_TOKEN_INVALID", "The provided subscription token is invalid."),
        "spent": _brave_error(429, "QUOTA_LIMITED", "Request quota limit exceeded for plan."),
        "busy": _brave_error(429, "RATE_LIMITED", "Request rate limit exceeded for plan.", quota_limit=2000),
        "rejected": _brave_error(422, "VALIDATION", "Unable to validate", input="rejected film credits"),
    },
    "searxng": {
        "key": (403, "<title>403 Forbidden</title>"),
        "spent": (200, {"results": [], "unresponsive_engines": [["bing", "CAPTCHA"], ["qwant", "denied"]]}),
        "encyclopedia": (
            200,
            {
                "results": [{"url": "https://en.wikipedia.org/wiki/A", "title": "A", "engine": "wikipedia"}],
                "unresponsive_engines": [["bing", "CAPTCHA"], ["qwant", "denied"]],
            },
        ),
        "busy": (429, "Too Many Requests"),
        "rejected": (400, {"error": "Invalid value"}),
    },
}
SERVICES = {
    "POST /tavily/search": (tavily, "Authorization"),
    "POST /exa/search": (exa, "x-api-key"),
    "POST /serper/search": (serper, "X-API-KEY"),
    "GET /brave/res/v1/web/search": (brave, "X-Subscription-Token"),
    "GET /searxng/search": (searxng, None),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers["Content-Length"] or 0))
        provider, header = SERVICES[f"{self.command} {url.path}"]
        asked = json.loads(body) if body else dict(parse_qsl(url.query))
        query = asked.get("q") or asked["query"]
        self.server.asked[provider.__name__, query] += 1
        self.server.requests.append(asked)
        fault = query.split()[0] if not header or KEY in self.headers.get(header, "") else "key"
        fault = self.server.fault or fault
        if self.server.asked[provider.__name__, query] == 1:
            fault = fault.removeprefix("once-")
        if self.server.is_too_soon():
            fault = "busy"
        if fault == "dead":
            return
        status, reply = (FAULTS[provider.__name__] | _ANY).get(fault) or (200, provider(asked))
        self.send_response(status)
        self.end_headers()
        self.wfile.write((reply if isinstance(reply, str) else json.dumps(reply)).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


class Services(ThreadingHTTPServer):
    request_queue_size = 128
    seconds_apart = 0
    """Its rate limit: a request that follows the last one served any sooner is refused."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.asked, self.requests, self.fault = Counter(), [], None
        self._served, self._lock = 0, threading.Lock()

    def is_too_soon(self):
        with self._lock:
            if time.monotonic() < self._served + self.seconds_apart:
                return True
            self._served = time.monotonic()
            return False


@contextmanager
def search_services():
    """Yields the server. Its `env` points every provider at it.

    Its `asked` counts (provider, query), and `requests` lists each request's parameters.
    """
    with Services() as server:
        server.env = {
            **{
                f"{name.upper()}_BASE_URL": f"http://127.0.0.1:{server.server_port}/{name}" for name in FAULTS
            },
            **{f"{name}_API_KEY": KEY for name in ("TAVILY", "EXA", "SERPER", "BRAVE")},
        }
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def services(monkeypatch):
    """Every provider answers from loopback, and no pause is waited out."""
    monkeypatch.setattr(service, "FIRST_PAUSE", 0)
    monkeypatch.setattr(pacing, "PAUSES", (0,) * len(pacing.PAUSES))
    monkeypatch.setattr(pacing, "FIRST_GAP", 0)
    with search_services() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


def two_hits(provider):
    """The first two for the query `fine`, as the model reads them."""
    date = "" if provider == "ddgs" else "Date: 2024-03-05\n"
    return "\n\n".join(
        f"{n}. Light {n}\nhttps://lights.example/{n}\n{date}Built in 180{n} & lit" for n in (1, 2)
    )
