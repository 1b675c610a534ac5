"""Shortens a tool's result and hides the keys in it, before the model or the log sees it."""

from inspect_ai.model import ContentText
from inspect_ai.tool import ToolResult

from inspect_widesearch._util.credentials import hide_secrets
from inspect_widesearch.web.reader.cuts import start_of

MAX_CHARACTERS = 24_000
"""An MCP result is cut to this length.

Inspect's own limit counts bytes, so it would leave a third as much of a Chinese page as of an English one.
"""


def clip(text: str, limit: int = MAX_CHARACTERS) -> str:
    if len(text) <= limit:
        return text
    shown = start_of(text, limit)
    return f"{shown}\n[{len(text) - len(shown)} more characters are not shown]"


def clean(result: ToolResult) -> ToolResult:
    """Return the result with its keys hidden, and with all its texts together cut to MAX_CHARACTERS."""
    if isinstance(result, str):
        return clip(hide_secrets(result))
    characters_left = MAX_CHARACTERS
    parts = []
    for part in result if isinstance(result, list) else [result]:
        if isinstance(part, ContentText):
            if characters_left <= 0:
                continue
            part = part.model_copy(update={"text": clip(hide_secrets(part.text), characters_left)})
            characters_left -= len(part.text)
        parts.append(part)
    return parts  # type: ignore[return-value]


def as_text(result: ToolResult) -> ToolResult:
    """Join a list of texts into one string, since `sandbox_agent_bridge` would pass it on as escaped JSON."""
    if isinstance(result, list) and all(isinstance(part, ContentText) for part in result):
        return "\n".join(part.text for part in result if isinstance(part, ContentText))
    return result
