"""The MCP server that fetches for one trial, inside its sandbox. Only `tools/fetch_server.py` talks to it."""

import logging

from mcp.server import MCPServer

from inspect_widesearch.web.errors import WebError
from inspect_widesearch.web.fetcher import Fetcher
from inspect_widesearch.web.live.download import Downloader


def serve(seconds: float, allowed: list[str], blocked: str | None) -> None:
    # Inspect copies each line of standard error into the transcript.
    logging.disable(logging.WARNING)
    server, fetcher = MCPServer("fetch"), Fetcher(Downloader(seconds, allowed, blocked).download, blocked)

    # MCP's own errors are only text, so the first line of every result is the cause of a failure, if any.
    @server.tool(description="Fetch a web page as Markdown.", structured_output=False)
    async def fetch(url: str, max_length: int, start_index: int, raw: bool, find: str) -> str:
        try:
            return f"\n{await fetcher.fetch(url, max_length, start_index, raw, find)}"
        except WebError as error:
            return f"{error.cause}\n{error}"

    server.run()
