"""Frames that say what each run's score cost, in calls, tokens and money."""

import math
from collections.abc import Sequence

import pandas as pd

from inspect_widesearch.analysis.diagnostics import Scored, per_task
from inspect_widesearch.analysis.frames import known_trials
from inspect_widesearch.analysis.runs import Run
from inspect_widesearch.analysis.spending import SPENDING_COLUMNS
from inspect_widesearch.analysis.statistics import interval
from inspect_widesearch.judge import DecisionLog
from inspect_widesearch.scoring.record import signature_differences

MEASURES = ("calls", "tokens", "cost")
PROJECTED = ("tokens", "judge_tokens", *SPENDING_COLUMNS, "cost")

MIN_SCORED = 0.95
"""A run that scored a smaller share of the trials that it started is not ranked against the others."""


def spending(scored: Scored) -> pd.DataFrame:
    columns = [*MEASURES, *SPENDING_COLUMNS]
    rows = [
        [run.name, *(known_trials(trials, column)[column].mean() for column in columns)]
        for run, trials in scored
    ]
    return pd.DataFrame(rows, columns=["run", *columns])


def costs(scored: Scored) -> pd.DataFrame:
    runs = [run for run, _ in scored]
    rows = []
    for run, trials in scored:
        scores = per_task(trials, "score")
        figure = (scores.mean(), *interval(scores))
        unlike = _why_unranked(run, [other for other in runs if other.board == run.board])
        for measure in MEASURES:
            per_trial = known_trials(trials, measure)[measure].mean()
            # A provider that reports no usage leaves a count of 0 tokens, which no real request has.
            if measure == "tokens" and per_trial == 0:
                per_trial = math.nan
            rows.append((run.name, measure, per_trial, *figure, unlike))
    frame = pd.DataFrame(rows, columns=["run", "measure", "per_trial", "score", "low", "high", "unranked"])
    board_numbers = {run.name: [other.board for other in runs].index(run.board) for run in runs}
    ranked = frame[(frame["unranked"] == "") & frame["per_trial"].notna()]
    best = [
        index
        for _, rivals in ranked.groupby([ranked["run"].map(board_numbers), "measure"])
        for index in _unbeaten(rivals)
    ]
    return frame.assign(best=frame.index.isin(best))


def _unbeaten(rivals: pd.DataFrame) -> list[int]:
    """Return the rows that no other beats, by scoring more at no more cost or as much at less cost."""
    if len(rivals) < 2:
        return []
    # Rounding keeps the same trials, summed in another order, from looking different.
    points = list(zip(rivals["per_trial"].round(12), rivals["score"].round(12), strict=True))
    unbeaten = []
    for index, (cost, score) in zip(rivals.index, points, strict=True):
        as_good = {other for other in points if other[0] <= cost and other[1] >= score}
        if as_good == {(cost, score)}:
            unbeaten.append(index)
    return unbeaten


def _why_unranked(run: Run, board: Sequence[Run]) -> str:
    """Say why a run does not compare with the board's largest group of comparable runs, or return ""."""
    if _lacks_scores(run):
        return "too many trials without a score"
    whole = [other for other in board if not _lacks_scores(other)]
    usual = max(whole, key=lambda one: sum(not _difference(one, other) for other in whole))
    return _difference(run, usual)


def _lacks_scores(run: Run) -> bool:
    return run.reliability["trials/scored"] < MIN_SCORED * len(run.started) * run.epochs


def _difference(a: Run, b: Run) -> str:
    if signature_differences([*a.signatures, *b.signatures]):
        return "another signature"
    return "" if a.started == b.started else "other tasks"


def projections(scored: Scored) -> pd.DataFrame:
    """Estimate the tokens and the cost of the full run that each pilot stands for.

    A pilot's tasks are drawn evenly, so its mean for a trial, times the full run's trials, gives the total.
    """
    rows = []
    for run, trials in scored:
        if not run.header.full_size:
            continue
        full_tasks, full_epochs = run.header.full_size
        cached = _cached_verdicts(run)
        for measure in PROJECTED:
            means = per_task(known_trials(trials, measure), measure)
            if means.any():
                totals = [figure * full_tasks * full_epochs for figure in (means.mean(), *interval(means))]
                rows.append((run.name, measure, *totals, len(means), full_tasks, full_epochs, cached))
    columns = ["run", "measure", "value", "low", "high", "tasks", "full_tasks", "full_epochs"]
    return pd.DataFrame(rows, columns=[*columns, "cached_verdicts"])


def _cached_verdicts(run: Run) -> float:
    """Return the share of the run's verdicts that came from the cache, or NaN if it records no verdicts."""
    asked = [
        decision.asked
        for trial in run.trials
        if trial.record
        for decision in DecisionLog.from_json(trial.record.questions).decisions
    ]
    return asked.count(False) / len(asked) if asked else math.nan
