"""Counts a tool's calls, and its failures by cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

from inspect_ai.model import ContentText
from inspect_ai.tool import ToolDef, ToolError, ToolResult
from inspect_ai.util import LimitExceededError, OutputLimitExceededError, Store

from inspect_widesearch.errors import ToolServiceError
from inspect_widesearch.tools.use import FAILURE_ORDER, TOOL_USE, ToolUse
from inspect_widesearch.web import WebError
from inspect_widesearch.web.hits import NO_HITS


class FailedCallError(ToolError):
    """A failed call that the model is told of. Runs count such calls by `cause`, as in `timeout`."""

    def __init__(self, message: str, cause: str) -> None:
        super().__init__(message)
        self.cause = cause


@contextmanager
def as_failed_call() -> Iterator[None]:
    """Turn a WebError into a failed call that the model is told of, with the same cause."""
    try:
        yield
    except WebError as error:
        raise FailedCallError(str(error), error.cause) from None


def cause_of(error: Exception) -> str:
    """Return the cause under which a failed call is counted.

    The cause is never read from the message, which may repeat the agent's own words, as in "private equity".
    """
    if isinstance(error, FailedCallError):
        return error.cause
    if isinstance(error, ToolServiceError):
        return "service_down"
    if isinstance(error, TimeoutError):
        return "timeout"
    return "too_large" if isinstance(error, OutputLimitExceededError) else "other"


def counted(plain: ToolDef, store: Store, web: bool) -> ToolDef:
    """Return the same tool, made to count its calls in the sample's `store`, whichever agent makes them."""

    def count(cause: str | None = None, empty: bool = False, outage: str | None = None) -> None:
        tools: dict[str, object] = store.get(TOOL_USE, {})
        use = ToolUse.model_validate(tools.get(plain.name, {"web": web}))
        use.calls += 1
        use.empty += empty
        use.outage = use.outage or outage
        if cause:
            use.failures[cause] = use.failures.get(cause, 0) + 1
            store.set(FAILURE_ORDER, [*store.get(FAILURE_ORDER, []), [plain.name, cause]])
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
