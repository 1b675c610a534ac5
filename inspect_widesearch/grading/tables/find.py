"""Finds every table in a reply, outside its reasoning."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

from inspect_widesearch.grading.limits import (
    MAX_CHARACTERS,
    MAX_COLUMNS,
    MAX_ROWS,
    UnreadableError,
    check_size,
)
from inspect_widesearch.grading.problem import Problem, column_name
from inspect_widesearch.grading.tables.html import html_tables
from inspect_widesearch.grading.tables.lines import pipe_lines
from inspect_widesearch.grading.tables.markdown import markdown_tables
from inspect_widesearch.grading.tables.records import csv_tables, json_tables
from inspect_widesearch.grading.tables.written import WrittenTable

_REASONING_TAG = re.compile(
    r"[<◁](?P<closes>/?)(?:\w{1,12}:)?(?:think|thinking|thoughts?|reasoning|reflection|scratchpad)(?:\s[^<>]*+)?[>▷]"
    r"|\[(?P<ends>/?)THINK\]",
    re.IGNORECASE,
)
_HTML_CELL = re.compile(r"<t[hd]\b", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"[-–—.…⋯⋮:\s]*+|\{[^{}]*+\}")


# The result is cached because the agent's loop and then the scorer each ask this of the same long reply.
@lru_cache(maxsize=32)
def has_table(text: str) -> bool:
    """Return whether a reply holds, outside its reasoning, a table with a header and at least one row."""
    try:
        return any(table.evident and table.rows for table in find_tables(text[:MAX_CHARACTERS]))
    except UnreadableError:
        return True  # It is too large to grade, but it is a table.


def looks_like_answer(text: str, problem: Problem) -> bool:
    """Return whether the text holds a table that could be the answer to this problem.

    Such a table names over half of the required columns. If the text has a rule line or HTML cells, it is
    enough that the table has as many columns as are required.
    """
    text = text[:MAX_CHARACTERS]
    try:
        headers = [table.header for table in find_tables(text) if table.rows]
    except UnreadableError:
        return True
    names = {column.name for column in problem.columns}
    ruled = any(line.is_rule for line in pipe_lines(text)) or bool(_HTML_CELL.search(text))
    return any(
        2 * len(names & {column_name(cell.strip("*")) for cell in header}) > len(names)
        or (ruled and len(header) >= len(names))
        for header in headers
    )


def best_table(texts: Iterable[str], problem: Problem) -> str | None:
    """Return the first text with a table that fits the problem, as a list of sources does not.

    If no table fits, return the first text with any table, or None if there is none.
    """
    tables = [text for text in dict.fromkeys(texts) if has_table(text)]
    if len(tables) < 2:
        return tables[0] if tables else None
    return next((text for text in tables if looks_like_answer(text, problem)), tables[0])


def find_tables(reply: str, item_name: str = "name", max_rows: int = MAX_ROWS) -> list[WrittenTable]:
    """Return the reply's tables in the order in which they were written, without blank or placeholder rows.

    `item_name` is the header for the `name` field of Ko-WideSearch's JSON items.
    """
    text = _without_reasoning(reply.replace("\r\n", "\n").replace("\r", "\n"))
    text = text.replace("[cite_start]", "")  # Gemini puts it even before a row's first pipe, and inside JSON.
    tables = []
    count = 0
    for table in chain(
        markdown_tables(text, max_rows),
        html_tables(text, max_rows),
        json_tables(text, item_name, max_rows),
        csv_tables(text),
    ):
        count += max(1, len(table.rows))
        check_size(count, max_rows, "rows")
        check_size(len(table.header), MAX_COLUMNS, "columns")
        tables.append(
            table._replace(rows=[row for row in table.rows if not all(map(_PLACEHOLDER.fullmatch, row))])
        )
    return sorted(tables, key=lambda table: table.start)


def _without_reasoning(reply: str) -> str:
    kept: list[str] = []
    position = 0
    opened = None  # This is where the reasoning block that is still open began.
    for tag in _REASONING_TAG.finditer(reply):
        if not (tag["closes"] or tag["ends"]):
            opened = tag.start() if opened is None else opened
            continue
        if opened is not None:
            kept.append(reply[position:opened])
        elif not position:
            kept.append("")  # Some chat templates supply the opening tag, so the reply lacks it.
        else:
            continue
        position = tag.end()
        opened = None
    # A block that is never closed was cut off. In the middle of a line, the tag is only being mentioned.
    cut_off = opened is not None and not reply[position:opened].rpartition("\n")[2].strip()
    return "\n".join([*kept, reply[position : opened if cut_off else None]])
