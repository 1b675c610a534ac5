"""Finds where the pages name the table's keys."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from inspect_widesearch.grading.normalization.dates import Date, read_dates
from inspect_widesearch.grading.tracing.columns import read_label
from inspect_widesearch.grading.tracing.figures import years_in
from inspect_widesearch.grading.tracing.index import Index
from inspect_widesearch.grading.tracing.keys import Name
from inspect_widesearch.grading.tracing.passages import Passage, cells_of
from inspect_widesearch.grading.tracing.values import Day, Value, Words
from inspect_widesearch.grading.tracing.words import locate_words, spaced, visible

Names = frozenset[Name]
NO_NAMES: Names = frozenset()

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\\.?"
_DAY_WITHOUT_YEAR = re.compile(rf" *+(?:{_MONTH} \d\d?|\d\d? {_MONTH}) *+")
_FIRST_NUMBER = re.compile(r"[\s#=]*+0?(\d{1,3})(?:st|nd|rd|th)?(?![\w%]|[.,:/-]\d)")


class Span(NamedTuple):
    """The place of a name in a text."""

    start: int
    end: int
    name: Name


class Mentions:
    def __init__(
        self,
        index: Index,
        spellings: dict[Name, list[Value]],
        columns: Sequence[str],
        checkpoint: Callable[[], None],
    ) -> None:
        self._index = index
        self._spellings = spellings
        self._columns = columns
        self._checkpoint = checkpoint
        self.cells: dict[Name, dict[int, list[int]]] = {}
        """For each name, the passages that hold it, each with the indexes of the cells that do."""
        found: dict[int, set[Name]] = defaultdict(set)
        for name in spellings:
            checkpoint()
            self.cells[name] = self._find(name)
            for position in self.cells[name]:
                found[position].add(name)
        self.names: dict[int | None, Names] = {}
        """The names in each passage that has any."""
        for position, names in found.items():
            if len(names) > 10:
                checkpoint()
            self.names[position] = longest(frozenset(names), index.passages[position].text)
        self.times = frozenset(filter(self._is_time, spellings))
        """The names that are years or dates."""
        self.spans = cache(self._spans)

    def is_in(self, name: Name, text: str) -> bool:
        """Return whether a cell or a sentence holds the name."""
        if name.rank and _leading_number(text) == name.rank:
            return True
        return self._is_spelled_in(name, text)

    def _is_spelled_in(self, name: Name, text: str) -> bool:
        # `Ryzen 5 2600H` is not `Ryzen 5 2600`.
        if name.last_number and name.last_number in text and not name.ends_in(text):
            return False
        # In a short text, such as a title, the words of a name may stand in any order.
        is_short = not name.rank and len(text) < 2 * len(name.phrase) + 30
        for form in self._spellings[name]:
            if form.is_in(text, "", "", is_short and isinstance(form, Words)):
                return True
        return False

    def _find(self, name: Name) -> dict[int, list[int]]:
        forms = list(self._spellings[name])
        if name.rank:
            forms += [Words(f" {name.rank} "), Words(name.phrase)]
        found = {}
        for position in frozenset[int]().union(*(form.candidates(self._index, False) for form in forms)):
            if position % 100 == 0:
                self._checkpoint()
            passage = self._index.passages[position]
            cells = [
                place
                for place, cell in enumerate(cells_of(passage))
                if self._is_spelled_in(name, cell)
                or (name.rank and self._is_rank(name, passage, place, cell))
            ]
            if cells:
                found[position] = cells
        for form in forms:
            if isinstance(form, Day):
                for position, place in self._dated_cells.get(form.date, ()):
                    found.setdefault(position, [place])
        return found

    @cached_property
    def _dated_cells(self) -> dict[Date, list[tuple[int, int]]]:
        """The table cells such as `May 12` whose year stands above them, each as its position and place."""
        found = defaultdict(list)
        for position, passage in enumerate(self._index.passages):
            if passage.kind != "row":
                continue
            for place, cell in enumerate(cells_of(passage)[:2]):
                year = self._year_above(passage) if _DAY_WITHOUT_YEAR.fullmatch(cell) else None
                if year:
                    for date in read_dates(f"{cell.strip()} {year}"):
                        found[date].append((position, place))
        return found

    def _year_above(self, passage: Passage) -> int | None:
        """Return the year in the table's header or the nearest heading with any, unless it has several."""
        above = passage.parent if passage.header is None else passage.header
        while above is not None:
            years = years_in(self._index.texts[above])
            if years:
                return years.pop() if len(years) == 1 else None
            above = self._index.passages[above].parent
        return None

    def _is_rank(self, name: Name, passage: Passage, place: int, cell: str) -> bool:
        """Return whether a bare number is the key. Late in a row, only its column's header can say so."""
        if _leading_number(cell) != name.rank:
            return False
        if place < 2:
            return True
        headers = [] if passage.header is None else cells_of(self._index.passages[passage.header])
        if place >= len(headers):
            return False
        header = read_label(headers[place])
        return header.is_rank or bool(header.topic & read_label(self._columns[name.column]).topic)

    def _is_time(self, name: Name) -> bool:
        is_year = bool(re.fullmatch(r" [12]\d{3} ", name.phrase))
        return is_year or any(isinstance(form, Day) for form in self._spellings[name])

    def _spans(self, position: int, text: str) -> list[Span]:
        """Return where the passage's names stand in one of its cells, which has been through `visible`."""
        names = self.names.get(position, NO_NAMES)
        if not names:
            return []
        words = locate_words(text)
        plain = [word[0] for word in words]
        places = defaultdict(list)
        for place, word in enumerate(plain):
            places[word].append(place)
        found = []
        for name in names:
            for form in self._spellings[name]:
                if not isinstance(form, Words):
                    continue
                wanted = form.phrase.split()
                for first in places[wanted[0]]:
                    if plain[first : first + len(wanted)] == wanted:
                        found.append(Span(words[first].start(), words[first + len(wanted) - 1].end(), name))
        spans: list[Span] = []
        ends: dict[int, int] = {}
        # Of `West Virginia` and the `Virginia` inside it, only the first is kept.
        for span in sorted(found, key=lambda span: (span.start, -span.end, span.name)):
            if span.start >= ends.get(span.name.column, 0):
                spans.append(span)
                ends[span.name.column] = span.end
        return spans


def _leading_number(text: str) -> str | None:
    found = _FIRST_NUMBER.match(visible(text))
    return found[1] if found else None


def longest(names: Names, text: str) -> Names:
    """Return the names without those that only stand inside a longer one, as Virginia in `West Virginia`."""
    if len(names) < 2:
        return names
    words = spaced(text)
    phrases = "".join(name.phrase for name in names)
    kept = set(names)
    for name in names:
        if phrases.count(name.phrase) > 1:
            others = (other for other in names if other.column == name.column and other != name)
            longer = [other.phrase for other in others if name.phrase in other.phrase]
            if longer and words.count(name.phrase) <= sum(map(words.count, longer)):
                kept.remove(name)
    return frozenset(kept)
