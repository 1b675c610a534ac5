"""The MCP server that fetches pages in a trial's sandbox. Only `tools/fetch_server.py` talks to it.

The host runs this file with `python -c`, and then sends it the modules that it needs with a call of `load`.
So an image needs only the libraries and never goes out of date, and the command line stays short.
"""

import json
import logging
from typing import TYPE_CHECKING

from mcp.server import MCPServer

if TYPE_CHECKING:
    from inspect_widesearch.web.fetcher import Fetcher

READERS = 2
"""At most this many processes read pages. They share the sandbox's memory with the agent's commands."""


def serve() -> None:
    # Inspect copies each line of standard error into the transcript.
    logging.disable(logging.WARNING)
    server = MCPServer("fetch")
    fetcher: Fetcher | None = None

    @server.tool(description="Import the fetcher, and set it up.", structured_output=False)
    async def load(sources: dict[str, str], seconds: float, allowed: list[str], blocked: str) -> str:
        nonlocal fetcher
        if fetcher is None:
            setup = f"{sources['inspect_widesearch.web.sent_modules']}\ninstall({sources!r})"
            exec(setup, {})
            from inspect_widesearch.web.capped import pool
            from inspect_widesearch.web.fetcher import Fetcher
            from inspect_widesearch.web.live.download import Downloader

            pool.shared = pool.Pool(READERS, setup)
            fetcher = Fetcher(Downloader(seconds, allowed, blocked or None).download, blocked or None)
        return "loaded"

    # An error of MCP's own is only text, so a failed fetch is returned as a result, with its cause.
    @server.tool(description="Fetch a web page as Markdown.", structured_output=False)
    async def fetch(url: str, max_length: int, start_index: int, raw: bool, find: str) -> str:
        if fetcher is None:
            return json.dumps({"needs_load": True})
        from inspect_widesearch.errors import ToolServiceError
        from inspect_widesearch.web.capped import pool
        from inspect_widesearch.web.errors import WebError

        # The first reader starts while the first page is on its way and not at the trial's start.
        pool.shared.warm_up()
        try:
            part = await fetcher.fetch(url, max_length, start_index, raw, find)
        except WebError as error:
            return json.dumps({"error": str(error), "cause": error.cause})
        except ToolServiceError as error:
            # The same Python runs this server, so the agent has since used up the processes or the memory.
            return json.dumps({"error": str(error), "cause": "sandbox_killed"})
        return json.dumps(part._asdict(), ensure_ascii=False)

    server.run()


if __name__ == "__main__":
    serve()
