"""A connection to an MCP server that lasts for one sample, and starts the server again if it dies."""

from dataclasses import dataclass, field
from typing import Any

import anyio
from inspect_ai.log import transcript
from inspect_ai.tool import MCPServer, ToolDef, ToolError, ToolResult
from inspect_ai.util import background

from inspect_widesearch._util.credentials import describe, hide_secrets
from inspect_widesearch.errors import ToolServiceError
from inspect_widesearch.tools.output import clean, clip

START_SECONDS = 180
PAUSES = (1, 5, 15, 45)
"""Seconds between tries of a call that gets an HTTP error, such as 429 or 503."""

_HTTP_ERROR = ("Server returned an error response",)
_LOST = ("Connection closed", "Session terminated", "MCP request failed before completing")


@dataclass
class _Session:
    tools: dict[str, ToolDef] = field(default_factory=dict)
    failure: str | None = None
    ready: anyio.Event = field(default_factory=anyio.Event)
    over: anyio.Event = field(default_factory=anyio.Event)


class Connection:
    """Held by a background task, so that it serves whichever solver runs, and ends with the sample."""

    def __init__(self, name: str, server: MCPServer, timeout: int) -> None:
        self.name, self.server, self.timeout = name, server, timeout
        self._session: _Session | None = None

    async def open(self) -> list[ToolDef]:
        """Start the server, and return its own definitions of its tools."""
        return list((await self._live()).tools.values())

    async def call(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        pauses, lost = iter(PAUSES), False
        while True:
            session = await self._live()
            try:
                with anyio.fail_after(self.timeout):
                    return clean(await session.tools[name].tool(**arguments))
            except TimeoutError:
                session.over.set()
                raise ToolError(f"{name} did not answer in {self.timeout} seconds.") from None
            except Exception as error:
                if _transport_says(error, _HTTP_ERROR):
                    if (pause := next(pauses, None)) is None:
                        raise ToolServiceError(
                            f"The {self.name} MCP server keeps giving HTTP errors."
                        ) from None
                    await anyio.sleep(pause)
                    continue
                if isinstance(error, ToolError) and not _transport_says(error, _LOST):
                    raise ToolError(clip(hide_secrets(error.message))) from None
                transcript().info(f"The {self.name} server was lost, and is started again: {describe(error)}")
                session.over.set()
                if lost:
                    # The server starts, but this call kills it. The agent can try something else.
                    raise ToolError(f"The {self.name} server stopped twice during this call.") from None
                lost = True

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


def _transport_says(error: Exception, words: tuple[str, ...]) -> bool:
    """Inspect reports a transport's failure as a tool's own error, but for its cause and its wording."""
    return isinstance(error, ToolError) and error.__cause__ is not None and error.message.startswith(words)
