"""The command `widesearch serve`, which offers the two web tools to any agent over MCP."""

import logging
from collections.abc import Awaitable, Callable
from inspect import Parameter, signature
from typing import Annotated, Any

import anyio
import click
from mcp.server import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import CallToolResult, TextContent
from pydantic import Field

from inspect_widesearch.catalog.webs import PAGE_SECONDS, known_copies_on
from inspect_widesearch.errors import ToolServiceError
from inspect_widesearch.training import open_web
from inspect_widesearch.web import Session, WebError
from inspect_widesearch.web.descriptions import PYTHON_TYPES, ToolDescription
from inspect_widesearch.web.live import PROVIDERS

logger = logging.getLogger(__name__)

LOOPBACK = "127.0.0.1"
LOOPBACK_NAMES = (LOOPBACK, "localhost", "::1")
PORT = 8000


@click.command()
@click.option("--web", multiple=True, help="`synthetic:SEED`, or a ZIM archive. Repeat it for several.")
@click.option("--search", type=click.Choice(list(PROVIDERS)), help="The search provider for the live web.")
@click.option("--search-locale", help="The language and country to search in, such as zh-CN.")
@click.option(
    "--timeout", type=click.IntRange(min=1), default=PAGE_SECONDS, help="Seconds for one live page."
)
@click.option("--http", is_flag=True, help="Serve streamable HTTP at /mcp, in place of stdio.")
@click.option("--host", help=f"The IP address to listen on, by default {LOOPBACK}. Implies --http.")
@click.option("--port", type=click.IntRange(1, 65535), help=f"By default {PORT}. Implies --http.")
def serve(
    web: tuple[str, ...],
    search: str | None,
    search_locale: str | None,
    timeout: int,
    http: bool,
    host: str | None,
    port: int | None,
) -> None:
    """Offer web_search and fetch over MCP.

    Without --web the tools use the live web, where web_search is offered only with --search. Private IP
    addresses and known copies of the benchmarks' gold are refused.
    """
    over_http = bool(http or host or port)
    host = host or LOOPBACK
    port = port or PORT

    async def run() -> None:
        async with open_web(
            web or None, search=search, search_locale=search_locale, timeout=timeout
        ) as opened:
            session = Session(opened.web, known_copies_on(web), shared=over_http)
            server = mcp_server(session, with_search=bool(web or search))
            for warning in session.web.warnings():
                click.echo(warning, err=True)
            if not over_http:
                await server.run_stdio_async()
                return
            if host not in LOOPBACK_NAMES:
                click.echo(f"There is no password: whoever reaches {host} can use these tools.", err=True)
            click.echo(f"Starting at http://{_in_url(host)}:{port}/mcp", err=True)
            await server.run_streamable_http_async(
                host=host, port=port, transport_security=_security(host, port)
            )

    anyio.run(run)


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _security(host: str, port: int) -> TransportSecuritySettings:
    """Return settings that refuse requests from other sites' web pages, as the MCP specification requires.

    A browser names the calling page in the Origin header. Other clients send none, and are let in. By
    default the SDK checks that header only if the server listens on one of LOOPBACK_NAMES.
    """
    local = [f"{_in_url(name)}:*" for name in LOOPBACK_NAMES]
    return TransportSecuritySettings(
        allowed_origins=[f"http://{name}" for name in (*local, f"{_in_url(host)}:{port}")],
        allowed_hosts=local,
        # Beyond loopback, a client may know this machine by any name.
        validate_host=host in LOOPBACK_NAMES,
    )


def mcp_server(session: Session, with_search: bool) -> MCPServer:
    server = MCPServer("widesearch", log_level="WARNING")
    if with_search:
        _add_tool(server, session.web.search_tool, session.search)
    _add_tool(server, session.web.fetch_tool, session.fetch)
    return server


def _add_tool(server: MCPServer, told: ToolDescription, run: Callable[..., Awaitable[str]]) -> None:
    async def tool(**arguments: Any) -> CallToolResult:
        return await _result(run(**arguments))

    # The SDK takes a tool's schema only from its signature.
    parameters = [
        Parameter(
            name,
            Parameter.KEYWORD_ONLY,
            default=schema.get("default", Parameter.empty),
            annotation=Annotated[PYTHON_TYPES[schema["type"]], Field(description=schema["description"])],
        )
        for name, schema in told.arguments.items()
    ]
    tool.__signature__ = signature(tool).replace(parameters=parameters)  # type: ignore[attr-defined]
    tool.__name__ = told.name
    server.add_tool(tool, description=told.description, structured_output=False)


async def _result(call: Awaitable[str]) -> CallToolResult:
    """Return the call's text or its failure. If a failure were raised, the SDK would reword its message."""
    try:
        return CallToolResult(content=[TextContent(text=await call)])
    except (WebError, ToolServiceError) as error:
        if isinstance(error, ToolServiceError):
            # The agent cannot fix a used-up account, so whoever runs the server is told too.
            logger.error("%s", error)
        return CallToolResult(content=[TextContent(text=str(error))], is_error=True)
