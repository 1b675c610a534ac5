"""Frames from the traces: how much of a run's score its agent was shown, and why the rest was lost."""

import pandas as pd

from inspect_widesearch.analysis.diagnostics import Scored, over_tasks
from inspect_widesearch.grading.tracing import CAUSES


def shown(scored: Scored) -> pd.DataFrame:
    """Return each run's score with and without the cells not shown, over the trials with no hidden source."""
    rows = []
    for run, trials in _traced(scored):
        known = trials.dropna(subset="shown_score")
        rows.append((run.name, len(known), *over_tasks(known, ("score", "shown_score", "not_shown"))))
    return pd.DataFrame(rows, columns=["run", "trials", "score", "shown_score", "not_shown"])


def causes(scored: Scored) -> pd.DataFrame:
    columns = ["score", *(f"lost_{cause}" for cause in CAUSES)]
    rows = [(run.name, len(trials), *over_tasks(trials, columns)) for run, trials in _traced(scored)]
    return pd.DataFrame(rows, columns=["run", "trials", "score", *CAUSES])


def _traced(scored: Scored) -> Scored:
    traced = [(run, trials.dropna(subset="lost_unknown")) for run, trials in scored]
    return [(run, trials) for run, trials in traced if len(trials)]
