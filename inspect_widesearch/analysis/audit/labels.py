"""Reads an audit's cases from a file of labelled pairs."""

from pathlib import Path
from typing import Any

from inspect_widesearch._util.text import remove_lone_surrogates
from inspect_widesearch.analysis.audit.asking import Case
from inspect_widesearch.catalog.datasets.records import read_records
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import column_name
from inspect_widesearch.scoring.errata.entries import unguarded

CRITERION = "The answer is right if it means the same as the gold, however it is written."

_LABELS = ("label", "verdicts")
_WORDS = dict.fromkeys(("1", "1.0", "true", "yes"), True) | dict.fromkeys(("0", "0.0", "false", "no"), False)


def read_labels(path: Path) -> list[Case]:
    """Return the pairs that have a label. The same pair on several lines is one case with several labels."""
    labelled: dict[Case, list[bool]] = {}
    for place, written in read_records(path, ("answer", "gold")):
        fields = {column_name(name): value for name, value in written.items()}
        if not {"answer", "gold"} <= fields.keys() or not fields.keys() & _LABELS:
            raise InputError(
                f"{place}: a labelled pair needs `answer`, `gold` and `label`. Add what it lacks."
            )
        labels = _labels(place, next(fields[name] for name in _LABELS if name in fields))
        if labels:
            labelled.setdefault(_case(place, fields), []).extend(labels)
    if not labelled:
        raise InputError(f"{path} holds no labelled pair. Fill in `label` with yes or no.")
    return [case._replace(known=tuple(labels)) for case, labels in labelled.items()]


def _labels(place: str, value: object) -> list[bool]:
    if value is None:
        return []
    words = map(str, value) if isinstance(value, list) else str(value).strip(" []").replace(",", " ").split()
    try:
        return [_WORDS[word.lower()] for word in words]
    except KeyError as error:
        raise InputError(
            f"{place}: the label {error} is neither yes nor no. Write yes, no, 1 or 0."
        ) from None


def _case(place: str, fields: dict[str, Any]) -> Case:
    def text(*names: str) -> str:
        value = next((fields[name] for name in names if fields.get(name) is not None), "")
        if isinstance(value, list | dict):
            raise InputError(f"{place}: `{names[0]}` holds a list or an object. Give it as text.")
        return unguarded(remove_lone_surrogates(str(value)))

    task = text("task", "instance_id").strip()
    column = text("column").strip() or None
    language = text("language").strip().lower()
    criterion = text("criterion") or CRITERION
    return Case(task, language, "cells", column, criterion, text("answer"), text("gold"), ())
