import re
import subprocess
import sys

import pytest

from inspect_widesearch import open_web
from inspect_widesearch.catalog.webs import KNOWN_REPOSITORIES, known_copies
from inspect_widesearch.errors import InputError
from inspect_widesearch.web import WebError
from inspect_widesearch.web.guard import ALLOW_PRIVATE
from support.archives import write_zim
from support.search_services import COPY, search_services
from support.sites import serving

pytestmark = pytest.mark.anyio

HTML = {"Content-Type": "text/html; charset=utf-8"}


@pytest.fixture(autouse=True)
def loopback(monkeypatch):
    monkeypatch.setenv(ALLOW_PRIVATE, "127.0.0.1")
    monkeypatch.setenv("no_proxy", "*")


async def test_an_archive_gives_what_the_served_page_gives(tmp_path):
    rows = "".join(f"<tr><td><a href=T{n}>第{n}镇</a><td>{n}<sup>2</sup>" for n in range(900))
    pages = {"List": f"<table><tr><th>Town<th>Gold{rows}</table>", "T7": "<p>Seven"}
    calls = [{}, {"start_index": 9000}, {"find": "第7镇"}, {"raw": True, "max_length": 99}, {"url": "T7"}]
    texts = []
    with serving({f"/wiki/{name}": (200, HTML, html.encode()) for name, html in pages.items()}) as (site, _):
        for name in (None, write_zim(tmp_path / "a.zim", pages, f"{site}/wiki/")):
            async with open_web(name) as web:
                texts.append([await web.fetch(**{"url": f"{site}/wiki/List"} | call) for call in calls])
    assert texts[0] == texts[1] and texts[0][-1] == f"Contents of {site}/wiki/T7:\nSeven"


async def test_a_long_page_is_read_to_its_end_in_bounded_parts():
    page, parts, start = "".join(f"<p>第{n}行</p>" for n in range(6000)), [], 0
    with serving({"/": (200, HTML, page.encode())}) as (site, _):
        async with open_web() as web:
            while start is not None:
                parts.append(await web.fetch(site, 999_999 * (len(parts) % 2), start))
                start = int(found[1]) if (found := re.search(r"start_index of (\d+)", parts[-1])) else None
    assert len(parts) == 3 and max(map(len, parts)) <= 21_000
    assert re.findall(r"第(\d+)行", "".join(parts)) == [str(n) for n in range(6000)]


async def test_the_gold_is_withheld_unless_that_is_switched_off(monkeypatch):
    with search_services() as services, serving({}) as (site, requests):
        for name, value in services.env.items():
            monkeypatch.setenv(name, value)
        async with open_web(search="serper") as web:
            assert COPY not in await web.search("leaky")
            with pytest.raises(WebError, match="known copy"):
                await web.fetch(f"{site}/?mirror={COPY}")
        async with open_web(search="serper", block_leaks=False) as web:
            assert COPY in await web.search("leaky")
    assert requests == []


def test_the_listed_repositories_are_known_copies():
    assert [name for name in KNOWN_REPOSITORIES if not known_copies().search(f"https://{name}")] == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"web": "synthetic:seven"}, "names no seed"),
        ({"web": "gone.zim"}, "Cannot read the archive"),
        ({"web": "a.zim", "search": "serper"}, "cannot be combined"),
        ({"search": "native"}, "Choose one of: tavily"),
        ({"search_locale": "Chinese"}, "Choose one of: en-US"),
        ({}, "takes a provider"),
    ],
)
async def test_what_cannot_work_is_refused_with_the_fix(arguments, message):
    with pytest.raises(InputError, match=message):
        async with open_web(**arguments) as web:
            await web.search("lighthouses")


PROGRAM = """
import asyncio, sys
from inspect_widesearch import open_web

async def main(archive, site):
    async with open_web(archive) as web:
        assert "Reef" in await web.search("coral")
        assert "Coral" in await web.fetch("en.wikipedia.org/wiki/Reef")
    async with open_web(search="serper") as web:
        assert "Light 1" in await web.search("fine") and "Kelp" in await web.fetch(site)

asyncio.run(main(*sys.argv[1:]))
assert "inspect_ai" not in sys.modules
"""


@pytest.mark.program
def test_a_program_that_searches_and_fetches_loads_no_inspect(tmp_path, monkeypatch):
    archive = write_zim(tmp_path / "a.zim", {"Reef": "<p>Coral."})
    with search_services() as services, serving({"/": (200, HTML, b"<p>Kelp")}) as (site, _):
        for name, value in services.env.items():
            monkeypatch.setenv(name, value)
        subprocess.run([sys.executable, "-c", PROGRAM, archive, site], check=True)


async def test_a_budget_counts_pages_and_guesses_but_not_a_sites_failure():
    replies = {"/": (200, HTML, b"<p>Arle"), "/down": (500, HTML, b""), "/gone": (404, HTML, b"")}
    with serving(replies) as (site, requests):
        async with open_web(max_calls=2) as web:
            assert "2 次" in web.budget.notice("zh")
            for path, left in (("/down", 2), ("/gone", 1)):
                with pytest.raises(WebError, match=f"Tool calls left: {left}"):
                    await web.fetch(site + path)
            assert "Tool calls left: 0" in await web.fetch(site) and web.budget.spent
            made = len(requests)
            with pytest.raises(WebError, match="no tool calls are left") as refused:
                await web.fetch(f"{site}/?again")
    assert (refused.value.cause, len(requests)) == ("max_calls", made)
