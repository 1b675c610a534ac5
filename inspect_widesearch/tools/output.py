"""What a tool's result goes through before the model or the log sees it: a size limit, and no keys."""

from inspect_ai.model import ContentText
from inspect_ai.tool import ToolResult

from inspect_widesearch._util.credentials import hide_secrets
from inspect_widesearch.web.reader.cuts import start_of

MAX_CHARACTERS = 24_000
"""Of an MCP result. Inspect's limit is in bytes, and would leave a third as much of a Chinese page."""


def clip(text: str, limit: int = MAX_CHARACTERS) -> str:
    if len(text) <= limit:
        return text
    shown = start_of(text, limit)
    return f"{shown}\n[{len(text) - len(shown)} more characters are not shown]"


def clean(result: ToolResult) -> ToolResult:
    if isinstance(result, str):
        return clip(hide_secrets(result))
    room, parts = MAX_CHARACTERS, []
    for part in result if isinstance(result, list) else [result]:
        if isinstance(part, ContentText):
            if room <= 0:
                continue
            part = part.model_copy(update={"text": clip(hide_secrets(part.text), room)})
            room -= len(part.text)
        parts.append(part)
    return parts  # type: ignore[return-value]


def as_text(result: ToolResult) -> ToolResult:
    """One string for a list of texts, which `sandbox_agent_bridge` would pass on as escaped JSON."""
    if isinstance(result, list) and all(isinstance(part, ContentText) for part in result):
        return "\n".join(part.text for part in result if isinstance(part, ContentText))
    return result
