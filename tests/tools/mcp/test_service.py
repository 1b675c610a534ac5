"""An MCP server's failure is blamed on the call or on the service. The messages are from users' reports."""

import json
import re

import pytest
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.solver import solver

from inspect_widesearch.errors import ToolServiceError
from inspect_widesearch.tools.failures import FailedCallError
from inspect_widesearch.tools.mcp import service
from inspect_widesearch.tools.mcp.causes import cause_in, is_account_fault, is_transient, may_be_error
from inspect_widesearch.tools.mcp.tools import mcp_tools
from inspect_widesearch.tools.schema import portable
from support.tool_server import scripted_server, serve_http

TAVILY = '{"error": "Search failed", "detail": "Invalid Tavily API key: the value does not start with tvly-"}'
LEAK = "1. Gold\nhttps://copy.example/gold\nArle, 41\n2. Rivers\nhttps://rivers.example/\nNine rivers."


@pytest.mark.parametrize(
    "message",
    [
        TAVILY,
        "Tavily API error: Request failed with status code 432",
        "This request exceeds your plan's set usage limit. Please upgrade your plan.",
        "Search error (402): Request failed with status code 402",
        'Search error (401): {"error":"invalid_token","error_description":"Configuration required"}',
        '{"error":"You have exceeded your credits limit.","tag":"NO_MORE_CREDITS"}',
        'Brave API error (HTTP 422): {"error":{"code":"SUBSCRIPTION_TOKEN_INVALID"}}',
        '{"error":"quota_exceeded","hourly":{"limit":100,"used":100}}',
        'Serper API error: 400 Bad Request - {"message":"Not enough credits","statusCode":400}',
        "Your account has run out of searches.",
        "Authentication Error: Invalid or missing API key.",
        "403 Client Error: Forbidden for url: https://google.serper.dev/search",
        "账户余额不足",
    ],
)
def test_a_used_up_account_or_a_refused_key_is_recognised(message):
    assert is_account_fault(cause_in(message)) and may_be_error(message)


@pytest.mark.parametrize(
    "message",
    [
        "Error: Rate limit exceeded",
        '429 Too Many Requests {"code":"RATE_LIMITED","meta":{"rate_limit":1,"quota_limit":2000}}',
        "Quota exceeded for quota metric 'Queries' and limit 'Queries per minute'",
        "API error: 500 Internal Server Error",
    ],
)
def test_a_limit_or_an_error_that_is_transient_is_recognised(message):
    assert is_transient(cause_in(message))


@pytest.mark.parametrize(
    "query",
    ["Connecticut towns", "Private equity firms", "fishing quota exceeded", "error 404", 'a "timeout"'],
)
def test_the_agents_own_words_name_no_cause(query):
    for echo in (query, json.dumps(query), query.upper()):
        assert cause_in(f"Nothing is known of {echo}.", {"queries": [query]}) == "other"


# The server's script, the tool, its argument, and the outcome: a result, a cause, or the service's fault.
CASES = {
    "a used-up quota": ({"as": "error", "text": "Not enough credits"}, "web_search", "tea", "fault"),
    "as an ordinary result": ({"as": "result", "text": TAVILY}, "web_search", "tea", "fault"),
    "as a JSON-RPC error": ({"as": -32000, "text": "Monthly quota exceeded"}, "web_search", "tea", "fault"),
    "with a code of the server's own": ({"as": 401, "text": "Invalid API key"}, "web_search", "tea", "fault"),
    "with the code for a timeout": ({"as": -32001, "text": "Unauthorized"}, "web_search", "tea", "fault"),
    "met by a query about quotas": (
        {"as": "error", "text": "Quota exceeded"},
        "web_search",
        "quota",
        "fault",
    ),
    "met by the page reader": (
        {"as": "error", "text": "Out of credits"},
        "extract",
        "http://a.example",
        "fault",
    ),
    "a rate limit that stays": ({"as": "error", "text": "Rate limit exceeded"}, "web_search", "tea", "fault"),
    "one that passes": ({"as": "error", "text": "Rate limit hit", "times": 2}, "web_search", "tea", "Sunny"),
    "HTTP errors that stay": ({"fail": 99, "times": 0}, "web_search", "tea", "fault"),
    "HTTP errors that pass": ({"fail": 2, "times": 0}, "web_search", "tea", "Sunny"),
    "an error that repeats the query": (
        {"as": "error", "text": "No {}"},
        "web_search",
        "quota exceeded",
        "other",
    ),
    "a result that repeats it": (
        {"as": "result", "text": "No {}"},
        "web_search",
        "invalid API key",
        "No invalid",
    ),
    "a hit about quotas": (
        {"as": "result", "text": "Cod quota exceeded in Norway", "only": "cod"},
        "web_search",
        "cod",
        "Cod quota",
    ),
    "a site that wants a key": (
        {"as": "error", "text": "{} said: status 401", "only": "http"},
        "extract",
        "http://a.example",
        "http_401",
    ),
    "a bad argument": ({"as": -32602, "text": "Too long"}, "web_search", "tea", "bad_arguments"),
    "a hit on the answer key": ({"as": "result", "text": LEAK}, "web_search", "rivers", "2. Rivers"),
    "a page of it": ({"as": "result", "text": LEAK}, "extract", "http://short.example", "blocked"),
    "a call that names it": ({"times": 0}, "extract", "http://copy.example/gold", "blocked"),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder, found = tmp_path_factory.mktemp("mcp"), {}

    async def solve(state, generate):
        script, name, argument, _ = CASES[state.input]
        headers = {"x-script": json.dumps(script), "x-fail": script.get("fail", 0)}
        file = folder / f"{state.sample_id}.json"
        file.write_text(json.dumps({"mcpServers": {"far": {"url": address, "headers": headers}}}))
        tools = {
            tool.name: tool for tool in await mcp_tools(str(file), 60, set(), re.compile("copy.example"))
        }
        try:
            found[state.input] = await portable(tools[name])(
                **{"url" if name == "extract" else "query": argument}
            )
        except FailedCallError as error:
            found[state.input] = error.cause
        except ToolServiceError as error:
            found[state.input] = f"fault: {error}"
        return state

    with serve_http(scripted_server()) as address, pytest.MonkeyPatch.context() as patch:
        patch.setattr(service, "PAUSES", (0, 0))
        task = Task([Sample(name) for name in CASES], solver=solver(name="calls")(lambda: solve)())
        eval(task, "mockllm/model", log_dir=str(folder), display="none")
    return found


@pytest.mark.parametrize("case", CASES)
def test_a_failure_is_the_services_only_if_a_plain_query_meets_it_too(outcomes, case):
    assert outcomes[case].removeprefix("1. ").startswith(CASES[case][-1])


def test_a_fault_is_shown_in_the_servers_words(outcomes):
    assert (
        "far MCP server" in outcomes["a used-up quota"]
        and "Not enough credits" in outcomes["a used-up quota"]
    )
