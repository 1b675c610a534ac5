"""The command `widesearch serve`, which offers the two web tools to any agent over MCP."""

import logging
from collections.abc import Awaitable
from functools import partial
from typing import Annotated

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
from inspect_widesearch.web.descriptions import FETCH, FETCH_ARGUMENTS, SEARCH_ARGUMENTS
from inspect_widesearch.web.fetcher import PAGE_CHARACTERS
from inspect_widesearch.web.hits import USUAL_COUNT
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
    tool = partial(server.tool, structured_output=False)

    async def web_search(
        query: Annotated[str, Field(description=SEARCH_ARGUMENTS["query"])],
        count: Annotated[int, Field(description=SEARCH_ARGUMENTS["count"])] = USUAL_COUNT,
        page: Annotated[int, Field(description=SEARCH_ARGUMENTS["page"])] = 1,
    ) -> CallToolResult:
        return await _result(session.search(query, count, page))

    async def fetch(
        url: Annotated[str, Field(description=FETCH_ARGUMENTS["url"])],
        max_length: Annotated[int, Field(description=FETCH_ARGUMENTS["max_length"])] = PAGE_CHARACTERS,
        start_index: Annotated[int, Field(description=FETCH_ARGUMENTS["start_index"])] = 0,
        raw: Annotated[bool, Field(description=FETCH_ARGUMENTS["raw"])] = False,
        find: Annotated[str, Field(description=FETCH_ARGUMENTS["find"])] = "",
    ) -> CallToolResult:
        return await _result(session.fetch(url, max_length, start_index, raw, find))

    if with_search:
        tool(description=session.web.search_description)(web_search)
    tool(description=FETCH)(fetch)
    return server


async def _result(call: Awaitable[str]) -> CallToolResult:
    """Return the call's text or its failure. If a failure were raised, the SDK would reword its message."""
    try:
        return CallToolResult(content=[TextContent(text=await call)])
    except (WebError, ToolServiceError) as error:
        if isinstance(error, ToolServiceError):
            # The agent cannot fix a used-up account, so whoever runs the server is told too.
            logger.error("%s", error)
        return CallToolResult(content=[TextContent(text=str(error))], is_error=True)
