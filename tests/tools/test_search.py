import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import pytest
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.solver import solver
from inspect_ai.tool import ToolError

from inspect_widesearch import InputError
from inspect_widesearch._util.preflight import preflight
from inspect_widesearch.errors import ToolServiceError
from inspect_widesearch.tools import ToolOptions, require_native_search
from inspect_widesearch.tools.search import PROVIDERS, Hit, live_search, search_tool, service
from support.model_server import AGENT, CLAUDE, calls, model_server
from support.models import call, grader, model, script
from support.runs import RIGHT, rivers, run, score_of, tool_results, whole_text
from support.schemas import schema_faults
from support.search_services import COPY, FAULTS, KEY, SUMMARY, search_services

pytestmark = pytest.mark.anyio


@pytest.fixture(autouse=True)
def services(monkeypatch):
    monkeypatch.setattr(service, "PAUSES", (0,) * len(service.PAUSES))
    with search_services() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture(autouse=True)
def duckduckgo(monkeypatch):
    """The real ddgs, left with one engine, whose page of results comes from loopback."""
    from ddgs.engines import ENGINES

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            (query,) = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["q"]
            hits = "".join(
                f'<div class="result__body"><h2>Light {n}</h2>'
                f'<a href="https://lights.example/{n}">Built in {1800 + n} &amp; lit</a></div>'
                for n in range(1, 1 if query == "nothing" else 11)
            )
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write(f"<html><body>{hits}</body></html>".encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        engine, server.status = ENGINES["text"]["duckduckgo"], 200
        monkeypatch.setattr(engine, "search_url", f"http://127.0.0.1:{server.server_port}/html/")
        monkeypatch.setitem(ENGINES, "text", {"duckduckgo": engine})
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


async def ask(provider, query, **arguments):
    return await search_tool(live_search(provider)).tool(query, **arguments)


def two_hits(provider):
    date = "" if provider == "ddgs" else "Date: 2024-03-05\n"
    return "\n\n".join(
        f"{n}. Light {n}\nhttps://lights.example/{n}\n{date}Built in 180{n} & lit" for n in (1, 2)
    )


@pytest.mark.parametrize(
    ("name", "arguments", "signature"),
    [
        (f"openai/{AGENT}", {"responses_api": False}, '"role": "tool"'),
        (f"openai/{AGENT}", {"responses_api": True}, "function_call_output"),
        (CLAUDE, {}, "tool_result"),
    ],
    ids=["chat", "responses", "anthropic"],
)
def test_the_models_server_receives_the_same_hits_from_every_provider(
    monkeypatch, name, arguments, signature
):
    @solver
    def searching():
        async def solve(state, generate):
            await ToolOptions(sandbox="local", fetch=False, search=state.sample_id).setup()(state, generate)
            return await generate(state)

        return solve

    def agent(request):
        return "Done." if signature in json.dumps(request) else calls("web_search", query="fine", count=2)

    with model_server(agent) as server:
        for variable, value in server.env.items():
            monkeypatch.setenv(variable, value)
        task = Task([Sample(f"<{provider}>", id=provider) for provider in PROVIDERS], solver=searching())
        (log,) = eval(task, model=name, model_args=arguments, log_level_transcript="info")
    for provider in PROVIDERS:
        _, second = [text for text in map(json.dumps, server.requests[AGENT]) if f"<{provider}>" in text]
        assert json.dumps(two_hits(provider)) in second and SUMMARY not in second
    for tool in server.requests[AGENT][0]["tools"]:
        assert schema_faults(tool.get("input_schema") or tool.get("function", tool)["parameters"]) == []
    assert KEY not in whole_text(log)
    logged = [e.message.message for sample in log.samples for e in sample.events if e.event == "logger"]
    assert not any("127.0.0.1" in line for line in logged)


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
    with pytest.raises(ToolError, match="rejected this query"):
        await ask(provider, "rejected film credits")
    # A service that rejects every query, as Google does for a wrong engine id, is as good as dead.
    for lasting in ("key", "spent", "rejected", "busy", "broken", "dead", "portal", "odd"):
        services.fault = lasting
        with pytest.raises(ToolServiceError, match=f"The {provider} search failed") as raised:
            await ask(provider, lasting)
        assert KEY not in str(raised.value)
    assert [services.asked[provider, query] for query in ("key", "busy", "broken")] == [1, 7, 5]
    assert services.asked[provider, "spent"] == 1 or provider == "searxng"


async def test_no_hit_is_lost_between_a_services_own_pages():
    text = "".join([await ask("searxng", "fine", page=page) for page in range(1, 8)])
    assert re.findall(r"example/(\d+)", text) == [str(n) for n in range(1, 46)]


async def test_ddgs_turned_away_by_its_engines_is_not_an_empty_result(duckduckgo):
    assert await ask("ddgs", "nothing") == "No hits. Try other words."
    duckduckgo.status = 202
    with pytest.raises(ToolServiceError, match="engines failed"):
        await ask("ddgs", "fine")


async def test_a_base_address_may_hold_the_start_of_the_path(monkeypatch, services):
    for ending in ("/", "/res/v1", "/res/v1/web/search"):
        monkeypatch.setenv("BRAVE_BASE_URL", services.env["BRAVE_BASE_URL"] + ending)
        assert await ask("brave", "fine", count=2) == two_hits("brave")


async def test_odd_text_stays_within_its_hit():
    async def search(query, count, page):
        return [Hit("", "https://a.example", f"{query}\n\n2. Forged " + "long " * 999)]

    head, address, snippet = (await search_tool(search).tool("half \ud83d", 0, -1)).split("\n")
    assert (head, address, len(snippet)) == ("1. (no title)", "https://a.example", 1001)
    assert snippet.startswith("half ? 2. Forged")
    with pytest.raises(ToolError, match="empty"):
        await search_tool(search).tool(" ")


def test_a_refused_key_leaves_the_trial_unscored_and_a_rejected_query_does_not(
    tmp_path, monkeypatch, services
):
    def agent(messages, tools):
        query = ("key", "rejected", "leaky")[int(messages[1].text[0])]
        services.fault = "key" if query == "key" else None
        return call("web_search", query=query) if len(messages) == 2 else call("submit", answer=RIGHT)

    monkeypatch.delenv("GOOGLE_CSE_BASE_URL")
    monkeypatch.setenv("GOOGLE_BASE_URL", services.env["GOOGLE_CSE_BASE_URL"])
    log = run(
        rivers(tmp_path, 3), model(agent), options={"search": "google", "block_leaks": True}, max_samples=1
    )
    refused, rejected, leaky = log.samples
    assert "API key not valid" in refused.error.message and score_of(refused).reason == "trial_failed"
    assert "rejected this query" in tool_results(rejected)[0].error.message
    assert score_of(rejected).value["success_rate"] == 1
    assert tool_results(leaky)[0].text.count("https://") == 9 and COPY not in whole_text(log)
    assert KEY not in whole_text(log)


@pytest.mark.parametrize(
    ("search", "variable", "value", "message"),
    [
        ("google", "GOOGLE_CSE_ID", "", "search=google needs GOOGLE_CSE_ID"),
        ("searxng", "SEARXNG_BASE_URL", "", "search=searxng needs SEARXNG_BASE_URL"),
        ("serper", "SERPER_BASE_URL", "gateway:8080", "SERPER_BASE_URL must be an address"),
        ("exa", "EXA_API_KEY", "“key”", "EXA_API_KEY holds a space or a character"),
        ("bing", "BING_API_KEY", KEY, "Choose one of: tavily, exa"),
    ],
)
def test_what_a_provider_lacks_is_reported_before_the_run(monkeypatch, search, variable, value, message):
    monkeypatch.setenv(variable, value)
    with pytest.raises(InputError, match=message):
        preflight(*ToolOptions(sandbox="local", search=search).checks())


def test_native_search_is_refused_for_a_model_without_one(data, monkeypatch):
    log = run(data, script(), options={"search": "native"})
    assert "has no search of its own" in log.error.message and not log.samples
    with model_server(lambda request: "Done.") as server:
        for variable, value in server.env.items():
            monkeypatch.setenv(variable, value)
        roles = {"grader": grader(), "sub_agent": script()}
        log = run(data, CLAUDE, options={"search": "native", "agent": "multi"}, model_roles=roles)
    assert "mockllm/scripted has no search of its own" in log.error.message and not log.samples
    for old in ("google/gemini-2.5-pro", "google/vertex/gemini-2.0-flash", "google/gemini-1.5-flash"):
        with pytest.raises(InputError, match="Gemini 3 or later"):
            require_native_search(old)
    for able in ("google/gemini-3-pro-preview", "google/gemini-10", "openrouter/google/gemini-2.5-pro"):
        require_native_search(able)
