"""Frames about how trials went, whatever they scored: how they stopped, which calls failed, and the cost."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from inspect_widesearch.analysis.diagnostics import Scored, per_task
from inspect_widesearch.analysis.runs import Run
from inspect_widesearch.analysis.statistics import interval

PROJECTED = ("tokens", "judge_tokens", "cost")


def stops(runs: Sequence[Run]) -> pd.DataFrame:
    rows = [
        (run.name, name.removeprefix("stop/"), int(sum(task.get(name, 0) for _, task in run.tasks)), share)
        for run in runs
        for name, share in run.reliability.items()
        if name.startswith("stop/")
    ]
    return pd.DataFrame(rows, columns=["run", "stop", "trials", "share"])


def failed_calls(runs: Sequence[Run]) -> pd.DataFrame:
    rows = [
        (run.name, tool, cause, failed, use.calls, failed / use.calls)
        for run in runs
        for tool, use in sorted(run.tool_use.items())
        for cause, failed in [("all", use.failed), *Counter(use.failures).most_common()]
    ]
    return pd.DataFrame(rows, columns=["run", "tool", "cause", "failed", "calls", "share"])


def projections(scored: Scored) -> pd.DataFrame:
    """Estimate the tokens and the cost of the full run that each pilot stands for.

    A pilot's tasks are drawn evenly, so its mean for a trial, times the full run's trials, gives the total.
    """
    rows = []
    for run, trials in scored:
        if not run.header.full_size:
            continue
        full_tasks, full_epochs = run.header.full_size
        for measure in PROJECTED:
            means = per_task(trials, measure)
            if means.any():
                totals = [figure * full_tasks * full_epochs for figure in (means.mean(), *interval(means))]
                rows.append((run.name, measure, *totals, len(means), full_tasks, full_epochs))
    return pd.DataFrame(
        rows, columns=["run", "measure", "value", "low", "high", "tasks", "full_tasks", "full_epochs"]
    )
