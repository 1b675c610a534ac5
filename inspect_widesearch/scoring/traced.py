"""Adds to a trial's record where its values were shown, and why it lost the points that it lost."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import anyio
from anyio.lowlevel import RunVar
from inspect_ai.scorer import Score
from inspect_ai.util import warn_once

from inspect_widesearch.grading import Grade
from inspect_widesearch.grading.losses import lost_points
from inspect_widesearch.grading.tracing import TRACER_VERSION, Trace, right_cells, shown_only, trace
from inspect_widesearch.scoring.losses import causes_of
from inspect_widesearch.scoring.outcome import outcome_of
from inspect_widesearch.scoring.record import Record, TraceFigures
from inspect_widesearch.transcript import Transcript
from inspect_widesearch.transcript.shown import read_shown

logger = logging.getLogger(__name__)

_ONE_AT_A_TIME: RunVar[anyio.CapacityLimiter] = RunVar("tracing")
"""Each trace holds an index of all its pages, and under the GIL two end no sooner than one after another."""

_STORED_SCORE: ContextVar[Score | None] = ContextVar("stored_score", default=None)


@contextmanager
def reusing_trace_of(stored: Score | None) -> Iterator[None]:
    """Let the scorer reuse the trace in a trial's stored score while it grades that same trial again.

    Inspect does not show a scorer the score that it overwrites.
    """
    token = _STORED_SCORE.set(stored)
    try:
        yield
    finally:
        _STORED_SCORE.reset(token)


async def add_trace_and_losses(record: Record, grade: Grade, transcript: Transcript) -> None:
    """Write to the record its trace, or the reason that it has none, and the account of its lost points."""
    found = _stored_trace(grade) or await _new_trace(record, grade, transcript)
    if found:
        record.trace = found.to_json()
        record.traced = _figures(record, grade, found)
    record.lost = lost_points(grade, causes_of(record, grade, found), record.headline)


def _stored_trace(grade: Grade) -> Trace | None:
    """Return the stored score's trace, if today's tracer made it for the same cells."""
    score = _STORED_SCORE.get()
    stored = outcome_of(score).record if score else None
    if not stored or not stored.trace or not stored.grade:
        return None
    if _traced_text(Grade.from_json(stored.grade)) != _traced_text(grade):
        return None
    found = Trace.from_json(stored.trace)
    return found if found.version == TRACER_VERSION else None


def _traced_text(grade: Grade) -> tuple[object, ...]:
    """Return all that the tracer reads of a grade. A changed verdict needs no new trace."""
    matched = [[(cell.answer, cell.gold) for cell in row] for row in grade.matched]
    return grade.columns, grade.types, grade.key, matched, grade.missing, grade.extra


async def _new_trace(record: Record, grade: Grade, transcript: Transcript) -> Trace | None:
    """Trace the answer. If that is impossible, fails or is late, write the reason to the record.

    Under a time limit, Inspect limits scoring too, and would leave the trial unscored when that runs out. So
    the trace, with its wait for other trials' traces, gets half of the time that is left.
    """

    def work() -> Trace | None:
        shown = read_shown(transcript)
        if shown is None:
            return None
        return trace(
            grade, shown.pages, complete=shown.complete, checkpoint=anyio.from_thread.check_cancelled
        )

    if _ONE_AT_A_TIME.get(None) is None:
        _ONE_AT_A_TIME.set(anyio.CapacityLimiter(1))
    seconds_left = anyio.current_effective_deadline() - anyio.current_time()
    try:
        with anyio.fail_after(seconds_left / 2):
            found = await anyio.to_thread.run_sync(work, limiter=_ONE_AT_A_TIME.get(), abandon_on_cancel=True)
    except TimeoutError:
        record.no_trace = "trace_timed_out"
        warn_once(
            logger,
            "At least one trial has its score but no trace, since the time limit left too little time for "
            "one. `widesearch score LOG` adds it.",
        )
        return None
    except Exception as error:
        record.no_trace = "trace_failed"
        warn_once(logger, f"At least one trial has no trace, since tracing raised {type(error).__name__}.")
        return None
    if found is None:
        record.no_trace = "no_messages"
    return found


def _figures(record: Record, grade: Grade, found: Trace) -> TraceFigures:
    right = right_cells(grade, found)
    metric = record.headline
    return TraceFigures(
        metric=metric,
        not_shown=right["nowhere"] / right.total() if found.complete and right else None,
        shown_only=shown_only(grade, found, record.signature.rules)[metric] if found.complete else None,
    )
