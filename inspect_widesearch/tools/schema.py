"""Gives a tool a schema that OpenAI's strict mode and Gemini both accept, and keeps short calls working.

Most models leave optional arguments out even of a strict schema, so those are filled in before Inspect checks
a call. For example, `fetch(url="...")` is checked as if it had also given the default `start_index`.
"""

from typing import Any

from inspect_ai.tool import Tool, ToolDef, ToolParams, ToolResult

from inspect_widesearch._inspect.tool_arguments import complete_arguments
from inspect_widesearch._util.strict_schema import completed, object_schema, restored
from inspect_widesearch.tools.output import as_text

_ORIGINAL = "widesearch_original"
"""The attribute in which a tool that `portable` returned keeps the tool that it was made from."""


def portable(tool: Tool | ToolDef) -> Tool:
    """Return the tool with a strict schema. An argument that is left out or null gets its default, if any."""
    original = tool if isinstance(tool, ToolDef) else ToolDef(tool)
    strict = _with_schema(original, strict=True)
    setattr(strict, _ORIGINAL, original)
    return strict


def lenient(tool: Tool) -> Tool:
    """Return a copy of a `portable` tool whose schema itself allows short calls. Other tools are unchanged.

    This is for Inspect's sandbox bridge, which checks a call without letting us fill in its arguments first.
    """
    original = getattr(tool, _ORIGINAL, None)
    return _with_schema(original, strict=False) if original else tool


def _with_schema(original: ToolDef, strict: bool) -> Tool:
    schema = original.parameters.model_dump(mode="json", exclude_none=True)
    parameters = ToolParams.model_validate(object_schema(schema, strict))

    def complete(arguments: dict[str, Any]) -> Any:
        return completed(arguments, schema) if parameters.properties else arguments

    async def execute(**kwargs: Any) -> ToolResult:
        return as_text(await original.tool(**restored(complete(kwargs), schema)))

    complete_arguments(execute, complete)
    kept = {name: getattr(original, name) for name in ("parallel", "viewer", "max_output", "options")}
    description = original.description or original.name
    return ToolDef(execute, original.name, description, parameters, **kept).as_tool()
