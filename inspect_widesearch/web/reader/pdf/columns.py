"""Reads a table whose cells have no borders, from the way its phrases line up under each other.

Several functions take `lefts` and `rights`, which hold the x of each column's left and right edge.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby, zip_longest

from inspect_widesearch.web.reader.pdf.rules import NEAR, Rule
from inspect_widesearch.web.reader.pdf.words import Line, Span, is_number, unwrapped

HALF_LINE = 0.85
"""Two baselines closer than this, in units of the font's size, are less than a whole line apart."""

_MAX_HEADER_LINES = 8
_OFF_CENTRE = 0.1
"""A value that is centred across columns may miss their middle by this share of their width."""
_UNFINISHED = re.compile(r"(?:\w[,/&-]|\b(?:and|or|of|the|in|for|to|with))$")
"""A cell that ends like this, as in "Ministry of", continues on the next line."""
_TWO_NUMBERS = re.compile(r"\d[^\d ]*+ [^\d ]*+\d")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[–/-]\d+)?\D{0,2}")


@dataclass
class Row:
    """A row holds the text of one printed line, or of several that were joined because its cells wrap."""

    cells: dict[int, str]
    """The text of each cell is keyed by the index of its column."""
    first_baseline: float
    last_baseline: float
    size: float
    left: float = 0

    @property
    def number_columns(self) -> set[int]:
        return {column for column, text in self.cells.items() if is_number(text)}

    @property
    def has_values(self) -> bool:
        """Return whether a number stands to the right of another cell, as in a row of a table's body."""
        return bool(self.number_columns - {min(self.cells)})


def rows_of(lines: list[list[tuple[int, Span]]]) -> list[Row]:
    """Make a row of each line. A line is given as its phrases, each with the index of its column."""
    rows = []
    for line in lines:
        cells: dict[int, str] = {}
        for column, phrase in line:
            cells[column] = f"{cells[column]}  {phrase.text}" if column in cells else phrase.text
        _, first = line[0]
        rows.append(Row(cells, first.baseline, first.baseline, first.size, first.left))
    return rows


def aligned_rows(lines: list[Line], rules: list[Rule]) -> list[list[str]] | None:
    """Return the lines as a table's rows, or None if they form no columns, as with a chart's labels.

    `rules` are the page's horizontal rules.
    """
    lefts, rights = _column_edges(lines)
    rows = rows_of([_in_columns(line, {}, lefts, rights) for line in lines])
    is_scattered = len(lefts) > 2 * max(map(len, lines))
    if sum(len(row.cells) > 1 for row in rows) < 2 or is_scattered:
        return None
    left, right = lefts[0], rights[-1]
    top, bottom = rows[0].first_baseline, rows[-1].first_baseline
    rules = [rule for rule in rules if top < rule.at < bottom and rule.start < right and rule.end > left]
    height = _header_height(rows, rules, right - left)
    if wide := _wide_values(lines, max(height, 1)):
        # A value between two columns has made a column of its own, or has widened one.
        lefts, rights = _column_edges([[each for each in line if id(each) not in wide] for line in lines])
        rows = rows_of([_in_columns(line, wide, lefts, rights) for line in lines])
    rows = _header(lines[:height], rules, lefts, rights) + _body(rows[height:], rules)
    _merge_stray_columns(rows, lefts, rights)
    used = sorted({column for row in rows for column in row.cells})
    return [[row.cells.get(column, "") for column in used] for row in rows]


def _in_columns(
    line: Line, wide: dict[int, tuple[float, float]], lefts: list[float], rights: list[float]
) -> list[tuple[int, Span]]:
    """Return the line's phrases, each with its column. One that is in `wide` is given for each of its own."""
    placed = []
    for phrase in line:
        if id(phrase) in wide:
            left, right = wide[id(phrase)]
            columns = range(bisect_left(rights, left), bisect_right(lefts, right))
        else:
            columns = _covered_columns(phrase, lefts, rights)[:1]
        placed += [(column, phrase) for column in columns]
    return placed


def _wide_values(lines: list[Line], body_starts: int) -> dict[int, tuple[float, float]]:
    """Return the values that are centred across several columns, which their row leaves empty otherwise.

    Each is keyed by its phrase's `id`, and given with the left and the right edge of those columns.
    """
    most = max(map(len, lines))
    full_lines = [line for line in lines if len(line) == most]
    if len(full_lines) < 2:
        return {}
    lefts, rights = _column_edges(full_lines)
    header = [phrase for line in lines[:body_starts] for phrase in line]
    wide = {}
    for line in lines[body_starts:]:
        for number, phrase in enumerate(line[1:] if len(line) < most else [], 1):
            if _TWO_NUMBERS.search(phrase.text):
                continue  # These may be the values of two columns that stand very close.
            columns = _covered_columns(phrase, lefts, rights)
            # A phrase between two columns is in one of its own if there is a heading for it.
            if not columns and not any(_is_heading_of(each, phrase, lefts, rights) for each in header):
                columns = range(columns.start - 1, columns.start + 1)
            if len(columns) < 2 or columns.start < 1 or columns.stop > len(lefts):
                continue
            left, right = lefts[columns[0]], rights[columns[-1]]
            is_alone = line[number - 1].right < left and all(right < each.left for each in line[number + 1 :])
            if is_alone and abs(phrase.centre - (left + right) / 2) < _OFF_CENTRE * (right - left):
                wide[id(phrase)] = (left, right)
    return wide


def _is_heading_of(heading: Span, phrase: Span, lefts: list[float], rights: list[float]) -> bool:
    """Return whether the heading stands between the same two columns as the phrase, and over neither."""
    covered = _covered_columns(heading, lefts, rights)
    return not covered and covered.start == _covered_columns(phrase, lefts, rights).start


def _header_height(rows: list[Row], rules: list[Rule], width: float) -> int:
    """Return how many of the first lines belong to the header of a table that is `width` points wide."""
    height = next((n for n, row in enumerate(rows[:_MAX_HEADER_LINES]) if _is_body(row)), 0)
    # The first row's wrapped cells may start above its numbers, but not above the rule under the header.
    body_starts = rows[height].first_baseline
    full_rules = [rule.at for rule in rules if rule.at < body_starts and rule.end - rule.start > 0.9 * width]
    if full_rules:
        height = sum(row.first_baseline < max(full_rules) for row in rows[:height])
    # A line with only a label, or one that the first row's values are centred on, belongs to the body.
    while height and (set(rows[height - 1].cells) == {0} or _is_centred_on(rows[height - 1], rows[height])):
        height -= 1
    return height


def _covered_columns(phrase: Span, lefts: list[float], rights: list[float]) -> range:
    """Return the indexes of the columns that the phrase overlaps.

    If it overlaps none, the range is empty and starts at the index that a new column would get.
    """
    return range(bisect_left(rights, phrase.left), bisect_right(lefts, phrase.right))


def _column_edges(lines: list[Line]) -> tuple[list[float], list[float]]:
    """Return the left edges and the right edges of the columns that the phrases form.

    The lines with the most phrases are placed first, so that a heading over two columns does not make them
    one.
    """
    lefts: list[float] = []
    rights: list[float] = []
    for line in sorted(lines, key=lambda line: (len(line), line[0].baseline), reverse=True):
        # A centred heading need not overlap its column. If the top line has one heading for each column,
        # and none reaches into a neighbouring column, the headings are assigned in order.
        in_order = (
            line is lines[0]
            and len(line) == len(lefts)
            and all(phrase.right < left for phrase, left in zip(line, lefts[1:], strict=False))
            and all(right < phrase.left for right, phrase in zip(rights, line[1:], strict=False))
        )
        for number, phrase in enumerate(line):
            covered = range(number, number + 1) if in_order else _covered_columns(phrase, lefts, rights)
            if not covered:
                lefts.insert(covered.start, phrase.left)
                rights.insert(covered.start, phrase.right)
            elif len(covered) == 1:
                lefts[covered.start] = min(lefts[covered.start], phrase.left)
                rights[covered.start] = max(rights[covered.start], phrase.right)
    return lefts, rights


def _merge_stray_columns(rows: list[Row], lefts: list[float], rights: list[float]) -> None:
    """Move the cells of a column without numbers into a neighbour that is empty in just those rows.

    A left-aligned heading need not overlap its right-aligned numbers, and then seems a column of its own.
    """
    filled_rows = [{n for n, row in enumerate(rows) if column in row.cells} for column in range(len(lefts))]
    for column, own in enumerate(filled_rows):
        # A number in the first two rows may be a heading, such as a year.
        if not own or any(column in rows[n].number_columns and n > 1 for n in own):
            continue
        neighbours = [
            (max(lefts[other] - rights[column], lefts[column] - rights[other]), other)
            for other in (column - 1, column + 1)
            if 0 <= other < len(filled_rows)
            and len(filled_rows[other]) >= len(own)
            and own.isdisjoint(filled_rows[other])
        ]
        if neighbours:
            _gap, nearest = min(neighbours)
            for n in own:
                rows[n].cells[nearest] = rows[n].cells.pop(column)
            filled_rows[nearest] |= own
            own.clear()


def _header(lines: list[Line], rules: list[Rule], lefts: list[float], rights: list[float]) -> list[Row]:
    """Return the rows of the header that is printed on these lines.

    Each line with a heading over several columns, such as "Medals" over "Gold" and "Silver", gives a row.
    The last row holds each column's own heading, joined from all the lines that it wraps over.
    """
    levels: list[Row] = []
    own: dict[int, list[str]] = defaultdict(list)
    for line, next_line in zip_longest(lines, lines[1:]):
        spanning: dict[int, str] = {}
        for phrase in line:
            covered = _covered_columns(phrase, lefts, rights)
            columns = covered
            if next_line:
                columns = _underlined(phrase, line, next_line[0].baseline, rules, lefts, rights) or covered
            if next_line and len(columns) > 1:
                above = [text for column in covered for text in own.pop(column, [])]
                spanning[columns[0]] = unwrapped([spanning.get(columns[0], ""), *above, phrase.text])
            else:
                own[columns[0]].append(phrase.text)
        if spanning:
            levels.append(_header_row(spanning))
    headings = {column: unwrapped(texts) for column, texts in own.items()}
    # The first column's heading is as tall as the header, and is repeated as a merged cell is.
    if 0 in headings:
        for level in levels:
            level.cells.setdefault(0, headings[0])
    return [*levels, _header_row(headings)] if headings else levels


def _header_row(cells: dict[int, str]) -> Row:
    """Make a row whose position is never used, since a header's rows are not joined to others."""
    return Row(cells, first_baseline=0, last_baseline=0, size=1)


def _underlined(
    phrase: Span, line: Line, next_baseline: float, rules: list[Rule], lefts: list[float], rights: list[float]
) -> range | None:
    """Return the columns that a rule under the heading spans, or None if no rule underlines it alone."""
    for rule in rules:
        under = [each for each in line if rule.start < each.centre < rule.end]
        if phrase.baseline < rule.at < next_baseline and under == [phrase]:
            return range(bisect_left(rights, rule.start + NEAR), bisect_right(lefts, rule.end - NEAR))
    return None


def _body(lines: list[Row], rules: list[Rule]) -> list[Row]:
    """Join the body's lines into rows. If each row has a rule under it, the rules show where rows end."""
    heights = sorted(rule.at for rule in rules)
    bands = [list(band) for _, band in groupby(lines, lambda line: bisect_left(heights, line.first_baseline))]
    if len(bands) > 3 and not any(is_several_rows(band) for band in bands):
        return [_joined(band) for band in bands]
    return [row for band in bands for row in join_wrapped_rows(band)]


def is_several_rows(lines: list[Row]) -> bool:
    """Return whether the lines between two rules are several rows, rather than one row with wrapped cells."""
    if sum(line.has_values for line in lines) > 1:
        return True
    rows = join_wrapped_rows(lines)
    width = len({column for line in lines for column in line.cells})
    full_rows = sum(len(row.cells) == width for row in rows)
    return width > 1 and full_rows > 3 and 3 * full_rows > 2 * len(rows)


def _is_body(row: Row) -> bool:
    """Return whether the row has a number after its first cell, apart from years, which may be headings."""
    value_columns = row.number_columns - {min(row.cells)}
    return any(not _YEAR.fullmatch(row.cells[column]) for column in value_columns)


def join_wrapped_rows(lines: list[Row]) -> list[Row]:
    """Return the table's rows, joining each line to the row above if it continues that row's cells."""
    rows = lines[:1]
    width = max((len(line.cells) for line in lines), default=0)
    for line, after in zip_longest(lines[1:], lines[2:]):
        if _continues_row(rows[-1], line, after, width):
            rows[-1] = _joined([rows[-1], line])
        else:
            rows.append(line)
    return rows


def _continues_row(row: Row, line: Row, after: Row | None, width: int) -> bool:
    """Return whether `line` holds the rest of `row`'s wrapped cells.

    `after` is the line that follows, and `width` is the number of cells in the fullest line.
    """
    step = (line.first_baseline - row.last_baseline) / line.size
    if step > 1.6 or (row.has_values and line.has_values):
        return False
    shared = row.cells.keys() & line.cells.keys()
    if shared & (row.number_columns | line.number_columns):
        return False  # A number does not wrap.
    if _is_centred_on(row, line):
        return True
    # A list whose every line starts with a small letter has no wrapped cells.
    if not shared or (len(shared) == width and row.cells[min(shared)][0].islower()):
        return False
    # The second line of a label is often indented a little, compared with the lines around it.
    is_indented = after and max(row.left, after.left) + line.size / 4 < line.left < row.left + 2 * line.size
    if is_indented and set(line.cells) == {min(row.cells)}:
        return True
    return all(
        line.cells[n][0].islower() or line.cells[n][0] == "(" or _UNFINISHED.search(row.cells[n][-8:])
        for n in shared
    )


def _is_centred_on(row: Row, line: Row) -> bool:
    """Return whether the line is only half a line below the row, and so is part of it.

    A value that is centred beside a cell of two lines stands half a line from each.
    """
    return line.first_baseline - row.last_baseline < HALF_LINE * line.size


def _joined(rows: list[Row]) -> Row:
    columns = {column for row in rows for column in row.cells}
    cells = {column: unwrapped(row.cells.get(column, "") for row in rows) for column in columns}
    return Row(cells, rows[0].first_baseline, rows[-1].last_baseline, rows[0].size, rows[0].left)
