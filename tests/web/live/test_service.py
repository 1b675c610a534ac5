import re

import anyio
import pytest

from inspect_widesearch.errors import InputError, ToolServiceError
from inspect_widesearch.training import open_web
from inspect_widesearch.web import WebError
from inspect_widesearch.web.live import pacing
from support.search_services import FAULTS, KEY, two_hits

pytestmark = pytest.mark.anyio


async def ask(provider, query, locale=None, **arguments):
    async with open_web(search=provider, search_locale=locale) as web:
        return await web.search(query, **arguments)


def lights(text):
    return [int(number) for number in re.findall(r"lights.example/(\d+)", text)]


@pytest.mark.parametrize("provider", FAULTS)
async def test_a_service_pages_is_waited_for_and_never_fails_as_an_empty_result(provider, services):
    second = await ask(provider, "fine", count=4, page=2)
    assert re.findall(r"^(\d+)\. Light (\d+)", second, re.M) == [(n, n) for n in "5678"]
    assert (await ask(provider, "fine", count=500)).count("https://") == 20
    later = re.findall(r"^(\d+)\. Light (\d+)", await ask(provider, "fine", count=12, page=2), re.M)
    assert later == [(str(n), str(n)) for n in range(13, 21 if provider == "tavily" else 25)]
    assert await ask(provider, "fine", page=9) == "No hits. This query has no more pages."
    assert await ask(provider, "nothing") == "No hits. Try other words."
    for passing in ("once-busy", "once-broken", "once-dead"):
        assert await ask(provider, passing, count=2) == two_hits(provider)
    with pytest.raises(WebError, match="rejected this query") as rejected:
        await ask(provider, "rejected film credits")
    assert rejected.value.cause == "rejected_query"
    # A service that rejects every query is as good as dead.
    for lasting in ("key", "spent", "rejected", "busy", "broken", "dead", "portal", "odd"):
        services.fault = lasting
        with pytest.raises(ToolServiceError, match=f"The {provider} search failed") as raised:
            await ask(provider, lasting)
        assert KEY not in str(raised.value)
    assert [services.asked[provider, query] for query in ("key", "busy", "broken")] == [1, 7, 5]
    assert services.asked[provider, "spent"] == 1 or provider == "searxng"


@pytest.mark.parametrize("provider", FAULTS)
@pytest.mark.parametrize("query", ["sparse", "overlapping", "restless"])
async def test_no_hit_is_lost_or_repeated_between_pages(services, provider, query):
    reachable = 45
    if provider == "tavily":
        reachable = 16 if query == "sparse" else 20
    for count in (4, 12):
        shown = []
        async with open_web(search=provider) as web:
            for page in range(1, 20):
                if not (found := lights(await web.search(query, count, page))):
                    break
                shown += found
        assert (sorted(shown) if query == "restless" else shown) == list(range(1, reachable + 1))


async def test_hits_are_numbered_without_gaps_across_a_services_own_pages(services):
    text = "\n".join([await ask("searxng", "fine", page=page) for page in range(1, 8)])
    assert re.findall(r"^(\d+)\. Light (\d+)", text, re.M) == [(str(n), str(n)) for n in range(1, 46)]


async def test_a_short_page_costs_no_second_request_and_the_next_page_goes_on_from_its_end(services):
    async with open_web(search="serper") as web:
        assert lights(await web.search("sparse")) == list(range(1, 9))
        assert lights(await web.search("sparse", count=5, page=3)) == list(range(9, 14))
    assert [request["page"] for request in services.requests] == [1, 2]


async def test_pages_that_are_asked_for_at_once_share_their_requests(services):
    shown = {}
    async with open_web(search="serper") as web, anyio.create_task_group() as group:

        async def read(page):
            shown[page] = lights(await web.search("sparse", page=page))

        for page in (1, 2, 3):
            group.start_soon(read, page)
    assert shown[1] + shown[2] + shown[3] == list(range(1, 25))
    assert len(services.requests) == 3


async def test_a_first_page_is_always_searched_anew(services):
    async with open_web(search="brave") as web:
        assert await web.search("fine") == await web.search("fine")
    assert len(services.requests) == 2


async def test_an_encyclopedias_hit_does_not_hide_that_searxngs_engines_are_blocked(services):
    services.fault = "encyclopedia"
    with pytest.raises(ToolServiceError, match=r"its engines failed \(bing, qwant\)"):
        await ask("searxng", "fine")


async def test_a_base_url_may_hold_the_start_of_the_path(monkeypatch, services):
    for ending in ("/", "/res/v1", "/res/v1/web/search"):
        monkeypatch.setenv("BRAVE_BASE_URL", services.env["BRAVE_BASE_URL"] + ending)
        assert await ask("brave", "fine", count=2) == two_hits("brave")


@pytest.mark.parametrize(
    ("provider", "names", "chinese", "korean"),
    [
        ("tavily", ["country", "language"], ["china", "zh-cn"], ["south korea", "ko"]),
        ("exa", ["userLocation"], ["CN"], ["KR"]),
        ("serper", ["gl", "hl"], ["cn", "zh-cn"], ["kr", "ko"]),
        ("brave", ["country", "search_lang"], ["CN", "zh-hans"], ["KR", "ko"]),
        ("searxng", ["language"], ["zh"], ["ko"]),
    ],
)
async def test_a_service_is_told_the_language_and_country_in_its_own_terms(
    services, provider, names, chinese, korean
):
    for locale in ("zh", "ko-KR", "none"):
        await ask(provider, "fine", locale)
    sent = [[request[name] for name in names if name in request] for request in services.requests]
    assert sent == [chinese, korean, []]


async def test_many_trials_keep_to_a_rate_limit_together(services, monkeypatch):
    # One request a second, and our own pauses, all fifty times as fast.
    services.seconds_apart = 0.02
    monkeypatch.setattr(pacing, "PAUSES", tuple(2**n / 50 for n in range(6)))
    monkeypatch.setattr(pacing, "FIRST_GAP", 0.1 / 50)
    results = []

    async def trial(number):
        for step in range(2):
            results.append(await ask("brave", f"fine {number} {step}", count=2))

    async with anyio.create_task_group() as group:
        for number in range(20):
            group.start_soon(trial, number)
    assert results == [two_hits("brave")] * 40
    # The bound is loose, since on a busy machine requests that left apart can arrive together.
    assert len(services.requests) < 160


async def test_a_rate_limit_that_never_lifts_ends_all_waiting_calls_together(services, monkeypatch):
    monkeypatch.setattr(pacing, "PAUSES", (0.02,) * 6)
    monkeypatch.setattr(pacing, "FIRST_GAP", 0.02)
    services.fault = "busy"

    async def trial():
        with pytest.raises(ToolServiceError, match="HTTP 429"):
            await ask("serper", "fine")

    async with anyio.create_task_group() as group:
        for _ in range(40):
            group.start_soon(trial)
    assert len(services.requests) < 80


@pytest.mark.parametrize(
    ("search", "variable", "value", "message"),
    [
        ("tavily", "TAVILY_API_KEY", "", "search=tavily needs TAVILY_API_KEY"),
        ("searxng", "SEARXNG_BASE_URL", "", "search=searxng needs SEARXNG_BASE_URL"),
        ("serper", "SERPER_BASE_URL", "gateway:8080", "SERPER_BASE_URL must be a URL"),
        ("exa", "EXA_API_KEY", "“key”", "EXA_API_KEY holds a space or a character"),
        ("bing", "BING_API_KEY", KEY, "Choose one of: tavily, exa"),
    ],
)
async def test_what_a_provider_lacks_is_reported_before_any_search(
    services, monkeypatch, search, variable, value, message
):
    monkeypatch.setenv(variable, value)
    with pytest.raises(InputError, match=message):
        await ask(search, "fine")
    assert services.requests == []
