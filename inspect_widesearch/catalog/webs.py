"""Opens a frozen web by its name, and lists the copies of the gold that the web tools block."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from inspect_widesearch.catalog.table import BENCHMARKS
from inspect_widesearch.web import Web
from inspect_widesearch.web.archive import open_archives

WebName = str | Path | Sequence[str | Path]

PAGE_SECONDS = 120

_HUBS = {"huggingface": "huggingface.co", "modelscope": "modelscope.cn"}
KNOWN_REPOSITORIES = (
    *(
        f"{_HUBS[hub]}/datasets/{repository}"
        for benchmark in BENCHMARKS.values()
        for hub, repository in benchmark.hubs.items()
    ),
    "github.com/ByteDance-Seed/WideSearch",
    "github.com/AIDC-AI/Marco-Search-Agent",
    "github.com/OpenRouterTeam/search-benchmarks",
    "widesearch-seed.github.io",
)
"""These are the main known copies, for a search service that can block a list but not a pattern."""


@cache
def known_copies() -> re.Pattern[str]:
    """Return a pattern for the URLs of every benchmark's gold. One's repository may hold another's tasks."""
    return re.compile("|".join(dict.fromkeys(b.known_copies.pattern for b in BENCHMARKS.values())), re.I)


def known_copies_on(web: WebName | None) -> re.Pattern[str] | None:
    """Return the pattern of the URLs to block on this web, or None on the synthetic web.

    The synthetic web has no copy of any gold, and searching its hits for one would slow every rollout.
    """
    return None if _synthetic_name(web) else known_copies()


def _synthetic_name(name: WebName | None) -> str | None:
    only = name[0] if isinstance(name, list | tuple) and len(name) == 1 else name
    return only if isinstance(only, str) and only.partition(":")[0] == "synthetic" else None


def frozen_web(name: WebName) -> Web:
    """Return the web that `synthetic:SEED`, or one or more ZIM files, stand for.

    The whole process shares it, and it needs no closing.
    """
    synthetic = _synthetic_name(name)
    if not synthetic:
        return open_archives(name)
    from inspect_widesearch.synthetic import web_named

    return web_named(synthetic)
