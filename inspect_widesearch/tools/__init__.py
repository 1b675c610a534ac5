"""Inspect's tools over `web`, and the sandbox. Nothing here sees the gold."""

from inspect_widesearch.tools.options import ToolOptions
from inspect_widesearch.tools.search import require_native_search

__all__ = ["ToolOptions", "require_native_search"]
