"""A pipe table that a reply was cut off in, and how the next reply's rows go on with it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from inspect_widesearch.transcript.replies.overlap import mend

FENCE = "```"

_PIPE = re.compile(r"(?<!\\)\|")
_RULE = re.compile(r"(?=[^-]*+--)(?=[^|]*+\|)[-|:\s]++")


@dataclass(frozen=True)
class CutTable:
    before: list[str]
    lines: list[str]
    """The header, its rule if it has one, and the finished rows."""
    broken: str
    """The line that was being written, which may be empty or whole."""

    @classmethod
    def at_end_of(cls, text: str) -> Self | None:
        """None if the cut came before the header's end, or after the table's."""
        *lines, broken = text.split("\n")
        while lines and not (lines[-1] + broken).strip():
            lines.pop()
        start = len(lines)
        while start and (_pipes(lines[start - 1]) or not lines[start - 1].strip()):
            start -= 1
        # Above the header may stand a title with a pipe in it, or another table.
        ruled = [n - 1 for n in range(start + 1, len(lines)) if _RULE.fullmatch(lines[n])]
        starts = ruled[-1:] or [n for n in range(start, len(lines)) if _pipes(lines[n])]
        if not starts or not _pipes(lines[-1]) or broken.lstrip().startswith("``"):
            return None
        table = cls(lines[: starts[0]], lines[starts[0] :], broken)
        return None if table.outer_pipes and broken.strip() and not _opens(broken) else table

    @property
    def outer_pipes(self) -> bool:
        return _opens(self.lines[-1])

    @property
    def width(self) -> int:
        """In pipes."""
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
        return self._closing_pipes or not surely_cut

    @property
    def _closing_pipes(self) -> bool:
        # The header decides, since a row without outer pipes ends in one if its last cell is empty.
        return _closes(self.lines[0])

    def continued(self, text: str, more: bool) -> str:
        """The whole reply. `more` says that `text` was cut off too."""
        rows, after = self._add(self._from_broken_line(text.split("\n"), more), more)
        # The reference reads only what stands between a pair of fences, so the table gets both or neither.
        opened = "\n".join([*self.before, self.lines[0]]).count(FENCE) % 2
        closed = "\n".join([*rows[1:], *after]).count(FENCE) % 2
        if opened and not closed and not more:
            after = [FENCE, *after]
        elif closed and not opened:
            after = "\n".join(after).replace(FENCE, "", 1).split("\n")
        return "\n".join([*self.before, *rows, *after])

    def _from_broken_line(self, tail: list[str], more: bool) -> list[str]:
        """The tail without the words that lead it in, and with the broken line mended, kept or replaced."""
        if self._resumes(tail[0], alone=len(tail) == 1, more=more):
            return [self._mended(tail[0], tail[1:]), *tail[1:]]
        start = next((n for n, line in enumerate(tail) if self._is_table_line(line)), None)
        if start is None:
            return [self.broken] if more else self._without_further_rows(tail)
        first, *others = tail[start:]
        if self._is_whole(self.broken) and not any(line.startswith(self.broken.strip()) for line in tail):
            return [self.broken, first, *others]
        is_row = self._is_whole(first) or (more and not others and _opens(first))
        if is_row or first.lstrip().startswith(self.broken.strip()):
            return [first, *others]
        return [self._mended(first, others), *others]

    def _without_further_rows(self, tail: list[str]) -> list[str]:
        """Return the last lines, for a final continuation in which no line looks like a whole row."""
        first, *others = tail
        # The model may finish the row and leave out only its closing pipe.
        if _pipes(first) and self._has_every_cell(self._joined(first)):
            return [self._joined(first), *others]
        ends_the_line = not first.strip() or first.startswith(FENCE)
        if self._is_whole(self.broken) or (ends_the_line and self._has_every_cell(self.broken)):
            return [self.broken, *tail]
        return ["", *tail]

    def _resumes(self, first: str, alone: bool, more: bool) -> bool:
        """Whether the tail's first line is the rest of the broken one."""
        begun, line = self.broken.strip(), self._joined(first)
        if first.startswith((begun, FENCE)):
            return False
        # The model keeps adding cells to one row.
        if alone and more and _pipes(begun) > self.width:
            return True
        if self._closing_pipes and self._is_whole(begun):
            return False
        if alone and more:
            return _pipes(line) <= self.width and not (len(first) > 2 and begun.startswith(first))
        return _pipes(line) == self.width and self._is_whole(line) and not _leads_in(line)

    def _mended(self, rest: str, below: list[str]) -> str:
        """The broken line and its rest, which may begin with the cell that was cut, or an earlier one."""
        begun, line = self.broken, self._joined(rest, below)
        excess = _pipes(line) - self.width
        if 0 < excess <= _pipes(begun) and _opens(rest):
            return begun[: list(_PIPE.finditer(begun))[-excess].start()] + rest.lstrip()
        return line

    def _joined(self, rest: str, below: Sequence[str] = ()) -> str:
        column, rows = _pipes(self.broken), map(_PIPE.split, [*self.lines[2:], *below])
        neighbours = [row[column] for row in rows if len(row) - 1 == self.width >= column]
        return mend(self.broken, rest, "|", _pipes(self.broken + rest) - self.width, neighbours)

    def _add(self, tail: list[str], more: bool) -> tuple[list[str], list[str]]:
        """The table's lines with those of the tail that are new, and what follows the table."""
        rows, header = list(self.lines), _cells(self.lines[0])
        body = 2 if rows[1:] and _RULE.fullmatch(rows[1]) else 1
        known = set(map(_cells, rows))
        for position, line in enumerate(tail):
            below, cells = tail[position + 1 : position + 3], _cells(line)
            ruled = bool(below and _RULE.fullmatch(below[0]))
            if more and not below:
                return [*rows, line], []
            if not self._is_table_line(line) or (ruled and _pipes(line) != self.width):
                return rows, tail[position:]
            if _RULE.fullmatch(line):
                rows += [] if rows[1:] else [line]
            elif cells == header or (ruled and 2 * len(set(cells) & set(header)) >= len(header)):
                # The header and then the first row: the table starts afresh, perhaps with corrections.
                if not more and rows[body:] and _cells(rows[body]) in map(_cells, below):
                    rows, known = rows[:body], set()
            elif cells not in known:
                rows.append(line)
                known.add(cells)
        return rows, []

    def _is_table_line(self, line: str) -> bool:
        if self.outer_pipes:
            return _opens(line) or line.rstrip().endswith("|")
        return bool(_pipes(line)) and not _leads_in(line)

    def _is_whole(self, line: str) -> bool:
        if _pipes(line) < self.width or (self.outer_pipes and not _opens(line)):
            return False
        return _closes(line) or not self._closing_pipes

    def _has_every_cell(self, line: str) -> bool:
        """Return whether the line lacks at most its closing pipe."""
        if self._is_whole(line):
            return True
        return self._closing_pipes and not _closes(line) and self._is_whole(f"{line}|")


def begins_with_header(text: str) -> bool:
    """Whether its first line with a pipe is a whole header, and not the rest of one."""
    header, rule, *_ = [*(line for line in text.split("\n")[:-1] if _pipes(line)), "", ""]
    return bool(_RULE.fullmatch(rule)) and _pipes(header) == _pipes(rule) and _opens(header) == _opens(rule)


def is_rule_under(header: str, line: str) -> bool:
    """Whether `line` is the `|---|---|` of a table, and `header` could stand above it."""
    return bool(_RULE.fullmatch(line) and _pipes(header) and any(map(str.isalnum, header)))


def _leads_in(line: str) -> bool:
    return line.rstrip().endswith((":", "：")) and not _RULE.fullmatch(line)


def _pipes(line: str) -> int:
    return line.count("|") - line.count("\\|")


def _opens(line: str) -> bool:
    return line.lstrip().startswith("|")


def _closes(line: str) -> bool:
    return line.rstrip().endswith("|") and not line.rstrip().endswith("\\|")


def _cells(line: str) -> tuple[str, ...]:
    return tuple(cell.strip(" *").lower() for cell in _PIPE.split(line.strip().strip("|")))
