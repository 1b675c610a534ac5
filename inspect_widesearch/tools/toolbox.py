"""Gives each sample its tools. Every tool counts its calls, keeps to the budget, and has a strict schema."""

import logging
import re
from collections.abc import Iterator, Sequence

import anyio
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolDef
from inspect_ai.util import background

from inspect_widesearch.catalog.webs import frozen_web, known_copies_on
from inspect_widesearch.tools.budget import within_budget
from inspect_widesearch.tools.failures import counted
from inspect_widesearch.tools.fetch import fetch_tool, stock_fetch_tool
from inspect_widesearch.tools.fetch_server import start_own
from inspect_widesearch.tools.mcp.tools import mcp_tools
from inspect_widesearch.tools.native_search import NATIVE, native_search_tool
from inspect_widesearch.tools.sandbox import LOCAL_IS_ONLINE, load_firewall
from inspect_widesearch.tools.schema import portable
from inspect_widesearch.tools.search import search_tool
from inspect_widesearch.tools.shell import bash_tool
from inspect_widesearch.web import Session, Web
from inspect_widesearch.web.live import LiveWeb, locale_for

logger = logging.getLogger(__name__)

NO_SANDBOX = "none"

_SEARCH = re.compile("(?<![a-z])search|搜索|검색", re.I)


@solver
def workspace_tools(
    sandbox: str,
    command_timeout: int,
    fetch: bool | str,
    search: str | None,
    search_locale: str | None,
    mcp: str | None,
    block_leaks: bool,
    web: str | list[str] | None,
) -> Solver:
    """Return the step of a task's setup that adds the tools. The arguments are the task's options."""
    shell = [] if sandbox == NO_SANDBOX else [bash_tool(sandbox, command_timeout)]
    frozen = frozen_web(web) if web else None
    native = search == NATIVE
    provider = None if native else search
    blocked = known_copies_on(web) if block_leaks else None
    pattern = blocked.pattern if blocked else None
    warned: set[str] = set()

    async def web_tools(task_id: str, locale: str | None) -> list[ToolDef]:
        if frozen:
            opened = await frozen.of_task(task_id)
        else:
            opened = LiveWeb(provider, locale_for(locale), command_timeout, pattern)
        session = Session(opened, blocked)
        background(_close_with_sample, opened)
        tools = []
        if fetch == "stock":
            tools.append(await stock_fetch_tool(sandbox, command_timeout, pattern))
        elif fetch and (frozen or sandbox == NO_SANDBOX):
            tools.append(fetch_tool(session.fetch_result, opened.fetch_tool))
        elif fetch:
            # A live page is anyone's file, so it is downloaded and parsed in the sandbox.
            tools.append(fetch_tool(await start_own(sandbox, command_timeout, pattern)))
        if frozen or provider:
            tools.append(search_tool(session))
        if mcp:
            taken = {"bash", *(tool.name for tool in tools), *(["web_search"] if native else [])}
            tools += await mcp_tools(mcp, command_timeout, taken, blocked)
        return tools

    def warnings(state: TaskState, tools: Sequence[ToolDef]) -> Iterator[str]:
        if sandbox == "local":
            yield (
                "The local sandbox protects nothing: the model's commands run on this machine as you, "
                "and can read your files and the gold."
            )
        if sandbox == "local" and frozen:
            yield LOCAL_IS_ONLINE
        yield from frozen.warnings() if frozen else ()
        built_on = state.metadata.get("built_on")
        identity = frozen.identity if frozen else None
        if built_on and built_on != identity:
            yield (
                f"These tasks were built on {built_on}, and this run has {identity or 'the live web'}, "
                "where the facts may differ. Give that web with -T web=."
            )
        prompt = " ".join(message.text for message in state.messages if message.role == "system")
        if not native and promises_missing_search(prompt, tools):
            yield (
                "The system prompt promises a search tool, and this run has none, so expect low scores. "
                "Add one with -T search=PROVIDER, or use -T prompts=builtin."
            )
        if block_leaks and native:
            yield (
                "A native search runs at the provider, and only Anthropic's can be kept from the main copies "
                "of the answer key. A trial that meets one is flagged."
            )

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        await load_firewall(sandbox)
        locale = search_locale or state.metadata.get("language")
        tools = await web_tools(str(state.sample_id), locale)
        for warning in warnings(state, tools):
            if warning not in warned:
                warned.add(warning)
                logger.warning(warning)
        # With a native search, which we cannot count, a trial has the web even if all our tools fail.
        tools = [
            *(counted(tool, state.store, False) for tool in shell),
            *(counted(tool, state.store, not native) for tool in tools),
        ]
        state.tools = [*state.tools, *(portable(within_budget(tool, state.store)) for tool in tools)]
        if native:
            state.tools = [*state.tools, native_search_tool(locale, block_leaks)]
        return state

    return solve


async def _close_with_sample(web: Web) -> None:
    try:
        await anyio.sleep_forever()
    finally:
        with anyio.CancelScope(shield=True):
            await web.aclose()


def promises_missing_search(prompt: str, tools: Sequence[ToolDef]) -> bool:
    """Return whether the prompt speaks of searching, though no tool's name or description does."""
    # The fetch tool has the word in its description, but only to say that it is not a search engine.
    offered = " ".join(f"{tool.name} {tool.description}" for tool in tools if tool.name != "fetch")
    return bool(_SEARCH.search(prompt)) and not _SEARCH.search(offered)
