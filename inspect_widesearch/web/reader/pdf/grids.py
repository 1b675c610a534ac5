"""Finds the grids that a page's rules draw, and reads the words in each as a table."""

from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby, pairwise

from inspect_widesearch.web.reader import markdown
from inspect_widesearch.web.reader.pdf.columns import is_several_rows, join_wrapped_rows, rows_of
from inspect_widesearch.web.reader.pdf.rules import NEAR, Rule
from inspect_widesearch.web.reader.pdf.words import Line, Span, is_number, lines_of, phrases_of, unwrapped

_MAX_CROSSINGS = 100_000
"""A page with more pairs of a horizontal and a vertical rule is a drawing, and too slow to search."""

Place = tuple[int, int]
"""A place is one rectangle of a grid, given by its row and column. A merged cell covers several places."""


@dataclass
class Grid:
    """A grid is a set of rules that touch. `xs` and `ys` are the borders of its columns and of its rows."""

    horizontal: list[Rule]
    vertical: list[Rule]

    def __post_init__(self) -> None:
        self.xs = _borders(self.vertical, self.horizontal)
        self.ys = _borders(self.horizontal, self.vertical)

    def holds(self, word: Span) -> bool:
        return self.xs[0] < word.centre < self.xs[-1] and self.ys[0] < word.middle < self.ys[-1]

    def rows(self, words: list[Span]) -> list[list[str]] | None:
        """Return the table that the words form in this grid, or None if the grid does not draw its cells.

        That is so for a frame or a chart, and where rules separate only groups of columns.
        """
        owners = self._owners()
        self._split_false_merges(owners, words)
        cells: dict[Place, list[Span]] = defaultdict(list)
        for word in words:
            cells[owners[self._place(word)]].append(word)
        # A band is a row of the grid. It may hold several rows of the table, with no rules between them.
        bands = sorted({band for band, _ in cells})
        columns = sorted({column for _, column in cells})
        is_mostly_empty = 5 * len(cells) < len(set(owners.values()))
        if len(columns) < 2 or len(bands) < 2 or is_mostly_empty:
            return None
        tall = {owner for (band, _), owner in owners.items() if band != owner[0] and band in bands}
        wide = {owner for (_, column), owner in owners.items() if column != owner[1] and column in columns}
        lines = {place: list(filter(None, map(phrases_of, lines_of(held)))) for place, held in cells.items()}
        if _has_unruled_columns([each for place, each in lines.items() if place not in wide]):
            return None
        rows = []
        for band in bands:
            places = [owners[band, column] for column in columns]
            # A merged cell is read in its first column, in each row that it covers.
            shown = {n: place for n, place in enumerate(places) if place[1] == columns[n] and place in cells}
            own = {n: cells[place] for n, place in shown.items() if place not in tall}
            merged = {
                n: markdown.copy(_text(lines[place]), is_original=place[0] == band)
                for n, place in shown.items()
                if place in tall
            }
            band_rows = _unruled_rows(own)
            if not band_rows:
                band_rows = [{n: _text(lines[shown[n]]) for n in own}]
            for row in band_rows:
                texts = [merged.get(n) or row.get(n, "") for n in range(len(columns))]
                rows.append(list(zip(places, texts, strict=True)))
        return _with_wide_values_copied(rows)

    def _place(self, word: Span) -> Place:
        return bisect(self.ys, word.middle) - 1, bisect(self.xs, word.centre) - 1

    def _split_false_merges(self, owners: dict[Place, Place], words: list[Span]) -> None:
        """Split, in `owners`, each merged cell whose words show that it is really several cells.

        Rules may be missing between cells that are not merged, as among the labels beside ruled numbers.
        """
        merged = {owner for place, owner in owners.items() if place != owner}
        if not merged:
            return
        words_by_cell: dict[Place, list[Span]] = defaultdict(list)
        for word in words:
            owner = owners[self._place(word)]
            if owner in merged:
                words_by_cell[owner].append(word)
        lines = {owner: list(map(phrases_of, lines_of(own))) for owner, own in words_by_cell.items()}
        split_into_rows = {owner for owner in lines if self._fill_several_rows(lines[owner])}
        split_into_columns = {owner for owner in lines if self._fill_several_columns(lines[owner])}
        for (row, column), owner in owners.items():
            first_row = row if owner in split_into_rows else owner[0]
            first_column = column if owner in split_into_columns else owner[1]
            owners[row, column] = (first_row, first_column)

    def _fill_several_rows(self, lines: list[Line]) -> bool:
        """Return whether the lines put numbers in several rows, or mostly start labels in over three."""
        rows = {self._place(line[0])[0] for line in lines}
        rows_with_numbers = {self._place(line[0])[0] for line in lines if is_number(line[-1].text)}
        labels = sum(len(line[0].text) > 1 and not line[0].text[0].islower() for line in lines)
        return len(rows_with_numbers) > 1 or (len(rows) > 3 and 3 * labels > 2 * len(lines))

    def _fill_several_columns(self, lines: list[Line]) -> bool:
        """Return whether some line has phrases in several columns, while no phrase crosses a border."""
        crosses_a_border = any(
            bisect(self.xs, phrase.left + 1) < bisect(self.xs, phrase.right - 1)
            for line in lines
            for phrase in line
        )
        if crosses_a_border:
            return False
        return any(self._place(line[0])[1] != self._place(line[-1])[1] for line in lines)

    def _owners(self) -> dict[Place, Place]:
        """Map each place to its owner, which is the top left place of the cell that covers it.

        Neighbouring places belong to one merged cell if no rule is drawn between them.
        """
        ruled_on_left = _drawn_segments(self.vertical, self.xs, self.ys)
        ruled_above = _drawn_segments(self.horizontal, self.ys, self.xs)
        width = len(self.xs) - 1
        owners: dict[Place, Place] = {}
        for row in range(len(self.ys) - 1):
            starts = [0, *(column for column in range(1, width) if (column, row) in ruled_on_left), width]
            for start, end in pairwise(starts):
                owner = (row, start)
                above = owners.get((row - 1, start))
                if above is not None:
                    starts_alike = above[1] == start
                    ends_alike = owners[row - 1, end - 1] == above and owners.get((row - 1, end)) != above
                    has_rule = any((row, column) in ruled_above for column in range(start, end))
                    if starts_alike and ends_alike and not has_rule:
                        owner = above
                for column in range(start, end):
                    owners[row, column] = owner
        return owners


def grids_of(horizontal: list[Rule], vertical: list[Rule]) -> list[Grid]:
    """Return a grid for each set of rules that touch.

    The smallest comes first, so that a table is read before the frame around it.
    """
    if len(horizontal) * len(vertical) > _MAX_CROSSINGS:
        return []
    # Each group holds horizontal and vertical rules. A vertical rule unites all the groups that it touches.
    groups: list[tuple[set[Rule], list[Rule]]] = []
    for rule in vertical:
        horizontals = {other for other in horizontal if _meet(other, rule)}
        if not horizontals:
            continue
        verticals = [rule]
        untouched = []
        for other_horizontals, other_verticals in groups:
            if horizontals.isdisjoint(other_horizontals):
                untouched.append((other_horizontals, other_verticals))
            else:
                horizontals = horizontals | other_horizontals
                verticals += other_verticals
        groups = [*untouched, (horizontals, verticals)]
    grids = [Grid(list(horizontals), verticals) for horizontals, verticals in groups]
    return sorted(grids, key=lambda grid: (grid.xs[-1] - grid.xs[0]) * (grid.ys[-1] - grid.ys[0]))


def _meet(a: Rule, b: Rule) -> bool:
    return a.start - NEAR <= b.at <= a.end + NEAR and b.start - NEAR <= a.at <= b.end + NEAR


def _borders(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """Return the positions of the parallel `rules`, in order, with the table's outer edges.

    Chinese and Korean tables often have no rule at their sides. They end where the `crossing` rules end.
    """
    borders = sorted({rule.at for rule in rules})
    start = min(rule.start for rule in crossing)
    end = max(rule.end for rule in crossing)
    if start < borders[0] - NEAR:
        borders.insert(0, start)
    if end > borders[-1] + NEAR:
        borders.append(end)
    return borders


def _drawn_segments(rules: list[Rule], borders: list[float], crossing: list[float]) -> set[tuple[int, int]]:
    """Return which stretches of the grid's borders are really drawn, as pairs of indexes.

    For vertical rules, `(2, 5)` means that the border on the left of column 2 is drawn in row 5. For
    horizontal rules it means that the border above row 2 is drawn in column 5. A stretch counts as drawn if a
    rule passes its middle. `crossing` holds the borders that run the other way.
    """
    middles = [(a + b) / 2 for a, b in pairwise(crossing)]
    return {
        (bisect(borders, rule.at) - 1, number)
        for rule in rules
        for number in range(bisect(middles, rule.start), bisect(middles, rule.end))
    }


def _with_wide_values_copied(rows: list[list[tuple[Place, str]]]) -> list[list[str]]:
    """Return the rows' texts, with a value that covers several columns in each of them.

    Each row is given as the owner and the text of each column. A wide cell is a value if the rows above it
    have filled its columns one by one. So a heading over "Gold" and "Silver" is none, and nor is the label of
    a chart's bar. A subheading across the whole table is given once too.
    """
    # Each of these columns has had a text of its own, beside one in the column before it.
    divided: set[int] = set()
    written = []
    for row in rows:
        texts = [text for _, text in row]
        owners = [owner for owner, _ in row]
        cells = [list(columns) for _, columns in groupby(range(len(row)), owners.__getitem__)]
        for first, *others in cells:
            if len(cells) > 1 and divided.issuperset(others):
                for column in others:
                    texts[column] = markdown.copy(texts[first])
        divided.update(first for first, *_ in cells[1:] if texts[first] and texts[first - 1])
        written.append(texts)
    return written


def _text(lines: list[Line]) -> str:
    return unwrapped(" ".join(phrase.text for phrase in line) for line in lines)


def _has_unruled_columns(cells: list[list[Line]]) -> bool:
    """Return whether many lines within the cells hold several phrases, the last of them a number.

    The rules then separate only groups of columns, and the gaps between words show the table better.
    """
    lines = [line for cell in cells for line in cell]
    with_columns = sum(len(line) > 1 and is_number(line[-1].text) for line in lines)
    return with_columns > 2 and 5 * with_columns > len(lines)


def _unruled_rows(cells: dict[int, list[Span]]) -> list[dict[int, str]]:
    """Return the table rows that stand between two horizontal rules, or [] if the words form only one.

    Both `cells` and each returned row are keyed by column.
    """
    word_lines = lines_of(word for words in cells.values() for word in words)
    if len(word_lines) < 2:
        return []
    column_of = {id(word): column for column, words in cells.items() for word in words}
    rows = []
    for line in word_lines:
        by_column = defaultdict(list)
        for word in line:
            by_column[column_of[id(word)]].append(word)
        rows.append([(column, phrase) for column, words in by_column.items() for phrase in phrases_of(words)])
    lines = rows_of([row for row in rows if row])
    return [row.cells for row in join_wrapped_rows(lines)] if is_several_rows(lines) else []
