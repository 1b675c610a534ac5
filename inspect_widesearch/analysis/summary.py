"""Frames with the papers' figures for each run, and the differences between runs."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import pandas as pd

from inspect_widesearch.analysis.diagnostics import Scored, per_task
from inspect_widesearch.analysis.runs import Run
from inspect_widesearch.analysis.statistics import interval
from inspect_widesearch.scoring.aggregate import (
    NOT_SHOWN,
    RESCUED_SHARE,
    Aggregate,
    aggregates,
    trace_figures,
)
from inspect_widesearch.scoring.record import signature_differences

MOVES = 10


def summary(scored: Scored) -> pd.DataFrame:
    rows = []
    for run, _ in scored:
        for scope, metric, statistic, value, values in [*aggregates(run.benchmark, run.tasks), *_traced(run)]:
            if not values:
                continue
            # The rescued share is pooled over cells, so resampling the tasks gives no interval for it.
            low, high = interval([] if metric == RESCUED_SHARE else values)
            rows.append((run.name, scope, metric, statistic, value, low, high, len(values)))
    return pd.DataFrame(
        rows, columns=["run", "scope", "metric", "statistic", "value", "low", "high", "tasks"]
    )


def _traced(run: Run) -> Iterator[Aggregate]:
    """Yield the figures that explain the headline, except those that `aggregates` gives for each scope."""
    scored = [figures for _, figures in run.tasks if figures["trials/scored"]]
    tasks = [trace_figures([figures]) for figures in scored]
    for name, value in trace_figures(scored).items():
        if name == f"shown_{run.headline}":
            yield Aggregate("all", name, "avg", value, [task[name] for task in tasks if name in task])
        elif name not in NOT_SHOWN:
            # A task that does not list a loss lost nothing to it.
            yield Aggregate("all", name, "avg", value, [task.get(name, 0.0) for task in tasks])


def published(runs: Sequence[Run]) -> pd.DataFrame:
    rows = [
        (
            benchmark.title,
            row.system,
            *name.split("/"),
            round(percent / 100, 6),
            row.trials,
            row.source,
            row.setting,
        )
        for benchmark in dict.fromkeys(run.benchmark for run in runs)
        for row in benchmark.published
        for name, percent in row.figures.items()
    ]
    columns = ["benchmark", "system", "metric", "statistic", "value", "epochs", "source", "setting"]
    return pd.DataFrame(rows, columns=columns).astype({"epochs": "Int64"})


def differences(scored: Scored) -> pd.DataFrame:
    rows = []
    for a, b, paired in _pairs(scored):
        change = paired["difference"]
        better = int((change > 0).sum())
        worse = int((change < 0).sum())
        counts = (len(change), better, worse)
        unlike = signature_differences([*a.signatures, *b.signatures])
        rows.append((a.name, b.name, a.headline, change.mean(), *interval(change), *counts, unlike))
    columns = ["run", "against", "metric", "difference", "low", "high", "tasks", "better", "worse"]
    return pd.DataFrame(rows, columns=[*columns, "signature_difference"])


def moves(scored: Scored) -> pd.DataFrame:
    rows = [
        (a.name, b.name, *row)
        for a, b, paired in _pairs(scored)
        for row in largest_moves(paired).itertuples()
    ]
    return pd.DataFrame(rows, columns=["run", "against", "task", "score", "against_score", "difference"])


def largest_moves(paired: pd.DataFrame) -> pd.DataFrame:
    moved = paired[paired["difference"] != 0]
    return moved.sort_values("difference", key=lambda d: d.abs(), ascending=False, kind="stable").head(MOVES)


def paired_scores(a: pd.DataFrame, b: pd.DataFrame) -> pd.DataFrame:
    """Return two runs' scores on each task that both have, and the first's score minus the second's."""
    paired = pd.DataFrame({"a": per_task(a, "score"), "b": per_task(b, "score")}).dropna()
    # Rounding keeps the same trials, summed in another order, from looking like a change.
    return paired.assign(difference=(paired["a"] - paired["b"]).round(12))


def _pairs(scored: Scored) -> Iterator[tuple[Run, Run, pd.DataFrame]]:
    """Yield every pair of runs that are ranked together and share a task, with their paired scores."""
    for (a, of_a), (b, of_b) in combinations(scored, 2):
        if a.board != b.board:
            continue
        paired = paired_scores(of_a, of_b)
        if not paired.empty:
            yield a, b, paired
