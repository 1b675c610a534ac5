"""Compares a new run with a base run, to tell whether it is worse, on which tasks, and why."""

from dataclasses import dataclass

import pandas as pd

from inspect_widesearch.analysis.caveats import caveats, quoted_causes
from inspect_widesearch.analysis.frames import trial_frame
from inspect_widesearch.analysis.gate.choosing import Side, read_side
from inspect_widesearch.analysis.gate.costs import CostChange, cost_changes
from inspect_widesearch.analysis.gate.evidence import Floats, PairedScores
from inspect_widesearch.analysis.gate.signatures import require_same_signature
from inspect_widesearch.analysis.losses import account
from inspect_widesearch.analysis.redaction import Redactor
from inspect_widesearch.analysis.runs import Run
from inspect_widesearch.analysis.settings import settings_frame
from inspect_widesearch.analysis.summary import paired_scores
from inspect_widesearch.errors import InputError


@dataclass(frozen=True)
class Comparison:
    """The run NEW compared with the run BASE.

    Scores are fractions, and each `difference` is NEW minus BASE on the tasks that both runs scored.
    """

    metric: str
    scores: PairedScores
    """The score of each trial of the tasks that both runs scored."""
    costs: dict[str, CostChange]
    """The change in `calls`, `tokens` and `cost`."""
    tasks: pd.DataFrame
    """Each task has a row, with its score in `new` and in `base`, and their `difference`."""
    losses: pd.DataFrame
    """Each kind and cause has a row: what `new` and `base` lost to it, and the `difference` in the score."""
    settings: pd.DataFrame
    """Each setting that differs has a row, with its value in `BASE` and in `NEW`."""
    warnings: list[str]

    @property
    def difference(self) -> float:
        return float(self.tasks["difference"].mean())


def compare_runs(base_side: Side, new_side: Side, max_missing: float) -> Comparison:
    """Compare two runs, or raise InputError if they do not compare.

    `max_missing` is the share of either run's trials that may lack a score.
    """
    redactor = Redactor(None)
    base, base_skipped = read_side("BASE", base_side, redactor)
    new, new_skipped = read_side("NEW", new_side, redactor)
    require_same_signature(base, new, base_side, new_side)
    for run in (base, new):
        _require_trials(run, len(base.started | new.started) * run.epochs, max_missing)
    trials = trial_frame([base, new]).query("status == 'scored'")
    of_new = trials[trials["run"] == "NEW"]
    of_base = trials[trials["run"] == "BASE"]
    tasks = paired_scores(of_new, of_base).set_axis(["new", "base", "difference"], axis="columns")
    if len(tasks) < 2:
        raise InputError(
            f"A comparison needs at least two tasks that both runs scored, but they share {len(tasks)}."
        )
    settings = settings_frame([base, new]).set_index("run").drop(columns=["date", "command"]).T
    return Comparison(
        metric=new.headline,
        scores=PairedScores(_trial_scores(of_base, tasks), _trial_scores(of_new, tasks)),
        costs=cost_changes(of_base, of_new),
        tasks=tasks,
        losses=_lost(base, new, set(tasks.index)),
        settings=settings[settings["BASE"] != settings["NEW"]],
        warnings=[*caveats([base, new], shows_intervals=False), *base_skipped, *new_skipped],
    )


def _trial_scores(trials: pd.DataFrame, tasks: pd.DataFrame) -> list[Floats]:
    by_task = trials.groupby("task")["score"]
    return [by_task.get_group(task).dropna().to_numpy() for task in tasks.index]


def _require_trials(run: Run, expected: int, max_missing: float) -> None:
    """Refuse a run that lacks too many scores.

    The trials that fail are often the hard ones, so a run that lost many would look better than it is.
    """
    missing = expected - run.reliability["trials/scored"]
    if missing / expected > max_missing:
        sentences = [
            f"{run.name} has no score for {missing} of {expected} trials, counting the tasks of both runs.",
            f"That is over {100 * max_missing:g}%.",
            quoted_causes([run]),
            "Complete it, or raise --max-missing.",
        ]
        raise InputError(" ".join(filter(None, sentences)))


def _lost(base: Run, new: Run, tasks: set[str]) -> pd.DataFrame:
    """Return what each run lost on these tasks, by kind and cause. The differences add up to the score's."""

    def lost_by(run: Run) -> "pd.Series[float]":
        trials = [trial for trial in run.trials if trial.task.id in tasks]
        return account(trials).set_index(["kind", "cause"])["points"].astype(float)

    lost = pd.DataFrame({"new": lost_by(new), "base": lost_by(base)}).fillna(0)
    return lost.assign(difference=(lost["base"] - lost["new"]).round(12))
