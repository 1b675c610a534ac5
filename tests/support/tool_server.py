"""An MCP server on the real SDK: over stdio, or over HTTP when given a port."""

import os
import sys

import uvicorn
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from starlette.responses import Response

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


def unwell(app):
    """Answers 503 to as many tool calls as the `x-fail` header says."""
    failed = 0

    async def serve(scope, receive, send):
        nonlocal failed
        if scope["type"] != "http":
            return await app(scope, receive, send)
        first = [await receive()]
        if b"tools/call" in first[0].get("body", b"") and failed < int(
            dict(scope["headers"]).get(b"x-fail", 0)
        ):
            failed += 1
            return await Response(status_code=503)(scope, receive, send)

        async def replay():
            return first.pop() if first else await receive()

        return await app(scope, replay, send)

    return serve


if __name__ == "__main__":
    if sys.argv[1:]:
        uvicorn.run(unwell(server.streamable_http_app()), host="127.0.0.1", port=int(sys.argv[1]))
    else:
        server.run()
