"""What a sealed record's `answer` decrypts to.

The dataset card names the fields but not their inner shapes. So every shape that has one plain meaning is
read, and the rest is refused by its field. No message quotes a cell, since the gold must not be posted.
"""

import math
from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, Field, field_validator, model_validator

from inspect_widesearch.catalog.datasets.evaluation import ColumnName, Evaluation, pipeline_for
from inspect_widesearch.catalog.datasets.files import parse_object, validated
from inspect_widesearch.catalog.datasets.formats import read_formats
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
        # pandas and Python's json write a missing value as NaN.
        case None | float() if value is None or math.isnan(value):
            return NO_VALUE
    raise ValueError("a cell must be text, a number, true or false, null, or a list of these")


CellText = Annotated[str, BeforeValidator(cell_text)]


class SealedRow(BaseModel):
    name: CellText | None = None
    attrs: dict[ColumnName, Any]
    """Read as cells only for the task's columns: a row may also carry, say, an object of its sources."""

    @model_validator(mode="before")
    @classmethod
    def flat(cls, row: object) -> object:
        """Without `attrs`, the cells stand beside `name`."""
        if isinstance(row, dict) and row.get("attrs") is None:
            return row | {"attrs": {key: cell for key, cell in row.items() if key not in ("name", "attrs")}}
        return row


class SealedGold(BaseModel):
    columns: list[str]
    key_columns: list[str] = Field(min_length=1, max_length=2)
    column_specs: Any = None
    answer_set: list[SealedRow] = Field(min_length=1)
    evaluation: dict[str, Any] | None = None
    n_rows: int | None = None
    hardness_tier: str | None = None
    sources: Any = []
    exclusions: Any = []
    as_of: Any = None

    @field_validator("key_columns", mode="before")
    @classmethod
    def one_key(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    @field_validator("evaluation", mode="before")
    @classmethod
    def from_text(cls, value: object) -> object:
        return parse_object(value) if isinstance(value, str) else value

    @model_validator(mode="after")
    def keys_are_columns(self) -> Self:
        """`columns` may list only the attributes."""
        listed = self.names
        self.columns[:0] = [label for label in self.key_columns if column_name(label) not in listed]
        return self

    @property
    def names(self) -> list[str]:
        return [column_name(label) for label in self.columns]

    @property
    def key(self) -> tuple[str, ...]:
        return tuple(map(column_name, self.key_columns))

    def read_columns(self) -> tuple[Column, ...]:
        formats = read_formats(self.column_specs, self.names, self.key)
        given = {name: value for name, value in (self.evaluation or {}).items() if value}
        pipeline = {
            name: pipeline_for(formats.get(name), name in self.key).model_dump() for name in self.names
        }
        stated = validated(_StatedEvaluation, given, "evaluation")
        if sorted(stated.unique_columns or self.key) != sorted(self.key):
            raise InputError("fields `key_columns` and `evaluation.unique_columns` name different columns.")
        if {*(stated.required or self.names), *self.key} != set(self.names):
            raise InputError("fields `columns` and `evaluation.required` name different columns.")
        pipeline |= {
            name: steps for name, steps in stated.eval_pipeline.items() if steps and name in pipeline
        }
        if len(set(self.names)) < len(self.names):
            raise InputError(
                "field `columns`: each column needs a name of its own, apart from case and spaces."
            )
        whole = {"unique_columns": self.key, "required": self.names, "eval_pipeline": pipeline}
        return validated(Evaluation, whole, "evaluation").columns(self.columns, formats)

    def read_rows(self) -> tuple[tuple[str, ...], ...]:
        if self.n_rows not in (None, len(self.answer_set)):
            raise InputError(f"field `n_rows` is {self.n_rows}, but `answer_set` has {len(self.answer_set)}.")
        names = self.names
        given = {name for row in self.answer_set for name in row.attrs}
        # A column that no row has, beside an attribute that is no column, is likely that one renamed.
        if given - set(names) and (lacking := [n for n in names if n not in given and n != self.key[0]]):
            raise InputError(
                f"field `answer_set`: no row's `attrs` has the column `{lacking[0]}`, but some have "
                "attributes that are not in `columns`."
            )
        return tuple(self._row(row, f"answer_set.{index}") for index, row in enumerate(self.answer_set))

    def _row(self, row: SealedRow, where: str) -> tuple[str, ...]:
        cells = {}
        for name in self.names:
            try:
                cells[name] = cell_text(row.attrs.get(name))
            except ValueError as error:
                raise InputError(f"field `{where}.attrs.{name}`: {error}.") from None
        first, *second = self.key
        if row.attrs.get(first) is None:
            if row.name is None:
                raise InputError(f"field `{where}.name` is missing, so the row has no key.")
            cells[first] = row.name
        # With both keys in `attrs`, `name` is only the row's title, such as "Ulsan (2021)".
        elif not second and row.name and row.name.strip() != cells[first].strip():
            raise InputError(f"field `{where}`: `name` and `attrs` disagree on `{first}`.")
        if second and second[0] not in row.attrs:
            raise InputError(f"field `{where}.attrs` lacks the key column `{second[0]}`.")
        return tuple(cells.values())


class _StatedEvaluation(BaseModel):
    """The parts of `evaluation` that a record gives. The other fields imply the rest."""

    unique_columns: list[ColumnName] = []
    required: list[ColumnName] = []
    eval_pipeline: dict[ColumnName, Any] = {}
