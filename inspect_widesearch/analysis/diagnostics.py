"""Frames that explain a score. As in the headline, trials are averaged within a task, then over tasks.

The properties of `Results` describe each frame.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, get_args

import pandas as pd

from inspect_widesearch.analysis.frames import SECOND_PASS, labels_of
from inspect_widesearch.analysis.runs import Run
from inspect_widesearch.analysis.statistics import best_of
from inspect_widesearch.catalog.synthetic_wide_search import ALL_TIERS
from inspect_widesearch.grading import CellType

EFFORT_GROUPS = 5

Scored = Sequence[tuple[Run, pd.DataFrame]]
"""Pairs each run that has a scored trial with the frame of its scored trials."""


def per_task(trials: pd.DataFrame, column: str) -> "pd.Series[float]":
    """Return a column's mean for each task that has a value in it."""
    return trials.groupby("task")[column].mean().dropna()


def over_tasks(trials: pd.DataFrame, columns: Iterable[str]) -> list[float]:
    """Return, for each column, the mean of the tasks' means."""
    return trials.groupby("task")[list(columns)].mean().mean().tolist()


def in_order(labels: "pd.Series[Any]") -> list[str]:
    """Return the distinct labels: tiers from the easiest up, then any others in alphabetical order."""

    def rank(label: str) -> tuple[int, str]:
        return ALL_TIERS.index(label) if label in ALL_TIERS else len(ALL_TIERS), label

    return sorted(labels.dropna().unique(), key=rank)


def cell_losses(scored: Scored) -> pd.DataFrame:
    rows = [
        (run.name, kind, per_task(trials, f"lost_in_{kind}").mean())
        for run, trials in scored
        for kind in get_args(CellType)
        if trials[f"right_{kind}"].notna().any() or trials[f"lost_in_{kind}"].any()
    ]
    return pd.DataFrame(rows, columns=["run", "type", "lost"])


def breakdowns(scored: Scored) -> pd.DataFrame:
    rows = [
        (run.name, by, group, values.mean(), len(values))
        for run, trials in scored
        for by, group, values in _groups(run, trials)
        if len(values)
    ]
    return pd.DataFrame(rows, columns=["run", "by", "group", "value", "tasks"])


def _groups(run: Run, trials: pd.DataFrame) -> Iterator[tuple[str, str, "pd.Series[float]"]]:
    """Yield what is grouped by, the group, and its tasks' values, as in `("set_size", "1–10", scores)`."""
    for kind in get_args(CellType):
        yield "cell_type", kind, per_task(trials, f"right_{kind}")
    scores = per_task(trials, "score")
    tasks = trials.drop_duplicates("task").set_index("task").loc[scores.index]
    upper_bounds = {"set_size": run.benchmark.set_sizes, "table_width": (3, 5, 7), "key_width": (1, 2)}
    for by, bounds in upper_bounds.items():
        low = 1
        for high in bounds:
            label = str(high) if high == low else f"{low}–{high}"
            yield by, label, scores[tasks[by].between(low, high)]
            low = high + 1
        yield by, f"over {bounds[-1]}", scores[tasks[by] > bounds[-1]]
    for by in labels_of([run]):
        for label in in_order(trials[by]):
            yield by, label, scores[tasks[by] == label]


def effort(scored: Scored) -> pd.DataFrame:
    rows = []
    for run, trials in scored:
        for measure in ("tool_calls", "tokens"):
            known = trials.dropna(subset=measure)
            # Trials of equal effort share a rank, and so a group.
            groups = (known[measure].rank(method="min") - 1) * EFFORT_GROUPS // len(known)
            for _, group in known.groupby(groups):
                rows.append((run.name, measure, group[measure].median(), group["score"].mean(), len(group)))
    return pd.DataFrame(rows, columns=["run", "measure", "median", "value", "trials"])


def at_k(scored: Scored) -> pd.DataFrame:
    rows = []
    for run, trials in scored:
        for metric in dict.fromkeys(("success_rate", "row_f1", run.headline)):
            tasks = trials.dropna(subset=metric).groupby("task")[metric].agg(list)
            if tasks.empty:
                continue
            for k in range(1, run.epochs + 1):
                rows.append((run.name, metric, k, sum(best_of(values, k) for values in tasks) / len(tasks)))
    return pd.DataFrame(rows, columns=["run", "metric", "k", "value"])


def second_pass(scored: Scored) -> pd.DataFrame:
    rows = [
        (run.name, *(int(trials[f"second_pass_{name}"].sum()) for name in SECOND_PASS))
        for run, trials in scored
        if "judged_row_f1" in trials and trials["judged_row_f1"].notna().any()
    ]
    return pd.DataFrame(rows, columns=["run", *SECOND_PASS])
