"""Drops the row that a reply was cut off in, which would otherwise be graded as a wrong row."""

import re
from functools import lru_cache

from inspect_widesearch.grading.limits import UnreadableError
from inspect_widesearch.grading.tables.find import find_tables
from inspect_widesearch.transcript.replies.cut_table import FENCE, CutTable

_HTML_ROW_EDGE = re.compile(r"<tr\b|</tr\s*>|</table", re.IGNORECASE)


# The loop reads all the parts of a long reply again after each new one.
@lru_cache(maxsize=256)
def without_unfinished_row(text: str, surely_cut: bool) -> str:
    """Return a text that was cut off without its unfinished last row, and with its code fence closed.

    A row that ends in its closing pipe is finished. A row such as `Arle | 4`, in a table without closing
    pipes, could have gone on to `41`. It is dropped only if `surely_cut`, which says that the provider
    reported the cut. A text that does not end in a table is returned as it is.
    """
    above, _, last_line = text.rpartition("\n")
    html_edges = list(_HTML_ROW_EDGE.finditer(text))
    if html_edges and html_edges[-1][0].lower() == "<tr" and "\n\n" not in text[html_edges[-1].end() :]:
        return with_fence_closed(text[: html_edges[-1].start()])
    if table := CutTable.at_end_of(text.replace("｜", "|").replace("│", "|")):
        return with_fence_closed(text if table.is_last_row_finished(surely_cut) else above)
    if _ends_in_csv_row(above, last_line):
        lacks_cells = last_line.count(",") < above.rpartition("\n")[2].count(",")
        return with_fence_closed(above if surely_cut or lacks_cells else text)
    # A record of JSON needs nothing, since it is read only once its closing brace is there.
    return text


def with_fence_closed(text: str) -> str:
    """Return the text with its last code fence closed. The `official` rules look for a closed one."""
    if text.count(FENCE) % 2 == 0:
        return text
    return f"{text.rstrip()}\n{FENCE}"


def _ends_in_csv_row(above: str, last_line: str) -> bool:
    """Return whether the last line adds a row to a table of comma- or tab-separated values."""
    if not last_line.strip() or any(mark in last_line for mark in ("}", "</", FENCE)):
        return False
    try:
        return _count_rows(f"{above}\n{last_line}") > _count_rows(above) > 0
    except UnreadableError:
        return False


def _count_rows(text: str) -> int:
    return sum(len(table.rows) for table in find_tables(text, max_rows=len(text) + 1))
