"""Completes a call's arguments before Inspect checks them against the tool's schema.

Strict providers refuse a schema with optional arguments, yet most models leave those arguments out.
"""

from collections.abc import Callable
from typing import Any


def complete_arguments(
    tool: Callable[..., Any], complete: Callable[[dict[str, Any]], dict[str, Any]]
) -> None:
    """Have Inspect's `execute_tools` pass the arguments of each call to `tool` through `complete`."""
    from inspect_ai.tool._tool_canonical import set_tool_canonical_arguments

    set_tool_canonical_arguments(tool, complete)
