"""Reads and writes Ko-WideSearch's layout: a JSON Lines file for each tier, with encrypted text.

Each record holds its own key, the `canary`. So sealing keeps the questions and the gold away from crawlers
and training sets, but not from people.
"""

import base64
import hashlib
import json
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from inspect_widesearch.catalog.datasets.entry import Entry, Language, TaskId, Word, read_entries
from inspect_widesearch.catalog.datasets.evaluation import evaluation_of
from inspect_widesearch.catalog.datasets.files import parse_object, validated
from inspect_widesearch.catalog.datasets.layout import Layout
from inspect_widesearch.catalog.datasets.sealed_gold import SealedGold
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import Problem

TIERS = ("easy", "medium", "hard")
FILES = tuple(f"{tier}.jsonl" for tier in TIERS)
FORMAT_VERSION = 1
"""We write this version into our records. The records of Ko-WideSearch's authors have no version."""


class SealedRecord(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: TaskId
    difficulty_tier: Word
    category: str | None = None
    canary: str = Field(min_length=1)
    question: str
    answer: str
    language: Language = "ko"
    provenance: dict[str, Any] | None = None


def read_sealed(folder: Path) -> Iterator[Entry | InputError]:
    for path in (folder / name for name in FILES):
        if path.exists():
            yield from read_entries(path, "id", partial(_entry, path))


LAYOUT = Layout(f"sealed files ({', '.join(FILES)})", FILES, read_sealed)


def _entry(path: Path, fields: dict[str, Any]) -> Entry:
    version = fields.get("format_version", FORMAT_VERSION)
    if version != FORMAT_VERSION:
        raise InputError(
            f"field `format_version` is {version!r}, and this release reads {FORMAT_VERSION}: "
            "upgrade inspect-widesearch."
        )
    record = validated(SealedRecord, fields)
    question = _decrypt(record.question, record.canary, "question")
    text = _decrypt(record.answer, record.canary, "answer")
    try:
        # Decimal keeps a number as the file writes it: 1.50 stays 1.50.
        answer = validated(SealedGold, parse_object(text, parse_float=Decimal))
        columns = answer.read_columns()
        gold = answer.read_rows()
    except InputError as error:
        raise InputError(
            f"in the decrypted `answer`, {error} Correct the record, or report this message if the file "
            "is as its authors published it."
        ) from None
    problem = Problem(
        id=record.id,
        question=question,
        language=record.language,
        columns=columns,
        key=tuple(answer.key_columns),
        gold=gold,
        labels={
            "tier": record.difficulty_tier,
            "category": record.category or "",
            "sourcing": answer.hardness_tier or "",
        },
        canary=record.canary,
    )
    details = answer.model_dump(mode="json", include={"sources", "exclusions", "as_of"})
    return Entry(problem, path, tuple(range(1, len(gold) + 1)), details | {"provenance": record.provenance})


def _xor(data: bytes, canary: str) -> bytes:
    return bytes(a ^ b for a, b in zip(data, cycle(hashlib.sha256(canary.encode()).digest())))


def _encrypt(text: str, canary: str) -> str:
    return base64.b64encode(_xor(text.encode(), canary)).decode()


def _decrypt(sealed: str, canary: str, field: str) -> str:
    try:
        text = _xor(base64.b64decode("".join(sealed.split()), validate=True), canary).decode()
    except ValueError:
        text = ""
    if not text.strip():
        raise InputError(f"field `{field}` does not decrypt with the record's `canary`. Get a fresh copy.")
    return text


def new_canary() -> str:
    return f"widesearch-canary-{uuid.uuid4()}"


def sealed_record(problem: Problem, canary: str, details: Mapping[str, Any]) -> dict[str, Any]:
    labels = [column.label for column in problem.columns]
    first_key = problem.key_indexes[0]
    answer = {
        "columns": labels,
        "key_columns": [labels[i] for i in problem.key_indexes],
        "column_specs": {column.label: column.format for column in problem.columns if column.format},
        "answer_set": [
            {"name": row[first_key], "attrs": {labels[i]: c for i, c in enumerate(row) if i != first_key}}
            for row in problem.gold
        ],
        "evaluation": evaluation_of(problem),
        "exclusions": details.get("exclusions", []),
        "sources": details.get("sources", []),
        "n_rows": len(problem.gold),
        "as_of": details.get("as_of"),
        "hardness_tier": problem.labels.get("sourcing"),
    }
    return {
        "format_version": FORMAT_VERSION,
        "id": problem.id,
        "language": problem.language,
        "difficulty_tier": problem.labels["tier"],
        "category": problem.labels.get("category"),
        "n_cols": len(labels),
        "provenance": details.get("provenance"),
        "canary": canary,
        "question": _encrypt(problem.question, canary),
        "answer": _encrypt(json.dumps(answer, ensure_ascii=False), canary),
    }


def write_sealed(
    folder: str | os.PathLike[str],
    problems: Iterable[Problem],
    details: Mapping[str, Mapping[str, Any]] | None = None,
) -> None:
    """Write problems as the folder's sealed set, replacing the one that is there.

    Each problem needs a `tier` label of easy, medium or hard. Problems without a `canary` share a new one.
    `details` gives, by problem id, what `Entry.details` holds.
    """
    fresh = new_canary()
    lines: dict[str | None, list[str]] = {tier: [] for tier in TIERS}
    for problem in problems:
        tier = problem.labels.get("tier")
        if tier not in lines:
            raise InputError(f"Task {problem.id} has the tier {tier!r}. Use {', '.join(TIERS)}.")
        record = sealed_record(problem, problem.canary or fresh, (details or {}).get(problem.id, {}))
        lines[tier].append(json.dumps(record, ensure_ascii=False) + "\n")
    Path(folder).mkdir(parents=True, exist_ok=True)
    for tier, name in zip(TIERS, FILES, strict=True):
        if lines[tier]:
            unfinished = Path(folder, f".{name}.part")
            unfinished.write_text("".join(lines[tier]), encoding="utf-8")
            unfinished.replace(Path(folder, name))
        else:
            Path(folder, name).unlink(missing_ok=True)
