"""The MCP server that offers the fetch tool over standard input and output."""

import logging

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.fetcher import Fetcher
from inspect_widesearch.web.live import LiveWeb


def serve(seconds: float, allowed: list[str], blocked: str | None) -> None:
    # Inspect copies each line of standard error into the transcript.
    logging.disable(logging.WARNING)
    server, fetcher = MCPServer("fetch"), Fetcher(LiveWeb(seconds, allowed, blocked).download)

    @server.tool(description="Fetch a web page as Markdown.", structured_output=False)
    async def fetch(url: str, max_length: int, start_index: int, raw: bool, find: str) -> str:
        try:
            return await fetcher.fetch(url, max_length, start_index, raw, find)
        except PageError as error:
            raise ToolError(str(error)) from None

    server.run()
