"""Reads and writes WideSearch's layout: `widesearch.jsonl`, and one CSV of gold for each task."""

import json
import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from inspect_widesearch.catalog.datasets.entry import Entry, Language, TaskId, read_entries
from inspect_widesearch.catalog.datasets.evaluation import Evaluation, evaluation_of
from inspect_widesearch.catalog.datasets.files import validated, write_table
from inspect_widesearch.catalog.datasets.gold import read_gold
from inspect_widesearch.catalog.datasets.layout import Layout
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import Problem

TASKS = "widesearch.jsonl"
GOLD = "widesearch_gold"


class PlainRecord(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    instance_id: TaskId
    query: str = Field(pattern=r"\S")
    evaluation: Evaluation
    language: Language


def read_plain(folder: Path) -> Iterator[Entry | InputError]:
    return read_entries(folder / TASKS, "instance_id", partial(_entry, folder))


LAYOUT = Layout(f"{TASKS} with {GOLD}/", (TASKS,), read_plain, (GOLD,))


def _entry(folder: Path, fields: dict[str, Any]) -> Entry:
    record = validated(PlainRecord, fields)
    evaluation = record.evaluation
    for name in evaluation.numbers:
        if evaluation.eval_pipeline[name].criterion is None:
            raise InputError(f"the column `{name}` has no criterion. Give it a tolerance, such as 0.05.")
    return with_gold(record, folder / GOLD)


def with_gold(record: PlainRecord, gold_folder: Path) -> Entry:
    evaluation = record.evaluation
    path = gold_folder / f"{record.instance_id}.csv"
    table = read_gold(path, evaluation.required, evaluation.numbers)
    problem = Problem(
        id=record.instance_id,
        question=record.query,
        language=record.language,
        columns=evaluation.columns(table.header, formats={}),
        key=tuple(evaluation.unique_columns),
        gold=tuple(table.rows.values()),
    )
    return Entry(problem, path, tuple(table.rows))


def write_plain(folder: str | os.PathLike[str], problems: Iterable[Problem]) -> None:
    """Write problems in WideSearch's layout, as a demo or a test needs. Existing files are replaced."""
    Path(folder, GOLD).mkdir(parents=True, exist_ok=True)
    lines = []
    for problem in problems:
        header = [column.label for column in problem.columns]
        write_table(Path(folder, GOLD, f"{problem.id}.csv"), [header, *problem.gold])
        record = {
            "instance_id": problem.id,
            "query": problem.question,
            "evaluation": json.dumps(evaluation_of(problem), ensure_ascii=False),
            "language": problem.language,
        }
        lines.append(json.dumps(record, ensure_ascii=False) + "\n")
    Path(folder, TASKS).write_text("".join(lines), encoding="utf-8")
