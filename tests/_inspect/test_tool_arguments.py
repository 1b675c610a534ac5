"""A strict tool takes a short call on both of the paths by which Inspect runs a tool."""

import pytest
from inspect_ai.agent import AgentState
from inspect_ai.agent._bridge.sandbox.host_tool import execute_host_tool
from inspect_ai.agent._bridge.sandbox.types import SandboxAgentBridge
from inspect_ai.model import ChatMessageAssistant, ContentText, execute_tools
from inspect_ai.tool import ToolCall, ToolDef, ToolError

from inspect_widesearch.tools.schema import portable


async def look(word: str, times: int = 2) -> list[ContentText]:
    return [ContentText(text=word)] * times


LOOK = ToolDef(look, "look", "Looks.", {"word": "What.", "times": "How often."})


async def through_bridge(tool, arguments):
    bridge = SandboxAgentBridge(AgentState(messages=[]), None, None, None, 13131, None)
    bridge.bridged_tools["web"] = {"look": tool}
    bridge.proposal_exempt_servers.add("web")
    return await execute_host_tool(bridge, "web", "look", arguments)


@pytest.mark.anyio
async def test_a_short_call_works_in_inspects_loop_and_through_the_sandbox_bridge():
    message = ChatMessageAssistant(content="", tool_calls=[ToolCall("1", "look", {"word": "a"})])
    (result,), _ = await execute_tools([message], [portable(LOOK)])
    assert result.text == await through_bridge(portable(LOOK), {"word": "a"}) == "a\na"


@pytest.mark.anyio
async def test_another_tool_with_the_same_schema_is_checked_as_inspect_would():
    async def execute(word: str, times: int) -> str:
        return word

    other = ToolDef(execute, "look", "Looks.", ToolDef(portable(LOOK)).parameters).as_tool()
    with pytest.raises(ToolError, match="'times' is a required property"):
        await through_bridge(other, {"word": "a"})
