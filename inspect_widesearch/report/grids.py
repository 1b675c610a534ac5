"""Each task's trials, packed for the page to unpack when a reader opens the task."""

import base64
import gzip
import json
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from inspect_widesearch.analysis.runs import Run
from inspect_widesearch.analysis.trial import Trial


class _Pool(dict[Hashable, int]):
    """Numbers each distinct thing. A task's trials repeat most of each other's cells and rows."""

    def __missing__(self, item: Hashable) -> int:
        self[item] = len(self)
        return self[item]


def pack_tasks(runs: Sequence[Run]) -> dict[str, str]:
    """By task id, base64 of the gzipped JSON that page.js draws."""
    tasks: dict[str, list[tuple[str, Trial]]] = {}
    for run in runs:
        for trial in run.trials:
            tasks.setdefault(trial.problem.id, []).append((run.name, trial))
    return {task: _pack(trials) for task, trials in tasks.items()}


def _pack(trials: Sequence[tuple[str, Trial]]) -> str:
    cells, rows = _Pool(), _Pool()

    def numbered(table: Iterable[Sequence[Hashable]]) -> list[int]:
        return [rows[tuple(map(cells.__getitem__, row))] for row in table]

    packed = []
    for run, trial in trials:
        entry: dict[str, Any] = {
            "run": run,
            "epoch": trial.epoch,
            "status": trial.status,
            "redacted": trial.redacted,
            # JSON has no NaN, and a metric that does not apply is NaN.
            "metrics": {name: value for name, value in trial.metrics.items() if value == value},
        }
        if record := trial.record:
            entry |= {"stop": record.stop, "leaks": [leak.model_dump() for leak in record.leaks or ()]}
        if grade := trial.grade():
            entry |= {name: getattr(grade, name) for name in ("notes", "columns", "types", "key")}
            entry |= {name: numbered(getattr(grade, name)) for name in ("matched", "missing", "extra")}
        packed.append(entry)
    problem = trials[0][1].problem
    task = {
        "question": problem.question,
        "language": problem.language,
        "cells": list(cells),
        "rows": list(rows),
        "trials": packed,
    }
    text = json.dumps(task, ensure_ascii=False, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(errors="replace"), 6, mtime=0)).decode()
