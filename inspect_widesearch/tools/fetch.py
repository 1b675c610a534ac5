"""The fetch tool, in two kinds: our own, and the `stock` one that mcp-server-fetch serves."""

from typing import Any

from inspect_ai.tool import ToolDef, ToolParams, ToolResult

from inspect_widesearch.tools.excerpts import recorded
from inspect_widesearch.tools.failures import as_failed_call
from inspect_widesearch.tools.fetch_server import Fetch, start_stock
from inspect_widesearch.web.descriptions import FETCH, ToolDescription
from inspect_widesearch.web.fetcher import PAGE_CHARACTERS
from inspect_widesearch.web.guard import refuse_if_blocked


def fetch_tool(fetch: Fetch, told: ToolDescription = FETCH) -> ToolDef:
    """Make the tool from a session's `fetch_result`, or from the function that `start_own` returns."""

    async def execute(
        url: str, max_length: int = PAGE_CHARACTERS, start_index: int = 0, raw: bool = False, find: str = ""
    ) -> str:
        with as_failed_call():
            return recorded(await fetch(url, max_length, start_index, raw, find))

    # A part has its own limit, and Inspect's would cut off the note on where to go on.
    return ToolDef(
        execute, told.name, told.description, ToolParams(**told.parameters), parallel=True, max_output=0
    )


async def stock_fetch_tool(sandbox_type: str, timeout: int, blocked: str | None) -> ToolDef:
    """Start mcp-server-fetch in the sandbox, and return its tool with its own description."""
    connection, served = await start_stock(sandbox_type, timeout)

    async def execute(**kwargs: Any) -> ToolResult:
        with as_failed_call():
            refuse_if_blocked(kwargs["url"], blocked)
        # A longer result would be clipped, and lose the server's note on where to go on.
        if kwargs.get("max_length", 0) > PAGE_CHARACTERS:
            kwargs["max_length"] = PAGE_CHARACTERS
        return await connection.call(served.name, kwargs)

    return ToolDef(execute, served.name, served.description, served.parameters, parallel=True, max_output=0)
