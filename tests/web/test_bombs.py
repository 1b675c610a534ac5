"""Small files that ask for too much, as a model meets them. The caps are lowered, to keep the tests quick."""

import pytest

from inspect_widesearch.web import PageError, Session
from inspect_widesearch.web.archive import open_archives
from inspect_widesearch.web.capped import pool
from inspect_widesearch.web.capped.child import Caps
from support import bombs
from support.archives import write_zim
from support.pages import URL, OneFile, rows

pytestmark = [pytest.mark.anyio, pytest.mark.program]


@pytest.fixture(autouse=True)
def small_caps(monkeypatch):
    monkeypatch.setattr(pool.shared, "caps", Caps(megabytes=300, cpu_seconds=1.5))


@pytest.mark.parametrize(
    "bomb",
    [
        bombs.xlsx_of_shared_strings,
        bombs.docx_of_paragraphs,
        bombs.html_of_nested_tables,
    ],
)
async def test_a_bomb_is_an_ordinary_error_and_the_next_page_is_read(bomb):
    with pytest.raises(PageError, match="It is too large to read") as raised:
        await Session(OneFile(bomb())).fetch(URL)
    assert raised.value.cause == "too_large"
    assert "Alder" in await Session(OneFile(b"<p>Alder", "text/html")).fetch(URL)


async def test_a_bomb_that_is_fetched_again_is_not_read_again(monkeypatch):
    session = Session(OneFile(bombs.xlsx_of_shared_strings()))
    for _ in range(2):
        with pytest.raises(PageError, match="It is too large to read"):
            await session.fetch(URL)
        monkeypatch.setattr(pool.shared, "run", None)


async def test_two_cells_that_lie_far_apart_are_read_within_the_caps():
    text = await Session(OneFile(bombs.xlsx_without_references())).fetch(URL)
    assert rows(text) == ["1 |", "| 2"]


async def test_a_bomb_among_an_archives_hits_has_no_snippet_and_is_read_only_once(tmp_path, monkeypatch):
    pages = {
        "Tower": "<p>A tower of iron.</p>",
        "Bomb": ("Tower list", "<p>A tower." + "<br>" * 3_000_000),
    }
    web = open_archives(write_zim(tmp_path / "a.zim", pages))
    expected = {"Tower": "A tower of iron.", "Tower list": ""}
    assert {hit.title: hit.snippet for hit in await web.search("tower", 5, 1)} == expected
    sizes, run = [], pool.shared.run
    monkeypatch.setattr(
        pool.shared, "run", lambda call, size, kind: sizes.append(size) or run(call, size, kind)
    )
    assert {hit.title: hit.snippet for hit in await web.search("tower", 5, 1)} == expected
    assert sizes == [len(pages["Tower"])]


async def test_an_archived_page_whose_links_would_grow_past_the_limit_is_refused(tmp_path):
    path = f"lights.example/{'a' * 5000}/list"
    pages = {path: ("List", '<a href="b">' * 10_000)}
    web = open_archives(write_zim(tmp_path / "a.zim", pages, source=None, Scraper="warc2zim 2.3.1"))
    with pytest.raises(PageError, match="with its links written out"):
        await web.download(f"https://{path}")
