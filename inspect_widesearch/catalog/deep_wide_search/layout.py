"""Reads DeepWideSearch's layout: one JSON Lines file of tasks under `data/`, and a CSV of gold for each."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import Field

from inspect_widesearch.catalog.datasets import plain
from inspect_widesearch.catalog.datasets.entry import Entry, read_entries
from inspect_widesearch.catalog.datasets.files import validated
from inspect_widesearch.catalog.datasets.layout import Layout
from inspect_widesearch.errors import InputError

TASKS = "data/overall_20250916.jsonl"
GOLD = "data/overall_20250916_tables"
KINDS = ("deep2wide", "wide2deep")
"""A task's id starts with its kind, which says whether it was made from a deep or a wide question."""


class DeepRecord(plain.PlainRecord):
    query: str = Field(pattern=r"\S", alias="question")
    entity: str = Field(pattern=r"\S")
    topic: str | None = None


def read_deep(folder: Path) -> Iterator[Entry | InputError]:
    return read_entries(folder / TASKS, "instance_id", partial(_entry, folder))


LAYOUT = Layout(f"{TASKS} with {GOLD}/", (TASKS,), read_deep, (GOLD,))


def _entry(folder: Path, fields: dict[str, Any]) -> Entry:
    record = validated(DeepRecord, fields)
    # 34 published tasks give a number column no criterion. Most hold years, ranks or codes.
    for name in record.evaluation.numbers:
        steps = record.evaluation.eval_pipeline[name]
        steps.criterion = steps.criterion or 0.0
    entry = plain.with_gold(record, folder / GOLD)
    kind = next((kind for kind in KINDS if record.instance_id.startswith(kind)), "")
    labels = {"kind": kind, "topic": record.topic or ""}
    return replace(entry, problem=replace(entry.problem, labels=labels, hidden={"entity": record.entity}))
