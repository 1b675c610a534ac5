"""Applies errata to single cells: answers that a user declares right or wrong, over rule and judge."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.normalization.text import fold
from inspect_widesearch.grading.problem import Column, Problem
from inspect_widesearch.grading.result import CorrectedCell, Grade, Verdict

_Cells = Sequence[str | None]


class CellErratum(NamedTuple):
    """Accepts or rejects one answer for the cell `Problem.gold[row][column]`."""

    row: int
    column: int
    reason: str
    answer: str | None = None
    """The answer is compared without case, spaces or markup.

    None gives no verdict, and only marks the cell as one whose gold was replaced.
    """
    right: bool = True


def answer_form(answer: str, column: Column) -> str:
    """Return the form in which an erratum compares answers. One about `Arle` also covers `**arle**`."""
    return fold(clean(answer, column.metric == "url_match"))


class CellErrata:
    """One problem's errata for single cells.

    Errata for key cells act while rows are joined. The others act once the cells have their verdicts.
    """

    def __init__(self, problem: Problem, entries: Sequence[CellErratum]) -> None:
        self._problem = problem
        self._entries = entries
        self._keys = problem.key_indexes
        self._of_keys = [e for e in entries if e.column in self._keys and e.answer is not None]

    def accepted_keys(self, answer: _Cells) -> dict[int, int]:
        """Map each key column in which an erratum accepts this row's cell to the index of the gold row."""
        accepted = [e for e in self._of_keys if e.right and self._is_about(e, answer[e.column])]
        return {
            entry.column: entry.row
            for entry in accepted
            if all(self._may_be(answer[k], entry.row, k) for k in self._keys if k != entry.column)
        }

    def bars(self, answer: _Cells, gold: _Cells) -> bool:
        """Return whether an erratum rejects a key cell of the answer's row for this gold row."""
        return any(
            not entry.right and self._is_in(entry, gold) and self._is_about(entry, answer[entry.column])
            for entry in self._of_keys
        )

    def apply(self, grade: Grade) -> Grade:
        """Return the grade with the errata's verdicts and marks. Its metrics are not touched."""
        if not self._entries:
            return grade
        matched = [list(row) for row in grade.matched]
        asked = dict(grade.asked)
        marks = []
        for r, entry in self._found([[cell.gold for cell in row] for row in matched]):
            cell = matched[r][entry.column]
            if entry.answer is not None:
                if not self._is_about(entry, cell.answer):
                    continue
                if_rejected: Verdict = "blank" if cell.verdict == "blank" else "wrong"
                verdict: Verdict = "right" if entry.right else if_rejected
                matched[r][entry.column] = cell._replace(verdict=verdict, by="errata", why=entry.reason)
                asked.pop((r, entry.column), None)
            marks.append(CorrectedCell("matched", r, entry.column, entry.reason))
        for r, entry in self._found(grade.missing):
            if entry.answer is None or any(self._rejects(entry, row) for row in grade.extra):
                marks.append(CorrectedCell("missing", r, entry.column, entry.reason))
        return replace(grade, matched=matched, asked=asked, marks=marks)

    def _found(self, gold_rows: list[list[str]]) -> Iterator[tuple[int, CellErratum]]:
        for r, row in enumerate(gold_rows):
            yield from ((r, entry) for entry in self._entries if self._is_in(entry, row))

    def _rejects(self, entry: CellErratum, answer: _Cells) -> bool:
        return entry in self._of_keys and not entry.right and self._is_about(entry, answer[entry.column])

    def _is_in(self, entry: CellErratum, gold: _Cells) -> bool:
        """Return whether the erratum is about this gold row."""
        row = self._problem.gold[entry.row]
        return all(gold[c] == row[c] for c in (*self._keys, entry.column))

    def _is_about(self, entry: CellErratum, answer: str | None) -> bool:
        """Return whether the erratum is about this answer."""
        return self._form(answer, entry.column) == self._form(entry.answer, entry.column)

    def _may_be(self, text: str | None, row: int, k: int) -> bool:
        """Return whether an answer's cell in the key column `k` could belong to the gold row `row`.

        It could not if it is another gold row's value. With the key (year, winner), an erratum that accepts a
        spelling for the winner of 2000 does not apply to an answer's row for 2004.
        """
        forms = [self._form(cells[k], k) for cells in self._problem.gold]
        return self._form(text, k) == forms[row] or self._form(text, k) not in forms

    def _form(self, text: str | None, column: int) -> str:
        return answer_form(text or "", self._problem.columns[column])
