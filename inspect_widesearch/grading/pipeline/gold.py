"""Reads a gold table under one set of cell rules: its columns, its distinct rows and its keys."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import NamedTuple

from inspect_widesearch._util.text import remove_thousands_separators
from inspect_widesearch.grading.normalization.citations import without_named_source
from inspect_widesearch.grading.normalization.lists import rivals
from inspect_widesearch.grading.normalization.magnitudes import header_scale
from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.normalization.ranks import holds_ranks
from inspect_widesearch.grading.normalization.text import (
    exact_form,
    fold,
    letters,
    without_asides,
)
from inspect_widesearch.grading.normalization.units import Units, noted_measure
from inspect_widesearch.grading.normalization.urls import is_url
from inspect_widesearch.grading.problem import Column, Problem
from inspect_widesearch.grading.result import CellType, Verdict

Key = tuple[str, ...]


class GoldColumn(NamedTuple):
    """A column, with what is known of it before any cell is compared."""

    column: Column
    type: CellType
    is_key: bool
    holds_urls: bool
    """Whether the column is one of URLs, by its type or because every gold cell is one."""
    scale: Decimal | None
    """This is the magnitude in the gold's header, such as 1,000,000 for `Sales (millions)`."""
    units: Units
    """This is the unit in the gold's header, as in `Height (m)`."""
    ranks: bool
    """Whether `T-3` in this column is a shared third place."""
    exact: bool
    """Whether the problem's gold is exact. See `Problem.has_exact_gold`."""

    def texts(self, answer: str, gold: str) -> tuple[str, str]:
        """Return both cells without markup. A link becomes its URL if the gold is a URL, and otherwise its
        text.
        """
        theirs = clean(gold, self.holds_urls)
        as_urls = self.holds_urls or is_url(theirs)
        if answer == gold:
            return theirs, theirs
        if answer.endswith((")", "）")) and not as_urls:
            uncited = without_named_source(answer)
            answer = uncited if exact_form(clean(uncited)) == exact_form(theirs) else answer
        return clean(answer, as_urls), theirs


class Ruling(NamedTuple):
    """What a rule decided about one cell."""

    verdict: Verdict | None
    """The verdict is None if the judge must decide."""
    why: str


AlikeKeys = Callable[
    [Sequence[GoldColumn], Sequence[Sequence[str]]], Callable[[Sequence[str]], dict[int, float]]
]
"""Such a function takes the key columns and some gold keys, and returns another function. That one maps an
answer's key to {index of a gold key: likeness} for the gold keys that are like it.
"""


@dataclass(frozen=True)
class CellRules:
    """The functions by which one rule set differs from another. They take cleaned text."""

    types: Callable[[Problem], list[CellType]]
    is_absent: Callable[[str], bool]
    form: Callable[[str, GoldColumn], str]
    """This returns a cell's canonical form. Two cells with one form are the same value, written differently.
    """
    compare: Callable[[str | None, str, GoldColumn, str], Ruling]
    """This takes the answer (None if its column is missing), the gold, the column and the answer's header."""
    second_criterion: str
    """The second pass gives the judge this criterion, with the column's label in place of `{label}`."""
    alike: AlikeKeys | None = None
    """This pairs the keys that are not equal. Without it, the judge aligns them, and the column names too."""


class KeyedRow(NamedTuple):
    cells: Sequence[str | None]
    """The cells are as they were written, one for each gold column. A column that the table lacks has None.
    """
    key: Key
    header: Sequence[str] = ()
    """For a row of the answer, this is the header that the answer wrote over each cell."""

    @property
    def written(self) -> list[str]:
        return [cell or "" for cell in self.cells]


class Gold:
    """A problem's gold table, read once under one set of cell rules."""

    def __init__(self, problem: Problem, rules: CellRules) -> None:
        self.rules = rules
        self.key_indexes = problem.key_indexes
        self.fields = [_gold_column(problem, index, kind) for index, kind in enumerate(rules.types(problem))]
        self._spellings = {k: self._spellings_of(k, problem) for k in self.key_indexes}
        self.rows = self.distinct([KeyedRow(cells, self.key(cells)) for cells in problem.gold])
        self.by_key = group(self.rows)

    def text(self, cells: Sequence[str | None], index: int) -> str:
        return clean(cells[index] or "", self.fields[index].holds_urls)

    def rivals(self, answer: str, gold: str, index: int) -> list[str]:
        """Return the other values that an answer's cell lists beside the gold's, in the column `index`."""
        field = self.fields[index]
        return rivals(answer, gold, self._values[index], field.column.label, field.is_key)

    @cached_property
    def _values(self) -> list[set[str]]:
        return [
            {letters(without_asides(self.text(row.cells, c))) for row in self.rows} - {""}
            for c in range(len(self.fields))
        ]

    def key(self, cells: Sequence[str | None]) -> Key:
        return tuple(self.key_part(self.text(cells, k), k) for k in self.key_indexes)

    def key_part(self, text: str, index: int) -> str:
        """Return the text by which a key cell is matched.

        That is the cell's canonical form. If the gold has several spellings of that form, such as the
        versions `1.1` and `1.10`, the spelling is added so that they stay apart.
        """
        form = self.rules.form(text, self.fields[index])
        gold_spellings = self._spellings[index].get(form, ())
        return f"{form}\0{_spelling(text)}" if len(gold_spellings) > 1 else form

    def distinct(self, rows: list[KeyedRow]) -> list[KeyedRow]:
        """Return the rows without those that repeat an earlier one in every cell."""
        repeats = set()
        for indexes in group(rows).values():
            if len(indexes) > 1:
                first = {self._identity(rows[index]): index for index in reversed(indexes)}
                repeats |= set(indexes) - set(first.values())
        return [row for index, row in enumerate(rows) if index not in repeats]

    def _identity(self, row: KeyedRow) -> tuple[str, ...]:
        return tuple(self.rules.form(self.text(row.cells, c), field) for c, field in enumerate(self.fields))

    def _spellings_of(self, index: int, problem: Problem) -> dict[str, set[str]]:
        spellings = defaultdict(set)
        for text in {self.text(cells, index) for cells in problem.gold}:
            if not self.rules.is_absent(text):
                spellings[self.rules.form(text, self.fields[index])].add(_spelling(text))
        return spellings


@lru_cache(maxsize=256)
def read_gold(problem: Problem, rules: CellRules) -> Gold:
    return Gold(problem, rules)


def group(rows: Sequence[KeyedRow]) -> dict[Key, list[int]]:
    """Return the indexes of the rows that have each key."""
    groups: dict[Key, list[int]] = {}
    for index, row in enumerate(rows):
        groups.setdefault(row.key, []).append(index)
    return groups


def _gold_column(problem: Problem, index: int, kind: CellType) -> GoldColumn:
    column = problem.columns[index]
    label = clean(column.label)
    cells = [clean(row[index]) for row in problem.gold]
    units = noted_measure(label).units
    # Among ranks `44t` is a tied 44th place. Among measurements it is 44 tonnes.
    holds_measurements = kind == "number" and (problem.has_exact_gold or bool(units))
    return GoldColumn(
        column,
        kind,
        is_key=index in problem.key_indexes,
        holds_urls=kind == "url" or all(map(is_url, cells)),
        scale=header_scale(label),
        units=units,
        ranks=not holds_measurements and holds_ranks(column.label, cells),
        exact=problem.has_exact_gold,
    )


def _spelling(text: str) -> str:
    return remove_thousands_separators(fold(text))
