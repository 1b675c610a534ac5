"""Writes tables in the one Markdown form that all readers use, and that `parts` and `finding` recognise."""

import re
from collections.abc import Sequence

from inspect_widesearch.web.reader.cuts import start_of

CAPTION = "Table: "

MAX_HEADER_ROWS = 5
_MAX_COPY = 200

# This matches a number or a date, but not a bare year, which may be the heading of a column.
_AMOUNT = re.compile(r"(?!(?:19|20)\d\d$)\W{0,3}\d[\d., ]*\W{0,3}|\d{4}-\d\d-\d\d")


def table(rows: Sequence[Sequence[str]], header_rows: int) -> str:
    """Return the rows as a Markdown table. The cells must hold no line break and no unescaped pipe."""
    lines = [f"| {' | '.join(cells)} |".replace("|  ", "| ") for cells in rows]
    if len(rows) > 1:
        lines.insert(header_rows, "|" + "---|" * max(map(len, rows[:header_rows])))
    return "\n".join(lines)


def cell(text: str) -> str:
    """Return the text in a form that can stand in a cell: on one line, and with its pipes escaped."""
    lines = (" ".join(line.split()) for line in text.replace("|", "\\|").splitlines())
    return "<br>".join(filter(None, lines))


def copy(text: str, is_original: bool = False) -> str:
    """Return a merged cell's text for one of the places that the cell covers.

    Copies are shortened, since those of a long note would otherwise fill a whole part of the page.
    """
    return text if is_original or len(text) <= _MAX_COPY else f"{start_of(text, _MAX_COPY)}…"


def prose(line: str) -> str:
    """Escape a line such as "# of goals" or "| Home", which would be taken for a heading or a table's row."""
    return f"\\{line}" if line.startswith(("|", "# ")) else line


def header_rows(rows: Sequence[Sequence[str]]) -> int:
    """Guess how many rows the header has, for a file that does not mark it.

    The header is the rows above the first one with a number, if that row comes early, and otherwise one row.
    """
    for number, cells in enumerate(rows[: MAX_HEADER_ROWS + 1]):
        if any(_AMOUNT.fullmatch(text) for text in cells[1:]):
            # A subheading such as "Men" applies only to the first rows, so it belongs to the body.
            while number > 1 and not any(rows[number - 1][1:]):
                number -= 1
            return max(number, 1)
    return 1
