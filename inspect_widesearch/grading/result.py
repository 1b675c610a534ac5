"""Defines `Grade`, the outcome of grading: a diff of the answer against the gold, as plain data."""

import json
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

CellType = Literal["number", "date", "url", "name", "enum", "text"]

Verdict = Literal["right", "wrong", "blank", "absent"]
"""A `blank` cell is wrong and gives no value: it is empty or, except under `ko`, a marker such as `N/A`.

An `absent` cell is one for which the gold has no value under `ko`. No count includes it.
"""

ErrorClass = Literal["different_entity", "wrong_region", "wrong_value", "category_mismatch"]

ZeroCause = Literal[
    "no_table", "unreadable", "columns_differ", "too_large", "wrong_entity", "no_rows", "no_key_matched"
]
"""A cause says why no row was matched. Only with `no_rows` and `no_key_matched` was a table compared."""


class Cell(NamedTuple):
    """One cell of a matched row."""

    answer: str
    """This is the answer's cell as it was written, even if it is a key that was joined to a different gold
    key.
    """
    gold: str
    verdict: Verdict
    by: Literal["rule", "judge", "errata"]
    why: str
    """The reason for the verdict is a few words, such as `within 5%`, or else an erratum's reason."""
    second_pass: ErrorClass | Literal["rescued", "unclassified"] | None = None
    """This is what the second pass decided, if it judged the cell again. `verdict` stays the strict one."""


class CorrectedCell(NamedTuple):
    """A cell whose gold an erratum replaced, or whose verdict an erratum gave."""

    part: Literal["matched", "missing"]
    row: int
    """The row is an index into `Grade.matched` or `Grade.missing`, whichever `part` names."""
    column: int
    reason: str


@dataclass(frozen=True)
class Grade:
    """An answer compared with the gold. Every row has one entry for each of `columns`."""

    metrics: dict[str, float]
    notes: list[str]
    parsed: bool
    """Whether a table was read and compared. If not, every gold row is missing and a note says why."""
    columns: list[str]
    types: list[CellType]
    key: list[int]
    """The key columns are given as indexes into `columns`."""
    matched: list[list[Cell]]
    missing: list[list[str]]
    """These are the gold rows that no answer row matched."""
    extra: list[list[str]]
    """These are the answer rows that matched no gold row."""
    answer_rows: int
    """This many rows of the answer count. Row precision divides by it."""
    gold_rows: int
    """This many rows of the gold count. Row recall divides by it."""

    cause: ZeroCause | None = None
    """The cause says why no row was matched, and `notes[0]` says it in words. Version 1 logs have none."""
    header: list[str] = field(default_factory=list)
    """If a table was found but not compared, these are its column names as the answer wrote them."""
    marks: list[CorrectedCell] = field(default_factory=list)
    """These are the cells on which errata acted."""
    asked: dict[tuple[int, int], tuple[str, str]] = field(default_factory=dict, compare=False, repr=False)
    """This maps (row of `matched`, column) to the (answer, gold) that the judge was shown. It is not stored.
    """

    def joined(self) -> list[list[int]]:
        """Return, for each gold row that was found, its answer rows as indexes into `matched`, the best
        first.

        Only under `official` and `deep` can a gold row have several.
        """
        groups: dict[tuple[str, ...], list[int]] = {}
        for index, row in enumerate(self.matched):
            groups.setdefault(tuple(cell.gold for cell in row), []).append(index)
        return [
            sorted(group, key=lambda index: sum(cell.verdict != "right" for cell in self.matched[index]))
            for group in groups.values()
        ]

    def to_json(self) -> str:
        stored = {name: value for name, value in vars(self).items() if name != "asked"}
        return json.dumps(stored, ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "Grade":
        fields = json.loads(text)
        fields["matched"] = [[Cell(*cell) for cell in row] for row in fields["matched"]]
        fields["marks"] = [CorrectedCell(*mark) for mark in fields.get("marks", ())]
        return cls(**fields)
