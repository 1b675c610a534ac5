"""Applies a task's errata to its gold, and grades against the result."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from inspect_widesearch.catalog.datasets.gold import DECIMAL_COMMA
from inspect_widesearch.grading import CellErratum, Grade, Judge, answer_form, grade
from inspect_widesearch.grading.problem import Column, Problem, column_name
from inspect_widesearch.scoring.errata.entries import Erratum, key_text

# A spreadsheet may save `2018-11-08` with its day and month in either order, or as a count of days.
_SAVED_DATE = re.compile(r"(?:0?\d|1[0-2])[/.-](?:0?\d|1[0-2])[/.-]\d{2,4}|\d{5}")


class _EntryError(Exception):
    pass


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def nearest(text: str, among: Iterable[str]) -> str:
    """Return a hint that names the closest of `among` to the text, or nothing if none is close."""
    close = difflib.get_close_matches(text, list(among), n=1)
    return f" Did you mean `{close[0]}`?" if close else ""


class GoldWithErrata:
    """A problem's gold with its errata applied. `entries` are keyed by their line numbers.

    An entry that does not fit the gold is listed in `faults`.
    """

    def __init__(self, problem: Problem, entries: Mapping[int, Erratum]) -> None:
        self._problem = problem
        self._gold = [list(row) for row in problem.gold]
        # This maps (row, column, form of the answer) to the first line about it, and to its erratum.
        self._cell_errata: dict[tuple[int, int, str | None], tuple[int, CellErratum]] = {}
        self._dropped: dict[int, str] = {}
        self._by_key: dict[str, set[int]] = {}
        if entries:
            for r, row in enumerate(problem.gold):
                self._by_key.setdefault(_key_form(self._key(row)), set()).add(r)
        self.faults: list[tuple[int, str]] = []
        # Replacements go first, so that other entries may name a cell as it was or as it has become.
        for number, entry in sorted(entries.items(), key=lambda pair: pair[1].action != "replace"):
            if entry.action == "drop_task":
                continue
            try:
                for r in self._rows(entry):
                    self._enter(number, entry, r)
            except _EntryError as error:
                self.faults.append((number, str(error)))

    def result(self) -> tuple[Problem, list[CellErratum], list[str]]:
        """Return the problem with its new gold, the errata for cells, and a note on each dropped row."""
        kept = [r for r in range(len(self._gold)) if r not in self._dropped]
        new_index = {r: n for n, r in enumerate(kept)}
        errata = [erratum for _, erratum in self._cell_errata.values() if erratum.row in new_index]
        dropped = [(self._key(self._problem.gold[r]), why) for r, why in self._dropped.items()]
        return (
            replace(self._problem, gold=tuple(tuple(self._gold[r]) for r in kept)),
            [erratum._replace(row=new_index[erratum.row]) for erratum in errata],
            [f"The errata drop the gold row {key!r}: {why}" for key, why in dropped],
        )

    def _rows(self, entry: Erratum) -> list[int]:
        """Return the indexes of the gold rows that an entry is about."""
        rows = sorted(self._by_key.get(_key_form(entry.key), ()) if entry.key else range(len(self._gold)))
        if not rows:
            labels = self._key([column.label for column in self._problem.columns])
            hint = self._unless_sealed(nearest(entry.key, map(self._key, self._problem.gold)))
            raise _EntryError(
                f"{entry.task} has no row whose key ({labels}) is `{entry.key}`.{hint} "
                "Bring the entry up to date, or delete it."
            )
        if not entry.column:
            return rows
        c = self._column(entry)
        # `replace` must name the dataset's own text, or else the order of two replacements would matter.
        tables: list[Sequence[Sequence[str]]] = [self._problem.gold]
        if entry.action != "replace":
            tables.append(self._gold)
        for gold in tables:
            if fitting := [r for r in rows if tidy(gold[r][c]) == entry.gold]:
                return fitting
        now = [tidy(self._problem.gold[r][c]) for r in rows]
        hint = self._unless_sealed(f" It has `{now[0]}`." if entry.key else nearest(entry.gold, now))
        for_key = f" for `{entry.key}`" if entry.key else ""
        raise _EntryError(
            f"the gold of {entry.task} does not have `{entry.gold}` under {entry.column}"
            f"{for_key}.{hint} Bring the entry up to date, or delete it."
        )

    def _column(self, entry: Erratum) -> int:
        names = [column_name(tidy(column.label)) for column in self._problem.columns]
        if column_name(entry.column) not in names:
            labels = ", ".join(tidy(column.label) for column in self._problem.columns)
            raise _EntryError(f"{entry.task} has no column `{entry.column}`. Choose from: {labels}.")
        return names.index(column_name(entry.column))

    def _enter(self, number: int, entry: Erratum, r: int) -> None:
        """Apply the entry from line `number` to the gold row `r`."""
        if entry.action == "drop_row":
            self._dropped[r] = entry.reason
            if len(self._dropped) == len(self._gold):
                raise _EntryError(f"this drops the last row of {entry.task}. Write drop_task instead.")
            return
        c = self._column(entry)
        column = self._problem.columns[c]
        answer = None if entry.action == "replace" else entry.value
        form = None if answer is None else answer_form(answer, column)
        erratum = CellErratum(r, c, entry.reason, answer, entry.action != "reject")
        first, earlier = self._cell_errata.setdefault((r, c, form), (number, erratum))
        replaced_otherwise = answer is None and first != number and self._gold[r][c] != entry.value
        if earlier.right != erratum.right or replaced_otherwise:
            raise _EntryError(f"this contradicts the entry on line {first}. Delete one of the two.")
        if fault := value_fault(entry.action, entry.value, self._gold[r][c], column):
            raise _EntryError(fault)
        if answer is None:
            self._gold[r][c] = entry.value
            self._by_key.setdefault(_key_form(self._key(self._gold[r])), set()).add(r)

    def _key(self, row: Sequence[str]) -> str:
        return key_text(row[k] for k in self._problem.key_indexes)

    def _unless_sealed(self, hint: str) -> str:
        return "" if self._problem.canary else hint


def value_fault(action: str, value: str, gold: str, column: Column) -> str | None:
    """Return why an entry cannot take this action with `value` on a cell that holds `gold`, or None if it
    can.

    Code that drafts entries calls this first, so that it suggests none that would be refused.
    """
    # Entries are compared without markup, so one that rejected `[Arle](https://…)` would reject `Arle` too.
    if action == "reject" and answer_form(value, column) == answer_form(gold, column):
        return f"`{value}` is the gold itself. If that is wrong, write replace."
    if action == "replace" and column.metric == "number_near" and DECIMAL_COMMA.fullmatch(value):
        return f"`{value}` seems to have a decimal comma. Write a decimal point."
    if action == "replace" and column.metric == "date_near" and _SAVED_DATE.fullmatch(value):
        return (
            f"`{value}` could be more than one date. Write it as '2018-11-08, with the apostrophe, so that "
            "a spreadsheet leaves it alone."
        )
    return None


def _key_form(key: str) -> str:
    return tidy(key).casefold().replace(" ", "")


async def grade_with_errata(
    problem: Problem, answer: str, judge: Judge | None, entries: Sequence[Erratum], rules: str, semantic: bool
) -> Grade:
    """Grade an answer under the problem's own errata, which `Errata.of` gives."""
    fitted, cell_errata, notes = GoldWithErrata(problem, dict(enumerate(entries))).result()
    result = await grade(fitted, answer, judge, rules=rules, semantic=semantic, errata=cell_errata)
    return replace(result, notes=[*result.notes, *notes])
