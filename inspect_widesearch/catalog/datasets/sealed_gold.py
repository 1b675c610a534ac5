"""Reads the object that a sealed record's `answer` decrypts to.

If the object has another shape, the error names the field. No message quotes a cell, since the gold must not
be posted.
"""

from decimal import Decimal
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field

from inspect_widesearch.catalog.datasets.evaluation import ColumnName, Evaluation, pipeline_for
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import Column, column_name

NO_VALUE = "/"


def cell_text(value: object) -> str:
    match value:
        case str():
            return value
        case bool():
            return str(value).lower()
        # Written out, 1e999999999 would take a gigabyte.
        case int() | Decimal() if abs(Decimal(value).adjusted()) < 100:
            return format(Decimal(value), "f")
        case list():
            return ", ".join(cell for cell in map(cell_text, value) if cell != NO_VALUE) or NO_VALUE
        case None:
            return NO_VALUE
    raise ValueError("a cell must be text, a number, true or false, null, or a list of these")


CellText = Annotated[str, BeforeValidator(cell_text)]


class SealedRow(BaseModel):
    name: CellText | None
    """This is the row's value in the first key column."""
    attrs: dict[ColumnName, CellText]


class SealedGold(BaseModel):
    columns: list[str]
    key_columns: list[ColumnName] = Field(min_length=1, max_length=2)
    column_specs: dict[ColumnName, str | None] | None = None
    answer_set: list[SealedRow] = Field(min_length=1)
    evaluation: Evaluation | None = None
    n_rows: int | None = None
    hardness_tier: str | None = None
    sources: Any = []
    exclusions: Any = []
    as_of: Any = None

    @property
    def names(self) -> list[str]:
        return [column_name(label) for label in self.columns]

    def read_columns(self) -> tuple[Column, ...]:
        names = self.names
        formats = self.column_specs or {}
        if len(set(names)) < len(names) or not set(self.key_columns) <= set(names):
            raise InputError("field `columns` must name each column once, those of `key_columns` included.")
        if self.evaluation is None:
            return tuple(
                pipeline_for(formats.get(name), name in self.key_columns).column(label, formats.get(name))
                for name, label in zip(names, self.columns, strict=True)
            )
        if set(self.evaluation.unique_columns) != set(self.key_columns):
            raise InputError("fields `key_columns` and `evaluation.unique_columns` name different columns.")
        if set(self.evaluation.required) != set(names):
            raise InputError("fields `columns` and `evaluation.required` name different columns.")
        return self.evaluation.columns(self.columns, formats)

    def read_rows(self) -> tuple[tuple[str, ...], ...]:
        if self.n_rows not in (None, len(self.answer_set)):
            raise InputError(f"field `n_rows` is {self.n_rows}, but `answer_set` has {len(self.answer_set)}.")
        return tuple(self._row(row, f"answer_set.{index}") for index, row in enumerate(self.answer_set))

    def _row(self, row: SealedRow, where: str) -> tuple[str, ...]:
        names = self.names
        first = self.key_columns[0]
        if row.name is None:
            raise InputError(f"field `{where}.name` is null, so the row has no key.")
        cells = {first: row.name} | row.attrs
        if cells[first] != row.name:
            raise InputError(f"field `{where}`: `name` and `attrs` disagree on `{first}`.")
        lacks_a_key = any(name not in cells for name in self.key_columns)
        has_unknown_column = any(name not in names for name in cells)
        if lacks_a_key or has_unknown_column:
            raise InputError(f"field `{where}.attrs` lacks a key column, or has one that `columns` lacks.")
        return tuple(cells.get(name, NO_VALUE) for name in names)
