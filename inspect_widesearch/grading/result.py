"""The outcome of grading, as data: a diff of the answer against the gold."""

import json
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

CellType = Literal["number", "date", "url", "name", "enum", "text"]

Verdict = Literal["right", "wrong", "blank", "absent"]
"""`blank` is a wrong cell that gives no value: empty or, except under `ko`, a marker such as `N/A`.
`absent` is a gold cell that no count includes."""

ErrorClass = Literal["different_entity", "wrong_region", "wrong_value", "category_mismatch"]

ZeroCause = Literal[
    "no_table", "unreadable", "columns_differ", "too_large", "wrong_entity", "no_rows", "no_key_matched"
]
"""Why no row was matched. Only with `no_rows` and `no_key_matched` was a table read and compared."""


class Cell(NamedTuple):
    """One cell of a matched row."""

    answer: str
    """As written. In a key cell, the answer's own key, even if it was joined to a gold key that differs."""
    gold: str
    verdict: Verdict
    by: Literal["rule", "judge", "errata"]
    why: str
    """A few words, such as `within 5%`, or a correction's reason."""
    second_pass: ErrorClass | Literal["rescued", "unclassified"] | None = None
    """What the second pass made of the cell, if it judged it again. `verdict` stays the strict one."""


class CorrectedCell(NamedTuple):
    """A cell whose gold a user replaced, or whose verdict a user gave."""

    part: Literal["matched", "missing"]
    row: int
    """An index into that list of the grade."""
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
    """Indexes into `columns`."""
    matched: list[list[Cell]]
    missing: list[list[str]]
    """Gold rows that no answer row matched."""
    extra: list[list[str]]
    """Answer rows that matched no gold row."""
    answer_rows: int
    """The denominator of row precision."""
    gold_rows: int
    """The denominator of row recall: the size of the set."""

    cause: ZeroCause | None = None
    """Set if no row was matched, except in a grade from a version 1 log. `notes[0]` says it in words."""
    header: list[str] = field(default_factory=list)
    """Of a table that was found but not compared, the column names as the answer wrote them."""
    marks: list[CorrectedCell] = field(default_factory=list)
    asked: dict[tuple[int, int], tuple[str, str]] = field(default_factory=dict, compare=False, repr=False)
    """By (row of `matched`, column), the (answer, gold) that the judge saw of that cell. It is not stored."""

    def joined(self) -> list[list[int]]:
        """For each gold row that was found, its answer rows as indexes into `matched`, the best first.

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
