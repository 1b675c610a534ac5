"""A dataset's fingerprint: a short digest of its questions, columns and gold.

The fingerprint does not depend on the order of the tasks, or on how their files were saved.
"""

import hashlib
import json
from collections.abc import Iterable

from inspect_widesearch.grading.problem import Problem

UNVERIFIED = "unverified-"
"""A signature's `dataset` starts with this when a log's gold could not be matched with any dataset."""

# Logs hold fingerprints, so these lists and their order never change.
_FIELDS = ("id", "question", "language", "columns", "key", "gold")
_LABELS = ("tier", "category", "sourcing")
_COLUMN_FIELDS = ("name", "label", "metric", "preprocess", "criterion", "format")

_tasks_of: dict[str, set[str]] = {}
"""For each fingerprint that this process has computed, the digests of the tasks that went into it."""


def fingerprint(problems: Iterable[Problem]) -> str:
    """Return the fingerprint of these tasks, and remember them for `is_known_task`."""
    lines = sorted(map(_line, problems))
    found = _digest("\n".join(lines))[:12]
    _tasks_of[found] = set(map(_digest, lines))
    return found


def is_known_task(problem: Problem, dataset: str) -> bool:
    """Return whether this process has computed the fingerprint `dataset` from tasks that include this one."""
    return _digest(_line(problem)) in _tasks_of.get(dataset, ())


def unverified(dataset: str) -> str:
    """Return what a signature shows in place of a fingerprint that could not be verified.

    The result holds a digest of `dataset`, so it tells two datasets apart and never shows a real fingerprint.
    """
    return dataset if dataset.startswith(UNVERIFIED) else UNVERIFIED + _digest(dataset)[:12]


def same_task(first: Problem, second: Problem) -> bool:
    """Return whether two problems are graded alike. A label that only one of them has may be a later one."""
    return _line(first) == _line(second) and first.needs_judge == second.needs_judge


def _line(problem: Problem) -> str:
    fields = {name: getattr(problem, name) for name in _FIELDS}
    fields["columns"] = [{name: getattr(c, name) for name in _COLUMN_FIELDS} for c in problem.columns]
    fields |= {name: problem.labels.get(name) for name in _LABELS}
    fields |= {"canary": problem.canary, **problem.hidden}
    if problem.max_calls:
        fields["max_calls"] = problem.max_calls
    return json.dumps(fields, ensure_ascii=False)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
