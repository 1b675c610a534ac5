"""The fetch tool, as the model sees it."""

from collections.abc import Awaitable, Callable
from typing import Any

import anyio
from inspect_ai.model import ContentText
from inspect_ai.tool import Tool, ToolDef, ToolError, ToolResult

from inspect_widesearch.tools.fetch_server import allowed_networks, start_own, start_stock
from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.fetcher import PAGE_CHARACTERS, Download, Fetcher
from inspect_widesearch.web.guard import ALLOW_PRIVATE, refuse_if_blocked

__all__ = ["ALLOW_PRIVATE", "fetch_tool", "frozen_fetch_tool", "require_fetch"]

DESCRIPTION = f"""\
Fetch a web page as Markdown, with its tables and links, or a PDF as text. This is not a search engine: it \
needs a URL. It runs no JavaScript.

One call returns at most {PAGE_CHARACTERS} characters. If there is more, the result ends with the \
start_index for the next call. To get a few facts or rows from a long page in one call, use find.

A merged cell is repeated in each row and column that it covers, and ^ marks a superscript. Links within a \
site may be relative to the page, and you can fetch them as they stand. A repeated link is given only once."""

_ARGUMENTS = {
    "url": "The page's URL, or a link from a page that you fetched.",
    "max_length": "The most characters to return.",
    "start_index": "Where to go on, as the last result for this page gave it.",
    "raw": "Return the page's HTML instead of Markdown.",
    "find": "Words to look for. Returns only the passages and table rows that hold them all, with their "
    "headings, table header and links. Put a phrase in double quotes. Leave empty for the whole page.",
}


def require_fetch() -> None:
    allowed_networks()


async def fetch_tool(
    sandbox_type: str, timeout: int, stock: bool = False, blocked: str | None = None
) -> Tool:
    """Start the current sample's fetch server, and return its tool. `blocked` is a pattern of addresses."""
    if stock:
        return await _stock_tool(sandbox_type, timeout, blocked)
    connection = await start_own(sandbox_type, timeout, blocked)

    async def call(**arguments: Any) -> ToolResult:
        try:
            return await connection.call("fetch", arguments)
        except ToolError as error:
            raise ToolError(error.message.removeprefix("Error executing tool fetch: ")) from None

    return _tool(call)


def frozen_fetch_tool(load: Callable[[str], Download], blocked: str | None = None) -> Tool:
    """The current sample's tool for an archive. It runs on the host: the sandbox has no copy of the file."""

    async def download(url: str) -> Download:
        refuse_if_blocked(url, blocked)
        page = await anyio.to_thread.run_sync(load, url)
        refuse_if_blocked(page.url, blocked)
        return page

    fetcher = Fetcher(download)

    async def call(**arguments: Any) -> ToolResult:
        try:
            # A list, as from the MCP server: Inspect would cut a plain string at max_tool_output.
            return [ContentText(text=await fetcher.fetch(**arguments))]
        except PageError as error:
            raise ToolError(str(error)) from None

    return _tool(call)


def _tool(call: Callable[..., Awaitable[ToolResult]]) -> Tool:
    async def execute(
        url: str, max_length: int = PAGE_CHARACTERS, start_index: int = 0, raw: bool = False, find: str = ""
    ) -> ToolResult:
        # Under a strict schema a model must give every argument, and gives 0 for "no limit".
        length = max_length or PAGE_CHARACTERS
        return await call(url=url, max_length=length, start_index=start_index, raw=raw, find=find)

    return ToolDef(execute, "fetch", DESCRIPTION, _ARGUMENTS, parallel=True).as_tool()


async def _stock_tool(sandbox_type: str, timeout: int, blocked: str | None) -> Tool:
    connection, served = await start_stock(sandbox_type, timeout)

    async def execute(**kwargs: Any) -> ToolResult:
        try:
            refuse_if_blocked(kwargs["url"], blocked)
        except PageError as error:
            raise ToolError(str(error)) from None
        # A longer result would be clipped, and lose the server's note on where to go on.
        if kwargs.get("max_length", 0) > PAGE_CHARACTERS:
            kwargs["max_length"] = PAGE_CHARACTERS
        return await connection.call(served.name, kwargs)

    return ToolDef(execute, served.name, served.description, served.parameters, parallel=True).as_tool()
