"""What a tool's result goes through before the model or the log sees it: a size limit, and no keys."""

import logging
from collections.abc import Iterable
from urllib.parse import quote

from inspect_ai.model import ContentText
from inspect_ai.tool import ToolResult

# Inspect's max_tool_output covers bash, but not the lists of content that MCP and search tools return.
MAX_CHARACTERS = 24_000

_secrets: set[str] = set()


def keep_secret(values: Iterable[str]) -> None:
    """Hide these values in tool results, errors and log records, where servers like to echo them."""
    # A short value is no key, and hiding it would damage honest text.
    _secrets.update(form for value in values if len(value) >= 8 for form in (value, quote(value, safe="")))
    for handler in logging.getLogger().handlers + logging.getLogger("inspect_ai").handlers:
        handler.addFilter(_hide_in_record)


def hide_secrets(text: str) -> str:
    for secret in sorted(_secrets, key=len, reverse=True):
        text = text.replace(secret, "[hidden]")
    return text


def clip(text: str, limit: int = MAX_CHARACTERS) -> str:
    if len(text) <= limit:
        return text
    return f"{text[:limit]}\n[{len(text) - limit} more characters are not shown]"


def clean(result: ToolResult) -> ToolResult:
    if isinstance(result, str):
        return hide_secrets(result)
    room, parts = MAX_CHARACTERS, []
    for part in result if isinstance(result, list) else [result]:
        if isinstance(part, ContentText):
            if room <= 0:
                continue
            part = part.model_copy(update={"text": clip(hide_secrets(part.text), room)})
            room -= len(part.text)
        parts.append(part)
    return parts  # type: ignore[return-value]


def describe(error: BaseException) -> str:
    """An error in one line, without the exception groups around it and without keys."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return clip(hide_secrets(f"{type(error).__name__}: {error}"), 1000)


def _hide_in_record(record: logging.LogRecord) -> bool:
    record.msg, record.args = hide_secrets(record.getMessage()), None
    if record.exc_info and record.exc_info[1]:
        record.msg, record.exc_info = f"{record.msg} ({describe(record.exc_info[1])})", None
    return True
