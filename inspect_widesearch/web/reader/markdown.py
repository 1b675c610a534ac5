"""The form in which every kind of document gives its tables, and by which parts and `find` know them."""

import re
from collections.abc import Sequence

from inspect_widesearch.web.reader.cuts import start_of

CAPTION = "Table: "

MAX_HEADER_ROWS = 5
_COPIED = 200

# A year may be the heading of a column.
_AMOUNT = re.compile(r"(?!(?:19|20)\d\d$)\W{0,3}\d[\d., ]*\W{0,3}|\d{4}-\d\d-\d\d")


def table(rows: Sequence[Sequence[str]], header_rows: int) -> str:
    """The cells must hold no line break, and no pipe that is not escaped."""
    lines = [f"| {' | '.join(cells)} |".replace("|  ", "| ") for cells in rows]
    if len(rows) > 1:
        lines.insert(header_rows, "|" + "---|" * max(map(len, rows[:header_rows])))
    return "\n".join(lines)


def cell(text: str) -> str:
    lines = (" ".join(line.split()) for line in text.replace("|", "\\|").splitlines())
    return "<br>".join(filter(None, lines))


def copy(text: str, is_original: bool = False) -> str:
    """A merged cell as it is repeated. A long note would otherwise fill a whole part with its copies."""
    return text if is_original or len(text) <= _COPIED else f"{start_of(text, _COPIED)}…"


def prose(line: str) -> str:
    """A line such as "# of goals" must not pass for a heading, or "| Home" for a row."""
    return f"\\{line}" if line.startswith(("|", "# ")) else line


def header_rows(rows: Sequence[Sequence[str]]) -> int:
    """For a file that marks no header: the rows before the first with a number, if that comes early."""
    for number, cells in enumerate(rows[: MAX_HEADER_ROWS + 1]):
        if any(_AMOUNT.fullmatch(text) for text in cells[1:]):
            # A subheading such as "Men" stands over the first rows only.
            while number > 1 and not any(rows[number - 1][1:]):
                number -= 1
            return max(number, 1)
    return 1
