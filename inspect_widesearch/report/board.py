"""The runs that are ranked together, and their figures."""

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
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    tasks: int = 0


@dataclass(frozen=True)
class Board:
    """The runs of one benchmark. Runs of different benchmarks are never ranked together."""

    results: Results
    benchmark: Benchmark
    headline: str

    @property
    def id(self) -> str:
        """Its name in the page's address. Other rules can give a benchmark a second headline."""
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
        """The rows of a frame that are about this board's runs."""
        return [row for row in frame.to_dict("records") if row["run"] in self.names]

    def knows(self, column: str) -> bool:
        """Whether any of its runs has a value in this column of `Results.runs`."""
        return any(pd.notna(run[column]) for run in self.runs)

    @cached_property
    def _figures(self) -> dict[tuple[str, ...], Figure]:
        rows = self.results.summary.itertuples(index=False, name=None)
        return {row[:4]: Figure(*row[4:]) for row in rows}

    def figure(self, run: str, metric: str, statistic: str = "avg", scope: str = "all") -> Figure:
        return self._figures.get((run, scope, metric, statistic), Figure())

    def scopes(self, run: str) -> dict[str, str]:
        """The run's scopes, each with its label. An English run has no `en`, which would equal `all`."""
        parts, whole = self._parts(run), self._tasks(run).keys() - {"all"}
        # Beside a run in both languages, an English run's row reads `all (en)`, to be compared with `en`.
        same = sorted(whole.intersection(s for other in self.names for s in self._parts(other)) - {*parts})
        return {"all": f"all ({', '.join(same)})" if same else "all"} | {scope: scope for scope in parts}

    def _parts(self, run: str) -> list[str]:
        tasks = self._tasks(run)
        return [scope for scope, count in tasks.items() if count < tasks["all"]]

    def _tasks(self, run: str) -> dict[str, int]:
        scopes = dict.fromkeys(key[1] for key in self._figures if key[0] == run)
        return {scope: self.figure(run, self.headline, "avg", scope).tasks for scope in scopes}

    @property
    def epochs(self) -> str:
        """The N of Avg@N."""
        epochs = {run["epochs"] for run in self.runs}
        return str(*epochs) if len(epochs) == 1 else "N"

    @property
    def published_columns(self) -> list[tuple[str, str]]:
        return self._in_order(set())

    @property
    def columns(self) -> list[tuple[str, str]]:
        """The paper's figures, or else every mean. With several epochs, the best success and headline too."""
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
        """Those that a second pass gives again, as `judged_NAME`."""
        names = (row["metric"] for row in self.records(self.results.summary))
        return list(dict.fromkeys(n.removeprefix("judged_") for n in names if n.startswith("judged_")))

    def remarks(self, run: FrameRow) -> list[str]:
        """What must stand beside a run's name wherever its score does."""
        holds = {
            f"N={run['epochs']}": self.epochs == "N",
            f"{run['covers']} only": run["covers"] != "all",
            "partial": run["coverage"] < 1,
            "pilot": run["pilot"],
            "edited": run["edited_trials"],
            "frozen web": pd.notna(run["web"]) and not self.benchmark.generators,
            "other signature": self._signed_otherwise(run["run"]),
        }
        return [remark for remark, true in holds.items() if true]

    def label(self, name: str) -> str:
        """A run's name for a chart or a table that is taken away from the page and its warnings."""
        run = self.runs[self.names.index(name)]
        few = [f"only {words.plural(run['scored_tasks'], 'task')}"] if run["scored_tasks"] < FEW_TASKS else []
        remarks = ", ".join(self.remarks(run) + few)
        return f"{name} ({remarks})" if remarks else name

    @property
    def notes(self) -> list[str]:
        """What the remarks in those labels mean for the figures."""
        holds = {
            "Partial: some trials have no score, and the figures cover only those that do.": any(
                run["coverage"] < 1 for run in self.runs
            ),
            f"Intervals over fewer than {FEW_TASKS} tasks are too narrow to rely on.": any(
                run["scored_tasks"] < FEW_TASKS for run in self.runs
            ),
        }
        return [note for note, true in holds.items() if true]

    def _signed_otherwise(self, name: str) -> bool:
        """Whether a run's scores do not compare with the leader's."""
        signatures = {run.name: run.signatures for run in runs_of(self.results)}
        return bool(signatures[name] and signature_differences(signatures[self.names[0]] + signatures[name]))

    def grouped(self, frame: pd.DataFrame, column: str) -> dict[str, str]:
        """Each value of a column with the runs that have it, or with no text if all of them do."""
        groups: dict[str, list[str]] = {}
        for run, value in zip(frame["run"], frame[column], strict=True):
            if run in self.names:
                groups.setdefault(value, []).append(run)
        return {value: ", ".join(names) * (len(groups) > 1) for value, names in groups.items() if value}


def boards(results: Results) -> list[Board]:
    return [Board(results, *board) for board in dict.fromkeys(run.board for run in runs_of(results))]
