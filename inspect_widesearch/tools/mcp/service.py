"""Calls a user's MCP server, and decides whether a failure is the call's or the service's.

The server's message alone does not decide it, since the message may repeat the agent's query ("fishing quota
exceeded") or a site's own 401. So we send a plain query of our own, the control query. The service is at
fault if that also fails with a message about an account, a rate limit, a connection or a server error.
"""

import re
from typing import Any

from inspect_ai.model import ContentText
from inspect_ai.tool import ToolDef, ToolParam, ToolResult
from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt, wait_chain, wait_fixed

from inspect_widesearch._util.credentials import hide_secrets
from inspect_widesearch.errors import ToolServiceError
from inspect_widesearch.tools.failures import FailedCallError
from inspect_widesearch.tools.mcp.causes import (
    cause_in,
    is_account_fault,
    is_transient,
    may_be_error,
    texts_in,
)
from inspect_widesearch.tools.mcp.connection import Connection

PAUSES = (1, 5, 15, 45)
"""The seconds to wait before each retry of a call that met a rate limit or a server error."""
CONTROL_QUERY = "weather forecast"

_QUERY_NAME = re.compile("^q$|quer(?:y|ies)|keyword|question|search.?(?:term|text|string)", re.I)


class _UnmarkedError(FailedCallError):
    """An ordinary result that reads like a fault of the service."""

    def __init__(self, result: ToolResult, text: str, cause: str) -> None:
        super().__init__(hide_secrets(text), cause)
        self.result = result


def control_arguments(tool: ToolDef) -> dict[str, Any] | None:
    """Return the arguments of a control query for a search tool.

    Return None for any other tool, since it might not be safe to call.
    """
    properties = tool.parameters.properties
    required = tool.parameters.required
    names = [name for name in (*required, *properties) if _QUERY_NAME.search(name)]
    if not names and "search" in tool.name.lower():
        names = [name for name in required if properties[name].type == "string"]
    if not names:
        return None
    query_name = names[0]
    arguments = {name: _plain_value(properties[name]) for name in required}
    arguments[query_name] = [CONTROL_QUERY] if properties[query_name].type == "array" else CONTROL_QUERY
    return arguments


def _plain_value(parameter: ToolParam) -> Any:
    """Return a value that a required parameter is likely to accept."""
    if parameter.enum:
        return parameter.enum[0]
    if parameter.type in ("integer", "number"):
        return 1
    return CONTROL_QUERY


class Service:
    """Calls one server's tools with retries, and raises ToolServiceError if the service is at fault."""

    def __init__(self, connection: Connection, tools: list[ToolDef]) -> None:
        self.connection = connection
        controls = {tool.name: control_arguments(tool) for tool in tools}
        self.searches = {name: arguments for name, arguments in controls.items() if arguments}
        """The control query's arguments, for each of the server's search tools."""

    async def call(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        try:
            return await self._with_retries(name, arguments)
        except FailedCallError as failure:
            # The message is read again with the agent's words left in, since a query of "quota" must not
            # hide the server's "quota exceeded".
            if _may_be_service_fault(failure.cause) or _may_be_service_fault(cause_in(failure.message)):
                await self._require_working(name, arguments, failure)
            if isinstance(failure, _UnmarkedError):
                return failure.result
            raise

    async def _require_working(self, name: str, arguments: dict[str, Any], failure: FailedCallError) -> None:
        """Raise ToolServiceError if the service, and not this one call, is to blame for the failure."""
        if self.searches:
            search = name if name in self.searches else next(iter(self.searches))
            try:
                await self._with_retries(search, self.searches[search])
            except FailedCallError as control:
                if _may_be_service_fault(control.cause):
                    raise self._down(control) from None
        # Without a search tool, the service is blamed only for what no page or argument can have caused.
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
            from_service = name in self.searches or error.cause in ("http_error", "rate_limit")
            return from_service and is_transient(error.cause)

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
        if may_be_error(text) and _may_be_service_fault(cause_in(text)):
            raise _UnmarkedError(result, text, cause_in(text, arguments))
        return result

    def _down(self, failure: FailedCallError) -> ToolServiceError:
        return ToolServiceError(
            f"The {self.connection.name} MCP server failed: {' '.join(failure.message.split())[:500]} "
            "(Check that it is up, and its key and account.)"
        )


def _may_be_service_fault(cause: str) -> bool:
    return is_account_fault(cause) or is_transient(cause)
