"""Completes a call's arguments before Inspect checks them against the tool's schema.

Strict providers refuse a schema with optional arguments, yet most models leave those arguments out.
"""

from collections.abc import Callable
from typing import Any

from inspect_ai.agent._bridge.sandbox import host_tool
from inspect_ai.tool._tool_canonical import set_tool_canonical_arguments

_COMPLETE = "widesearch_complete_arguments"
_execute_granted = host_tool._execute_granted


def complete_arguments(
    tool: Callable[..., Any], complete: Callable[[dict[str, Any]], dict[str, Any]]
) -> None:
    set_tool_canonical_arguments(tool, complete)
    # `sandbox_agent_bridge` runs tools by a path of its own, which ignores the line above.
    setattr(tool, _COMPLETE, complete)
    host_tool._execute_granted = _execute_completed


async def _execute_completed(
    bridge: Any, tool: str, tool_fn: Any, arguments: Any, grant: Any, metadata: Any
) -> Any:
    if isinstance(arguments, dict) and (complete := getattr(tool_fn, _COMPLETE, None)):
        arguments = complete(arguments)
    return await _execute_granted(bridge, tool, tool_fn, arguments, grant, metadata)
