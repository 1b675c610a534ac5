"""`Results`, which offers everything in a set of logs as pandas frames."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property

import pandas as pd
from inspect_ai.log import EvalLog

from inspect_widesearch.analysis import (
    cells,
    conduct,
    cost,
    diagnostics,
    discovery,
    frames,
    losses,
    sources,
    stale,
    summary,
)
from inspect_widesearch.analysis.caveats import caveats, overlaps
from inspect_widesearch.analysis.gathering import gather
from inspect_widesearch.analysis.redaction import Redactor
from inspect_widesearch.analysis.runs import Run, read_run_logs
from inspect_widesearch.analysis.settings import settings_frame
from inspect_widesearch.catalog import BENCHMARKS
from inspect_widesearch.logs import Source


class Results:
    """The runs in some logs. Made by `read_results`; each frame is computed when it is first used.

    Scores are fractions. Every frame lists the runs by benchmark, the best first. A run's `score` is its
    benchmark's headline: item F1, or row F1 for Ko-WideSearch.
    """

    def __init__(self, runs: Sequence[Run], skipped: Sequence[str] = ()) -> None:
        self._trials = frames.trial_frame(runs)
        means = self._trials.groupby(["run", "task"])["score"].mean().groupby("run").mean().fillna(-1)
        self._runs = sorted(
            runs, key=lambda run: (list(BENCHMARKS).index(run.benchmark.id), run.headline, -means[run.name])
        )
        scored = self._trials[self._trials["status"] == "scored"]
        by_run = [(run, scored[scored["run"] == run.name]) for run in self._runs]
        self._scored = [(run, trials) for run, trials in by_run if not trials.empty]
        self.warnings: list[str] = [*caveats(self._runs), *overlaps(self._runs), *skipped]
        """These say what to know before quoting a figure, such as that scores are missing."""

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each run: signature, coverage, share of leak-flagged trials, tokens and cost."""
        return frames.run_frame(self._runs, self._trials)

    @cached_property
    def settings(self) -> pd.DataFrame:
        """A row for each run: what a model card states, and the command that repeats the run."""
        return settings_frame(self._runs)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each run, scope, metric and statistic, with its 95% interval."""
        return summary.summary(self._scored)

    @cached_property
    def published(self) -> pd.DataFrame:
        """A row for each figure that others have published for these benchmarks. None was measured here."""
        return summary.published(self._runs)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """A row for each pair of runs: the difference in score on shared tasks, with its 95% interval."""
        return summary.differences(self._scored)

    @cached_property
    def moves(self) -> pd.DataFrame:
        """A row for each pair of runs and each of the ten tasks on which their scores differ most."""
        return summary.moves(self._scored)

    @cached_property
    def lost_points(self) -> pd.DataFrame:
        """A row for each run, kind of loss and cause. A run's `points` and its score add up to 1.

        `trials` counts the trials that lost points in this way. `worst_task` and `worst_epoch` name the one
        that lost most.
        """
        return losses.lost_points(self._scored)

    @cached_property
    def losses(self) -> pd.DataFrame:
        """A row for each run: its score, and `lost_points` added up by kind.

        The frame also has the run's membership F1 and row F1.
        """
        return losses.by_kind(self._scored, self.lost_points)

    @cached_property
    def cell_losses(self) -> pd.DataFrame:
        """A row for each run and type of cell: the score lost to blank and wrong cells of that type."""
        return diagnostics.cell_losses(self._scored)

    @cached_property
    def shown(self) -> pd.DataFrame:
        """A row for each traced run: how much of its score rests on values that the agent was not shown.

        `not_shown` is their share of the right cells. `shown_score` counts those cells as wrong, which
        takes `not_shown_points` off the score.
        """
        return sources.shown(self._scored)

    @cached_property
    def causes(self) -> pd.DataFrame:
        """A row for each run: its scored trials, its score, and `lost_points` added up by cause."""
        return losses.by_cause(self._scored, self.lost_points)

    @cached_property
    def stops(self) -> pd.DataFrame:
        """A row for each run and way of stopping, with its share of the scored trials."""
        return conduct.stops(self._runs)

    @cached_property
    def failed_calls(self) -> pd.DataFrame:
        """A row for each run, tool and cause (or `all`), with its share of that tool's calls."""
        return conduct.failed_calls(self._runs)

    @cached_property
    def projections(self) -> pd.DataFrame:
        """A row for each pilot and measure: the full run's estimated tokens or cost, with a 95% interval."""
        return cost.projections(self._scored)

    @cached_property
    def costs(self) -> pd.DataFrame:
        """A row for each run and measure (`calls`, `tokens` or `cost`): the mean for a trial, and the score.

        `best` marks a run that no other beats at its cost or less. `unranked` says why one does not compare.
        """
        return cost.costs(self._scored)

    @cached_property
    def spending(self) -> pd.DataFrame:
        """A row for each run: a trial's mean calls, and the agent's and the judge's tokens and dollars."""
        return cost.spending(self._scored)

    @cached_property
    def discovery(self) -> pd.DataFrame:
        """A row for each run: the share of the gold's cells that it was shown, and how many calls that took.

        `nothing_new` is the share of calls that showed no new cell. `left_out` says why trials have no curve.
        """
        return discovery.discovery(self._scored)

    @cached_property
    def discovery_curves(self) -> pd.DataFrame:
        """A row for each run and number of calls: the share of the gold's cells shown by then."""
        return discovery.curves(self._scored)

    @cached_property
    def breakdowns(self) -> pd.DataFrame:
        """Each run's score for each kind of task, and its share of right cells for each cell type."""
        return diagnostics.breakdowns(self._scored)

    @cached_property
    def effort(self) -> pd.DataFrame:
        """The mean score in up to five groups of a run's trials, sorted by tool calls and again by tokens."""
        return diagnostics.effort(self._scored)

    @cached_property
    def at_k(self) -> pd.DataFrame:
        """Pass@k and Max@k for each k up to the run's epochs."""
        return diagnostics.at_k(self._scored)

    @cached_property
    def second_pass(self) -> pd.DataFrame:
        """A row for each run with a second pass: the cells it rescued, and the rest by class of error."""
        return diagnostics.second_pass(self._scored)

    @cached_property
    def stale_gold(self) -> pd.DataFrame:
        """A row for each gold cell that several runs contradict with one value. Sourced ones come first."""
        return stale.dispute_frame(self._disputes)

    @cached_property
    def stale_votes(self) -> pd.DataFrame:
        """A row for each answer to a cell of `stale_gold`, whether it agrees with the gold or not."""
        return stale.vote_frame(self._disputes)

    @cached_property
    def _disputes(self) -> list[stale.Dispute]:
        return stale.disputes(self._runs)

    @cached_property
    def trials(self) -> pd.DataFrame:
        """A row for each trial in the logs, scored or not.

        A label whose name is already a column's, such as `status`, gets the column `label_status`.
        """
        rank = {run.name: number for number, run in enumerate(self._runs)}
        public = self._trials.drop(columns=[*frames.DETAIL_COLUMNS, "membership"])
        return public.sort_values("run", key=lambda names: names.map(rank), kind="stable", ignore_index=True)

    @cached_property
    def cells(self) -> pd.DataFrame:
        """A row for each cell of each scored trial, missing and extra rows included."""
        return cells.cell_frame(self._runs)


def read_results(logs: Source | Iterable[Source], *, redact: bool | None = None) -> Results:
    """Read Inspect logs of our tasks, finished or not.

    Args:
        logs: Log files, folders of them, or the logs that `eval()` returns.
        redact: Keep only what may be published. By default, only for sealed datasets.
    """
    given = [logs] if isinstance(logs, str | os.PathLike | EvalLog) else logs
    read, skipped = Redactor(redact).apply(*read_run_logs(given))
    return Results(gather(read), skipped)


def runs_of(results: Results) -> list[Run]:
    """Return the runs behind the frames, for drawing single trials. This is not a public function."""
    return results._runs


def disputes_of(results: Results) -> list[stale.Dispute]:
    """Return the entries of `stale_gold`, with the place of each answer. This is not a public function."""
    return results._disputes
