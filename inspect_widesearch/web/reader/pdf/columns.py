"""Reads lines whose phrases stand under each other as a table, where no rules draw its cells."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby, zip_longest

from inspect_widesearch.web.reader.pdf.rules import NEAR, Rule
from inspect_widesearch.web.reader.pdf.words import Line, Span, is_number, unwrapped

HALF_LINE = 0.85
"""In units of the font's size, a step between baselines that is too small for the next line."""

_MAX_HEADER_LINES = 8
_UNFINISHED = re.compile(r"(?:\w[,/&-]|\b(?:and|or|of|the|in|for|to|with))$")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[–/-]\d+)?\D{0,2}")


@dataclass
class Row:
    cells: dict[int, str]
    """By column."""
    first: float
    """The baseline of its first line."""
    last: float
    size: float
    left: float = 0

    @property
    def numbers(self) -> set[int]:
        return {column for column, text in self.cells.items() if is_number(text)}

    @property
    def has_values(self) -> bool:
        """Whether a number stands to the right of something else, as in a line of a table's body."""
        return bool(self.numbers - {min(self.cells)})


def rows_of(lines: list[list[tuple[int, Span]]]) -> list[Row]:
    """A row for each line, from its phrases and their columns."""
    rows = []
    for line in lines:
        cells: dict[int, str] = {}
        for column, phrase in line:
            cells[column] = f"{cells[column]}  {phrase.text}" if column in cells else phrase.text
        rows.append(Row(cells, line[0][1].baseline, line[0][1].baseline, line[0][1].size, line[0][1].left))
    return rows


def aligned_rows(lines: list[Line], rules: list[Rule]) -> list[list[str]] | None:
    """None if the phrases form no columns, as with a chart's labels. `rules` are the horizontal ones."""
    edges = _columns(lines)
    rows = rows_of([[(_covered(phrase, *edges)[0], phrase) for phrase in line] for line in lines])
    if sum(len(row.cells) > 1 for row in rows) < 2 or len(edges[0]) > 2 * max(map(len, lines)):
        return None
    left, right = edges[0][0], edges[1][-1]
    rules = [r for r in rules if rows[0].first < r.at < rows[-1].first and r.start < right and r.end > left]
    height = next((n for n, row in enumerate(rows[:_MAX_HEADER_LINES]) if _is_body(row)), 0)
    # The first row's wrapped cells may start above its numbers, but not above the rule under the header.
    under = [r.at for r in rules if r.at < rows[height].first and r.end - r.start > 0.9 * (right - left)]
    height = sum(row.first < max(under) for row in rows[:height]) if under else height
    while height and (set(rows[height - 1].cells) == {0} or _is_centred_on(rows[height - 1], rows[height])):
        height -= 1
    rows = _header(lines[:height], rules, *edges) + _body(rows[height:], rules)
    _merge_stray_columns(rows, *edges)
    used = sorted({column for row in rows for column in row.cells})
    return [[row.cells.get(column, "") for column in used] for row in rows]


def _covered(phrase: Span, lefts: list[float], rights: list[float]) -> range:
    return range(bisect_left(rights, phrase.left), bisect_right(lefts, phrase.right))


def _columns(lines: list[Line]) -> tuple[list[float], list[float]]:
    """Each column's edges. The fullest lines come first, so a heading over two does not make them one."""
    lefts: list[float] = []
    rights: list[float] = []
    for line in sorted(lines, key=lambda line: (len(line), line[0].baseline), reverse=True):
        # A centred heading need not overlap its column. With one heading for each column, their order tells.
        in_order = line is lines[0] and len(line) == len(lefts)
        in_order = in_order and all(a.right < left for a, left in zip(line, lefts[1:], strict=False))
        in_order = in_order and all(right < b.left for right, b in zip(rights, line[1:], strict=False))
        for number, phrase in enumerate(line):
            covered = range(number, number + 1) if in_order else _covered(phrase, lefts, rights)
            if not covered:
                lefts.insert(covered.start, phrase.left)
                rights.insert(covered.start, phrase.right)
            elif len(covered) == 1:
                lefts[covered.start] = min(lefts[covered.start], phrase.left)
                rights[covered.start] = max(rights[covered.start], phrase.right)
    return lefts, rights


def _merge_stray_columns(rows: list[Row], lefts: list[float], rights: list[float]) -> None:
    """A heading set to the left need not overlap its numbers, which are set to the right."""
    filled = [{n for n, row in enumerate(rows) if column in row.cells} for column in range(len(lefts))]
    for column, own in enumerate(filled):
        if not own or any(column in rows[n].numbers and n > 1 for n in own):
            continue
        free = [
            (max(lefts[other] - rights[column], lefts[column] - rights[other]), other)
            for other in (column - 1, column + 1)
            if 0 <= other < len(filled) and len(filled[other]) >= len(own) and own.isdisjoint(filled[other])
        ]
        if free:
            for n in own:
                rows[n].cells[min(free)[1]] = rows[n].cells.pop(column)
            filled[min(free)[1]] |= own
            own.clear()


def _header(lines: list[Line], rules: list[Rule], lefts: list[float], rights: list[float]) -> list[Row]:
    """A row for each level of headings over several columns, and one with each column's own heading whole."""
    levels: list[Row] = []
    own: dict[int, list[str]] = defaultdict(list)
    for number, line in enumerate(lines):
        level = Row({}, 0, 0, 1)
        for phrase in line:
            columns = _covered(phrase, lefts, rights)
            if number + 1 < len(lines):
                columns = (
                    _underlined(phrase, line, lines[number + 1][0].baseline, rules, lefts, rights) or columns
                )
            if len(columns) > 1 and number + 1 < len(lines):
                above = [text for column in _covered(phrase, lefts, rights) for text in own.pop(column, [])]
                level.cells[columns[0]] = unwrapped([level.cells.get(columns[0], ""), *above, phrase.text])
            else:
                own[columns[0]].append(phrase.text)
        levels += [level] if level.cells else []
    headings = {column: unwrapped(texts) for column, texts in own.items()}
    # The heading of the labels is as tall as the header, and is repeated as a merged cell is.
    for level in levels if 0 in headings else []:
        level.cells.setdefault(0, headings[0])
    return levels + [Row(headings, 0, 0, 1)] * bool(headings)


def _underlined(
    phrase: Span, line: Line, next_baseline: float, rules: list[Rule], lefts: list[float], rights: list[float]
) -> range | None:
    """The columns of the rule under a heading, if it is that heading's alone."""
    for rule in rules:
        under = [each for each in line if rule.start < each.centre < rule.end]
        if phrase.baseline < rule.at < next_baseline and under == [phrase]:
            return range(bisect_left(rights, rule.start + NEAR), bisect_right(lefts, rule.end - NEAR))
    return None


def _body(lines: list[Row], rules: list[Rule]) -> list[Row]:
    """If each row has a rule of its own, what stands between two rules is one row."""
    heights = sorted(rule.at for rule in rules)
    bands = [list(band) for _, band in groupby(lines, lambda line: bisect_left(heights, line.first))]
    if len(bands) > 3 and not any(is_several_rows(band) for band in bands):
        return [_joined(band) for band in bands]
    return [row for band in bands for row in records(band)]


def is_several_rows(lines: list[Row]) -> bool:
    """Of the lines between two rules: whether they are unruled rows, and not one row's wrapped cells."""
    rows, width = records(lines), len({column for line in lines for column in line.cells})
    full = sum(len(row.cells) == width > 1 for row in rows)
    return sum(line.has_values for line in lines) > 1 or (full > 3 and 3 * full > 2 * len(rows))


def _is_body(row: Row) -> bool:
    return row.has_values and not all(_YEAR.fullmatch(row.cells[n]) for n in row.numbers - {min(row.cells)})


def records(lines: list[Row]) -> list[Row]:
    """The lines, each joined to the one before if it goes on with that one's cells."""
    rows, width = lines[:1], max((len(line.cells) for line in lines), default=0)
    for line, after in zip_longest(lines[1:], lines[2:]):
        if _goes_on(rows[-1], line, after, width):
            rows[-1] = _joined([rows[-1], line])
        else:
            rows.append(line)
    return rows


def _goes_on(row: Row, line: Row, after: Row | None, width: int) -> bool:
    step, shared = (line.first - row.last) / line.size, row.cells.keys() & line.cells.keys()
    if step > 1.6 or (row.has_values and line.has_values) or shared & (row.numbers | line.numbers):
        return False
    if _is_centred_on(row, line):
        return True
    # A list whose every line starts with a small letter has no wrapped cells.
    if not shared or (len(shared) == width and row.cells[min(shared)][0].islower()):
        return False
    hangs = after and max(row.left, after.left) + line.size / 4 < line.left < row.left + 2 * line.size
    if hangs and set(line.cells) == {min(row.cells)}:
        return True
    return all(
        line.cells[n][0].islower() or line.cells[n][0] == "(" or _UNFINISHED.search(row.cells[n][-8:])
        for n in shared
    )


def _is_centred_on(row: Row, line: Row) -> bool:
    """A value that is centred beside a cell of two lines stands half a line from each."""
    return line.first - row.last < HALF_LINE * line.size


def _joined(rows: list[Row]) -> Row:
    columns = {column for row in rows for column in row.cells}
    cells = {column: unwrapped(row.cells.get(column, "") for row in rows) for column in columns}
    return Row(cells, rows[0].first, rows[-1].last, rows[0].size, rows[0].left)
