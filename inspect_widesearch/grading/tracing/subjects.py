"""Decides which rows of the table each passage is about.

A passage is about the keys that it names. Where it names none, it goes on about what came just before it, and
about what its headings name. Each column of a key is settled alone, so that a heading may give the country
and a table's row the year.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from inspect_widesearch.grading.tracing.index import Index
from inspect_widesearch.grading.tracing.keys import Name
from inspect_widesearch.grading.tracing.passages import Passage, cells_of
from inspect_widesearch.grading.tracing.values import Day, Value, Words
from inspect_widesearch.grading.tracing.words import spaced, visible

_LINES_UNDER_A_NAME = 12
"""A name alone on its line is read as a heading for this many passages."""

_FIRST_NUMBER = re.compile(r"[\s#=]*+0?(\d{1,3})(?:st|nd|rd|th)?(?![\w%]|[.,:/-]\d)")

Names = frozenset[Name]
_NONE: Names = frozenset()


class Subjects:
    def __init__(
        self,
        index: Index,
        keys: Sequence[Names],
        spellings: dict[Name, list[Value]],
        checkpoint: Callable[[], None],
    ) -> None:
        """`keys` has each row's key, and `spellings` the forms in which a page may write them."""
        self._index, self._keys, self._spellings = index, keys, spellings
        self._checkpoint = checkpoint
        self._rows_with: dict[Name, set[int]] = defaultdict(set)
        for row, key in enumerate(keys):
            for name in key:
                self._rows_with[name].add(row)
        self._rows: dict[Names, set[int]] = {}
        self.mentions = {name: self._mentions(name) for name in spellings}
        """The passages that hold each name."""
        self._named = self._names_by_passage()
        self._starts = cache(self._starts_in)
        self._context = list(self._contexts())
        self.passages: dict[int, set[int]] = defaultdict(set)
        """For each row, the passages of which at least a part is about it."""
        for position, passage in enumerate(index.passages):
            if self._context[position] or passage.header in self._named:
                for row in self._rows_of(self._names_around(position)):
                    self.passages[row].add(position)

    def naming(self, row: int) -> set[int]:
        """The passages at which a row's key is known: all of it, or enough to tell it from the others."""
        return {p for p in self.passages[row] if self._identifies(self._names_around(p), row)}

    def headings(self, row: int) -> set[int]:
        """Those above the passages that name the row. A list under `England` gives each member's country."""
        found, passages = set[int](), self._index.passages
        for position in self.passages[row] & self._named.keys():
            above = passages[position].parent if self._named[position] & self._keys[row] else None
            while above is not None and above not in found:
                found.add(above)
                above = passages[above].parent
        return found

    def parts_about(self, row: int, position: int) -> Iterator[tuple[str, str]]:
        """The cells or the words of a passage that are about the row, each with its column's header."""
        passage, named = self._index.passages[position], self._named.get(position, _NONE)
        ours = named & self._keys[row]
        others = [name for name in named - ours if any(name.column == own.column for own in ours)]
        if len(others) > (2 if passage.kind == "row" else 0):
            yield from ((part, "") for part in self._between(self._index.texts[position], ours, others))
        elif not (above := self._named.get(passage.header)):
            yield from cells_with_headers(self._index, passage)
        else:
            # A table may have a column for each year, or for each thing.
            for cell, header in cells_with_headers(self._index, passage):
                names = frozenset(name for name in above if self._is_in(name, header))
                if row in self._rows_of(
                    _over(named, _over(_longest(names, header), self._context[position]))
                ):
                    yield cell, header

    def _between(self, text: str, ours: Names, others: list[Name]) -> Iterator[str]:
        """In `Arle (41 km), Brenn (17 km) and Dun (9 km)`, the text from the row's name to the next name."""
        names = [name for name in ours if name.column == others[0].column]
        starts = sorted(
            (start, name in ours) for name in (*names, *others) for start in self._starts(name, text)
        )
        if not any(is_ours for _, is_ours in starts):
            yield text
        for n, (start, is_ours) in enumerate(starts):
            if is_ours:
                # With only one other name, that may be the value itself, as in `Arle flows into the Brenn`.
                end = starts[n + 1][0] if starts[n + 1 :] and len(others) > 1 else len(text)
                yield text[start if n and len(others) > 1 else 0 : end]

    def _starts_in(self, name: Name, text: str) -> set[int]:
        forms = [value.phrase.split() for value in self._spellings[name] if isinstance(value, Words)]
        pattern = "|".join(r"\W*".join(map(re.escape, words)) for words in forms) or "(?!)"
        return {found.start() for found in re.finditer(rf"(?<![a-z\d])(?:{pattern})(?![a-z\d])", text, re.I)}

    def _names_around(self, position: int) -> Names:
        above = self._named.get(self._index.passages[position].header)
        return self._context[position] | above if above else self._context[position]

    def _rows_of(self, names: Names) -> set[int]:
        """Those that the names identify. A page that gives no year is about its thing in every year."""
        if names not in self._rows:
            self._checkpoint()
            columns = {name.column for name in names}
            self._rows[names] = {
                row
                for row in set().union(*(self._rows_with[name] for name in names))
                if self._identifies(names, row)
                or all(
                    self._is_time(name) == (name not in names)
                    and (name in names or name.column not in columns)
                    for name in self._keys[row]
                )
            }
        return self._rows[names]

    def _identifies(self, names: Names, row: int) -> bool:
        found = self._keys[row] & names
        return (
            found == self._keys[row] or len(set.intersection(*(self._rows_with[name] for name in found))) == 1
        )

    def _is_time(self, name: Name) -> bool:
        return bool(re.fullmatch(r" [12]\d{3} ", name.phrase)) or any(
            isinstance(v, Day) for v in self._spellings[name]
        )

    def _mentions(self, name: Name) -> set[int]:
        self._checkpoint()
        index, values = (
            self._index,
            [*self._spellings[name], *([Words(f" {name.rank} "), Words(name.phrase)] if name.rank else [])],
        )
        candidates = frozenset[int]().union(*(value.candidates(index, near=False) for value in values))
        return {p for p in candidates if any(self._is_in(name, cell) for cell in cells_of(index.passages[p]))}

    def _is_in(self, name: Name, text: str) -> bool:
        if name.rank and (first := _FIRST_NUMBER.match(visible(text))) and first[1] == name.rank:
            return True
        # `Ryzen 5 2600H` is not `Ryzen 5 2600`.
        if name.last_number and name.last_number in text and not name.ends_in(text):
            return False
        # In a short text, such as a title, the words of a name may stand in any order.
        is_short = not name.rank and len(text) < 2 * len(name.phrase) + 30
        return any(v.is_in(text, "", "", is_short and isinstance(v, Words)) for v in self._spellings[name])

    def _names_by_passage(self) -> dict[int | None, Names]:
        found: dict[int, set[Name]] = defaultdict(set)
        for name, positions in self.mentions.items():
            for position in positions:
                found[position].add(name)
        return {p: _longest(frozenset(names), self._index.passages[p].text) for p, names in found.items()}

    def _contexts(self) -> Iterator[Names]:
        passages, under = self._index.passages, dict[int | None, Names]()
        carried, since, is_title = _NONE, 0, False
        for position, passage in enumerate(passages):
            named, outer = self._named.get(position, _NONE), under.get(passage.parent, _NONE)
            if carried and not _goes_on(passages[since], passage, is_title and position - since):
                carried = _NONE
            context = _over(named, outer | carried) if named or carried else outer
            if passage.kind == "heading":
                under[position] = context
            elif passage.kind == "row" and named and len(cells := cells_of(passage)) == 2:
                # In a fact box, `| Successor | Brenn |` is still about the page's subject.
                context |= _NONE if any(self._is_in(name, cells[0]) for name in named) else outer
            elif passage.kind != "row" and named:
                carried, since = _over(named, carried), position
                is_title = len(spaced(passage.text)) < 1.5 * sum(len(name.phrase) for name in named) + 8
            yield context


def cells_with_headers(index: Index, passage: Passage) -> Iterator[tuple[str, str]]:
    cells = cells_of(passage)
    headers = [] if passage.header is None else cells_of(index.passages[passage.header])
    if len(headers) != len(cells):
        headers = [""] * len(cells)
    # A fact box names a value's unit in the cell before it.
    return zip(cells, ["", cells[0]] if len(cells) == 2 and not headers[1].strip() else headers, strict=True)


def _goes_on(first: Passage, passage: Passage, lines_under_title: int) -> bool:
    """Whether a passage is still about what `first` named."""
    if passage.block == first.block:
        return True
    is_next_item = (
        passage.kind == first.kind == "item" and first.text[0].isdigit() == passage.text[0].isdigit()
    )
    same_section = (passage.address, passage.parent) == (
        first.address,
        first.parent,
    ) and passage.kind != "heading"
    return same_section and not is_next_item and 0 < lines_under_title <= _LINES_UNDER_A_NAME


def _over(near: Names, far: Names) -> Names:
    """The near names, and the far ones of the key's other columns."""
    if not near or not far:
        return near or far
    columns = {name.column for name in near}
    return near.union(name for name in far if name.column not in columns)


def _longest(names: Names, text: str) -> Names:
    """`West Virginia` does not name Virginia."""
    if len(names) < 2 or len(names) > 50:
        return names
    words = spaced(text)
    return frozenset(
        name
        for name in names
        if not (
            longer := [o for o in names if o.column == name.column and o != name and name.phrase in o.phrase]
        )
        or words.count(name.phrase) > sum(words.count(other.phrase) for other in longer)
    )
