"""Reads pipe tables as a person would: fenced or not, with or without outer pipes or a rule line."""

import re
from itertools import islice

from inspect_widesearch.grading.limits import UnreadableError
from inspect_widesearch.grading.tables.lines import (
    ANY_PIPE,
    ASCII_PIPE,
    PIPES,
    SPACED_PIPE,
    PipeLine,
    cells,
    is_table_rule,
    pieces,
    pipe_lines,
)
from inspect_widesearch.grading.tables.written import WrittenTable

_CODE_OR_LINK = re.compile(r"`[^`]++`|\[[^\[\]]++\]\([^()]*+\)")


class _OpenTable:
    """A table that is being read. Until it has a rule line or a row, it may be prose with a stray pipe."""

    def __init__(self, header: PipeLine, rule: PipeLine | None) -> None:
        self.start = header.start
        self.outer_pipes = header.opens
        self.rule = rule
        # A full-width pipe is text in a table that is drawn with ordinary ones.
        self.delimiter = ASCII_PIPE if ASCII_PIPE.search(header.text) else ANY_PIPE
        self.header = cells(header.text, self.delimiter)
        if rule:
            width = len(cells(rule.text, ANY_PIPE))
            if len(self.header) < width:  # `| Lake ｜ Depth |` mixes both kinds of pipe.
                self.header = cells(header.text, ANY_PIPE)
            elif len(self.header) > width and rule.opens and not header.opens:  # `Here: | Lake | Depth |`
                self.header = self.header[1:]
                self.outer_pipes = True
        self.names = {name for name in _names(self.header) if name and not name.isdigit()}
        self.first_line = header
        self.rows: list[list[str]] = []

    @property
    def begun(self) -> bool:
        return bool(self.rule or self.rows)

    def take(self, line: PipeLine, rule: PipeLine | None) -> bool:
        """Add the line if it is this table's next row, and return whether it was.

        `rule` is the rule line right below it, if there is one.
        """
        row = self._split(line.text)
        fits = len(row) == len(self.header)
        if not self._is_next_row(line, rule, fits, self.names & _names(row)):
            return False
        self.rows.append(row)
        return True

    def _is_next_row(self, line: PipeLine, rule: PipeLine | None, fits: bool, names: set[str]) -> bool:
        """Return whether the line is this table's next row.

        `fits` says that it has as many cells as the header. `names` are the header's names that it repeats.
        """
        if 2 * len(names) > len(self.names):  # A repeated header starts the table's next part.
            return False
        if self._is_listed(line):
            return False
        if rule and is_table_rule(rule.text, self.rule.text if self.rule else ""):
            # Above a rule stands a new header, unless this table draws rules between its groups of rows.
            return fits and line.gap == "none" and bool(self.rule) and not names
        if not self.begun:  # With no rule under the header, the first row must be drawn like it.
            return line.gap != "text" and line.opens == self.outer_pipes and (fits or line.opens)
        if line.gap == "none":  # The table goes on, unless the line is prose such as `See A | B`.
            return fits or line.opens or not self.outer_pipes or line.text[-1] in PIPES
        # The line follows a gap: a heading between two parts, or a blank line between two rows.
        if line.opens:
            return fits or (line.gap == "blank" and self.outer_pipes)
        # Without outer pipes, two cells such as `A | B` are too few to tell a row from prose.
        return fits and not self.outer_pipes and len(self.header) > 2

    def _is_listed(self, line: PipeLine) -> bool:
        """Return whether the line is in a list below the table, as `1. Towns | Atlas` is under `Sources`."""
        if line.among_sources and not self.first_line.among_sources:
            return True
        if self.first_line.is_item and not self.rule and not line.opens:  # The list is no table of its own.
            return True
        # Without outer pipes, `1. FC Köln | 3` is a row, unless something parts it from the rows above.
        return line.is_item and (self.outer_pipes or line.gap != "none") and line.text[-1] not in PIPES

    def table(self) -> WrittenTable:
        rows_needed = 1 if self.outer_pipes else 2
        evident = bool(self.rule) or (len(self.rows) >= rows_needed and len(self.header) > 1)
        return WrittenTable(self.start, self.header, self.rows, evident)

    def _split(self, text: str) -> list[str]:
        plain = self._cells(text, self.delimiter)
        if len(plain) == len(self.header):
            return plain
        # Try the full-width pipes too. Then take a pipe for text: in code, in `[a | b](…)`, and in `a|b`.
        shielded = _CODE_OR_LINK.sub(lambda span: ASCII_PIPE.sub(r"\\|", span[0]), text)
        others = map(self._cells, (text, shielded, text), (ANY_PIPE, self.delimiter, SPACED_PIPE))
        return next((row for row in others if len(row) == len(self.header)), plain)

    def _cells(self, text: str, delimiter: re.Pattern[str]) -> list[str]:
        if not self.outer_pipes and len(row := pieces(text, delimiter)) == len(self.header):
            return row  # In `1 | 2 |` under `a | b | c`, the last pipe stands before an empty cell.
        return cells(text, delimiter)


def markdown_tables(reply: str, max_rows: int) -> list[WrittenTable]:
    max_lines = 3 * max_rows  # This allows for a header and a rule with every row.
    lines = list(islice(pipe_lines(reply), max_lines))
    if len(lines) == max_lines:
        raise UnreadableError(
            f"The answer is too large to grade: it is over the limit of {max_rows:,} rows.", cause="too_large"
        )
    tables: list[_OpenTable] = []
    current: list[_OpenTable] = []  # These tables may still get rows. The newest comes first.
    for line, below in zip(lines, [*lines[1:], None], strict=False):
        if line.is_rule:
            continue
        rule = below if below and below.is_rule and below.gap != "text" else None
        # For all but the newest table, the line before this one was no row of theirs.
        parted = line._replace(gap="text") if len(current) > 1 and not line.opens else line
        for table in current:
            if table.take(line if table is current[0] else parted, rule):
                current = [table]
                break
        else:
            new = _OpenTable(line, rule)
            tables.append(new)
            # The line may only be a heading such as `### South | East`, after which an earlier table goes on.
            resumable = [old for old in current if old.begun and not rule and not old.names & new.names]
            current = [new, *resumable]
    return [table.table() for table in tables if table.begun]


def _names(row: list[str]) -> set[str]:
    return {cell.strip("*").lower() for cell in row}
