"""Cuts a long text into parts that can each be read alone."""

from inspect_widesearch._util.text import TABLE_RULE
from inspect_widesearch.web.reader.cuts import after_number, before_number
from inspect_widesearch.web.reader.links import without_urls
from inspect_widesearch.web.reader.markdown import CAPTION

MAX_HEADER = 2500


def part_of(text: str, start: int, length: int) -> tuple[str, int]:
    """Return about `length` characters from `start`, and the index at which the next part starts.

    A part that starts within a table begins with that table's header. No part starts or ends inside a number.
    """
    start = before_number(text, start)
    header = _header_before(text, start)
    end = start + max(length - len(header), length // 2, 1)
    if end >= len(text):
        return header + text[start:], len(text)
    line_break = text.rfind("\n", start + 1, end + 1)
    if line_break > 0:
        return header + text[start:line_break], line_break + 1
    # Only a line that is longer than a whole part is cut, and then between words if it has any.
    space = text.rfind(" ", (start + end) // 2, end)
    if space > 0 and before_number(text, space) == space:
        return header + text[start:space], space + 1
    wanted = space if space > 0 else end
    cut = before_number(text, wanted)
    if cut <= start:
        cut = after_number(text, wanted)  # The number alone is longer than a part.
    return header + text[start:cut], cut


def _header_before(text: str, start: int) -> str:
    """Return the caption and header of the table that continues at `start`, or "" if no table does."""
    if not text.startswith("|", text.rfind("\n", 0, start) + 1):
        return ""
    blank = text.rfind("\n\n", 0, start)
    top = blank + 2 if blank >= 0 else 0
    rule = TABLE_RULE.search(text, top)
    if not rule or "\n\n" in text[top : rule.start()]:
        return ""
    lines = text[top : min(rule.end() + 1, start)].splitlines(keepends=True)
    header = "".join(line for line in lines if line.startswith(("|", CAPTION)) and line.endswith("\n"))
    header = without_urls(header)
    return header if len(header) <= MAX_HEADER else ""
