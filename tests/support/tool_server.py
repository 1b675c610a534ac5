"""An MCP server on the real SDK: over stdio, or over HTTP when given a port."""

import os
import sys

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("almanac")


def key_of(context):
    request = context.request_context.request
    return request.headers.get("authorization") if request else os.environ.get("ALMANAC_KEY")


@server.tool()
def search(query: str, context: Context) -> str:
    """Find a page."""
    print(f"searching with {key_of(context)}", file=sys.stderr)
    key = key_of(context)
    return f"{query} is at {os.environ.get('SITE')} (key of {len(key)} characters: {key})"


@server.tool()
def refuse(context: Context) -> str:
    """Always fails."""
    raise ToolError(f"Quota used up for {key_of(context)}")


@server.tool()
def flood() -> str:
    """Says far too much."""
    return "word " * 200_000


@server.tool()
def crash() -> str:
    """Ends the server."""
    os._exit(1)


if __name__ == "__main__":
    if sys.argv[1:]:
        server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
    else:
        server.run()
