"""Adds to a trial's record where its values were shown, and what that says of its score."""

import logging
from collections.abc import Sequence

from anyio import CapacityLimiter, to_thread
from anyio.lowlevel import RunVar
from inspect_ai.event import Event
from inspect_ai.model import ChatMessage
from inspect_ai.util import warn_once

from inspect_widesearch.catalog import benchmark_named
from inspect_widesearch.grading import Grade
from inspect_widesearch.grading.tracing import Trace, lost_points, right_cells, shown_only
from inspect_widesearch.scoring.record import Record, TraceFigures
from inspect_widesearch.scoring.shown import trace_trial

logger = logging.getLogger(__name__)

_ONE_AT_A_TIME: RunVar[CapacityLimiter] = RunVar("tracing")
"""Each trace holds an index of all its pages, and under the GIL two end no sooner than one after another."""


async def add_trace(
    record: Record, grade: Grade, events: Sequence[Event], messages: Sequence[ChatMessage]
) -> None:
    """Does nothing for an answer that came without a transcript. It never costs a trial its score."""

    def work() -> None:
        if found := trace_trial(grade, events, messages):
            record.trace, record.traced = found.to_json(), _figures(record, grade, found)

    if _ONE_AT_A_TIME.get(None) is None:
        _ONE_AT_A_TIME.set(CapacityLimiter(1))
    try:
        await to_thread.run_sync(work, limiter=_ONE_AT_A_TIME.get())
    except Exception as error:
        warn_once(logger, f"At least one trial has no trace, since tracing raised {type(error).__name__}.")


def _figures(record: Record, grade: Grade, found: Trace) -> TraceFigures:
    rules = record.signature.rules
    metric = benchmark_named(record.benchmark or "wide_search").headline_under(rules)
    right = right_cells(grade, found)
    return TraceFigures(
        metric=metric,
        not_shown=right["nowhere"] / right.total() if found.complete and right else None,
        shown_only=shown_only(grade, found, rules)[metric] if found.complete else None,
        lost={cause: points for cause, points in lost_points(grade, found, metric).items() if points},
    )
