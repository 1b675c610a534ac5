"""The fetch tool: one Fetch MCP server for each sample, inside its sandbox."""

import os
import sys
from importlib.resources import files
from typing import Any

from inspect_ai.tool import MCPServer, Tool, ToolDef, ToolResult, mcp_server_sandbox, mcp_server_stdio
from inspect_ai.util import sandbox

from inspect_widesearch.agent.connection import Connection
from inspect_widesearch.agent.results import MAX_CHARACTERS
from inspect_widesearch.agent.shell import NETWORK_VARIABLES

ALLOW_PRIVATE = "WIDESEARCH_FETCH_PRIVATE_ADDRESSES"
"""Set by the demo and the tests, whose sites are on private addresses. The server refuses those otherwise."""

# Leaves room for the server's own note on where to go on, which must not be cut off.
PAGE_CHARACTERS = MAX_CHARACTERS - 4000

DESCRIPTION = f"""\
Fetch a web page as Markdown, with its tables and links. This is not a search engine: it needs a URL.

One call returns at most {PAGE_CHARACTERS} characters. If there is more, the result ends with the \
start_index for the next call. Pages in GBK, EUC-KR and other declared encodings are decoded.

It runs no JavaScript and reads no PDF. For those, for a page that comes out garbled, and to search a very \
long page, use bash: for example `curl -sL URL | iconv -f GB18030` (CP949 for Korean), \
`curl -sL URL | pdftotext -layout - -`, or curl on the JSON address from which a page loads its data."""


async def fetch_tool(sandbox_type: str, timeout: int) -> Tool:
    """Start the current sample's fetch server, and return its tool."""
    # The server gives up on a page after `timeout`. If even that reply does not come, the server is stuck.
    connection = Connection("fetch", await _server(sandbox_type, timeout), timeout + 30)
    (served,) = await connection.open()

    async def execute(**arguments: Any) -> ToolResult:
        length = min(arguments.get("max_length") or PAGE_CHARACTERS, PAGE_CHARACTERS)
        return await connection.call(served.name, arguments | {"max_length": length})

    served.parameters.properties["max_length"].default = PAGE_CHARACTERS
    # Some providers refuse a schema with the `uri` format. The server still checks the address.
    served.parameters.properties["url"].format = None
    return ToolDef(execute, served.name, DESCRIPTION, served.parameters, parallel=True).as_tool()


async def _server(sandbox_type: str, timeout: int) -> MCPServer:
    source = files(__package__).joinpath("fetch_server.py").read_text("utf-8")
    # -P: files that the agent leaves in its home must not shadow the server's modules on a restart.
    args = ["-P", "-c", source, str(timeout), "--ignore-robots-txt"]
    if os.environ.get(ALLOW_PRIVATE):
        args.append("--allow-private-ips")
    if sandbox_type == "local":
        env = {name: os.environ[name] for name in NETWORK_VARIABLES if name in os.environ}
        return mcp_server_stdio(name="fetch", command=sys.executable, args=args, env=env)
    if sandbox_type == "docker" and (container := (await sandbox().connection()).container):
        # A plain pipe spares each trial the copying of Inspect's helper into the container, and lets calls
        # overlap. These variables reach the docker client only.
        env = {k: v for k, v in os.environ.items() if k.startswith(("DOCKER_", "XDG_", "SSH_"))}
        args = ["exec", "--interactive", container, "python", *args]
        return mcp_server_stdio(name="fetch", command="docker", args=args, env=env)
    return mcp_server_sandbox(name="fetch", command="python", args=args, timeout=timeout + 30)
