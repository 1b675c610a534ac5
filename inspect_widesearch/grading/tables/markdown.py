"""Reads pipe tables as a person would: fenced or not, with or without outer pipes or a rule line."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from inspect_widesearch.grading.tables.table import Table
from inspect_widesearch.problem import column_name

_BAR = "|｜│"
_ANY_PIPE = re.compile(f"[{_BAR}]")
# A fence, a quotation's `>` or a template's brace may share a line with the table.
_BEFORE_ROW = re.compile(
    rf"(?:[^{_BAR}`]*+```(?i:markdown|md)?|>(?:\s?>)*+(?=\s|[{_BAR}]))?[\s\ufeff\u200b]*+(?:\{{\s*+(?=[{_BAR}]))?"
)
_RULE = re.compile(rf"(?=[^-–—－─=]*+[-–—－─=])[-–—－─=:：+\s{_BAR}]++")
_ESCAPED = re.compile(rf"\\([{_BAR}])")
_MAX_LINES_IN_ROW = 50

_ASCII = re.compile(r"(?<!\\)\|")
_WIDE_TOO = re.compile(rf"(?<!\\)[{_BAR}]")
# For a row that does not fit its header: a pipe with no space beside it, or one inside code or a
# link, is then taken to belong to its cell.
_SPACED = re.compile(rf"(?<!\S)[{_BAR}]|(?<!\\)[{_BAR}](?!\S)")
_ENCLOSED = re.compile(r"`[^`]++`|\[[^\[\]]++\]\([^()]*+\)")


class _Line(NamedTuple):
    start: int
    text: str
    gap: str
    """What parts it from the pipe line before: `none`, `blank` lines or other `text`."""

    @property
    def opens(self) -> bool:
        return self.text[0] in _BAR


class _Reader:
    """The table that is being read."""

    def __init__(self, header: _Line, rule: _Line | None) -> None:
        self.start, self.opens, self.ruled = header.start, header.opens, rule is not None
        self.delimiter = _ASCII if _ASCII.search(header.text.strip(_BAR)) else _WIDE_TOO
        self.header = _cells(header.text, self.delimiter)
        if rule and rule.opens and not header.opens and len(self.header) > len(_cells(rule.text, _WIDE_TOO)):
            self.header, self.opens = self.header[1:], True  # Prose runs into the header's line.
        self.names = _names(self.header)
        self.rows: list[list[str]] = []

    def split(self, line: _Line) -> list[str]:
        first = self._split(line.text, self.delimiter)
        if len(first) == len(self.header):
            return first
        shielded = _ENCLOSED.sub(lambda span: _ASCII.sub(r"\\|", span[0]), line.text)
        others = (
            self._split(line.text, _WIDE_TOO),
            self._split(shielded, self.delimiter),
            self._split(line.text, _SPACED),
        )
        return next((cells for cells in others if len(cells) == len(self.header)), first)

    def _split(self, text: str, delimiter: re.Pattern[str]) -> list[str]:
        if not self.opens and len(cells := _pieces(text, delimiter)) == len(self.header):
            return cells  # Without outer pipes, one at either end stands beside an empty cell.
        return _cells(text, delimiter)

    def takes(self, line: _Line, cells: list[str], underlined: bool) -> bool:
        """Whether the line is this table's next row, rather than prose or another table's header."""
        fits = len(cells) == len(self.header)
        if 2 * len(self.names & _names(cells)) > len(self.names):
            return False
        if underlined:  # A rule line may also part groups of rows.
            return fits and line.gap == "none" and self.ruled and not self.names & _names(cells)
        if not self.ruled and not self.rows:
            return line.gap != "text" and line.opens == self.opens and (fits or line.opens)
        if line.gap == "none":
            return fits or line.opens or not self.opens or line.text[-1] in _BAR
        if line.opens:
            return fits or (line.gap == "blank" and self.opens)
        return fits and not self.opens and len(cells) > 2

    def table(self) -> Table:
        evident = self.ruled or (len(self.rows) >= (1 if self.opens else 2) and len(self.header) > 1)
        return Table(self.start, self.header, self.rows, evident)


def markdown_tables(reply: str) -> Iterator[Table]:
    lines = list(_pipe_lines(reply))
    rules = [_RULE.fullmatch(line.text) is not None for line in lines]
    reader, other = None, None
    for index, line in enumerate(lines):
        if rules[index]:
            continue
        after = index + 1
        rule = lines[after] if after < len(lines) and rules[after] and lines[after].gap != "text" else None
        if reader and reader.takes(line, cells := reader.split(line), rule is not None):
            reader.rows.append(cells)
            continue
        # A stray pipe in prose starts a table with no rows. The table before it may yet go on.
        if other and not rule and other.takes(line, cells := other.split(line), False):
            other.rows.append(cells)
            reader, other = other, None
            continue
        if reader and (reader.ruled or reader.rows):
            if other:
                yield other.table()
            other = reader
        reader = _Reader(line, rule)
        if other and (rule or reader.names & other.names):
            yield other.table()
            other = None
    yield from (last.table() for last in (other, reader) if last and (last.ruled or last.rows))


def _pipe_lines(reply: str) -> Iterator[_Line]:
    texts = reply.split("\n")
    start, gap, index = 0, "text", 0
    while index < len(texts):
        end = index + 1
        if _ANY_PIPE.search(texts[index]):
            end = _end_of_row(texts, index)
        raw = "\n".join(texts[index:end])
        if _ANY_PIPE.search(text := _trim(raw)):
            yield _Line(start, text, gap)
            gap = "text" if raw.rstrip().endswith("```") else "none"
        elif gap != "text":
            gap = "text" if text or "```" in raw else "blank"
        start, index = start + len(raw) + 1, end


def _end_of_row(texts: list[str], index: int) -> int:
    """The index after a row's last line. A line break inside a cell leaves the row open."""
    first = texts[index].strip()
    if first[0] in _BAR and first[-1] not in _BAR and not _RULE.fullmatch(first):
        for end in range(index + 1, min(len(texts), index + _MAX_LINES_IN_ROW)):
            text = texts[end].strip()
            if text.startswith("```") or (len(text) > 1 and text[0] in _BAR):
                break
            if text and text[-1] in _BAR:
                return end + 1
    return index + 1


def _trim(line: str) -> str:
    before = _BEFORE_ROW.match(line)
    text = line[before.end() if before else 0 :].rstrip().removesuffix("```").rstrip()
    return text[:-1].rstrip() if text[-1:] == "}" and text[:-1].rstrip().endswith(tuple(_BAR)) else text


def _pieces(text: str, delimiter: re.Pattern[str]) -> list[str]:
    pieces = list(map(str.strip, delimiter.split(text)))
    return [_ESCAPED.sub(r"\1", piece) for piece in pieces] if "\\" in text else pieces


def _cells(text: str, delimiter: re.Pattern[str]) -> list[str]:
    pieces = _pieces(text, delimiter)
    return pieces[not pieces[0] : len(pieces) - (not pieces[-1])]


def _names(cells: list[str]) -> set[str]:
    return {column_name(cell.strip("*")) for cell in cells} - {""}
