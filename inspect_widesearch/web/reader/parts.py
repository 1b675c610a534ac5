"""Cuts a long text into parts that can each be read alone."""

from inspect_widesearch.web.reader.links import without_addresses
from inspect_widesearch.web.reader.markdown import CAPTION, RULE

MAX_HEADER = 2500


def part_of(text: str, start: int, length: int) -> tuple[str, int]:
    """About `length` characters from `start`, and where the next part starts."""
    header = _header_before(text, start)
    end = start + max(length - len(header), length // 2, 1)
    if end >= len(text):
        return header + text[start:], len(text)
    # Only a line that is longer than a whole part is cut, and then between words if it has any.
    for boundary, earliest in (("\n", start + 1), (" ", (start + end) // 2)):
        if (cut := text.rfind(boundary, earliest, end + (boundary == "\n"))) > 0:
            return header + text[start:cut], cut + 1
    return header + text[start:end], end


def _header_before(text: str, start: int) -> str:
    """The caption and header of the table that runs on at `start`, if one does."""
    if not text.startswith("|", text.rfind("\n", 0, start) + 1):
        return ""
    blank = text.rfind("\n\n", 0, start)
    top = blank + 2 if blank >= 0 else 0
    rule = RULE.search(text, top)
    if not rule or "\n\n" in text[top : rule.start()]:
        return ""
    lines = text[top : min(rule.end() + 1, start)].splitlines(keepends=True)
    header = "".join(line for line in lines if line.startswith(("|", CAPTION)) and line.endswith("\n"))
    header = without_addresses(header)
    return header if len(header) <= MAX_HEADER else ""
