"""The MCP server that fetches pages in a trial's sandbox. Only `tools/fetch_server.py` talks to it.

The host runs this file with `python -c`, and then sends it the modules that it needs with a call of `load`.
So an image needs only the libraries and never goes out of date, and the command line stays short.
"""

import importlib.abc
import importlib.util
import json
import logging
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import TYPE_CHECKING

from mcp.server import MCPServer

if TYPE_CHECKING:
    from inspect_widesearch.web.fetcher import Fetcher


class _SentModules(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Imports modules from their source, which is given by module name."""

    def __init__(self, sources: dict[str, str]) -> None:
        self._sources = sources

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return importlib.util.spec_from_loader(name, self, is_package=True) if name in self._sources else None

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(self._sources[module.__name__], module.__name__, "exec"), vars(module))


def serve() -> None:
    # Inspect copies each line of standard error into the transcript.
    logging.disable(logging.WARNING)
    server = MCPServer("fetch")
    fetcher: Fetcher | None = None

    @server.tool(description="Import the fetcher, and set it up.", structured_output=False)
    async def load(sources: dict[str, str], seconds: float, allowed: list[str], blocked: str) -> str:
        nonlocal fetcher
        if fetcher is None:
            sys.meta_path.insert(0, _SentModules(sources))
            from inspect_widesearch.web.fetcher import Fetcher
            from inspect_widesearch.web.live.download import Downloader

            fetcher = Fetcher(Downloader(seconds, allowed, blocked or None).download, blocked or None)
        return "loaded"

    # An error of MCP's own is only text, so a failed fetch is returned as a result, with its cause.
    @server.tool(description="Fetch a web page as Markdown.", structured_output=False)
    async def fetch(url: str, max_length: int, start_index: int, raw: bool, find: str) -> str:
        if fetcher is None:
            return json.dumps({"needs_load": True})
        from inspect_widesearch.web.errors import WebError

        try:
            part = await fetcher.fetch(url, max_length, start_index, raw, find)
        except WebError as error:
            return json.dumps({"error": str(error), "cause": error.cause})
        return json.dumps(part._asdict(), ensure_ascii=False)

    server.run()


if __name__ == "__main__":
    serve()
