"""Gives each sample its tools, every one of them counted and with a strict schema."""

import logging
import re
from collections.abc import Iterator, Sequence

from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolDef

from inspect_widesearch.catalog import BENCHMARKS
from inspect_widesearch.tools.failures import counted
from inspect_widesearch.tools.fetch import fetch_tool, frozen_fetch_tool
from inspect_widesearch.tools.mcp.tools import mcp_tools
from inspect_widesearch.tools.sandbox import LOCAL_IS_ONLINE
from inspect_widesearch.tools.schema import portable
from inspect_widesearch.tools.search import (
    NATIVE,
    frozen_search,
    live_search,
    native_search_tool,
    search_tool,
)
from inspect_widesearch.tools.shell import bash_tool
from inspect_widesearch.web.archive import open_web

logger = logging.getLogger(__name__)

# Of every benchmark, since one's repository may hold another's tasks.
KNOWN_COPIES = re.compile("|".join(dict.fromkeys(b.known_copies.pattern for b in BENCHMARKS.values())), re.I)

_SEARCH = re.compile("(?<![a-z])search|搜索|검색", re.I)


@solver
def workspace_tools(
    sandbox: str,
    command_timeout: int,
    fetch: bool | str,
    search: str | None,
    mcp: str | None,
    block_leaks: bool,
    web: str | list[str] | None,
) -> Solver:
    shell = bash_tool(sandbox, command_timeout)
    frozen = open_web(web) if web else None
    native = search == NATIVE
    blocked = KNOWN_COPIES if block_leaks else None
    warned: set[str] = set()

    async def web_tools() -> list[ToolDef]:
        tools, pattern = [], blocked.pattern if blocked else None
        if fetch and frozen:
            tools.append(ToolDef(frozen_fetch_tool(frozen.load, pattern)))
        elif fetch:
            tools.append(ToolDef(await fetch_tool(sandbox, command_timeout, fetch == "stock", pattern)))
        if frozen:
            tools.append(search_tool(frozen_search(frozen), blocked))
        elif search and not native:
            tools.append(search_tool(live_search(search), blocked))
        if mcp:
            taken = {"bash", *(tool.name for tool in tools), *(["web_search"] if native else [])}
            tools += await mcp_tools(mcp, command_timeout, taken, blocked)
        return tools

    def cautions(state: TaskState, tools: Sequence[ToolDef]) -> Iterator[str]:
        if sandbox == "local":
            yield (
                "The local sandbox protects nothing: the model's commands run on this machine as you, "
                "and can read your files and the gold."
            )
        if sandbox == "local" and frozen:
            yield LOCAL_IS_ONLINE
        for zim in frozen.zims if frozen else ():
            if not zim.has_full_text:
                yield f"{zim.path.name} has no full-text index, so web_search looks only at titles."
        built_on, identity = state.metadata.get("built_on"), frozen and frozen.identity
        if built_on and built_on != identity:
            yield (
                f"These tasks were built on the archive {built_on}, and this run has "
                f"{identity or 'the live web'}, where the facts may differ. Give that archive with -T web=."
            )
        prompt = " ".join(message.text for message in state.messages if message.role == "system")
        if not native and promises_missing_search(prompt, tools):
            yield (
                "The system prompt promises a search tool, and this run has none, so expect low scores. "
                "Add one with -T search=PROVIDER, or use -T prompts=builtin."
            )
        if block_leaks and (mcp or native):
            yield "block_leaks cannot drop hits from a native search or an MCP server's. They are flagged."

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        tools = await web_tools()
        for caution in cautions(state, tools):
            if caution not in warned:
                warned.add(caution)
                logger.warning(caution)
        # We cannot count a native search, and a trial that has one may thrive though our tools fail.
        tools = [counted(shell, state.store, False), *(counted(t, state.store, not native) for t in tools)]
        state.tools = [*state.tools, *map(portable, tools), *([native_search_tool()] if native else [])]
        return state

    return solve


def promises_missing_search(prompt: str, tools: Sequence[ToolDef]) -> bool:
    # The fetch tool has the word in its description, but only to say that it is not a search engine.
    offered = " ".join(f"{tool.name} {tool.description}" for tool in tools if tool.name != "fetch")
    return bool(_SEARCH.search(prompt)) and not _SEARCH.search(offered)
