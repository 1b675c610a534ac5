"""A new run against a base run: whether it is worse, where, and why."""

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
    """Scores are fractions, and each `difference` is NEW minus BASE on the tasks that both have."""

    metric: str
    tasks: pd.DataFrame
    """By task: `new`, `base` and `difference`."""
    losses: pd.DataFrame
    """By kind of loss: what `new` and `base` lost to it, and the `difference` that this made to the score."""
    causes: pd.DataFrame
    """The same by what the agent was shown. Empty unless both runs were traced."""
    settings: pd.DataFrame
    """By setting that is not the same: its value in `BASE` and in `NEW`."""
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
        return self.interval[1] < -margin


def compare_runs(base_logs: str, new_logs: str, max_missing: float) -> Comparison:
    """Raises InputError if the runs do not compare. `max_missing` is a share of either run's trials."""
    redactor = Redactor(None)
    (base, base_skipped), (new, new_skipped) = (
        _read("BASE", base_logs, redactor),
        _read("NEW", new_logs, redactor),
    )
    if differ := signature_differences(base.signatures + new.signatures):
        raise InputError(
            f"The signatures differ ({differ}), so the scores do not compare. "
            "Grade both runs in one way with `widesearch score`, or make a new BASE."
        )
    for run in (base, new):
        _require_trials(run, len(base.started | new.started) * run.epochs, max_missing)
    trials = trial_frame([base, new]).query("status == 'scored'")
    of_new, of_base = trials[trials["run"] == "NEW"], trials[trials["run"] == "BASE"]
    tasks = paired_scores(of_new, of_base).set_axis(["new", "base", "difference"], axis="columns")
    if len(tasks) < 2:
        raise InputError(f"An interval takes two tasks that both runs scored, and they share {len(tasks)}.")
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
    """The trials that fail are often the hard ones, so a run that lost many would look better than it is."""
    missing = expected - run.reliability["trials/scored"]
    if missing / expected > max_missing:
        cause = commonest_cause([run])
        raise InputError(
            f"{run.name} has no score for {missing} of {expected} trials, counting the tasks of both runs. "
            f"That is over {100 * max_missing:g}%. {cause}{cause and ' '}Complete it, or raise --max-missing."
        )


def _lost_by_cause(trials: pd.DataFrame) -> pd.DataFrame:
    """A trial without a trace loses its points to `unknown`, so that the causes still add up."""
    if not trials.groupby("run")["lost_unknown"].count().all():
        return pd.DataFrame(columns=["new", "base", "difference"])
    filled = trials.assign(lost_unknown=trials["lost_unknown"].fillna(1 - trials["score"]))
    return _lost(filled.fillna({f"lost_{cause}": 0 for cause in CAUSES}), [*CAUSES])


def _lost(trials: pd.DataFrame, kinds: list[str]) -> pd.DataFrame:
    new, base = (
        pd.Series(over_tasks(trials[trials["run"] == run], (f"lost_{kind}" for kind in kinds)), kinds, float)
        for run in ("NEW", "BASE")
    )
    return largest_moves(pd.DataFrame({"new": new, "base": base, "difference": (base - new).round(12)}))
