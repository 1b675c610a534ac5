"""A connection to an MCP server that lasts for one sample, and starts the server again if it dies."""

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

# All that the MCP SDK says of an HTTP status such as 401, 429 or 503, over Streamable HTTP and over SSE.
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
    """Held by a background task, so that it serves whichever solver runs, and ends with the sample."""

    def __init__(self, name: str, server: MCPServer, timeout: int, in_sandbox: bool = False) -> None:
        self.name, self.server, self.timeout, self.in_sandbox = name, server, timeout, in_sandbox
        self._session: _Session | None = None

    async def open(self) -> list[ToolDef]:
        """Start the server, and return its own definitions of its tools."""
        return list((await self._live()).tools.values())

    async def call(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        """The result within its size limit and without keys. A failed call raises FailedCallError."""
        return clean(await self.call_raw(name, arguments))

    async def call_raw(self, name: str, arguments: dict[str, Any]) -> ToolResult:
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
        """The session, which is started anew if it has ended."""
        try:
            return await self._live()
        except ToolServiceError as error:
            if not (self.in_sandbox and (container := await container_name())):
                raise
            await require_running(container)
            # It started before the agent did, so the agent has since used up the processes or the memory.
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
        session.failure = f"no answer in {START_SECONDS} seconds"
        try:
            with anyio.move_on_after(START_SECONDS) as scope:
                async with self.server:
                    session.tools = {tool.name: tool for tool in map(ToolDef, await self.server.tools())}
                    session.failure, scope.deadline = None, float("inf")
                    session.ready.set()
                    try:
                        await session.over.wait()
                    finally:
                        # The end of a sample cancels this task, and the server must still be shut down.
                        scope.shield, scope.deadline = True, anyio.current_time() + 30
        except Exception as error:
            session.failure = session.failure and describe(error)
        finally:
            session.ready.set()
            session.over.set()


def _failure(error: Exception, arguments: dict[str, Any], in_sandbox: bool) -> FailedCallError | None:
    """The failure that a server answered with, or None if it did not answer."""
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
    invalid = isinstance(reply, MCPError) and reply.code == INVALID_PARAMS
    return FailedCallError(message, "bad_arguments" if invalid and cause == "other" else cause)
