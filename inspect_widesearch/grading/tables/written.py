"""Defines a table as the reply wrote it, before its columns are matched with the gold's."""

from typing import NamedTuple


class WrittenTable(NamedTuple):
    start: int
    """The table begins at this index of the reply."""
    header: list[str]
    rows: list[list[str]]
    """A row may have more or fewer cells than the header."""
    evident: bool = True
    """This is False for lines that could as well be prose. They count only if they name the key columns."""
