"""Downloads from servers that these tests start."""

import asyncio
import gzip
import socket
import time
import tracemalloc
from email.utils import formatdate
from itertools import repeat

import pytest

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.fetcher import MAX_BYTES
from inspect_widesearch.web.live.download import Downloader
from support.sites import serving

pytestmark = pytest.mark.anyio


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
async def web():
    downloader = Downloader(30, ["127.0.0.1/32"], "answer key")
    yield downloader
    await downloader.aclose()


@pytest.fixture
def names(monkeypatch):
    """A list of the resolver's answers for lights.test, each a list of addresses. The last one stays."""
    answers, resolve = [], socket.getaddrinfo

    def getaddrinfo(host, *arguments, **options):
        if host not in ("lights.test", b"lights.test"):
            return resolve(host, *arguments, **options)
        addresses = answers.pop(0) if answers[1:] else answers[0]
        return [entry for address in addresses for entry in resolve(address, *arguments, **options)]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return answers


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "127.1"])
async def test_a_private_host_is_refused_however_it_is_written(host):
    with serving({}) as (site, requests), pytest.raises(PageError, match="not a public address"):
        await Downloader(30, [], None).download(site.replace("127.0.0.1", host))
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


async def test_a_name_that_changes_its_address_after_the_check_is_not_followed(web, names):
    names += [["127.0.0.1"], ["127.0.0.2"]]
    with serving({"/": (200, {}, b"public")}) as (site, requests):
        port = int(site.rpartition(":")[2])
        with serving({"/": (200, {}, b"private")}, "127.0.0.2", port) as (_, private_requests):
            page = await web.download(f"http://lights.test:{port}/")
    assert (page.body, requests[0].headers["Host"], private_requests) == (
        b"public",
        f"lights.test:{port}",
        [],
    )


async def test_a_hosts_next_address_is_tried_if_the_first_is_down(names):
    names.append(["127.0.0.2", "127.0.0.1"])
    with serving({"/": (200, {}, b"text")}) as (site, _):
        web = Downloader(30, ["127.0.0.0/8"], None)
        assert (await web.download(site.replace("127.0.0.1", "lights.test"))).body == b"text"
        await web.aclose()


async def test_the_users_proxy_is_used_but_not_for_a_private_host(monkeypatch, names):
    with serving({"http://lights.test/a": (200, {}, b"text")}, "127.0.0.2") as (proxy, requests):
        monkeypatch.setenv("http_proxy", proxy)
        monkeypatch.setenv("no_proxy", "other.test")
        web = Downloader(30, ["127.0.0.1/32"], None)
        names += [["127.0.0.1"], ["127.0.0.2"]]
        assert (await web.download("http://lights.test/a")).body == b"text"
        with pytest.raises(PageError, match="not a public address"):
            await web.download("http://lights.test/a")
        await web.aclose()
    assert len(requests) == 1


async def test_a_trial_keeps_its_connection_and_cookies_and_another_has_its_own(web):
    replies = {"/": (302, {"Location": "/b", "Set-Cookie": "seen=1"}, b"Moved"), "/b": (200, {}, b"text")}
    with serving(replies) as (site, requests):
        await web.download(site)
        with pytest.raises(PageError, match="404"):
            await web.download(f"{site}/gone")
        await web.download(f"{site}/b")
        other = Downloader(30, ["127.0.0.1/32"], None)
        await other.download(f"{site}/b")
        await other.aclose()
    assert [request.headers["Cookie"] for request in requests] == [None, "seen=1", "seen=1", "seen=1", None]
    assert [request.port == requests[0].port for request in requests] == [True] * 4 + [False]


async def test_a_kept_connection_that_the_site_drops_costs_no_call(web):
    with serving({"/": [(200, {}, b"one"), None, (200, {}, b"two")]}) as (site, _):
        assert [(await web.download(site)).body for _ in range(2)] == [b"one", b"two"]


@pytest.mark.parametrize("status", [429, 503])
async def test_a_short_retry_after_is_waited_out(web, monkeypatch, status):
    waits, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: waits.append(seconds) or sleep(0))
    with serving({"/": [(status, {"Retry-After": "7"}, b""), (200, {}, b"text")]}) as (site, _):
        assert (await web.download(site)).body == b"text"
    assert max(waits) == 7


@pytest.mark.parametrize("as_date", [False, True])
async def test_the_model_is_told_of_a_long_retry_after(web, as_date):
    wait = formatdate(time.time() + 3600, usegmt=True) if as_date else "3600"
    with (
        serving({"/": (429, {"Retry-After": wait}, b"")}) as (site, requests),
        pytest.raises(PageError, match=r"429\. It asks to wait 3,[56]\d\d seconds"),
    ):
        await web.download(site)
    assert len(requests) == 1


@pytest.mark.parametrize(
    ("reply", "message", "cause"),
    [
        ((403, {}, b"Go away"), "status code 403", "http_403"),
        ((429, {"Retry-After": "0"}, b""), "status code 429", "http_429"),
        ((429, {"Retry-After": "soon"}, b""), "status code 429", "http_429"),
        ((202, {}, b""), "bot wall", "http_202"),
        ((202, {"x-amzn-waf-action": "challenge"}, b"<script>x</script>"), "bot wall", "http_202"),
        ((302, {"Location": "/"}, b""), "redirects more than 20 times", "other"),
        ((302, {"Location": "/answer%20key"}, b""), "known copy of the answer key", "blocked"),
        ((302, {"Location": "ftp://127.0.0.1/"}, b""), "must start with http", "bad_arguments"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(MAX_BYTES + 1))), "20,000,000", "too_large"),
        ((200, {"Content-Length": "100", "Connection": "close"}, b"cut"), "connection failed", "connection"),
        (None, "connection failed", "connection"),
    ],
    ids=range(11),
)
async def test_a_failure_names_its_cause(web, reply, message, cause):
    with serving({"/": reply}) as (site, _), pytest.raises(PageError, match=message) as raised:
        await web.download(site)
    assert raised.value.cause == cause


def packed_twice(body):
    return {"/": (200, {"Content-Encoding": "gzip, gzip"}, gzip.compress(gzip.compress(body)))}


async def test_a_reply_that_is_packed_twice_is_unpacked(web):
    with serving(packed_twice(b"text")) as (site, _):
        assert (await web.download(site)).body == b"text"


async def test_a_tiny_reply_that_unpacks_to_very_much_takes_none_of_our_memory(web):
    with serving(packed_twice(bytes(4 * MAX_BYTES))) as (site, _), pytest.raises(PageError) as raised:
        tracemalloc.start()
        try:
            await web.download(site)
        finally:
            _, peak = tracemalloc.get_traced_memory()
            tracemalloc.stop()
    assert raised.value.cause == "too_large" and peak < 3 * MAX_BYTES


async def test_a_page_that_never_finishes_is_given_up():
    def dripping():
        while True:
            yield b"x"
            time.sleep(0.02)

    with serving({"/": (200, {}, dripping())}) as (site, _), pytest.raises(PageError) as raised:
        await Downloader(0.2, ["127.0.0.1/32"], None).download(site)
    assert (str(raised.value), raised.value.cause) == ("It did not finish loading in 0.2 seconds.", "timeout")


async def test_a_page_that_pours_without_end_is_given_up(web):
    with (
        serving({"/": (200, {}, repeat(bytes(10**6)))}) as (site, _),
        pytest.raises(PageError, match="over 20,"),
    ):
        await web.download(site)


async def test_a_closed_port_and_a_file_are_errors(web, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(PageError, match="connection failed"):
            await web.download(f"http://127.0.0.1:{closed.getsockname()[1]}/")
    for url in (tmp_path.as_uri(), "http://", "http://127.0.0.1:99999/"):
        with pytest.raises(PageError, match="Invalid URL"):
            await web.download(url)
