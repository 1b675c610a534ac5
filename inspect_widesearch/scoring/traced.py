"""Adds to a trial's record where its values were shown, and what that says of its score."""

import logging

import anyio
from anyio.lowlevel import RunVar
from inspect_ai.util import warn_once

from inspect_widesearch.catalog import benchmark_named
from inspect_widesearch.grading import Grade
from inspect_widesearch.grading.tracing import Trace, lost_points, right_cells, shown_only, trace
from inspect_widesearch.scoring.record import Record, TraceFigures
from inspect_widesearch.transcript import Transcript
from inspect_widesearch.transcript.shown import read_shown

logger = logging.getLogger(__name__)

_ONE_AT_A_TIME: RunVar[anyio.CapacityLimiter] = RunVar("tracing")
"""Each trace holds an index of all its pages, and under the GIL two end no sooner than one after another."""


async def add_trace(record: Record, grade: Grade, transcript: Transcript) -> None:
    """Trace the answer, if it came with a transcript. A trace that fails or is late is left out.

    Under a time limit, Inspect limits scoring too, and would leave the trial unscored when that runs out. So
    the trace, with its wait for other trials' traces, gets half of the time that is left.
    """

    def work() -> tuple[str, TraceFigures] | None:
        shown = read_shown(transcript)
        if shown is None:
            return None
        found = trace(
            grade, shown.pages, complete=shown.complete, checkpoint=anyio.from_thread.check_cancelled
        )
        return found.to_json(), _figures(record, grade, found)

    if _ONE_AT_A_TIME.get(None) is None:
        _ONE_AT_A_TIME.set(anyio.CapacityLimiter(1))
    seconds_left = anyio.current_effective_deadline() - anyio.current_time()
    try:
        with anyio.fail_after(seconds_left / 2):
            traced = await anyio.to_thread.run_sync(
                work, limiter=_ONE_AT_A_TIME.get(), abandon_on_cancel=True
            )
    except TimeoutError:
        warn_once(
            logger,
            "At least one trial has its score but no trace, since the time limit left too little time for "
            "one. `widesearch score LOG` adds it.",
        )
    except Exception as error:
        warn_once(logger, f"At least one trial has no trace, since tracing raised {type(error).__name__}.")
    else:
        if traced:
            record.trace, record.traced = traced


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
