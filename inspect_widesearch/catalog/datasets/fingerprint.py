"""A short digest of a dataset, whatever the order of its problems and however their files were saved."""

import hashlib
import json
from collections.abc import Iterable

from inspect_widesearch.grading.problem import Problem

# Logs hold fingerprints, so these lists and their order never change.
_FIELDS = ("id", "question", "language", "columns", "key", "gold", "tier", "category", "sourcing", "canary")
_COLUMN_FIELDS = ("name", "label", "metric", "preprocess", "criterion", "format")


def fingerprint(problems: Iterable[Problem]) -> str:
    return hashlib.sha256("\n".join(sorted(map(_line, problems))).encode()).hexdigest()[:12]


def _line(problem: Problem) -> str:
    fields = {name: getattr(problem, name) for name in _FIELDS}
    fields["columns"] = [{name: getattr(c, name) for name in _COLUMN_FIELDS} for c in problem.columns]
    if problem.entity is not None:
        fields["entity"] = problem.entity
    return json.dumps(fields, ensure_ascii=False)
