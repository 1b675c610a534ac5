"""Downloads from servers that these tests start. Other addresses are only ever judged, never called."""

import gzip
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from inspect_widesearch import InputError
from inspect_widesearch.tools.fetch_server import allowed_networks
from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.fetcher import MAX_BYTES
from inspect_widesearch.web.guard import ALLOW_PRIVATE, may_reach
from inspect_widesearch.web.live import LiveWeb

pytestmark = pytest.mark.anyio


@contextmanager
def serving(replies, host="127.0.0.1"):
    """`replies` maps a path to (status, headers, body). Yields the address, and the requests as they come."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self)
            status, headers, body = replies[self.path]
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((host, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://{host}:{server.server_port}", requests
        finally:
            server.shutdown()


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture(scope="module")
def web():
    return LiveWeb(30, ["127.0.0.1/32"], "answer key")


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.0.1", "169.254.1.1", "100.64.0.1"),
        *("198.18.0.1", "192.0.0.100", "224.0.0.1", "::1", "fd00::1", "fe80::1%eth0", "::ffff:10.1.2.3"),
        *("64:ff9b::a01:203", "2002:a01:203::"),
    ],
)
def test_an_address_that_is_not_public_is_out_of_reach(address):
    assert not may_reach(address, [])


def test_the_override_opens_only_the_networks_that_it_names(monkeypatch):
    monkeypatch.setenv(ALLOW_PRIVATE, "198.18.0.0/15, fd00::/8")
    reached = ["93.184.216.34", "2606:2800::1", "64:ff9b::5db8:d822", "198.19.2.3", "fd00::1"]
    assert [a for a in [*reached, "10.1.2.3", "::1"] if may_reach(a, allowed_networks())] == reached
    monkeypatch.setenv(ALLOW_PRIVATE, "0")
    assert allowed_networks() == []
    monkeypatch.setenv(ALLOW_PRIVATE, "my proxy")
    with pytest.raises(InputError, match="Give networks, such as"):
        allowed_networks()


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "127.1"])
async def test_a_private_host_is_refused_however_it_is_written(host):
    with serving({}) as (site, requests), pytest.raises(PageError, match="not a public address"):
        await LiveWeb(30, [], None).download(site.replace("127.0.0.1", host))
    assert requests == []


async def test_a_redirect_to_a_private_host_is_refused(web):
    with (
        serving({}, "127.0.0.2") as (private, requests),
        serving({"/": (302, {"Location": private}, b"")}) as (allowed, _),
        pytest.raises(PageError, match=r"127\.0\.0\.2 is private"),
    ):
        await web.download(allowed)
    assert requests == []


async def test_a_redirect_is_followed_with_its_cookie_and_gives_the_page_its_address(web):
    replies = {"/": (302, {"Location": "/b/", "Set-Cookie": "seen=1"}, b""), "/b/": (200, {}, b"text")}
    with serving(replies) as (site, requests):
        page = await web.download(site)
    assert (page.url, page.body, requests[1].headers["Cookie"]) == (f"{site}/b/", b"text", "seen=1")


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((403, {}, b"Go away"), "status code 403"),
        ((302, {"Location": "/"}, b""), "redirects more than 20 times"),
        ((302, {"Location": "/answer%20key"}, b""), "known copy of the answer key"),
        ((302, {"Location": "ftp://127.0.0.1/"}, b""), "must start with http"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(MAX_BYTES + 1))), "over 20,000,000 bytes"),
        ((200, {"Content-Length": "100"}, b"cut off"), "connection failed"),
    ],
    ids=range(6),
)
async def test_a_failure_names_its_cause(web, reply, message):
    with serving({"/": reply}) as (site, _), pytest.raises(PageError, match=message):
        await web.download(site)


async def test_a_closed_port_and_a_file_are_errors(web, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(PageError, match="connection failed"):
            await web.download(f"http://127.0.0.1:{closed.getsockname()[1]}/")
    for url in (tmp_path.as_uri(), "http://", "http://127.0.0.1:99999/"):
        with pytest.raises(PageError, match="Invalid address"):
            await web.download(url)
