"""The web_search tool: the same arguments and the same text, whoever answers."""

from inspect_widesearch.tools.search.frozen import frozen_search
from inspect_widesearch.tools.search.hits import Hit, Search, search_tool
from inspect_widesearch.tools.search.native import NATIVE, native_search_tool, require_native_search
from inspect_widesearch.tools.search.providers import PROVIDERS
from inspect_widesearch.tools.search.service import live_search, require_provider

__all__ = [
    "NATIVE",
    "PROVIDERS",
    "Hit",
    "Search",
    "frozen_search",
    "live_search",
    "native_search_tool",
    "require_native_search",
    "require_provider",
    "search_tool",
]
