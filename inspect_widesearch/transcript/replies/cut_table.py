"""Joins a pipe table that a reply was cut off in to the rows of the next reply, which is called the tail."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from inspect_widesearch.grading import is_table_rule
from inspect_widesearch.transcript.replies.overlap import join_halves

FENCE = "```"

_PIPE = re.compile(r"(?<!\\)\|")


@dataclass(frozen=True)
class CutTable:
    """A text that ends within a pipe table."""

    before: list[str]
    """The lines above the table."""
    lines: list[str]
    """The table's header, its rule if it has one, and its finished rows."""
    broken: str
    """The line that was being written, which may be empty or whole."""

    @classmethod
    def at_end_of(cls, text: str) -> Self | None:
        """Return the table in which the text ends, or None if it ends within a header or outside a table."""
        *lines, broken = text.split("\n")
        while lines and not (lines[-1] + broken).strip():
            lines.pop()
        if not lines or not _pipes(lines[-1]) or broken.lstrip().startswith("``"):
            return None
        header = _position_of_header(lines)
        table = cls(lines[:header], lines[header:], broken)
        ends_in_prose = table.outer_pipes and broken.strip() and not _opens(broken)
        return None if ends_in_prose else table

    @property
    def outer_pipes(self) -> bool:
        """Whether the table's rows begin with a pipe."""
        return _opens(self.lines[-1])

    @property
    def closing_pipes(self) -> bool:
        """Whether the table's rows end with a pipe."""
        # The header decides, since a row without outer pipes ends in one if its last cell is empty.
        return _closes(self.lines[0])

    @property
    def width(self) -> int:
        """The number of pipes in the header."""
        return _pipes(self.lines[0])

    def is_last_row_finished(self, surely_cut: bool) -> bool:
        """Return whether the line that was being written is empty or a finished row.

        In a table without closing pipes, nothing shows that a row's last cell is finished. It is taken to be
        so unless `surely_cut`.
        """
        if not self.broken.strip():
            return True
        if not self._is_whole(self.broken) or _pipes(self.broken) > self.width:
            return False
        return self.closing_pipes or not surely_cut

    def continued(self, tail: str, tail_is_cut: bool) -> str:
        """Return the whole text, with the tail's new rows added to the table."""
        rest = self._from_broken_line(tail.split("\n"), tail_is_cut)
        rows, after = self._add_rows(rest, tail_is_cut)
        # The reference scorer reads only between a pair of code fences, so the table gets both or neither.
        opened = "\n".join([*self.before, self.lines[0]]).count(FENCE) % 2 == 1
        closed = "\n".join([*rows[1:], *after]).count(FENCE) % 2 == 1
        if opened and not closed and not tail_is_cut:
            after = [FENCE, *after]
        elif closed and not opened:
            after = "\n".join(after).replace(FENCE, "", 1).split("\n")
        return "\n".join([*self.before, *rows, *after])

    def _from_broken_line(self, tail: list[str], tail_is_cut: bool) -> list[str]:
        """Return the lines that follow the finished rows.

        The broken line is completed, kept or replaced, and words such as "Here is the rest:" are left out.
        """
        ends_in_first_line = tail_is_cut and len(tail) == 1
        if self._resumes(tail[0], ends_in_first_line):
            return [self._completed(tail[0], tail[1:]), *tail[1:]]
        start = next((n for n, line in enumerate(tail) if self._is_table_line(line)), None)
        if start is None:
            return [self.broken] if tail_is_cut else self._without_further_rows(tail)
        first, *others = tail[start:]
        begun = self.broken.strip()
        if self._is_whole(self.broken) and not any(line.startswith(begun) for line in tail):
            return [self.broken, first, *others]
        is_cut_row = tail_is_cut and not others and _opens(first)
        if self._is_whole(first) or is_cut_row or first.lstrip().startswith(begun):
            return [first, *others]
        return [self._completed(first, others), *others]

    def _without_further_rows(self, tail: list[str]) -> list[str]:
        """Return the last lines, for a final tail in which no line looks like a whole row."""
        first, *others = tail
        # The model may finish the row and leave out only its closing pipe.
        if _pipes(first) and self._has_every_cell(self._joined(first)):
            return [self._joined(first), *others]
        ends_the_line = not first.strip() or first.startswith(FENCE)
        if self._is_whole(self.broken) or (ends_the_line and self._has_every_cell(self.broken)):
            return [self.broken, *tail]
        return ["", *tail]

    def _resumes(self, first: str, first_is_cut: bool) -> bool:
        """Return whether `first`, the tail's first line, is the rest of the broken line."""
        begun = self.broken.strip()
        if first.startswith((begun, FENCE)):
            return False
        # The model keeps adding cells to one row.
        if first_is_cut and _pipes(begun) > self.width:
            return True
        if self.closing_pipes and self._is_whole(begun):
            return False
        line = self._joined(first)
        if first_is_cut:
            starts_again = len(first) > 2 and begun.startswith(first)
            return _pipes(line) <= self.width and not starts_again
        return _pipes(line) == self.width and self._is_whole(line) and not _is_introduction(line)

    def _completed(self, rest: str, below: list[str]) -> str:
        """Return the broken line with its rest, which may begin at the cut cell or an earlier one."""
        line = self._joined(rest, below)
        excess = _pipes(line) - self.width
        if excess > 0 and excess <= _pipes(self.broken) and _opens(rest):
            first_repeated_pipe = list(_PIPE.finditer(self.broken))[-excess]
            return self.broken[: first_repeated_pipe.start()] + rest.lstrip()
        return line

    def _joined(self, rest: str, below: Sequence[str] = ()) -> str:
        """Return the broken line and `rest` as one line. The column's other cells help to tell an overlap."""
        column = _pipes(self.broken)
        neighbours = []
        if column <= self.width:
            rows = map(_PIPE.split, [*self.lines[2:], *below])
            neighbours = [row[column] for row in rows if len(row) - 1 == self.width]
        excess = _pipes(self.broken + rest) - self.width
        return join_halves(self.broken, rest, "|", excess, neighbours)

    def _add_rows(self, tail: list[str], tail_is_cut: bool) -> tuple[list[str], list[str]]:
        """Return the table's lines with the tail's new rows added, and the lines that follow the table."""
        rows = list(self.lines)
        header = _cells(rows[0])
        first_row = 2 if len(rows) > 1 and _is_rule(rows[1]) else 1
        known = set(map(_cells, rows))
        for position, line in enumerate(tail):
            below = tail[position + 1 : position + 3]
            if tail_is_cut and not below:
                return [*rows, line], []
            above_rule = bool(below) and _is_rule(below[0])
            starts_other_table = above_rule and _pipes(line) != self.width
            if not self._is_table_line(line) or starts_other_table:
                return rows, tail[position:]
            cells = _cells(line)
            if _is_rule(line):
                if len(rows) == 1:
                    rows.append(line)
            elif cells == header or (above_rule and 2 * len(set(cells) & set(header)) >= len(header)):
                # If the first row follows the header again, the table starts afresh, perhaps with fixes.
                has_rows = len(rows) > first_row
                if not tail_is_cut and has_rows and _cells(rows[first_row]) in map(_cells, below):
                    rows = rows[:first_row]
                    known = set()
            elif cells not in known:
                rows.append(line)
                known.add(cells)
        return rows, []

    def _is_table_line(self, line: str) -> bool:
        if self.outer_pipes:
            return _opens(line) or line.rstrip().endswith("|")
        return _pipes(line) > 0 and not _is_introduction(line)

    def _is_whole(self, line: str) -> bool:
        """Return whether the line has all the cells of a row, and the outer pipes that the table uses."""
        if _pipes(line) < self.width or (self.outer_pipes and not _opens(line)):
            return False
        return _closes(line) or not self.closing_pipes

    def _has_every_cell(self, line: str) -> bool:
        """Return whether the line lacks at most its closing pipe."""
        if self._is_whole(line):
            return True
        return self.closing_pipes and not _closes(line) and self._is_whole(f"{line}|")


def begins_with_header(text: str) -> bool:
    """Return whether the text's first line with a pipe is a whole header, and not the rest of one."""
    lines = [line for line in text.split("\n")[:-1] if _pipes(line)]
    if len(lines) < 2:
        return False
    header, rule = lines[:2]
    return _is_rule(rule) and _pipes(header) == _pipes(rule) and _opens(header) == _opens(rule)


def is_rule_under(header: str, line: str) -> bool:
    """Return whether `line` is the `|---|---|` of a table, and `header` could stand above it."""
    return _is_rule(line) and _pipes(header) > 0 and any(map(str.isalnum, header))


def _position_of_header(lines: list[str]) -> int:
    """Return where the table begins whose last line is the last of `lines`."""
    start = len(lines)
    while start > 0 and (_pipes(lines[start - 1]) or not lines[start - 1].strip()):
        start -= 1
    # A title with a pipe in it, or another table, may stand above the header. So the last rule decides.
    for position in reversed(range(start + 1, len(lines))):
        if _is_rule(lines[position]):
            return position - 1
    return next(position for position in range(start, len(lines)) if _pipes(lines[position]))


def _is_rule(line: str) -> bool:
    # `| - | - |` is always taken for a row of absent values here.
    return is_table_rule(line, table_rule="|---|")


def _is_introduction(line: str) -> bool:
    """Return whether the line ends in a colon, as `Continuing from Arle | 41:` does."""
    return line.rstrip().endswith((":", "：")) and not _is_rule(line)


def _pipes(line: str) -> int:
    return line.count("|") - line.count("\\|")


def _opens(line: str) -> bool:
    return line.lstrip().startswith("|")


def _closes(line: str) -> bool:
    return line.rstrip().endswith("|") and not line.rstrip().endswith("\\|")


def _cells(line: str) -> tuple[str, ...]:
    """Return a row's cells without case or bold marks, so that a row that is written again is recognised."""
    return tuple(cell.strip(" *").lower() for cell in _PIPE.split(line.strip().strip("|")))
