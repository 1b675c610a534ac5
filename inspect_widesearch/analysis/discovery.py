"""Frames that say how soon a run was shown the gold's cells, call by call."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from inspect_widesearch.analysis.diagnostics import Scored
from inspect_widesearch.analysis.runs import Run
from inspect_widesearch.scoring.record import Discovery, Record

NO_CURVE = {
    "no_messages": "the answer came without a transcript",
    "no_trace": "tracing failed or ran out of time; `widesearch score LOG` tries again",
    "old_log": "graded by an earlier release; `widesearch score LOG` adds the curve",
    "hidden_calls": "the log does not hold all that the agent called or read",
    "other_tools": "cells were shown by tools that are not the task's",
}


def curves(scored: Scored) -> pd.DataFrame:
    rows = [
        (run.name, calls, float(shown))
        for run, _ in scored
        for calls, shown in enumerate(_curve(_by_task(run)))
    ]
    return pd.DataFrame(rows, columns=["run", "calls", "shown"])


def discovery(scored: Scored) -> pd.DataFrame:
    rows = []
    for run, _ in scored:
        by_task = _by_task(run)
        trials = [trial for own in by_task.values() for trial in own]
        curve = _curve(by_task)
        new_cells = [count for trial in trials for count in trial.new_cells]
        rows.append(
            (
                run.name,
                len(trials),
                curve[-1] if trials else math.nan,
                _calls_to_reach(curve, 0.5),
                _calls_to_reach(curve, 0.9),
                new_cells.count(0) / len(new_cells) if new_cells else math.nan,
                _left_out(run),
            )
        )
    columns = ["run", "trials", "shown", "calls_to_half", "calls_to_nine_tenths", "nothing_new", "left_out"]
    return pd.DataFrame(rows, columns=columns)


def _scored_records(run: Run) -> list[tuple[str, Record]]:
    return [(t.task.id, t.record) for t in run.trials if t.status == "scored" and t.record]


def _by_task(run: Run) -> dict[str, list[Discovery]]:
    by_task = defaultdict(list)
    for task, record in _scored_records(run):
        if isinstance(record.discovery, Discovery) and record.discovery.gold_cells:
            by_task[task].append(record.discovery)
    return by_task


def _curve(by_task: Mapping[str, list[Discovery]]) -> NDArray[np.float64]:
    """Return the share of the gold's cells shown after 0, 1, 2, … calls.

    Trials are averaged within a task, then over tasks. A trial that has ended keeps its last share.
    """
    if not by_task:
        return np.zeros(0)
    longest = max(len(trial.new_cells) for own in by_task.values() for trial in own)
    gained = np.zeros(longest + 1)
    for own in by_task.values():
        for trial in own:
            weight = 1 / (trial.gold_cells * len(own) * len(by_task))
            gained[1 : len(trial.new_cells) + 1] += weight * np.array(trial.new_cells)
    return np.cumsum(gained).round(12)


def _calls_to_reach(curve: NDArray[np.float64], part: float) -> float:
    """Return the fewest calls after which the curve has this part of its end, or NaN if it ends at 0."""
    if not curve.any():
        return math.nan
    return float(np.argmax(curve >= part * curve[-1] - 1e-9))


def _left_out(run: Run) -> str:
    """Say why some of the run's scored trials have no curve, with their number for each reason."""
    reasons = Counter(_why_no_curve(record) for _, record in _scored_records(run))
    return ". ".join(
        f"{count} of {reasons.total()} trials: {NO_CURVE[reason]}"
        for reason, count in reasons.most_common()
        if reason
    )


def _why_no_curve(record: Record) -> str | None:
    if isinstance(record.discovery, Discovery):
        return None
    return record.discovery or "old_log"
