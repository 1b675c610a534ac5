"""Inspect's tools over `web`, and the sandbox. Nothing here sees the gold."""

from inspect_widesearch.tools.native_search import native_search_tool, require_native_search
from inspect_widesearch.tools.options import ToolOptions

__all__ = ["ToolOptions", "native_search_tool", "require_native_search"]
