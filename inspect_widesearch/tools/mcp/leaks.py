"""Drops the hits that name a known copy of the answer key from an MCP result, which has no fixed shape."""

import json
import re
from typing import Any

_ADDRESS = re.compile(r"https?:\\?/")
# Where a hit may start: at a label, a number, a heading, a tag, a bullet or a paragraph.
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
_LINE_WITH_ADDRESS = re.compile("^(?=.*https?://)", re.M)
_DROPPED = object()


def without_leaks(parts: list[str], blocked: re.Pattern[str], search: bool) -> list[str]:
    """The texts of a result, less the hits that name a copy. If it is no search's, it may be one page."""
    if not any(map(blocked.search, parts)):
        return parts
    kept = (_without_hits(part, blocked, search) for part in _joined_to_addresses(parts, "\n"))
    return [part for part in kept if part.strip()]


def _without_hits(text: str, blocked: re.Pattern[str], search: bool) -> str:
    if not blocked.search(text):
        return text
    try:
        document = json.loads(text)
    except ValueError:
        return "".join(hit for hit in _hits(text) if not blocked.search(hit)).strip() if search else ""
    if search and isinstance(document, dict) and "url" not in document:
        # Beside its list of hits, a search may have a summary or an answer box, each dropped on its own.
        fields = {name: _pruned(value, blocked) for name, value in document.items()}
        if any(isinstance(value, list) for value in fields.values()):
            document = {name: value for name, value in fields.items() if value is not _DROPPED}
    if search and isinstance(document, list):
        document = [item for item in document if not (isinstance(item, str) and blocked.search(item))]
    document = _pruned(document, blocked)
    kept = "" if document is _DROPPED else json.dumps(document, ensure_ascii=False)
    # A copy's address may also be the name of a field.
    return "" if blocked.search(kept) else kept


def _hits(text: str) -> list[str]:
    """A search's text cut where its hits start, or whole if there is no telling where."""
    starts = [_LINE_WITH_ADDRESS] if _LINE_WITH_ADDRESS.match(text) else [*_HIT_STARTS, _LINE_WITH_ADDRESS]
    for start in starts:
        heading, *blocks = start.split(text)
        hits = _joined_to_addresses(blocks, "")
        # With an address in the heading, the cuts fall inside the hits: "Title:" may follow "URL:".
        if not _ADDRESS.search(heading) and sum(bool(_ADDRESS.search(hit)) for hit in hits) > 1:
            return [heading, *hits]
    return [text]


def _joined_to_addresses(blocks: list[str], separator: str) -> list[str]:
    """A block without an address is more of the hit before it, such as its next paragraph."""
    hits: list[str] = []
    for block in blocks:
        if hits and not _ADDRESS.search(block):
            hits[-1] += separator + block
        else:
            hits.append(block)
    return hits


def _pruned(value: Any, blocked: re.Pattern[str]) -> Any:
    """A text that names a copy is dropped with all that encloses it, up to an item in a list of hits."""
    if isinstance(value, str):
        return _DROPPED if blocked.search(value) else value
    if isinstance(value, dict):
        fields = {name: _pruned(item, blocked) for name, item in value.items()}
        return _DROPPED if _DROPPED in fields.values() else fields
    if isinstance(value, list):
        if any(isinstance(item, str) and blocked.search(item) for item in value):
            return _DROPPED
        return [kept for item in value if (kept := _pruned(item, blocked)) is not _DROPPED]
    return value
