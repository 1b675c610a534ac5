"""Writes and reads the unsealed form of a set, which has three files for each task for a person to edit."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from inspect_widesearch.authoring.tables import labels
from inspect_widesearch.catalog.datasets.entry import Entry, Language, TaskId
from inspect_widesearch.catalog.datasets.evaluation import ColumnName, Evaluation
from inspect_widesearch.catalog.datasets.files import parse_object, read_text, validated, write_table
from inspect_widesearch.catalog.datasets.gold import read_gold
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import Problem, column_name

SUFFIXES = (".txt", ".csv", ".json")
_LABELS = ("tier", "category", "sourcing")

# A spreadsheet leaves these cells alone: a short whole number, "/", and words that are no date or boolean.
_SAFE = re.compile(
    r"|/|0|[1-9]\d{0,10}|(?!true$|false$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*\W*\d)[^\W\d_].*",
    re.IGNORECASE | re.DOTALL,
)


class _Column(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    format: str | None = None
    metric: str
    preprocess: list[str] = []
    criterion: float | str | None = None


class _Settings(BaseModel):
    # A misspelt field must not pass for a missing one.
    model_config = ConfigDict(extra="forbid")

    id: TaskId
    language: Language
    tier: Literal["easy", "medium", "hard"]
    category: str | None = None
    sourcing: str | None = None
    key: list[ColumnName] = Field(min_length=1, max_length=2)
    columns: list[_Column]
    as_of: Any = None
    sources: Any = []
    exclusions: Any = []
    provenance: dict[str, Any] | None = None
    canary: str | None = None


def write_unsealed(folder: Path, entries: Iterable[Entry]) -> None:
    for entry in entries:
        problem = entry.problem
        settings = {
            "id": problem.id,
            **{name: problem.labels.get(name) for name in ("language", *_LABELS)},
            "key": [problem.columns[i].label for i in problem.key_indexes],
            "columns": [vars(column) | {"name": column.label} for column in problem.columns],
            **entry.details,
            "canary": problem.canary,
        }
        for column in settings["columns"]:
            del column["label"]
        question, gold, rest = (folder / f"{problem.id}{suffix}" for suffix in SUFFIXES)
        question.write_text(problem.question + "\n", encoding="utf-8")
        write_table(gold, ([_as_text(cell) for cell in row] for row in (labels(problem), *problem.gold)))
        rest.write_text(json.dumps(settings, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")


def read_unsealed(folder: Path) -> Iterator[Entry | InputError]:
    """Yield each task in the folder, or its error.

    A task that has only one or two of its three files is an error, so that no task is lost unnoticed.
    """
    # Editors and spreadsheets keep their locks and backups under such names.
    files = [p for p in folder.iterdir() if p.suffix in SUFFIXES and not p.name.startswith((".", "~"))]
    for name in sorted({path.stem for path in files}):
        paths = [folder / f"{name}{suffix}" for suffix in SUFFIXES]
        if lacking := [path.name for path in paths if not path.exists()]:
            yield InputError(
                f"{folder}, task {name}: {' and '.join(lacking)} not found. A task has three files: "
                "put back what is missing, or remove the rest."
            )
            continue
        try:
            yield _entry(*paths)
        except InputError as error:
            yield error


def _entry(question_file: Path, gold_file: Path, settings_file: Path) -> Entry:
    text = read_text(settings_file)
    try:
        settings = validated(_Settings, parse_object(text))
        evaluation = _evaluation(settings)
    except InputError as error:
        raise InputError(f"{settings_file}: {error}") from None
    question = re.sub(r"\r\n?", "\n", read_text(question_file)).removesuffix("\n")
    if not question.strip():
        raise InputError(f"{question_file} is empty. Write the question in it.")
    header = [column.name for column in settings.columns]
    written = {column_name(label): column_name(_as_text(label)) for label in header}
    table = read_gold(gold_file, list(written.values()), [written[name] for name in evaluation.numbers])
    if table.left_out:
        raise InputError(
            f"{gold_file}: the column `{table.left_out[0]}` is not among the `columns` of "
            f"{settings_file.name}. Add it there, or delete it here."
        )
    problem = Problem(
        question=question,
        columns=evaluation.columns(header, {column_name(c.name): c.format for c in settings.columns}),
        key=tuple(settings.key),
        gold=tuple(tuple(map(_from_text, row)) for row in table.rows.values()),
        labels={name: getattr(settings, name) for name in _LABELS},
        **settings.model_dump(include={"id", "language", "canary"}),
    )
    details = settings.model_dump(include={"as_of", "sources", "exclusions", "provenance"})
    return Entry(problem, gold_file, tuple(table.rows), details)


def _evaluation(settings: _Settings) -> Evaluation:
    pipeline = {column.name: vars(column) | {"metric": [column.metric]} for column in settings.columns}
    required = [column.name for column in settings.columns]
    return validated(
        Evaluation, {"unique_columns": settings.key, "required": required, "eval_pipeline": pipeline}
    )


def _as_text(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would run or rewrite, such as `=A1` or `007`."""
    return cell if _SAFE.fullmatch(cell) else f"'{cell}"


def _from_text(cell: str) -> str:
    return cell.lstrip().removeprefix("'")
