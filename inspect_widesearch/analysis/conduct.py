"""How a run's trials went, whatever they scored: how they stopped, which tools failed, and what they took."""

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
    """A pilot's tasks are drawn evenly, so their mean times the full run's trials estimates its total."""
    rows = []
    for run, trials in scored:
        for measure in PROJECTED:
            if (full := run.header.full_size) and (tasks := per_task(trials, measure)).any():
                totals = [figure * full[0] * full[1] for figure in (tasks.mean(), *interval(tasks))]
                rows.append((run.name, measure, *totals, len(tasks), *full))
    return pd.DataFrame(
        rows, columns=["run", "measure", "value", "low", "high", "tasks", "full_tasks", "full_epochs"]
    )
