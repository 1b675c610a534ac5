import json
import sys
from typing import Any, Literal

import pytest
from inspect_ai.agent import AgentState
from inspect_ai.agent._bridge.sandbox.host_tool import execute_host_tool
from inspect_ai.agent._bridge.sandbox.types import SandboxAgentBridge
from inspect_ai.model import ChatMessageAssistant, execute_tools
from inspect_ai.tool import ToolCall, ToolDef, ToolError, ToolParams

from inspect_widesearch.tools.schema import lenient, portable
from support import tool_server
from support.model_server import AGENT, GEMINI, calls, model_server, step_of
from support.runs import RIGHT, run, tool_results
from support.schemas import schema_faults
from support.search_services import search_services

SCHEMA = {
    "properties": {
        "url": {"type": "string", "format": "uri", "minLength": 1},
        "count": {"type": "integer", "default": 5, "exclusiveMaximum": 100},
        "since": {"type": ["string", "null"]},
        "depth": {"enum": [1, 2]},
        "mode": {"oneOf": [{"const": "fast"}, {"const": "slow"}]},
        "headers": {"type": "object", "additionalProperties": {"type": "string"}},
        "anything": {},
        "steps": {
            "type": "array",
            "minItems": 1,
            "items": {
                "type": "object",
                "properties": {"do": {"type": "string"}, "wait": {"type": "number"}},
                "required": ["do"],
            },
        },
    },
    "required": ["url"],
    "additionalProperties": True,
}


async def echo(**kwargs: Any) -> str:
    return json.dumps(kwargs)


def served(schema=SCHEMA):
    properties = {name: inner | {"description": name} for name, inner in schema["properties"].items()}
    return ToolDef(echo, "echo", "Echoes.", ToolParams.model_validate(schema | {"properties": properties}))


async def result_of(tool, arguments):
    message = ChatMessageAssistant(content="", tool_calls=[ToolCall("1", ToolDef(tool).name, arguments)])
    (result,), _ = await execute_tools([message], [tool])
    return result.error.message if result.error else json.loads(result.text)


async def result_through_bridge(tool, arguments):
    """Call the tool as Inspect does for a command-line agent in the sandbox."""
    bridge = SandboxAgentBridge(AgentState(messages=[]), None, None, None, 13131, None)
    bridge.bridged_tools["web"] = {"echo": tool}
    bridge.proposal_exempt_servers.add("web")
    return json.loads(await execute_host_tool(bridge, "web", "echo", arguments))


def test_a_schema_becomes_strict_and_keeps_its_limits_in_words():
    assert len(schema_faults(served().parameters.model_dump(exclude_none=True))) > 8
    strict = ToolDef(portable(served())).parameters.model_dump(exclude_none=True)
    assert schema_faults(strict) == []
    assert strict["properties"]["count"] == {
        "type": "integer",
        "description": "count (default: 5; exclusiveMaximum: 100)",
    }


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("given", "received"),
    [
        ({}, {}),
        (dict.fromkeys(list(SCHEMA["properties"])[1:]), {}),
        ({"count": 0, "depth": 2, "mode": "slow"}, {"count": 0, "depth": 2, "mode": "slow"}),
        ({"headers": '{"a": "b"}', "anything": "word"}, {"headers": {"a": "b"}, "anything": "word"}),
        ({"headers": {"a": "b"}, "anything": [1]}, {"headers": {"a": "b"}, "anything": [1]}),
        ({"steps": [{"do": "x"}, {"do": "y", "wait": None}]}, {"steps": [{"do": "x"}, {"do": "y"}]}),
    ],
)
async def test_a_call_may_leave_optional_arguments_out_or_null(given, received):
    tool = portable(served())
    arguments = {"url": "u"} | given
    expected = {"url": "u", "count": 5} | received
    assert await result_of(tool, arguments) == expected
    assert await result_of(lenient(tool), arguments) == expected
    assert await result_through_bridge(lenient(tool), arguments) == expected


@pytest.mark.anyio
@pytest.mark.parametrize("arguments", [{}, {"url": "u", "count": "many"}, {"url": "u", "other": 1}])
async def test_the_bridge_still_refuses_a_wrong_call(arguments):
    with pytest.raises(ToolError, match="validation errors"):
        await result_through_bridge(lenient(portable(served())), arguments)


@pytest.mark.anyio
async def test_a_required_argument_is_still_asked_for_and_a_tool_may_have_none():
    assert "'url' is a required property" in await result_of(portable(served()), {})
    assert await result_of(portable(served({"properties": {}})), {}) == {}


@pytest.mark.anyio
async def test_a_python_function_keeps_its_defaults():
    async def look(word: str, side: Literal["left", "right"] = "left", near: str | None = None) -> str:
        return json.dumps([word, side, near])

    tool = portable(ToolDef(look, "look", "Looks.", dict.fromkeys(("word", "side", "near"), "What.")))
    assert await result_of(tool, {"word": "a"}) == ["a", "left", None]


@pytest.mark.parametrize(("name", "fetch"), [(f"openai-api/gateway/{AGENT}", True), (GEMINI, "stock")])
@pytest.mark.program
def test_every_tool_reaches_the_models_server_with_a_strict_schema_and_takes_a_short_call(
    data, site, tmp_path, monkeypatch, name, fetch
):
    def agent(request):
        steps = [calls("web_search", query="fine"), calls("fetch", url=f"{site}/tea/"), calls("flood")]
        return [*steps, calls("submit", answer=RIGHT)][step_of(request)]

    mcp = tmp_path / "mcp.json"
    mcp.write_text(
        json.dumps({"mcpServers": {"near": {"command": sys.executable, "args": [tool_server.__file__]}}})
    )
    with model_server(agent) as server, search_services() as services:
        gateway = {"GATEWAY_BASE_URL": server.env["OPENAI_BASE_URL"], "GATEWAY_API_KEY": "loopback-key"}
        for variable, value in (server.env | services.env | gateway).items():
            monkeypatch.setenv(variable, value)
        options = {"agent": "multi", "search": "serper", "fetch": fetch, "mcp": str(mcp)}
        (sample,) = run(data, name, options=options).samples
    assert [result.error for result in tool_results(sample)][:3] == [None] * 3
    sent = server.requests[AGENT][0]["tools"]
    tools = sent[0].get("functionDeclarations") or [tool["function"] for tool in sent]
    assert {"bash", "fetch", "web_search", "search", "create_sub_agents", "submit"} < {
        t["name"] for t in tools
    }
    for tool in tools:
        schema = tool.get("parameters") or tool.get("parameters_json_schema")
        # Gemini is sent no schema for a tool without arguments.
        assert tool.get("strict", name == GEMINI) and (schema is None or schema_faults(schema) == [])
