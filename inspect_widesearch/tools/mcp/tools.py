"""The tools of the user's MCP servers, for one sample."""

import re
from typing import Any

from inspect_ai.tool import ToolDef, ToolError, ToolResult

from inspect_widesearch.errors import InputError
from inspect_widesearch.tools.mcp.connection import Connection
from inspect_widesearch.tools.mcp.file import read_mcp_file


async def mcp_tools(
    file: str, timeout: int, names: set[str], blocked: re.Pattern[str] | None
) -> list[ToolDef]:
    """`names` are those of the other tools. A call is refused if `blocked` is found in its arguments."""
    tools, taken = [], names | {"submit", "create_sub_agents"}
    for name, server in read_mcp_file(file).items():
        connection = Connection(name, server, timeout)
        for served in await connection.open():
            tools.append(_tool(connection, served, _free_name(served.name, name, taken), blocked))
    return tools


def _tool(connection: Connection, served: ToolDef, name: str, blocked: re.Pattern[str] | None) -> ToolDef:
    async def execute(**kwargs: Any) -> ToolResult:
        if blocked and blocked.search(str(kwargs)):
            raise ToolError("This names a known copy of the answer key, which this run blocks.")
        return await connection.call(served.name, kwargs)

    return ToolDef(execute, name, served.description, served.parameters, parallel=True)


def _free_name(tool: str, server: str, taken: set[str]) -> str:
    """Many servers offer a `search` or a `fetch`. The later one gets its server's name in front."""
    name = tool if tool not in taken else re.sub(r"[^A-Za-z0-9_-]", "_", f"{server}_{tool}")
    if name in taken:
        raise InputError(f"Two tools would be named {name!r}. Rename the MCP server {server!r}.")
    taken.add(name)
    return name
