import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.reader.parts import part_of
from support.pages import URL, fetcher

HEADER = "Table: Medals\n| Town | Gold |\n|---|---|\n"


def table(count):
    body = "".join(f"<tr><td>Town {n}<td>{n}" for n in range(count))
    return f"<table><caption>Medals</caption><tr><th>Town<th>Gold{body}</table>"


async def parts(tool, **arguments):
    found = [await tool.fetch(URL, **arguments)]
    while onward := re.search(r"start_index of (\d+)", found[-1]):
        found.append(await tool.fetch(URL, start_index=int(onward[1]), **arguments))
    return [part.partition(":\n")[2].partition("\n\n<error>")[0] for part in found]


@pytest.mark.anyio
@pytest.mark.parametrize("find", ["", "town"])
async def test_a_part_ends_between_rows_and_the_next_repeats_the_header(find):
    found = await parts(fetcher(lambda url: table(300)), max_length=1000, find=find)
    assert len(found) > 5 and max(map(len, found)) <= 1000
    assert all(part.startswith(HEADER) for part in found[1:])
    lines = [line for part in found for line in part.partition(HEADER)[2].splitlines()]
    assert lines == [f"| Town {n} | {n} |" for n in range(300)]


@pytest.mark.anyio
async def test_a_header_is_not_repeated_over_what_follows_its_table():
    page = table(2) + "<p>Words.</p>" * 100 + "<table><tr><th>River<th>Km" + "<tr><td>Arle<td>41" * 100
    found = await parts(fetcher(lambda url: page), max_length=300)
    assert sum("Town" in part for part in found) == 1 and found[-1].startswith("| River | Km |\n")


@given(st.text("ab \n", min_size=1, max_size=200), st.integers(1, 30))
def test_parts_of_any_length_lose_and_repeat_nothing(text, length):
    start, seen = 0, ""
    while start < len(text):
        part, end = part_of(text, start, length)
        assert end > start and len(part) <= length
        start, seen = end, seen + part
    assert re.sub(r"\s", "", seen) == re.sub(r"\s", "", text)


@pytest.mark.anyio
async def test_later_parts_come_from_the_copy_that_gave_the_first():
    tool = fetcher(lambda url: f"<p>Visit {len(asked)}</p>" * 100, asked := [])
    assert set("\n".join(await parts(tool, max_length=100)).splitlines()) == {"Visit 1"}
    assert "Visit 2" in await tool.fetch(URL)


@pytest.mark.anyio
async def test_a_place_outside_the_page_is_named_as_such():
    tool = fetcher(lambda url: "Short.")
    assert "No more content available. It ends at character" in await tool.fetch(URL, start_index=6)
    with pytest.raises(PageError, match="cannot be negative"):
        await tool.fetch(URL, start_index=-1)
