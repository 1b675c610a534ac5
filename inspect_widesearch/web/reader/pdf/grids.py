"""Finds the grids that a page's rules draw, and reads the words in each as a table."""

from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from inspect_widesearch.web.reader import markdown
from inspect_widesearch.web.reader.pdf.columns import is_several_rows, records, rows_of
from inspect_widesearch.web.reader.pdf.rules import NEAR, Rule
from inspect_widesearch.web.reader.pdf.words import Span, is_number, lines_of, phrases_of, unwrapped

_MAX_CROSSINGS = 100_000
"""A page with more is a drawing, and comparing its rules would take long."""

Place = tuple[int, int]
"""A row and a column."""


@dataclass
class Grid:
    horizontal: list[Rule]
    vertical: list[Rule]

    def __post_init__(self) -> None:
        self.xs, self.ys = _borders(self.vertical, self.horizontal), _borders(self.horizontal, self.vertical)

    def holds(self, word: Span) -> bool:
        return self.xs[0] < word.centre < self.xs[-1] and self.ys[0] < word.middle < self.ys[-1]

    def rows(self, words: list[Span]) -> list[list[str]] | None:
        """None if the rules draw no table, but a frame or a chart."""
        owners = self._owners()
        self._split_crowded(owners, words)
        cells: dict[Place, list[Span]] = defaultdict(list)
        for word in words:
            cells[owners[self._place(word)]].append(word)
        columns, bands = (sorted({place[axis] for place in cells}) for axis in (1, 0))
        if len(columns) < 2 or len(bands) < 2 or 5 * len(cells) < len(set(owners.values())):
            return None
        tall = {owner for (band, _), owner in owners.items() if band != owner[0] and band in bands}
        wide = {owner for (_, column), owner in owners.items() if column != owner[1] and column in columns}
        lines = {
            place: [p for line in lines_of(held) if (p := phrases_of(line))] for place, held in cells.items()
        }
        if _has_unruled_columns([each for place, each in lines.items() if place not in wide]):
            return None
        rows = []
        for band in bands:
            places = [owners[band, column] for column in columns]
            # A merged cell is given in each row that it covers, in its first column.
            shown = {n: place for n, place in enumerate(places) if place[1] == columns[n] and place in cells}
            own = {n: cells[place] for n, place in shown.items() if place not in tall}
            merged = {
                n: markdown.copy(_text(lines[place]), place[0] == band)
                for n, place in shown.items()
                if place in tall
            }
            for row in _unruled_rows(own) or [{n: _text(lines[shown[n]]) for n in own}]:
                rows.append([merged.get(n) or row.get(n, "") for n in range(len(columns))])
        return rows

    def _place(self, word: Span) -> Place:
        return bisect(self.ys, word.middle) - 1, bisect(self.xs, word.centre) - 1

    def _split_crowded(self, owners: dict[Place, Place], words: list[Span]) -> None:
        """Rules may be missing between cells that are not merged, as among labels beside ruled numbers."""
        held: dict[Place, list[Span]] = defaultdict(list)
        merged = {owner for place, owner in owners.items() if place != owner}
        for word in words if merged else []:
            if (owner := owners[self._place(word)]) in merged:
                held[owner].append(word)
        down, across = set(), set()
        for owner, own in held.items():
            lines = [phrases_of(line) for line in lines_of(own)]
            bands = {self._place(line[0])[0] for line in lines}
            labels = [
                line[0].text for line in lines if len(line[0].text) > 1 and not line[0].text[0].islower()
            ]
            numbers = {self._place(line[0])[0] for line in lines if is_number(line[-1].text)}
            if len(numbers) > 1 or (len(bands) > 3 and 3 * len(labels) > 2 * len(lines)):
                down.add(owner)
            crosses = any(
                bisect(self.xs, p.left + 1) < bisect(self.xs, p.right - 1) for n in lines for p in n
            )
            if not crosses and any(self._place(line[0])[1] != self._place(line[-1])[1] for line in lines):
                across.add(owner)
        for (row, column), owner in owners.items():
            owners[row, column] = row if owner in down else owner[0], column if owner in across else owner[1]

    def _owners(self) -> dict[Place, Place]:
        """For each place, the first place of the cell that covers it."""
        walls, floors = _ruled(self.vertical, self.xs, self.ys), _ruled(self.horizontal, self.ys, self.xs)
        owners: dict[Place, Place] = {}
        for row in range(len(self.ys) - 1):
            starts = [0, *(n for n in range(1, len(self.xs) - 1) if (n, row) in walls), len(self.xs) - 1]
            for start, end in pairwise(starts):
                above = owners.get((row - 1, start))
                as_wide = above and above[1] == start and owners[row - 1, end - 1] == above
                as_wide = as_wide and owners.get((row - 1, end)) != above
                goes_on = as_wide and not any((row, column) in floors for column in range(start, end))
                for column in range(start, end):
                    owners[row, column] = above if above and goes_on else (row, start)
        return owners


def grids_of(horizontal: list[Rule], vertical: list[Rule]) -> list[Grid]:
    """Each set of rules that meet, the smallest first, so that a table comes before the frame around it."""
    if len(horizontal) * len(vertical) > _MAX_CROSSINGS:
        return []
    sets: list[tuple[set[Rule], list[Rule]]] = []
    for upright in vertical:
        met, uprights, apart = {flat for flat in horizontal if _meet(flat, upright)}, [upright], []
        for other in sets:
            if met.isdisjoint(other[0]):
                apart.append(other)
            else:
                met, uprights = met | other[0], uprights + other[1]
        sets = [*apart, (met, uprights)] if met else apart
    grids = [Grid(list(flats), uprights) for flats, uprights in sets]
    return sorted(grids, key=lambda grid: (grid.xs[-1] - grid.xs[0]) * (grid.ys[-1] - grid.ys[0]))


def _meet(a: Rule, b: Rule) -> bool:
    return a.start - NEAR <= b.at <= a.end + NEAR and b.start - NEAR <= a.at <= b.end + NEAR


def _borders(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """A table with open sides, as Chinese and Korean ones have, ends where the crossing rules do."""
    places = sorted({rule.at for rule in rules})
    start, end = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    return [start] * (start < places[0] - NEAR) + places + [end] * (end > places[-1] + NEAR)


def _ruled(rules: list[Rule], borders: list[float], crossing: list[float]) -> set[tuple[int, int]]:
    """Each border's number, with the number of each row or column in which it is drawn."""
    middles = [(a + b) / 2 for a, b in pairwise(crossing)]
    return {
        (bisect(borders, rule.at) - 1, number)
        for rule in rules
        for number in range(bisect(middles, rule.start), bisect(middles, rule.end))
    }


def _text(lines: list[list[Span]]) -> str:
    return unwrapped(" ".join(phrase.text for phrase in line) for line in lines)


def _has_unruled_columns(cells: list[list[list[Span]]]) -> bool:
    """Whether rules part only groups of columns. The gaps between the words then tell more than they do."""
    lines = [line for cell in cells for line in cell]
    several = sum(len(line) > 1 and is_number(line[-1].text) for line in lines)
    return several > 2 and 5 * several > len(lines)


def _unruled_rows(cells: dict[int, list[Span]]) -> list[dict[int, str]]:
    """The rows between two horizontal rules, if there are several."""
    column_of = {id(word): column for column, words in cells.items() for word in words}
    rows, word_lines = [], lines_of(word for words in cells.values() for word in words)
    for line in word_lines if len(word_lines) > 1 else []:
        by_column = defaultdict(list)
        for word in line:
            by_column[column_of[id(word)]].append(word)
        rows.append([(column, phrase) for column, words in by_column.items() for phrase in phrases_of(words)])
    lines = rows_of([row for row in rows if row])
    return [row.cells for row in records(lines)] if is_several_rows(lines) else []
