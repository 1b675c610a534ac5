"""A short digest of a dataset, whatever the order of its problems and however their files were saved."""

import hashlib
import json
from collections.abc import Iterable

from inspect_widesearch.grading.problem import Problem

# Logs hold fingerprints, so these lists and their order never change.
_FIELDS = ("id", "question", "language", "columns", "key", "gold")
_LABELS = ("tier", "category", "sourcing")
_COLUMN_FIELDS = ("name", "label", "metric", "preprocess", "criterion", "format")


def fingerprint(problems: Iterable[Problem]) -> str:
    return hashlib.sha256("\n".join(sorted(map(_line, problems))).encode()).hexdigest()[:12]


def _line(problem: Problem) -> str:
    fields = {name: getattr(problem, name) for name in _FIELDS}
    fields["columns"] = [{name: getattr(c, name) for name in _COLUMN_FIELDS} for c in problem.columns]
    fields |= {name: problem.labels.get(name) for name in _LABELS}
    fields |= {"canary": problem.canary, **problem.hidden}
    return json.dumps(fields, ensure_ascii=False)
