"""Reads a trial's metrics and record back from its Inspect score."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from inspect_ai.scorer import Score, value_to_float

from inspect_widesearch.grading import RULES
from inspect_widesearch.scoring.record import Record

_number = value_to_float()


class Outcome(NamedTuple):
    metrics: Mapping[str, float]
    """The metrics are empty unless the trial was scored."""
    record: Record | None


def outcome_of(score: Score) -> Outcome:
    """Return a score's metrics and its record. The record is None for another scorer's score.

    Inspect's `edit_score` may replace the metadata, and may give only some metrics, or one number for all.
    What the edit leaves out is taken from the score as it was graded, which is the first of its history.
    """
    graded = score.history[0] if score.history else score
    record = Record.read(score.metadata) or Record.read(_mapping(graded.metadata))
    values = {**_mapping(graded.value), **_mapping(score.value)}
    if not isinstance(score.value, Mapping):
        # NaN, which marks a score as unscored or excluded, is the one value that differs from itself.
        values = dict.fromkeys(values, score.value) if score.value == score.value else {}
    # A score lists its headline first, for the viewer. Summaries keep the order of the papers.
    rules = RULES.get(record.signature.rules) if record else None
    values = {name: values[name] for name in (rules.metrics if rules else ()) if name in values} | values
    return Outcome({name: _number(value or 0) for name, value in values.items()}, record)


def _mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}
