"""Holds a reply that was continued to the size that can be graded, since some models write rows forever."""

import re
from bisect import bisect_left

from inspect_widesearch.grading import is_table_rule
from inspect_widesearch.grading.limits import MAX_CHARACTERS, MAX_COLUMNS, UnreadableError
from inspect_widesearch.grading.tables.find import find_tables
from inspect_widesearch.transcript.replies.unfinished import with_fence_closed

# A row ends with its line, with a record of JSON, or with a row of HTML.
_END_OF_ROW = re.compile(r"(?=\n)|\}(?=,)|</tr>", re.IGNORECASE)


def is_too_large(text: str, max_rows: int) -> bool:
    """Return whether a rule set would refuse the text for its number of characters, rows or columns."""
    if len(text) > MAX_CHARACTERS:
        return True
    # The `official` rules take each line with a pipe for a row, even a repeated header or a placeholder.
    lines = [line for line in text.split("\n") if "|" in line and not is_table_rule(line)]
    if len(lines) - 1 > max_rows:
        return True
    if any(line.count("|") - 1 > MAX_COLUMNS for line in lines if not _is_json(line)):
        return True
    try:
        find_tables(text, max_rows=max_rows)
    except UnreadableError:
        return True
    return False


def within_limits(text: str, max_rows: int) -> str:
    """Return the text up to the last row that keeps it small enough to be graded."""
    if not is_too_large(text, max_rows):
        return text
    ends = [end.end() for end in _END_OF_ROW.finditer(text, 0, MAX_CHARACTERS)]
    fitting = bisect_left(ends, True, key=lambda end: is_too_large(with_fence_closed(text[:end]), max_rows))
    return with_fence_closed(text[: ends[fitting - 1]]) if fitting else text


def _is_json(line: str) -> bool:
    return line.lstrip().startswith(("[", "{"))
