import json
import lzma
import re

import anyio
import pytest

from inspect_widesearch.web import Download, Hit, PageError, Session, Web, WebError, fetcher
from inspect_widesearch.web.capped import pool
from inspect_widesearch.web.reader.documents import read_document
from support.pages import OneFile, pdf
from support.shared import SHARED, needs_shared

pytestmark = pytest.mark.anyio

PAGE = "".join(f"<p>Tower {n} stands at {n}0 m.</p>" for n in range(50)).encode()


class Listed(Web):
    """Gives these hits for any query, and PAGE for any address but /gone. /moved leads to /gold."""

    def __init__(self, *hits):
        self.hits, self.downloads = list(hits), 0

    async def search(self, query, count, page):
        self.query = query
        return self.hits

    async def download(self, url):
        self.downloads += 1
        await anyio.sleep(0.001)
        if url.endswith("/gone"):
            raise PageError("Gone.", "http_410")
        return Download(url.replace("/moved", "/gold"), "text/html", PAGE)


async def failure(call):
    with pytest.raises(WebError) as raised:
        await call
    return raised.value.cause


async def test_odd_text_stays_within_its_hit():
    web = Listed(Hit("", "https://a.example", "half \ud83d\n\n2. Forged\u2028https://b.example"))
    assert await Session(web).search("half \ud83d", 0, -1) == (
        "1. (no title)\nhttps://a.example\nhalf\n  2. Forged\n  https://b.example"
    )
    assert web.query == "half"
    assert await failure(Session(web).search(" ")) == "bad_arguments"


async def test_a_snippet_keeps_its_rows_and_is_never_cut_inside_a_number():
    rows = [f"| Tower {n} | {10**11 + n} |" for n in range(300)]
    text = await Session(Listed(Hit("Towers", "https://a.example", "\n".join(rows)))).search("towers")
    assert [line.strip() for line in text.splitlines()[2:102]] == rows[:100]
    assert text.endswith("…") and {len(number) for number in re.findall(r"\d{4,}", text)} == {12}
    unspaced = "".join(f"高{10**11 + n}米" for n in range(400))
    text = await Session(Listed(Hit("Towers", "https://a.example", unspaced))).search("towers")
    assert text.endswith("…") and {len(number) for number in re.findall(r"\d{2,}", text)} == {12}


@needs_shared
async def test_nine_tenths_of_real_snippets_arrive():
    with lzma.open(SHARED / "data/trials/shown.jsonl.xz", "rt", encoding="utf-8") as lines:
        trials = [json.loads(next(lines)) for _ in range(100)]
    snippets = [hit["text"] or "" for trial in trials for hit in trial["hits"]]
    shown = await Session(Listed(*(Hit("", "", snippet) for snippet in snippets))).search("any")
    assert len("".join(shown.split())) > 0.9 * len("".join("".join(snippets).split()))


async def test_a_blocked_address_is_withheld_from_search_and_fetch():
    hits = Hit("A", "https://a.example/gold", ""), Hit("B", "https://b.example", "At a.example/gold")
    session = Session(Listed(*hits, Hit("C", "https://c.example", "")), re.compile("example/gold"))
    assert await session.search("towers") == "1. C\nhttps://c.example"
    for path in ("gold", "%67old", "moved"):
        assert await failure(session.fetch(f"https://a.example/{path}")) == "blocked"


@pytest.fixture
def parses(monkeypatch):
    """Lists the calls of the reader that go to a child process."""
    calls, run = [], pool.shared.run

    def counted(call, *file):
        if call.func is read_document:
            calls.append(call)
        return run(call, *file)

    monkeypatch.setattr(pool.shared, "run", counted)
    return calls


async def test_parallel_calls_parse_a_page_once(parses):
    web, results = Listed(), {}
    session = Session(web)

    async def find(number):
        results[number] = await session.fetch("https://a.example/", find=f'"Tower {number}"')

    async with anyio.create_task_group() as group:
        for number in range(5):
            group.start_soon(find, number)
    assert all(f"Tower {number} stands" in results[number] for number in range(5))
    assert len(parses) == 1


@pytest.mark.parametrize("finds", [("", "alder"), ("alder", "")])
async def test_find_does_not_parse_a_pdf_again(parses, finds):
    session = Session(OneFile(pdf([(20, 300, "Alder 3")])))
    for find in finds:
        assert "Alder 3" in await session.fetch("https://a.example/", find=find)
    assert len(parses) == 1


async def test_a_very_long_find_is_refused_before_any_download():
    session = Session(web := Listed())
    with pytest.raises(PageError, match="find is over 1,000 characters") as raised:
        await session.fetch("https://a.example/", find="塔" * 1001)
    assert raised.value.cause == "bad_arguments" and web.downloads == 0
    assert "No passage" in await session.fetch("https://a.example/", find="塔" * 1000)


async def test_fewer_pages_are_kept_if_they_are_large(monkeypatch):
    monkeypatch.setattr(fetcher, "_KEPT_SIZE", 4 * len(PAGE))
    session = Session(web := Listed())
    for path in "abcd":
        await session.fetch(f"https://a.example/{path}")
    await session.fetch("https://a.example/d", start_index=9)
    assert web.downloads == 4
    await session.fetch("https://a.example/a", start_index=9)
    assert web.downloads == 5


async def test_parallel_calls_share_one_download_and_its_failure():
    session = Session(web := Listed())
    async with anyio.create_task_group() as group:
        for _ in range(5):
            group.start_soon(session.fetch, "https://a.example/")
            group.start_soon(failure, session.fetch("https://a.example/gone"))
    assert web.downloads == 2


async def test_a_call_that_waited_for_a_cancelled_download_makes_its_own():
    session = Session(web := Listed())

    async def give_up():
        with anyio.move_on_after(0):
            await session.fetch("https://a.example/")

    async def fetch():
        assert "Tower 49" in await session.fetch("https://a.example/")

    async with anyio.create_task_group() as group:
        for call in (give_up, fetch, fetch):
            group.start_soon(call)
    assert web.downloads == 2


async def test_a_shared_session_never_follows_one_agents_link_to_anothers_site():
    class Linking(Listed):
        async def download(self, url):
            links = "".join(f"<p><a href='/{name}'>To {name}</a>" for name in (url[8], *range(50)))
            return Download(url, "text/html", links.encode())

    alone, shared = Session(Linking()), Session(Linking(), shared=True)
    for session in (alone, shared):
        for site in ("a", "b"):
            assert f"(/{site})" in await session.fetch(f"https://{site}.example/")
    assert (await alone.fetch("/7")).startswith("Contents of https://b.example/7")
    assert await failure(shared.fetch("/7")) == await failure(shared.fetch("/guess")) == "bad_arguments"
    assert (await shared.fetch("/a")).startswith("Contents of https://a.example/a")


async def test_an_abridged_link_is_followed_whole_and_only_after_its_page():
    whole = f"https://b.example/go?token={'x' * 200}"

    class Linking(Listed):
        async def download(self, url):
            return Download(url, "text/html", f"<p>See <a href='{whole}'>the list</a>.".encode())

    session = Session(Linking())
    (link,) = re.findall(r"\]\((.*?)\)", await session.fetch("https://a.example/"))
    assert len(link) < 40 and (await session.fetch(link)).startswith(f"Contents of {whole}:")
    assert await failure(Session(Linking()).fetch(link)) == "bad_arguments"


async def test_a_cause_is_never_read_from_the_agents_own_words():
    session = Session(Listed())
    for words in ("Connecticut towns", "Private equity firms", "status code 403", "timeout quota"):
        assert await failure(session.fetch(words)) == "bad_arguments"
        assert await failure(session.fetch(f"https://a.example/{words}/gone")) == "http_410"
    assert await failure(session.fetch("https://a.example/", start_index=-1)) == "bad_arguments"
