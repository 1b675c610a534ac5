"""`search=ddgs`, through the real library."""

import re

import pytest

from inspect_widesearch.errors import ToolServiceError
from inspect_widesearch.training import open_web
from support.search_engines import REFUSALS, WEB_ENGINES
from support.search_services import two_hits

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("services")]

ALL_HITS = [(str(n), f"https://lights.example/{n}") for n in range(1, 46)]


async def ask(query, locale=None, **arguments):
    async with open_web(search="ddgs", search_locale=locale) as web:
        return await web.search(query, **arguments)


def ranks_and_urls(text):
    return re.findall(r"^(\d+)\. .*\n(.*)", text, re.M)


@pytest.mark.parametrize("refusal", REFUSALS)
@pytest.mark.parametrize("page", [1, 2])
async def test_a_search_that_every_engine_blocks_is_the_services_fault(engines, refusal, page):
    async with open_web(search="ddgs") as web:
        await web.search("fine")
        engines.refusal = lambda site, query: refusal
        with pytest.raises(ToolServiceError, match=r"its engines failed \(.*duckduckgo"):
            await web.search("fine", page=page)


async def test_a_blocked_query_is_the_services_fault_even_if_the_control_query_gets_through(engines):
    engines.refusal = lambda site, query: "status" if query == "fine" else None
    with pytest.raises(ToolServiceError, match="its engines failed"):
        await ask("fine")


@pytest.mark.parametrize("refusal", REFUSALS)
async def test_a_block_that_lifts_costs_no_hits(engines, refusal):
    blocked_once = set(WEB_ENGINES)

    def refuse_once(site, query):
        if query == "fine" and site in blocked_once:
            blocked_once.remove(site)
            return refusal
        return None

    engines.refusal = refuse_once
    assert await ask("fine", count=2) == two_hits("ddgs")


@pytest.mark.parametrize("working", WEB_ENGINES)
@pytest.mark.parametrize("refusal", ["status", "captcha"])
async def test_one_working_engine_gives_every_hit_and_tells_when_there_are_none(engines, working, refusal):
    engines.refusal = lambda site, query: None if site == working else refusal
    async with open_web(search="ddgs") as web:
        pages = [await web.search("fine", page=page) for page in range(1, 7)]
        assert await web.search("nothing") == "No hits. Try other words."
    assert ranks_and_urls("\n".join(pages)) == ALL_HITS
    assert pages[-1] == "No hits. This query has no more pages."


@pytest.mark.parametrize("count", [4, 10, 20])
async def test_pages_are_consecutive_while_the_engines_take_turns_to_refuse(engines, count):
    pages = []
    async with open_web(search="ddgs") as web:
        for page in range(1, 45 // count + 2):
            working = list(WEB_ENGINES)[-page % len(WEB_ENGINES)]
            engines.refusal = lambda site, query, working=working: None if site == working else "status"
            pages.append(await web.search("fine", count, page))
    assert ranks_and_urls("\n".join(pages)) == ALL_HITS


async def test_a_search_is_one_request_that_names_the_region(engines):
    for locale in ("zh", "ko"):
        await ask("fine", locale)
    sent = [(site, asked["l"]) for site, asked in engines.requests]
    assert sent == [("duckduckgo", "cn-zh"), ("duckduckgo", "kr-ko")]
