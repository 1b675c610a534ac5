"""A log's samples without their transcripts, which are nearly all of its bytes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from inspect_ai.log import read_eval_log
from inspect_ai.model import ModelUsage
from pydantic import BaseModel


class BareScore(BaseModel):
    value: Any
    answer: str | None = None
    metadata: dict[str, Any] | None = None


class BareSample(BaseModel):
    """The fields of Inspect's `EvalSample` that a report needs."""

    id: int | str
    epoch: int
    metadata: dict[str, Any] = {}
    scores: dict[str, BareScore] | None = None
    model_usage: dict[str, ModelUsage] = {}
    role_usage: dict[str, ModelUsage] = {}
    error: Any = None
    invalidation: Any = None


def read_samples(file: str) -> Iterator[BareSample]:
    if file.endswith(".eval") and Path(file).is_file():
        # Inspect's `exclude_fields` still walks every token in Python, which takes four times as long.
        # Importing Inspect has taught `zipfile` the compression that its logs use.
        with ZipFile(file) as archive:
            # A sample that was logged twice has one name, under which the later entry is read.
            for name in dict.fromkeys(archive.namelist()):
                if name.startswith("samples/") and name.endswith(".json"):
                    yield BareSample.model_validate_json(archive.read(name))
    else:
        log = read_eval_log(file, exclude_fields={"messages", "events", "store", "attachments"})
        for sample in log.samples or ():
            yield BareSample.model_validate(sample, from_attributes=True)
