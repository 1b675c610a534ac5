"""An MCP server on the real SDK: over stdio as a program, or over HTTP from `serve_http`."""

import json
import os
import socket
import sys
import threading
from collections import Counter
from contextlib import contextmanager

import uvicorn
from mcp import MCPError
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from starlette.responses import Response

server = MCPServer("almanac", log_level="CRITICAL")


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
    raise ToolError(f"No such shelf for {key_of(context)}")


@server.tool()
def flood() -> str:
    """Says far too much."""
    return "word " * 200_000


@server.tool()
def crash() -> str:
    """Ends the server."""
    os._exit(1)


def scripted_server():
    """Its tools do as the `x-script` header says: give `text` as a result, an error or a JSON-RPC error.

    `times` limits that to the first calls, and `only` to the calls with that word. `{}` repeats the argument.
    """
    scripted, calls = MCPServer("scripted", log_level="CRITICAL"), Counter()

    def answer(argument, context):
        header = context.request_context.request.headers["x-script"]
        script = json.loads(header)
        calls[header] += 1
        if calls[header] > script.get("times", 99) or script.get("only", "") not in argument:
            return "1. Sunny\nhttps://weather.example/\nDry all week."
        text = script["text"].replace("{}", argument)
        if script["as"] == "result":
            return text
        raise ToolError(text) if script["as"] == "error" else MCPError(script["as"], text)

    @scripted.tool(structured_output=False)
    def web_search(query: str, context: Context, count: int = 5) -> str:
        """Search the web."""
        return answer(query, context)

    @scripted.tool(structured_output=False)
    def extract(url: str, context: Context) -> str:
        """Read a page."""
        return answer(url, context)

    return scripted


def unwell(app):
    """Answers 503 to as many tool calls as the `x-fail` header says."""
    failed = Counter()

    async def serve(scope, receive, send):
        if scope["type"] != "http":
            return await app(scope, receive, send)
        first, wanted = [await receive()], int(dict(scope["headers"]).get(b"x-fail", 0))
        if b"tools/call" in first[0].get("body", b"") and failed[wanted] < wanted:
            failed[wanted] += 1
            return await Response(status_code=503)(scope, receive, send)

        async def replay():
            return first.pop() if first else await receive()

        return await app(scope, replay, send)

    return serve


@contextmanager
def serve_http(served):
    """Yields the address. The socket queues connections until the server has started."""
    config = uvicorn.Config(
        unwell(served.streamable_http_app()), log_config=None, timeout_graceful_shutdown=1
    )
    running = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=running.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        finally:
            running.should_exit = True
            thread.join()


if __name__ == "__main__":
    server.run()
