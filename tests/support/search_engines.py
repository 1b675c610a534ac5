"""The sites that the ddgs library asks, on loopback. The library and its set of engines are the real ones.

Each site pages as ddgs expects it to, through the same 45 hits. The two encyclopedias have an article for
every query. A site that this file does not know refuses every request.
"""

import html
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, urlsplit

import pytest

from support.search_services import pages

REFUSALS = {
    "status": (202, "<html><body>Please complete the following challenge.</body></html>"),
    "captcha": (200, "<html><body><form id='captcha'>Are you a robot?</form></body></html>"),
    "dead": (None, ""),
}


def _page(template, found):
    hits = [
        template.format(title=title, url=url, escaped_url=quote(url, safe=""), snippet=html.escape(snippet))
        for title, url, snippet in found
    ]
    return f"<html><body>{''.join(hits)}</body></html>"


def duckduckgo(asked):
    first = int(asked.get("s", 0))
    template = '<div class="result__body"><h2>{title}</h2><a href="{url}">{snippet}</a></div>'
    return _page(template, pages(asked["q"], first, 15 if first else 10))


def startpage(asked):
    if "query" not in asked:
        return '<html><body><form id="search"><input name="sc" value="token"></form></body></html>'
    template = '<div class="result css-1"><a href="{url}"><h2>{title}</h2></a><p>{snippet}</p></div>'
    return _page(template, pages(asked["query"], (int(asked.get("page", 1)) - 1) * 10, 10))


def yahoo(asked):
    template = (
        '<div class="relsrch"><div class="compTitle">'
        '<a href="https://r.search.yahoo.com/RU={escaped_url}/RK=2"><h3>{title}</h3></a></div>'
        '<div class="compText">{snippet}</div></div>'
    )
    return _page(template, pages(asked["p"], int(asked.get("b", 1)) - 1, 7))


def wikipedia(asked):
    if asked["action"] == "opensearch":
        return json.dumps([asked["search"], ["Article"], [""], ["https://en.wikipedia.org/wiki/Article"]])
    return json.dumps({"query": {"pages": {"1": {"extract": "An article."}}}})


def grokipedia(asked):
    return json.dumps({"results": [{"title": "Article", "slug": "Article", "snippet": "An article."}]})


WEB_ENGINES = {"duckduckgo": duckduckgo, "startpage": startpage, "yahoo": yahoo}
ENCYCLOPEDIAS = {"wikipedia": wikipedia, "grokipedia": grokipedia}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        form = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
        asked = dict(parse_qsl(form or url.query))
        host = url.path.split("/")[1]
        site = host.split(".")[-2]
        self.server.requests.append((site, asked))
        if site in ENCYCLOPEDIAS:
            status, text = 200, ENCYCLOPEDIAS[site](asked)
        elif site not in WEB_ENGINES:
            status, text = 403, "Forbidden"
        elif refusal := self.server.refusal(site, asked.get("q") or asked.get("p") or asked.get("query")):
            status, text = REFUSALS[refusal]
        else:
            status, text = 200, WEB_ENGINES[site](asked)
        if status:
            self.send_response(status)
            self.end_headers()
            self.wfile.write(text.encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def engines(monkeypatch):
    """Yields the server, whose `requests` lists each request's site and parameters.

    A test may set its `refusal` to a function from a site and a query to a key of REFUSALS, or to None.
    """
    from ddgs.http_client import HttpClient

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        server.refusal = lambda site, query: None
        loopback = f"http://127.0.0.1:{server.server_port}"
        send = HttpClient.request

        def send_to_loopback(client, method, url, **options):
            return send(client, method, f"{loopback}/{url.removeprefix('https://')}", **options)

        monkeypatch.setattr(HttpClient, "request", send_to_loopback)
        # If an engine has an HTTP client of its own, its requests end at this proxy and not at the real site.
        monkeypatch.setenv("DDGS_PROXY", loopback)
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()
