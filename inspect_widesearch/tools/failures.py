"""Counts a tool's calls, and its failures by cause."""

import re
from copy import copy
from typing import Any

from inspect_ai.model import ContentText
from inspect_ai.tool import ToolDef, ToolError, ToolResult
from inspect_ai.util import LimitExceededError, Store

from inspect_widesearch.errors import ToolServiceError
from inspect_widesearch.tools.use import TOOL_USE, ToolUse

NO_HITS = "No hits."
"""How the result of a search that found nothing begins."""

_STATUS = re.compile(r"(?:http|status|code|error)\W{1,4}([45]\d\d)\b", re.I)
_ADDRESS = re.compile(r"\w+://\S+")
# An MCP server's error is only text. The first of these that it holds names the cause.
_CAUSES = {
    "blocked": r"copy of the answer key",
    "not_archived": r"not in the archive",
    "private_address": r"private|non-public",
    "rejected_query": r"rejected this query",
    "quota": r"quota|credit|rate.?limit|too many requests",
    "refused_key": r"api.?key|unauthori[sz]ed",
    "timeout": r"timed? ?out|did not (?:answer|finish)",
    "server_lost": r"server stopped",
    "connection": r"connect|resolve|name or service|certificate|\bssl\b",
    "too_large": r"\bover [\d,]+ (?:bytes|MB)|output limit",
    "unreadable": r"cannot be read|no text",
    "bad_arguments": r"validation error|invalid|query is empty",
}


class FailedCallError(ToolError):
    """A failed call that the model is told of. Runs count such calls by `cause`, as in `timeout`."""

    def __init__(self, message: str, cause: str) -> None:
        super().__init__(message)
        self.cause = cause


def cause_of(error: Exception) -> str:
    if isinstance(error, FailedCallError):
        return error.cause
    if isinstance(error, ToolServiceError):
        return "service_down"
    text = _ADDRESS.sub("", error.message if isinstance(error, ToolError) else f"{error!r}")
    if (status := _STATUS.search(text)) and "rejected this query" not in text:
        return f"http_{status[1]}"
    return next((cause for cause, words in _CAUSES.items() if re.search(words, text, re.I)), "other")


def counted(plain: ToolDef, store: Store, web: bool) -> ToolDef:
    """The same tool, which counts in its sample's `store` whichever agent calls it."""

    def count(cause: str | None = None, empty: bool = False, outage: str | None = None) -> None:
        tools: dict[str, object] = store.get(TOOL_USE, {})
        use = ToolUse.model_validate(tools.get(plain.name, {"web": web}))
        use.calls += 1
        use.empty += empty
        use.outage = use.outage or outage
        if cause:
            use.failures[cause] = use.failures.get(cause, 0) + 1
        store.set(TOOL_USE, tools | {plain.name: use.model_dump()})

    async def execute(**kwargs: Any) -> ToolResult:
        try:
            result: ToolResult = await plain.tool(**kwargs)
        except LimitExceededError:
            raise
        except Exception as error:
            count(cause_of(error), outage=str(error) if isinstance(error, ToolServiceError) else None)
            raise
        count(empty=web and _is_empty(result))
        return result

    wrapped = copy(plain)
    wrapped.tool = execute
    return wrapped


def _is_empty(result: ToolResult) -> bool:
    parts = result if isinstance(result, list) else [result]
    texts = [part.text if isinstance(part, ContentText) else part for part in parts]
    return all(isinstance(t, str) and (t.strip() in ("", "[]", "{}") or t.startswith(NO_HITS)) for t in texts)
