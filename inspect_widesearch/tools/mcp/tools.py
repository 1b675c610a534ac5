"""Offers the tools of the user's MCP servers to one sample's agent."""

import re
from typing import Any

from inspect_ai.model import ContentText
from inspect_ai.tool import ToolDef, ToolResult

from inspect_widesearch.errors import InputError
from inspect_widesearch.tools.failures import FailedCallError
from inspect_widesearch.tools.mcp.connection import Connection
from inspect_widesearch.tools.mcp.file import read_mcp_file
from inspect_widesearch.tools.mcp.leaks import without_leaks
from inspect_widesearch.tools.mcp.service import Service
from inspect_widesearch.tools.output import clean
from inspect_widesearch.web.hits import NO_HITS

_BLOCKED = "names a known copy of the answer key, which this run blocks."


async def mcp_tools(
    file: str, timeout: int, names: set[str], blocked: re.Pattern[str] | None
) -> list[ToolDef]:
    """Connect to the servers in the file, and return their tools.

    `names` are the names that the task's other tools have taken. A call in which `blocked` is found is
    refused, and a hit in which it is found is dropped.
    """
    tools = []
    taken = names | {"submit", "create_sub_agents"}
    for name, server in read_mcp_file(file).items():
        connection = Connection(name, server, timeout)
        offered = await connection.open()
        service = Service(connection, offered)
        tools += [_tool(service, served, _free_name(served.name, name, taken), blocked) for served in offered]
    return tools


def _tool(service: Service, served: ToolDef, name: str, blocked: re.Pattern[str] | None) -> ToolDef:
    async def execute(**kwargs: Any) -> ToolResult:
        if blocked and blocked.search(str(kwargs)):
            raise FailedCallError(f"This call {_BLOCKED}", "blocked")
        try:
            result = await service.call(served.name, kwargs)
        except FailedCallError as failure:
            if blocked and blocked.search(failure.message):
                raise FailedCallError(f"The call failed, and its error {_BLOCKED}", "blocked") from None
            raise
        if blocked:
            result = _screened(result, blocked, search=served.name in service.searches)
        return clean(result)

    return ToolDef(execute, name, served.description, served.parameters, parallel=True, max_output=0)


def _screened(result: ToolResult, blocked: re.Pattern[str], search: bool) -> ToolResult:
    """Return the result without its blocked hits. Raise FailedCallError if it is a blocked page."""
    parts = result if isinstance(result, list) else [result]
    texts = [part.text for part in parts if isinstance(part, ContentText)]
    kept = without_leaks(texts, blocked, search)
    if kept == texts:
        return result
    if not kept and not search:
        raise FailedCallError(f"The result {_BLOCKED}", "blocked")
    return "\n".join(kept) or f"{NO_HITS} Try other words."


def _free_name(tool: str, server: str, taken: set[str]) -> str:
    """Return a name for the tool that is not yet taken, and add it to `taken`.

    Many servers offer a `search` or a `fetch`. A later one gets its server's name in front: `reader_fetch`.
    """
    name = tool if tool not in taken else re.sub(r"[^A-Za-z0-9_-]", "_", f"{server}_{tool}")
    if name in taken:
        raise InputError(f"Two tools would be named {name!r}. Rename the MCP server {server!r}.")
    taken.add(name)
    return name
