"""Keeps a connection to an MCP server for one sample, and starts the server again if it dies."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import anyio
from inspect_ai.log import transcript
from inspect_ai.tool import MCPServer, ToolDef, ToolError, ToolResult
from inspect_ai.util import background
from mcp import MCPError
from mcp.shared.exceptions import ConnectionClosedError, RequestTimeoutError, SessionNotFoundError
from mcp.types import INTERNAL_ERROR, INVALID_PARAMS

from inspect_widesearch._util.credentials import describe, hide_secrets
from inspect_widesearch.errors import ToolServiceError
from inspect_widesearch.tools.failures import FailedCallError
from inspect_widesearch.tools.mcp.causes import cause_in
from inspect_widesearch.tools.output import clean, clip
from inspect_widesearch.tools.sandbox import container_name, require_running

START_SECONDS = 180

# The MCP SDK does not pass on an HTTP status such as 401, 429 or 503. It gives only one of these messages:
# the first over Streamable HTTP, and the second over SSE.
_HTTP_ERROR = ("Server returned an error response", "HTTP request failed")


class _ServerLostError(Exception):
    """The server died, or its session ended, before it answered."""


@dataclass
class _Session:
    tools: dict[str, ToolDef] = field(default_factory=dict)
    failure: str | None = None
    ready: anyio.Event = field(default_factory=anyio.Event)
    over: anyio.Event = field(default_factory=anyio.Event)


class Connection:
    """A connection to one MCP server.

    A background task holds it open, so it serves whichever solver runs, and it ends with the sample.
    """

    def __init__(self, name: str, server: MCPServer, timeout: int, in_sandbox: bool = False) -> None:
        self.name = name
        self.server = server
        self.timeout = timeout
        self.in_sandbox = in_sandbox
        self._session: _Session | None = None

    async def open(self) -> list[ToolDef]:
        """Start the server, and return its own definitions of its tools."""
        session = await self._live()
        return list(session.tools.values())

    async def call(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        """Call a tool as `call_raw` does, then cut the result to the size limit and hide any keys in it."""
        return clean(await self.call_raw(name, arguments))

    async def call_raw(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        """Call a tool, and return its result unchanged. A failed call raises FailedCallError.

        If the server dies during the call, it is started again and the call is sent once more.
        """
        with suppress(_ServerLostError):
            return await self._call_once(name, arguments)
        with suppress(_ServerLostError):
            return await self._call_once(name, arguments)
        # The server starts, but this call kills it. The agent can try something else.
        raise FailedCallError(f"The {self.name} server stopped twice during this call.", "server_lost")

    async def _call_once(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        session = await self._restarted()
        try:
            with anyio.fail_after(self.timeout):
                result: ToolResult = await session.tools[name].tool(**arguments)
                return result
        except TimeoutError:
            session.over.set()
            raise FailedCallError(f"{name} did not answer in {self.timeout} seconds.", "timeout") from None
        except Exception as error:
            if failure := _failure(error, arguments, self.in_sandbox):
                raise failure from None
            transcript().info(f"The {self.name} server was lost, and is started again: {describe(error)}")
            session.over.set()
            raise _ServerLostError from None

    async def _restarted(self) -> _Session:
        """Return the session for a call, and start a new one if the last has ended."""
        try:
            return await self._live()
        except ToolServiceError as error:
            container = await container_name() if self.in_sandbox else None
            if not container:
                raise
            await require_running(container)
            # The server did start before the agent ran, and the container is still up. So the agent has
            # since used up the container's processes or its memory.
            raise FailedCallError(str(error), "sandbox_killed") from None

    async def _live(self) -> _Session:
        if self._session is None or self._session.over.is_set():
            self._session = _Session()
            background(self._hold, self._session)
        session = self._session
        await session.ready.wait()
        if session.failure:
            raise ToolServiceError(f"The {self.name} MCP server could not be started: {session.failure}")
        return session

    async def _hold(self, session: _Session) -> None:
        """Start the server, and keep it running until the session is over."""
        # This is the failure that stays if the time runs out before the server is ready.
        session.failure = f"no answer in {START_SECONDS} seconds"
        try:
            with anyio.move_on_after(START_SECONDS) as scope:
                async with self.server:
                    session.tools = {tool.name: tool for tool in map(ToolDef, await self.server.tools())}
                    session.failure = None
                    scope.deadline = float("inf")
                    session.ready.set()
                    try:
                        await session.over.wait()
                    finally:
                        # The end of a sample cancels this task, and the server must still be shut down.
                        scope.shield = True
                        scope.deadline = anyio.current_time() + 30
        except Exception as error:
            # An error after a good start only ends the session, and the next call starts a new one.
            if session.failure:
                session.failure = describe(error)
        finally:
            session.ready.set()
            session.over.set()


def _failure(error: Exception, arguments: dict[str, Any], in_sandbox: bool) -> FailedCallError | None:
    """Return the failure that the server answered with, or None if the server was lost before answering."""
    reply: BaseException | None = error
    while reply and not isinstance(reply, MCPError):
        reply = reply.__cause__
    if isinstance(reply, ConnectionClosedError | SessionNotFoundError):
        return None
    if isinstance(reply, MCPError):
        # `mcp_server_sandbox` reports a dead server with this code, which neither fetch server sends.
        if in_sandbox and reply.code == INTERNAL_ERROR:
            return None
        message = reply.message
    elif isinstance(error, ToolError):
        message = error.message
    else:
        return None
    message = clip(hide_secrets(message))
    if isinstance(reply, RequestTimeoutError):
        return FailedCallError(message, "timeout")
    if reply and message.startswith(_HTTP_ERROR):
        return FailedCallError(message, "http_error")
    cause = cause_in(message, arguments)
    if cause == "other" and isinstance(reply, MCPError) and reply.code == INVALID_PARAMS:
        cause = "bad_arguments"
    return FailedCallError(message, cause)
