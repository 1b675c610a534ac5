"""A leaderboard: the runs that are ranked together, and their figures."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from inspect_widesearch.analysis import Results
from inspect_widesearch.analysis.caveats import FEW_TASKS
from inspect_widesearch.analysis.results import runs_of
from inspect_widesearch.catalog import Benchmark
from inspect_widesearch.report import words
from inspect_widesearch.scoring.record import signature_differences

FrameRow = dict[Any, Any]


class Figure(NamedTuple):
    """A value with its 95% interval, and the number of tasks that it is taken over."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    tasks: int = 0


@dataclass(frozen=True)
class Board:
    """The runs that share a benchmark and a headline metric. Only such runs are ranked together."""

    results: Results
    benchmark: Benchmark
    headline: str

    @property
    def id(self) -> str:
        """The board's name in the page's URL. It includes the headline if that is not the usual one."""
        name = self.benchmark.title.lower()
        return name if self.headline == self.benchmark.headline else f"{name}-{self.headline}"

    @cached_property
    def runs(self) -> list[FrameRow]:
        own = [run.board == (self.benchmark, self.headline) for run in runs_of(self.results)]
        return self.results.runs[own].to_dict("records")

    @cached_property
    def names(self) -> list[str]:
        return [run["run"] for run in self.runs]

    def records(self, frame: pd.DataFrame) -> list[FrameRow]:
        """Return the rows of a frame that are about this board's runs."""
        return [row for row in frame.to_dict("records") if row["run"] in self.names]

    def knows(self, column: str) -> bool:
        """Return whether any run on this board has a value in this column of `Results.runs`."""
        return any(pd.notna(run[column]) for run in self.runs)

    @cached_property
    def _figures(self) -> dict[tuple[str, ...], Figure]:
        rows = self.results.summary.itertuples(index=False, name=None)
        return {row[:4]: Figure(*row[4:]) for row in rows}

    def figure(self, run: str, metric: str, statistic: str = "avg", scope: str = "all") -> Figure:
        return self._figures.get((run, scope, metric, statistic), Figure())

    def scopes(self, run: str) -> dict[str, str]:
        """Return the scopes to list for a run, each with its label.

        A scope that holds all of the run's tasks would repeat `all`, so an English run has no row `en`. If
        another run does have that row, the English run's `all` is labelled `all (en)`, to match it.
        """
        parts = self._partial_scopes(run)
        whole = self._tasks(run).keys() - {"all", *parts}
        listed = {scope for other in self.names for scope in self._partial_scopes(other)}
        same = sorted(whole & listed)
        return {"all": f"all ({', '.join(same)})" if same else "all"} | {scope: scope for scope in parts}

    def _partial_scopes(self, run: str) -> list[str]:
        """Return the scopes that hold only some of the run's scored tasks."""
        tasks = self._tasks(run)
        return [scope for scope, count in tasks.items() if count < tasks["all"]]

    def _tasks(self, run: str) -> dict[str, int]:
        """Return the number of the run's scored tasks in each scope."""
        scopes = dict.fromkeys(key[1] for key in self._figures if key[0] == run)
        return {scope: self.figure(run, self.headline, "avg", scope).tasks for scope in scopes}

    @property
    def epochs(self) -> str:
        """The N of Avg@N: the runs' number of epochs, or the letter `N` if they differ."""
        epochs = {run["epochs"] for run in self.runs}
        return str(epochs.pop()) if len(epochs) == 1 else "N"

    @property
    def published_columns(self) -> list[tuple[str, str]]:
        return self._in_order(set())

    @property
    def columns(self) -> list[tuple[str, str]]:
        """The metric and the statistic of each column.

        These are the published figures, or every mean if the benchmark has none. With several epochs, Pass@N
        and the headline's Max@N are added.
        """
        best = {"success_rate/pass", f"{self.headline}/max"} if self.epochs != "1" else set()
        means = set() if self.benchmark.published else {f"{metric}/avg" for metric in self.benchmark.metrics}
        return self._in_order(best | means)

    def _in_order(self, more: set[str]) -> list[tuple[str, str]]:
        wanted = more.union(*(row.figures for row in self.benchmark.published))
        return [
            (m, s) for m in self.benchmark.metrics for s in ("avg", "pass", "max") if f"{m}/{s}" in wanted
        ]

    @property
    def judged_metrics(self) -> list[str]:
        """The metrics that a second pass reports again, as `judged_NAME`."""
        names = (row["metric"] for row in self.records(self.results.summary))
        return list(dict.fromkeys(n.removeprefix("judged_") for n in names if n.startswith("judged_")))

    def remarks(self, run: FrameRow) -> list[str]:
        """Return the tags, such as `partial`, that must stand beside a run's name wherever its score does."""
        holds = {
            f"N={run['epochs']}": self.epochs == "N",
            f"{run['covers']} only": run["covers"] != "all",
            "partial": run["coverage"] < 1,
            "pilot": run["pilot"],
            "edited": run["edited_trials"],
            "frozen web": pd.notna(run["web"]) and not self.benchmark.generators,
            "other signature": self._differs_from_leader(run["run"]),
        }
        return [remark for remark, true in holds.items() if true]

    def label(self, name: str) -> str:
        """Return a run's name with its remarks, for a chart or a table that is copied out of the page."""
        run = self.runs[self.names.index(name)]
        remarks = self.remarks(run)
        if run["scored_tasks"] < FEW_TASKS:
            remarks.append(f"only {words.plural(run['scored_tasks'], 'task')}")
        return f"{name} ({', '.join(remarks)})" if remarks else name

    @property
    def notes(self) -> list[str]:
        """The footnotes that explain the remarks in `label`."""
        notes = []
        if any(run["coverage"] < 1 for run in self.runs):
            notes.append("Partial: some trials have no score, and the figures cover only those that do.")
        if any(run["scored_tasks"] < FEW_TASKS for run in self.runs):
            notes.append(f"Intervals over fewer than {FEW_TASKS} tasks are too narrow to rely on.")
        if any(map(self._differs_from_leader, self.names)):
            notes.append("Other signature: the run's score does not compare with the best run's.")
        return notes

    @property
    def unlike_published(self) -> list[str]:
        """The reasons why some of these runs do not compare with the published results."""
        if not self.benchmark.published:
            return []
        reasons = []
        if self.knows("web"):
            reasons.append(
                "The published results are from the live web. A run on a frozen web does not compare "
                "with them."
            )
        if any(run["covers"] != "all" for run in self.runs):
            reasons.append(
                "The published results are for the whole benchmark, so a run of one scope does not compare "
                "with them."
            )
        return reasons

    def _differs_from_leader(self, name: str) -> bool:
        """Return whether a run's signature differs from that of the best run."""
        signatures = {run.name: run.signatures for run in runs_of(self.results)}
        return bool(signatures[name] and signature_differences(signatures[self.names[0]] + signatures[name]))

    def grouped(self, frame: pd.DataFrame, column: str) -> dict[str, str]:
        """Map each value of a column to the names of the runs that have it, or to "" if all runs do."""
        groups: dict[str, list[str]] = {}
        for run, value in zip(frame["run"], frame[column], strict=True):
            if run in self.names:
                groups.setdefault(value, []).append(run)
        return {
            value: ", ".join(names) if len(groups) > 1 else "" for value, names in groups.items() if value
        }


def boards(results: Results) -> list[Board]:
    return [Board(results, *board) for board in dict.fromkeys(run.board for run in runs_of(results))]
