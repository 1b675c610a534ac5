"""Calls a user's MCP server, and decides whether a failure is the call's or the service's.

A server's words alone do not decide it, since they may repeat the agent's query or a page: "fishing quota
exceeded", or a site's own 401. The service is at fault if a plain query of ours fails in such words too.
"""

import re
from typing import Any

from inspect_ai.model import ContentText
from inspect_ai.tool import ToolDef, ToolResult
from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt, wait_chain, wait_fixed

from inspect_widesearch._util.credentials import hide_secrets
from inspect_widesearch.errors import ToolServiceError
from inspect_widesearch.tools.failures import FailedCallError
from inspect_widesearch.tools.mcp.causes import cause_in, is_account_fault, may_be_error, may_pass, texts_in
from inspect_widesearch.tools.mcp.connection import Connection

PAUSES = (1, 5, 15, 45)
"""Seconds between tries of a call that meets a rate limit or a server error."""
CONTROL_QUERY = "weather forecast"

_QUERY_NAME = re.compile("^q$|quer(?:y|ies)|keyword|question|search.?(?:term|text|string)", re.I)


class _UnmarkedError(FailedCallError):
    """An ordinary result that reads like a fault of the service."""

    def __init__(self, result: ToolResult, text: str, cause: str) -> None:
        super().__init__(hide_secrets(text), cause)
        self.result = result


def control_arguments(tool: ToolDef) -> dict[str, Any] | None:
    """A plain query for a search tool, and None for any other, which it might not be safe to call."""
    properties, required = tool.parameters.properties, tool.parameters.required
    names = [name for name in (*required, *properties) if _QUERY_NAME.search(name)]
    if not names and "search" in tool.name.lower():
        names = [name for name in required if properties[name].type == "string"]
    if not names:
        return None
    query = [CONTROL_QUERY] if properties[names[0]].type == "array" else CONTROL_QUERY
    others = {name: properties[name] for name in required}
    return {
        name: other.enum[0] if other.enum else 1 if other.type in ("integer", "number") else CONTROL_QUERY
        for name, other in others.items()
    } | {names[0]: query}


class Service:
    def __init__(self, connection: Connection, tools: list[ToolDef]) -> None:
        self.connection = connection
        self.searches = {tool.name: control for tool in tools if (control := control_arguments(tool))}
        """The control query's arguments, for each of the server's search tools."""

    async def call(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        try:
            return await self._with_retries(name, arguments)
        except FailedCallError as failure:
            # With the agent's words left in, since a query of "quota" must not hide "quota exceeded".
            if _may_be_services(failure.cause) or _may_be_services(cause_in(failure.message)):
                await self._require_working(name, arguments, failure)
            if isinstance(failure, _UnmarkedError):
                return failure.result
            raise

    async def _require_working(self, name: str, arguments: dict[str, Any], failure: FailedCallError) -> None:
        if search := name if name in self.searches else next(iter(self.searches), None):
            try:
                await self._with_retries(search, self.searches[search])
            except FailedCallError as control:
                if _may_be_services(control.cause):
                    raise self._down(control) from None
        # With no search tool to ask, only a failure that no page and no argument can have caused is certain.
        elif failure.cause == "http_error" or (
            is_account_fault(failure.cause)
            and not isinstance(failure, _UnmarkedError)
            and not any(texts_in(arguments))
        ):
            raise self._down(failure)

    async def _with_retries(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        def worth_retrying(error: BaseException) -> bool:
            if not isinstance(error, FailedCallError):
                return False
            # From a tool that reads pages, a status such as 503 is most likely the site's.
            own = name in self.searches or error.cause in ("http_error", "rate_limit")
            return own and may_pass(error.cause)

        retrying = AsyncRetrying(
            retry=retry_if_exception(worth_retrying),
            wait=wait_chain(*map(wait_fixed, PAUSES)),
            stop=stop_after_attempt(len(PAUSES) + 1),
            reraise=True,
        )
        return await retrying(self._once, name, arguments)

    async def _once(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        result = await self.connection.call_raw(name, arguments)
        parts = result if isinstance(result, list) else [result]
        text = "\n".join(part.text for part in parts if isinstance(part, ContentText))
        if may_be_error(text) and _may_be_services(cause_in(text)):
            raise _UnmarkedError(result, text, cause_in(text, arguments))
        return result

    def _down(self, failure: FailedCallError) -> ToolServiceError:
        return ToolServiceError(
            f"The {self.connection.name} MCP server failed: {' '.join(failure.message.split())[:500]} "
            "(Check that it is up, and its key and account.)"
        )


def _may_be_services(cause: str) -> bool:
    return is_account_fault(cause) or may_pass(cause)
