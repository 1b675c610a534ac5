"""The paper's figures for each run, and the differences between runs."""

import math
from collections.abc import Iterator
from itertools import combinations

import pandas as pd

from inspect_widesearch.analysis.caveats import signature_differences
from inspect_widesearch.analysis.diagnostics import Scored, in_order, per_task
from inspect_widesearch.analysis.frames import SECOND_PASS
from inspect_widesearch.analysis.runs import Run
from inspect_widesearch.analysis.statistics import interval
from inspect_widesearch.scoring.metrics import RESCUED_SHARE, best_statistic

MOVES = 10


def summary(scored: Scored) -> pd.DataFrame:
    rows = []
    for run, trials in scored:
        metrics = list(dict.fromkeys(name for trial in run.trials for name in trial.metrics))
        labels = trials["tier" if trials["tier"].notna().any() else "language"]
        for scope, own in [("all", trials), *((s, trials[labels == s]) for s in in_order(labels))]:
            tasks = own.groupby("task")[metrics]
            means, bests = tasks.mean(), tasks.max()
            for metric in metrics:
                if metric == RESCUED_SHARE:
                    rows.append(
                        (run.name, scope, metric, "avg", _rescued(own), math.nan, math.nan, len(means))
                    )
                    continue
                for statistic, frame in (("avg", means), (best_statistic(metric), bests)):
                    values = frame[metric].dropna()
                    rows.append(
                        (run.name, scope, metric, statistic, values.mean(), *interval(values), len(values))
                    )
    return pd.DataFrame(
        rows, columns=["run", "scope", "metric", "statistic", "value", "low", "high", "tasks"]
    )


def _rescued(trials: pd.DataFrame) -> float:
    """Pooled over cells, as in the log."""
    cells = trials[[f"second_pass_{name}" for name in SECOND_PASS]].sum()
    return float(cells["second_pass_rescued"] / cells.sum()) if cells.sum() else math.nan


def differences(scored: Scored) -> pd.DataFrame:
    rows = []
    for a, b, paired in _pairs(scored):
        change = paired["difference"]
        counts = len(change), int((change > 0).sum()), int((change < 0).sum())
        unlike = signature_differences([*a.signatures, *b.signatures])
        rows.append((a.name, b.name, a.benchmark.headline, change.mean(), *interval(change), *counts, unlike))
    columns = ["run", "against", "metric", "difference", "low", "high", "tasks", "better", "worse"]
    return pd.DataFrame(rows, columns=[*columns, "signature_difference"])


def moves(scored: Scored) -> pd.DataFrame:
    rows = []
    for a, b, paired in _pairs(scored):
        largest = paired[paired["difference"] != 0].sort_values(
            "difference", key=lambda change: change.abs(), ascending=False, kind="stable"
        )
        rows += [(a.name, b.name, *row) for row in largest.head(MOVES).itertuples()]
    return pd.DataFrame(rows, columns=["run", "against", "task", "score", "against_score", "difference"])


def _pairs(scored: Scored) -> Iterator[tuple[Run, Run, pd.DataFrame]]:
    """Every two runs of a benchmark, with their scores on the tasks that both have."""
    scores = {run: per_task(trials, "score") for run, trials in scored}
    for a, b in combinations(scores, 2):
        paired = pd.DataFrame({"a": scores[a], "b": scores[b]}).dropna()
        if a.benchmark is b.benchmark and len(paired):
            # Rounded, so that the same trials in another order are no change.
            yield a, b, paired.assign(difference=(paired["a"] - paired["b"]).round(12))
