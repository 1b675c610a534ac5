"""The outcome of grading, as data: a diff of the answer against the gold."""

import json
from dataclasses import dataclass
from typing import Literal, NamedTuple

CellType = Literal["number", "date", "url", "name", "enum", "text"]

Verdict = Literal["right", "wrong", "blank", "absent"]
"""`blank` is a wrong cell that gives no value: empty or, except under `ko`, a marker such as `N/A`.
`absent` is a gold cell that no count includes."""

ErrorClass = Literal["different_entity", "wrong_region", "wrong_value", "category_mismatch"]


class Cell(NamedTuple):
    """One cell of a matched row."""

    answer: str
    gold: str
    verdict: Verdict
    by: Literal["rule", "judge"]
    why: str
    """A few words, such as `within 5%`."""
    second_pass: ErrorClass | Literal["rescued", "unclassified"] | None = None
    """What the second pass made of the cell, if it judged it again. `verdict` stays the strict one."""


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

    def to_json(self) -> str:
        return json.dumps(vars(self), ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "Grade":
        fields = json.loads(text)
        fields["matched"] = [[Cell(*cell) for cell in row] for row in fields["matched"]]
        return cls(**fields)
