"""The account of each run's lost points as a frame, and that frame added up by kind and by cause."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import pandas as pd

from inspect_widesearch.analysis.diagnostics import Scored, over_tasks
from inspect_widesearch.analysis.trial import Trial
from inspect_widesearch.grading.losses import CAUSES, KINDS, PARTS, Cause, Kind

_USUAL_KINDS = ("no_table", "missing_rows", "extra_rows", "blank_cells", "wrong_cells")
"""These kinds always have a column in `by_kind`. Another kind has one only if some run lost points to it."""

_COLUMNS = ["kind", "cause", "points", "trials", "worst_task", "worst_epoch"]


def account(trials: Sequence[Trial]) -> pd.DataFrame:
    """Return a row for each kind and cause to which these trials of one run lost points.

    As in the headline, the scored trials are averaged within a task and then over tasks.
    """
    scored = [trial for trial in trials if trial.status == "scored"]
    epochs = Counter(trial.task.id for trial in scored)
    lost: dict[tuple[Kind, Cause], list[tuple[float, Trial]]] = defaultdict(list)
    for trial in scored:
        for kind, causes in trial.account.items():
            for cause, points in causes.items():
                lost[kind, cause].append((points, trial))
    rows = []
    for part in PARTS:
        if part in lost:
            mean = sum(points / epochs[trial.task.id] for points, trial in lost[part]) / len(epochs)
            _, worst = max(lost[part], key=lambda loss: abs(loss[0]))
            rows.append((*part, mean, len(lost[part]), worst.task.id, worst.epoch))
    return pd.DataFrame(rows, columns=_COLUMNS)


def lost_points(scored: Scored) -> pd.DataFrame:
    rows = [(run.name, *row) for run, _ in scored for row in account(run.trials).itertuples(index=False)]
    return pd.DataFrame(rows, columns=["run", *_COLUMNS])


def by_kind(scored: Scored, lost: pd.DataFrame) -> pd.DataFrame:
    kinds = [kind for kind in KINDS if kind in _USUAL_KINDS or kind in set(lost["kind"])]
    rows = []
    for run, trials in scored:
        score, membership, row_f1 = over_tasks(trials, ("score", "membership", "row_f1"))
        rows.append((run.name, score, *_totals(lost, run.name, "kind", kinds), membership, row_f1))
    return pd.DataFrame(rows, columns=["run", "score", *kinds, "membership_f1", "row_f1"])


def by_cause(scored: Scored, lost: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (run.name, len(trials), *over_tasks(trials, ["score"]), *_totals(lost, run.name, "cause", [*CAUSES]))
        for run, trials in scored
    ]
    return pd.DataFrame(rows, columns=["run", "trials", "score", *CAUSES])


def _totals(lost: pd.DataFrame, run: str, by: str, names: Sequence[str]) -> list[float]:
    totals = lost[lost["run"] == run].groupby(by)["points"].sum()
    return [float(totals.get(name, 0)) for name in names]
