"""Starts a sample's fetch server in its sandbox."""

import base64
import json
import os
import sys
import zlib
from collections.abc import Awaitable, Callable
from functools import cache
from pathlib import Path
from typing import cast

from inspect_ai.model import ContentText
from inspect_ai.tool import MCPServer, ToolDef, mcp_server_sandbox, mcp_server_stdio
from inspect_ai.util import sandbox

from inspect_widesearch import web
from inspect_widesearch.errors import ToolServiceError
from inspect_widesearch.tools.mcp.connection import Connection
from inspect_widesearch.tools.sandbox import COMPOSE_FILE, container_name
from inspect_widesearch.tools.shell import NETWORK_VARIABLES
from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.networks import allowed_networks

Fetch = Callable[[str, int, int, bool, str], Awaitable[str]]

_SENT = (
    *("errors.py", "fetcher.py", "guard.py", "sandbox_server.py", "reader/**/*.py"),
    *("live/connections.py", "live/download.py", "live/retry_after.py"),
)
"""The files of `web` that the server needs."""
_LIBRARIES = "httpx, lxml, tenacity, w3lib, mcp.server.mcpserver"

# The server logs each request, and Inspect copies each line of standard error into the transcript.
_STOCK = "import logging, mcp_server_fetch; logging.disable(logging.WARNING); mcp_server_fetch.main()"

# The source travels in the command, so that an image needs only the libraries and never goes out of date.
_LOADER = """\
import base64, importlib.util, json, sys, zlib
sources, settings = json.loads(zlib.decompress(base64.b64decode(sys.argv[1])))
class Sent:
    def find_spec(name, *_):
        return importlib.util.spec_from_loader(name, Sent, is_package=True) if name in sources else None
    def create_module(spec):
        return None
    def exec_module(module):
        exec(compile(sources[module.__name__], module.__name__, "exec"), vars(module))
sys.meta_path.insert(0, Sent)
importlib.import_module("inspect_widesearch.web.sandbox_server").serve(*settings)
"""


async def start_own(sandbox_type: str, timeout: int, blocked: str | None) -> Fetch:
    """Start the server, and return a function that works as `Session.fetch` does."""
    settings = [timeout, allowed_networks(), blocked]
    packed = base64.b64encode(zlib.compress(json.dumps([_sources(), settings]).encode())).decode()
    connection, _ = await _start("fetch", ["-c", _LOADER, packed], _LIBRARIES, sandbox_type, timeout)

    async def fetch(url: str, max_length: int, start_index: int, raw: bool, find: str) -> str:
        # Half an emoji cannot be sent as JSON.
        url, find = (text.encode(errors="replace").decode() for text in (url, find))
        arguments = {
            "url": url,
            "max_length": max_length,
            "start_index": start_index,
            "raw": raw,
            "find": find,
        }
        (result,) = cast(list[ContentText], await connection.call("fetch", arguments))
        cause, _, text = result.text.partition("\n")
        if cause:
            raise PageError(text, cause)
        return text

    return fetch


async def start_stock(sandbox_type: str, timeout: int) -> tuple[Connection, ToolDef]:
    args = ["-c", _STOCK, "--ignore-robots-txt", *(["--allow-private-ips"] if allowed_networks() else [])]
    return await _start("stock_fetch", args, "mcp_server_fetch", sandbox_type, timeout)


@cache
def _sources() -> dict[str, str]:
    """By module name. The packages above those that are sent are empty there."""
    folder = Path(web.__file__).parent
    sources = dict.fromkeys(("inspect_widesearch", web.__name__, f"{web.__name__}.live"), "")
    for file in (file for pattern in _SENT for file in folder.glob(pattern)):
        name = ".".join((web.__name__, *file.relative_to(folder).with_suffix("").parts))
        sources[name.removesuffix(".__init__")] = file.read_text("utf-8")
    return sources


async def _start(
    name: str, args: list[str], imports: str, sandbox_type: str, timeout: int
) -> tuple[Connection, ToolDef]:
    # -P: files that the agent leaves in its home must not shadow the server's modules on a restart.
    server = await _server(name, ["-P", *args], sandbox_type, timeout)
    # The server gives up on a page after `timeout`. If even that reply does not come, the server is stuck.
    connection = Connection(name, server, timeout + 30, in_sandbox=True)
    try:
        (served,) = await connection.open()
    except ToolServiceError:
        if sandbox_type != "local":
            await _require_libraries(imports)
        raise
    return connection, served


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


async def _require_libraries(imports: str) -> None:
    tried = await sandbox().exec(["sh", "-c", f"python -P -c 'import {imports}' 2>&1"], timeout=60)
    if not tried.success and tried.stdout.strip():
        raise ToolServiceError(
            f"The sandbox's image cannot run the fetch server ({tried.stdout.strip().splitlines()[-1]}). "
            f"Give it Python 3.11 or later with all of {COMPOSE_FILE.parent / 'image/requirements.txt'}"
            ", or set fetch=false."
        )
