"""Decides which rows of the table each passage is about.

A passage is about the keys that it names. If it names none, it goes on about what came just before it, and
about what its headings name. Each column of a key is settled alone, so that a heading may give the country
and a table's row the year.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from inspect_widesearch.grading.tracing.index import Index
from inspect_widesearch.grading.tracing.keys import Name
from inspect_widesearch.grading.tracing.mentions import NO_NAMES, Mentions, Names, longest
from inspect_widesearch.grading.tracing.passages import Passage, cells_of
from inspect_widesearch.grading.tracing.words import spaced, visible

_IS_FACT = re.compile(r" *+(?:(?!\d{4}(?:[-–/]\d\d)?[年년]? *+$)\d|[A-Z][a-z]++ \d\d?, \d{4})")
_LINES_UNDER_A_NAME = 12
"""A name alone on its line is read as a heading for this many passages."""


class Part(NamedTuple):
    """A cell of a page's table, or a whole sentence."""

    place: int
    """The cell's index in its row."""
    text: str
    """The text as Markdown."""
    shown: str
    """The text after `visible`."""
    header: str
    """The header of the cell's column. In a fact box, it is the cell before."""


class Subjects:
    def __init__(
        self, index: Index, keys: Sequence[Names], mentions: Mentions, checkpoint: Callable[[], None]
    ) -> None:
        self.index = index
        self.keys = keys
        """Each row's key."""
        self.mentions = mentions
        self._checkpoint = checkpoint
        self._rows_with: dict[Name, set[int]] = defaultdict(set)
        for row, key in enumerate(keys):
            for name in key:
                self._rows_with[name].add(row)
        self.rows_of = cache(self._rows_of)
        self.parts = cache(self._parts)
        self.context = list(self._contexts())
        """For each passage, the names that it holds or goes on about."""
        self.passages: dict[int, set[int]] = defaultdict(set)
        """For each row, the passages of which at least a part is about it."""
        for position, passage in enumerate(index.passages):
            if self.context[position] or passage.header in mentions.names:
                for row in self.rows_of(self._names_around(position)):
                    self.passages[row].add(position)

    def names_in(self, position: int | None) -> Names:
        return self.mentions.names.get(position, NO_NAMES)

    def naming(self, row: int) -> set[int]:
        """Return the passages that give all of a row's key, or enough of it to tell the row from others."""
        return {at for at in self.passages[row] if self._identifies(self._names_around(at), row)}

    def headings(self, row: int) -> set[int]:
        """Return the headings above the row's name. The heading `England` gives its list's country."""
        found: set[int] = set()
        for position in self.passages[row]:
            if self.names_in(position).isdisjoint(self.keys[row]):
                continue
            above = self.index.passages[position].parent
            while above is not None and above not in found:
                found.add(above)
                above = self.index.passages[above].parent
        return found

    def rivals(self, row: int, position: int) -> list[Name]:
        """Return the other rows' names in the passage, in those columns where it has this row's too."""
        named = self.names_in(position)
        ours = named & self.keys[row]
        columns = {name.column for name in ours}
        return [name for name in named - ours if name.column in columns]

    def cells_about(self, row: int, position: int) -> list[Part]:
        """Return the passage's cells, except those under a header that names another entity or year."""
        in_header = self.names_in(self.index.passages[position].header)
        if not in_header:
            return self.parts(position)
        parts = []
        for part in self.parts(position):
            above = frozenset(name for name in in_header if self.mentions.is_in(name, part.header))
            names = _nearest(longest(above, part.header), self.context[position])
            if row in self.rows_of(_nearest(self.names_in(position), names)):
                parts.append(part)
        return parts

    def texts_about(self, row: int, position: int) -> list[str]:
        """Return the cells or the words of a passage that are about the row."""
        rivals = self.rivals(row, position)
        # One other name may be the value itself, as in `Arle flows into the Brenn`. A table row may have two.
        allowed = 2 if self.index.passages[position].kind == "row" else 1
        if len(rivals) <= allowed:
            return [part.text for part in self.cells_about(row, position)]
        return self._up_to_next_name(row, position, min(name.column for name in rivals))

    def _up_to_next_name(self, row: int, position: int, column: int) -> list[str]:
        """Return `Brenn (17 km) and ` for Brenn's row in `Arle (41 km), Brenn (17 km) and Dun (9 km)`."""
        text = self.index.texts[position]
        spans = [span for span in self.mentions.spans(position, text) if span.name.column == column]
        bounds = [0, *(span.start for span in spans[1:]), len(text)]
        ours = [number for number, span in enumerate(spans) if span.name in self.keys[row]]
        return [text[bounds[number] : bounds[number + 1]] for number in ours] or [text]

    def _parts(self, position: int) -> list[Part]:
        passage = self.index.passages[position]
        if passage.kind != "row":
            return [Part(0, passage.text, self.index.texts[position], "")]
        cells = cells_of(passage)
        headers = [] if passage.header is None else cells_of(self.index.passages[passage.header])
        if len(headers) != len(cells):
            headers = [""] * len(cells)
        # A fact box has no header, though Markdown makes one of its first row, such as `| Opened | 5 May |`.
        if len(cells) == 2 and (not headers[1].strip() or _IS_FACT.match(headers[1])):
            headers = ["", cells[0]]
        return [Part(place, cell, visible(cell), headers[place]) for place, cell in enumerate(cells)]

    def _names_around(self, position: int) -> Names:
        above = self.mentions.names.get(self.index.passages[position].header)
        return self.context[position] | above if above else self.context[position]

    def _rows_of(self, names: Names) -> set[int]:
        """Return the rows that the names identify."""
        self._checkpoint()
        rows = set[int]().union(*(self._rows_with[name] for name in names))
        columns = {name.column for name in names}
        return {row for row in rows if self._identifies(names, row) or self._lacks_time(names, columns, row)}

    def _lacks_time(self, names: Names, columns: set[int], row: int) -> bool:
        """Return whether only the row's year is not named. Such a page is about its entity in every year."""
        for name in self.keys[row]:
            if name in self.mentions.times:
                if name.column in columns:
                    return False
            elif name not in names:
                return False
        return True

    def _identifies(self, names: Names, row: int) -> bool:
        found = self.keys[row] & names
        if found == self.keys[row]:
            return True
        return len(set.intersection(*(self._rows_with[name] for name in found))) == 1

    def _contexts(self) -> Iterator[Names]:
        passages = self.index.passages
        under_heading: dict[int | None, Names] = {}
        carried = NO_NAMES
        named_at = 0
        is_title = False
        for position, passage in enumerate(passages):
            if position % 1_000 == 0:
                self._checkpoint()
            named = self.mentions.names.get(position, NO_NAMES)
            outer = under_heading.get(passage.parent, NO_NAMES)
            if carried and not _goes_on(passages[named_at], passage, position - named_at if is_title else 0):
                carried = NO_NAMES
            context = _nearest(named, outer | carried) if named or carried else outer
            if passage.kind == "heading":
                under_heading[position] = context
            elif passage.kind == "row" and named:
                cells = cells_of(passage)
                # In a fact box, `| Successor | Brenn |` is still about the page's subject.
                if len(cells) == 2 and not any(self.mentions.is_in(name, cells[0]) for name in named):
                    context |= outer
            elif named:
                carried = _nearest(named, carried)
                named_at = position
                is_title = len(spaced(passage.text)) < 1.5 * sum(len(name.phrase) for name in named) + 8
            yield context


def _goes_on(first: Passage, passage: Passage, lines_under_title: int) -> bool:
    """Return whether a passage is still about what `first` named."""
    if passage.block == first.block:
        return True
    if not 0 < lines_under_title <= _LINES_UNDER_A_NAME or passage.kind == "heading":
        return False
    are_items = passage.kind == "item" and first.kind == "item"
    if are_items and first.text[0].isdigit() == passage.text[0].isdigit():
        return False
    return passage.url == first.url and passage.parent == first.parent


def _nearest(near: Names, far: Names) -> Names:
    """Return the near names, and the far names of the key's other columns."""
    if not near or not far:
        return near or far
    columns = {name.column for name in near}
    return near.union(name for name in far if name.column not in columns)
