"""The frame that says how much of a run's score its agent was shown."""

import pandas as pd

from inspect_widesearch.analysis.diagnostics import Scored, over_tasks


def shown(scored: Scored) -> pd.DataFrame:
    """Return each run's score with and without the cells not shown, over the trials with no hidden source."""
    columns = ("score", "shown_score", "not_shown", "not_shown_points")
    rows = []
    for run, trials in scored:
        if run.reliability.get("trials/traced"):
            known = trials.dropna(subset="shown_score")
            rows.append((run.name, len(known), *over_tasks(known, columns)))
    return pd.DataFrame(rows, columns=["run", "trials", *columns])
