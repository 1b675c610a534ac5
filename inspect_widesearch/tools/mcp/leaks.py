"""Drops the hits that name a known copy of the answer key from an MCP result, which has no fixed shape."""

import json
import re
from typing import Any

_URL = re.compile(r"https?:\\?/")
# A hit may start at a label, a number, a heading, a tag, a bullet or a paragraph. They are tried in order.
_HIT_STARTS = [
    re.compile(rf"^(?={start})", re.M | re.I)
    for start in (
        r"(?:\[\d+\] |\*\*)?title\W{0,2}:",
        r"(?:#+ |\*\*)?(?:result )?(?:\d+[.):]|\[\d+\])\s",
        r"#{1,4} ",
        r" *<(?:result|item|hit|doc)\b",
        r"[-*] ",
        r"\A|(?<=\n\n)",
    )
]
_LINE_WITH_URL = re.compile("^(?=.*https?://)", re.M)
_DROPPED = object()


def without_leaks(parts: list[str], blocked: re.Pattern[str], search: bool) -> list[str]:
    """Return the texts of a result, without the hits in which `blocked` is found.

    `search` says whether a search tool gave the result. Another tool's result may be a single page, so its
    plain text is dropped whole, and is not cut into hits.
    """
    if not any(map(blocked.search, parts)):
        return parts
    kept = (_without_hits(part, blocked, search) for part in _joined_into_hits(parts, "\n"))
    return [part for part in kept if part.strip()]


def _without_hits(text: str, blocked: re.Pattern[str], search: bool) -> str:
    if not blocked.search(text):
        return text
    try:
        document = json.loads(text)
    except ValueError:
        if not search:
            return ""
        return "".join(hit for hit in _hits(text) if not blocked.search(hit)).strip()
    if search and isinstance(document, dict) and "url" not in document:
        # Beside its list of hits, a search may have a summary or an answer box, each dropped on its own.
        fields = {name: _pruned(value, blocked) for name, value in document.items()}
        if any(isinstance(value, list) for value in fields.values()):
            document = {name: value for name, value in fields.items() if value is not _DROPPED}
    if search and isinstance(document, list):
        document = [item for item in document if not (isinstance(item, str) and blocked.search(item))]
    document = _pruned(document, blocked)
    kept = "" if document is _DROPPED else json.dumps(document, ensure_ascii=False)
    # A copy's URL may also be the name of a field.
    return "" if blocked.search(kept) else kept


def _hits(text: str) -> list[str]:
    """Split a search's text into its heading and its hits. Return it whole if no hits can be told apart."""
    starts = [_LINE_WITH_URL] if _LINE_WITH_URL.match(text) else [*_HIT_STARTS, _LINE_WITH_URL]
    for start in starts:
        heading, *blocks = start.split(text)
        hits = _joined_into_hits(blocks, "")
        # A URL in the heading shows that the cuts fell inside the hits, as when "Title:" follows "URL:".
        if not _URL.search(heading) and sum(bool(_URL.search(hit)) for hit in hits) > 1:
            return [heading, *hits]
    return [text]


def _joined_into_hits(blocks: list[str], separator: str) -> list[str]:
    """Join each block that has no URL to the hit before it, since it is that hit's next paragraph."""
    hits: list[str] = []
    for block in blocks:
        if hits and not _URL.search(block):
            hits[-1] += separator + block
        else:
            hits.append(block)
    return hits


def _pruned(value: Any, blocked: re.Pattern[str]) -> Any:
    """Return a JSON value without the hits that name a copy, or `_DROPPED` if nothing of it may stay.

    A string that names a copy takes with it the list or object that holds it, and each object around that.
    The dropping stops at the next list: `{"results": [{"url": COPY}, {"url": OTHER}]}` keeps its second hit.
    """
    if isinstance(value, str):
        return _DROPPED if blocked.search(value) else value
    if isinstance(value, dict):
        fields = {name: _pruned(item, blocked) for name, item in value.items()}
        return _DROPPED if _DROPPED in fields.values() else fields
    if isinstance(value, list):
        if any(isinstance(item, str) and blocked.search(item) for item in value):
            return _DROPPED
        items = (_pruned(item, blocked) for item in value)
        return [item for item in items if item is not _DROPPED]
    return value
