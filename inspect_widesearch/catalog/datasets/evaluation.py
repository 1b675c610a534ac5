"""Reads and writes a task's `evaluation` field, which says in every layout how its table is compared."""

from collections.abc import Mapping, Sequence
from math import isfinite
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, field_validator, model_validator

from inspect_widesearch.catalog.datasets.files import parse_object
from inspect_widesearch.grading.problem import Column, Problem, column_name

ColumnName = Annotated[str, AfterValidator(column_name)]
Metric = Literal["exact_match", "number_near", "date_near", "url_match", "in_match", "llm_judge"]


class Pipeline(BaseModel):
    """A pipeline says how the cells of one column are prepared and compared."""

    preprocess: list[Literal["norm_str", "extract_number", "norm_date"]] = []
    metric: list[Metric] = Field(min_length=1, max_length=1)
    criterion: float | str | None = None

    @field_validator("preprocess", "metric", mode="before")
    @classmethod
    def listed(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value or []

    @model_validator(mode="after")
    def tolerance_is_a_number(self) -> Self:
        tolerance = self.criterion
        if self.metric != ["number_near"] or tolerance is None:
            return self
        if isinstance(tolerance, str) or not isfinite(tolerance) or tolerance < 0:
            raise ValueError("the criterion of number_near must be a number such as 0.05, without quotes")
        return self

    def column(self, label: str, format: str | None) -> Column:
        steps = tuple(self.preprocess)
        return Column(column_name(label), label, self.metric[0], steps, self.criterion, format)


def pipeline_for(format: str | None, is_key: bool) -> Pipeline:
    """Return the pipeline that suits a column's format, such as `int` or `date:YYYY`.

    The `ko` rules need only the format. The pipeline lets the other rule sets grade the column too.
    """
    match (format or "").partition(":")[0].strip().lower():
        case "int" | "integer" | "float" | "number":
            tolerance = 0.0 if is_key else 0.05
            return Pipeline(preprocess=["extract_number"], metric=["number_near"], criterion=tolerance)
        case "date":
            return Pipeline(preprocess=["norm_date"], metric=["date_near"])
        case "url":
            return Pipeline(preprocess=["norm_str"], metric=["url_match"])
        case "enum" | "year":
            return Pipeline(preprocess=["norm_str"], metric=["exact_match"])
    same = "Right if it gives the same entity or value as the target, in any wording."
    return Pipeline(preprocess=["norm_str"], metric=["llm_judge"], criterion=same)


class Evaluation(BaseModel):
    unique_columns: list[ColumnName] = Field(min_length=1)
    required: list[ColumnName] = Field(min_length=1)
    eval_pipeline: dict[ColumnName, Pipeline]

    @model_validator(mode="before")
    @classmethod
    def from_text(cls, value: object) -> object:
        """Parse the field if it is a string of JSON, as it is in the published files."""
        return parse_object(value) if isinstance(value, str) else value

    @field_validator("unique_columns", "required")
    @classmethod
    def distinct(cls, names: list[str]) -> list[str]:
        if len(set(names)) < len(names) or "" in names:
            raise ValueError("each column needs a name of its own, apart from case and spaces")
        return names

    @model_validator(mode="after")
    def covers_its_columns(self) -> Self:
        for name in self.unique_columns:
            if name not in self.required:
                raise ValueError(f"add the key column `{name}` to `required`")
        for name in self.required:
            if name not in self.eval_pipeline:
                raise ValueError(f"give the required column `{name}` an entry in `eval_pipeline`")
        return self

    @property
    def numbers(self) -> list[str]:
        """Return the names of the columns that are compared as numbers."""
        return [name for name in self.required if self.eval_pipeline[name].metric == ["number_near"]]

    def columns(self, labels: Sequence[str], formats: Mapping[str, str | None]) -> tuple[Column, ...]:
        return tuple(
            self.eval_pipeline[column_name(label)].column(label, formats.get(column_name(label)))
            for label in labels
        )


def evaluation_of(problem: Problem) -> dict[str, Any]:
    """Return the problem's `evaluation` field, as it is written to a file."""
    return {
        "unique_columns": list(problem.key),
        "required": [column.name for column in problem.columns],
        "eval_pipeline": {
            column.name: {"preprocess": list(column.preprocess), "metric": [column.metric]}
            | ({} if column.criterion is None else {"criterion": column.criterion})
            for column in problem.columns
        },
    }
