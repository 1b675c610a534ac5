"""How much of a run's score its agent was shown, and why the rest was lost."""

import pandas as pd

from inspect_widesearch.analysis.diagnostics import Scored, over_tasks
from inspect_widesearch.grading.tracing import CAUSES


def shown(scored: Scored) -> pd.DataFrame:
    """Of the trials whose sources are all known."""
    rows = [
        (run.name, len(known), *over_tasks(known, ("score", "shown_score", "not_shown")))
        for run, trials in _traced(scored)
        for known in [trials.dropna(subset="shown_score")]
    ]
    return pd.DataFrame(rows, columns=["run", "trials", "score", "shown_score", "not_shown"])


def causes(scored: Scored) -> pd.DataFrame:
    columns = ["score", *(f"lost_{cause}" for cause in CAUSES)]
    rows = [(run.name, len(trials), *over_tasks(trials, columns)) for run, trials in _traced(scored)]
    return pd.DataFrame(rows, columns=["run", "trials", "score", *CAUSES])


def _traced(scored: Scored) -> Scored:
    traced = [(run, trials.dropna(subset="lost_unknown")) for run, trials in scored]
    return [(run, trials) for run, trials in traced if len(trials)]
