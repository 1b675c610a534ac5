"""Compares a new run with a base run, to tell whether it is worse, on which tasks, and why."""

from dataclasses import dataclass

import pandas as pd

from inspect_widesearch.analysis.caveats import caveats, commonest_cause
from inspect_widesearch.analysis.diagnostics import over_tasks
from inspect_widesearch.analysis.frames import LOSSES, RARE_LOSSES, trial_frame
from inspect_widesearch.analysis.gathering import gather
from inspect_widesearch.analysis.redaction import Redactor
from inspect_widesearch.analysis.runs import Run, read_run_logs
from inspect_widesearch.analysis.settings import settings_frame
from inspect_widesearch.analysis.statistics import detectable, interval
from inspect_widesearch.analysis.summary import largest_moves, paired_scores
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.tracing import CAUSES
from inspect_widesearch.scoring.record import signature_differences


@dataclass(frozen=True)
class Comparison:
    """The run NEW compared with the run BASE.

    Scores are fractions, and each `difference` is NEW minus BASE on the tasks that both runs scored.
    """

    metric: str
    tasks: pd.DataFrame
    """Each task has a row, with its score in `new` and in `base`, and their `difference`."""
    losses: pd.DataFrame
    """Each kind of loss has a row: what `new` and `base` lost to it, and the `difference` in the score."""
    causes: pd.DataFrame
    """This is like `losses`, but by the causes that the trace gives. It is empty unless both were traced."""
    settings: pd.DataFrame
    """Each setting that differs has a row, with its value in `BASE` and in `NEW`."""
    warnings: list[str]

    @property
    def difference(self) -> float:
        return float(self.tasks["difference"].mean())

    @property
    def interval(self) -> tuple[float, float]:
        return interval(self.tasks["difference"])

    @property
    def detectable(self) -> tuple[float, float]:
        return detectable(self.tasks["difference"])

    def is_regression(self, margin: float) -> bool:
        """Return whether the whole interval shows a drop of more than `margin`."""
        _, high = self.interval
        return high < -margin


def compare_runs(base_logs: str, new_logs: str, max_missing: float) -> Comparison:
    """Compare two runs, or raise InputError if they do not compare.

    `max_missing` is the share of either run's trials that may lack a score.
    """
    redactor = Redactor(None)
    base, base_skipped = _read("BASE", base_logs, redactor)
    new, new_skipped = _read("NEW", new_logs, redactor)
    if differ := signature_differences(base.signatures + new.signatures):
        raise InputError(
            f"The signatures differ ({differ}), so the scores do not compare. "
            "Grade both runs in one way with `widesearch score`, or make a new BASE."
        )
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
    trials = trials[trials["task"].isin(tasks.index)]
    settings = settings_frame([base, new]).set_index("run").drop(columns=["date", "command"]).T
    return Comparison(
        metric=new.headline,
        tasks=tasks,
        losses=_lost(trials, [*LOSSES, *RARE_LOSSES]),
        causes=_lost_by_cause(trials),
        settings=settings[settings["BASE"] != settings["NEW"]],
        warnings=[*caveats([base, new]), *base_skipped, *new_skipped],
    )


def _read(name: str, source: str, redactor: Redactor) -> tuple[Run, list[str]]:
    logs, skipped = redactor.apply(*read_run_logs([source]))
    run, *others = gather(logs)
    if others:
        raise InputError(f"{source} holds {len(others) + 1} runs. As {name}, give one run's log or folder.")
    run.name = name
    return run, skipped


def _require_trials(run: Run, expected: int, max_missing: float) -> None:
    """Refuse a run that lacks too many scores.

    The trials that fail are often the hard ones, so a run that lost many would look better than it is.
    """
    missing = expected - run.reliability["trials/scored"]
    if missing / expected > max_missing:
        sentences = [
            f"{run.name} has no score for {missing} of {expected} trials, counting the tasks of both runs.",
            f"That is over {100 * max_missing:g}%.",
            commonest_cause([run]),
            "Complete it, or raise --max-missing.",
        ]
        raise InputError(" ".join(filter(None, sentences)))


def _lost_by_cause(trials: pd.DataFrame) -> pd.DataFrame:
    """Return each run's points lost by cause, or an empty frame if either run has no traced trial.

    A trial without a trace loses its points to `unknown`, so that the causes still add up.
    """
    traced_trials = trials.groupby("run")["lost_unknown"].count()
    if not traced_trials.all():
        return pd.DataFrame(columns=["new", "base", "difference"])
    filled = trials.assign(lost_unknown=trials["lost_unknown"].fillna(1 - trials["score"]))
    return _lost(filled.fillna({f"lost_{cause}": 0 for cause in CAUSES}), [*CAUSES])


def _lost(trials: pd.DataFrame, kinds: list[str]) -> pd.DataFrame:
    """Return the kinds of loss that changed most, with what each run lost to them."""

    def lost_by(run: str) -> "pd.Series[float]":
        means = over_tasks(trials[trials["run"] == run], (f"lost_{kind}" for kind in kinds))
        return pd.Series(means, index=kinds, dtype=float)

    new = lost_by("NEW")
    base = lost_by("BASE")
    return largest_moves(pd.DataFrame({"new": new, "base": base, "difference": (base - new).round(12)}))
