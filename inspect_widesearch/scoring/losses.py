"""Reads the account of a trial's lost points from its record."""

import math

from inspect_widesearch.grading import Grade
from inspect_widesearch.grading.losses import Account, Cause, Causes, find_causes, lost_points
from inspect_widesearch.grading.tracing import Trace
from inspect_widesearch.scoring.outcome import Outcome
from inspect_widesearch.scoring.record import Record
from inspect_widesearch.transcript.record import Hidden


def causes_of(record: Record, grade: Grade, trace: Trace | None) -> Causes:
    """Return the cause of each loss. `grade` and `trace` are the record's own, already parsed."""
    return find_causes(grade, trace, _why_untraced(record))


def graded_account(record: Record) -> Account:
    """Return the account of the score as it was graded.

    A record before format 4 has none, so it is worked out from the grade and the trace that it stores.
    """
    if record.lost is not None:
        return record.lost
    if record.grade is None:
        return {}
    grade = Grade.from_json(record.grade)
    trace = Trace.from_json(record.trace) if record.trace else None
    return lost_points(grade, causes_of(record, grade, trace), record.headline)


def account_of(trial: Outcome) -> Account:
    """Return the account of a trial's score as it stands, which is empty if the trial has no score.

    After Inspect's `edit_score` the verdicts no longer explain the score, so its whole loss is `edited`.
    """
    if not trial.record or trial.record.headline not in trial.metrics:
        return {}
    loss = 1 - trial.metrics[trial.record.headline]
    account = graded_account(trial.record)
    graded_loss = sum(points for causes in account.values() for points in causes.values())
    return account if math.isclose(loss, graded_loss, abs_tol=1e-9) else {"edited": {"edited": loss}}


def _why_untraced(record: Record) -> Cause:
    """Return the cause for the losses that the record's trace cannot explain."""
    if record.trace is None:
        return record.no_trace or "old_log"
    if Hidden.HOSTED_AGENT in record.hidden:
        return "hosted_agent"
    if Hidden.PROVIDERS_SEARCH in record.hidden:
        return "providers_search"
    return "unknown"
