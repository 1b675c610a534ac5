"""Starts a sample's fetch server in its sandbox."""

import json
import os
import sys
from collections.abc import Awaitable, Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

from inspect_ai.model import ContentText
from inspect_ai.tool import MCPServer, ToolDef, mcp_server_sandbox, mcp_server_stdio
from inspect_ai.util import sandbox

from inspect_widesearch import web
from inspect_widesearch._util.credentials import hide_secrets
from inspect_widesearch._util.text import remove_lone_surrogates
from inspect_widesearch.errors import ToolServiceError
from inspect_widesearch.tools.failures import FailedCallError
from inspect_widesearch.tools.mcp.connection import Connection
from inspect_widesearch.tools.output import clip
from inspect_widesearch.tools.sandbox import COMPOSE_FILE, container_name
from inspect_widesearch.tools.shell import NETWORK_VARIABLES
from inspect_widesearch.web.capped.child import STUCK
from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.fetcher import PagePart
from inspect_widesearch.web.networks import allowed_networks
from inspect_widesearch.web.reader.effort import MOST_SECONDS
from inspect_widesearch.web.results import WebResult, format_page

Fetch = Callable[[str, int, int, bool, str], Awaitable[WebResult]]
"""Takes the fetch tool's arguments: url, max_length, start_index, raw and find."""

_PACKAGE = Path(web.__file__).parent.parent
_SENT = (
    "_util/text.py",
    "errors.py",
    "web/capped/*.py",
    "web/errors.py",
    "web/fetcher.py",
    "web/guard.py",
    "web/live/connections.py",
    "web/live/download.py",
    "web/live/retry_after.py",
    "web/live/unpacking.py",
    "web/reader/**/*.py",
    "web/sent_modules.py",
)
"""The files of this package that our server needs."""
_LIBRARIES = "click, httpx, lxml, tenacity, w3lib, mcp.server.mcpserver"
_READING_SECONDS = MOST_SECONDS * STUCK
"""After its download, a page may take this long on the clock, since the cap on reading counts CPU time."""

# The server logs each request, and Inspect copies each line of standard error into the transcript.
_STOCK = "import logging, mcp_server_fetch; logging.disable(logging.WARNING); mcp_server_fetch.main()"


class _Sources(dict[str, str]):
    """The source of each module that is sent, by the module's name."""

    def __repr__(self) -> str:
        # Inspect writes the arguments of every MCP call to its trace log.
        return f"<{len(self)} modules>"


async def start_own(sandbox_type: str, timeout: int, blocked: str | None) -> Fetch:
    """Start our server, and return a function that works as `Session.fetch_result` does."""
    program = (_PACKAGE / "web/sandbox_server.py").read_text("utf-8")
    connection, _ = await _start(
        "fetch", ["-c", program], _LIBRARIES, sandbox_type, timeout + _READING_SECONDS
    )
    setup = {
        "sources": _sources(),
        "seconds": timeout,
        "allowed": allowed_networks(),
        "blocked": blocked or "",
    }
    try:
        await connection.call("load", setup)
    except FailedCallError as error:
        await _require_libraries(_LIBRARIES, sandbox_type)
        raise ToolServiceError(f"The fetch server could not load its modules: {error}") from None

    async def ask(arguments: dict[str, Any]) -> dict[str, Any]:
        (result,) = cast(list[ContentText], await connection.call_raw("fetch", arguments))
        return dict(json.loads(result.text))

    async def fetch(url: str, max_length: int, start_index: int, raw: bool, find: str) -> WebResult:
        arguments = {
            "url": remove_lone_surrogates(url),
            "max_length": max_length,
            "start_index": start_index,
            "raw": raw,
            "find": remove_lone_surrogates(find),
        }
        # A server that died was started again, without its modules. A page may kill the second one too.
        for _ in range(2):
            reply = await ask(arguments)
            if "needs_load" not in reply:
                break
            await connection.call("load", setup)
        else:
            raise FailedCallError("The fetch server stopped during this call.", "server_lost")
        if "error" in reply:
            raise PageError(clip(hide_secrets(reply["error"])), reply["cause"])
        return format_page(PagePart(reply["url"], clip(reply["text"]), reply["note"]))

    return fetch


async def start_stock(sandbox_type: str, timeout: int) -> tuple[Connection, ToolDef]:
    """Start mcp-server-fetch, and return the connection and the server's one tool."""
    args = ["-c", _STOCK, "--ignore-robots-txt", *(["--allow-private-ips"] if allowed_networks() else [])]
    connection, tools = await _start("stock_fetch", args, "mcp_server_fetch", sandbox_type, timeout)
    return connection, tools[0]


@cache
def _sources() -> _Sources:
    # The packages above the modules are empty in the sandbox, since their own imports are not sent.
    packages = ("", "._util", ".web", ".web.live")
    sources = _Sources((_PACKAGE.name + package, "") for package in packages)
    for file in (file for pattern in _SENT for file in _PACKAGE.glob(pattern)):
        name = ".".join(file.relative_to(_PACKAGE.parent).with_suffix("").parts)
        sources[name.removesuffix(".__init__")] = file.read_text("utf-8")
    return sources


async def _start(
    name: str, args: list[str], imports: str, sandbox_type: str, timeout: int
) -> tuple[Connection, list[ToolDef]]:
    # -P: files that the agent leaves in its home must not shadow the server's modules on a restart.
    server = await _server(name, ["-P", *args], sandbox_type, timeout)
    # The server gives up on a page after `timeout`. If even that reply does not come, the server is stuck.
    connection = Connection(name, server, timeout + 30, in_sandbox=True)
    try:
        return connection, await connection.open()
    except ToolServiceError:
        await _require_libraries(imports, sandbox_type)
        raise


async def _server(name: str, args: list[str], sandbox_type: str, timeout: int) -> MCPServer:
    if sandbox_type == "local":
        env = {name: os.environ[name] for name in NETWORK_VARIABLES if name in os.environ}
        # As in the image, there is no Node.js: with it, the stock server's first page runs `npm install`.
        env["PATH"] = str(Path(sys.executable).parent)
        return mcp_server_stdio(name=name, command=sys.executable, args=args, env=env)
    if sandbox_type == "docker" and (container := await container_name()):
        # A plain pipe spares each trial the copying of Inspect's helper into the container, and lets calls
        # overlap. These variables reach the docker client only.
        env = {k: v for k, v in os.environ.items() if k.startswith(("DOCKER_", "XDG_", "SSH_"))}
        args = ["exec", "--interactive", container, "python", *args]
        return mcp_server_stdio(name=name, command="docker", args=args, env=env)
    return mcp_server_sandbox(name=name, command="python", args=args, timeout=timeout + 30)


async def _require_libraries(imports: str, sandbox_type: str) -> None:
    """Raise an error that names the fix if the server failed because the image lacks a library."""
    if sandbox_type == "local":
        return
    tried = await sandbox().exec(["sh", "-c", f"python -P -c 'import {imports}' 2>&1"], timeout=60)
    if not tried.success and tried.stdout.strip():
        raise ToolServiceError(
            f"The sandbox's image cannot run the fetch server ({tried.stdout.strip().splitlines()[-1]}). "
            f"Give it Python 3.11 or later with all of {COMPOSE_FILE.parent / 'image/requirements.txt'}"
            ", or set fetch=false."
        )
