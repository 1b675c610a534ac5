"""A run, which is the trials of one model with one set of settings, from one log or several."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from inspect_widesearch.analysis.header import Header, read_header
from inspect_widesearch.analysis.trial import Trial, read_trial
from inspect_widesearch.catalog import Benchmark
from inspect_widesearch.logs import ScoredLog, Source, read_logs
from inspect_widesearch.scoring.aggregate import Figures, reliability, task_figures
from inspect_widesearch.scoring.outcome import Outcome
from inspect_widesearch.scoring.record import Effort, Signature
from inspect_widesearch.tools.use import ToolUse, added_up


class RunLog(NamedTuple):
    header: Header
    trials: list[Trial]


def read_run_logs(sources: Iterable[Source]) -> tuple[list[RunLog], list[str]]:
    """Return the logs, oldest first, and a warning for each file of a folder that was left out."""

    def take(log: ScoredLog) -> tuple[tuple[str, ...], RunLog]:
        header = log.header
        # Times are in whole seconds, so two logs can tie.
        age = header.eval.created, header.stats.completed_at or "", header.location
        return age, RunLog(read_header(header), [read_trial(trial, header) for trial in log.trials])

    read, skipped = read_logs(sources, take)
    return [log for _, log in sorted(read, key=lambda pair: pair[0])], skipped


@dataclass(eq=False)
class Run:
    """The trials of one run. They share a signature, unless something changed between retries."""

    logs: list[RunLog]
    """The run's logs, oldest first."""
    name: str = ""

    @property
    def header(self) -> Header:
        return self.logs[0].header

    @property
    def epochs(self) -> int:
        return max(int(log.header.limits.get("epochs", 1)) for log in self.logs)

    @cached_property
    def started(self) -> set[str]:
        """The ids of the tasks that the run's logs set out to run."""
        return {trial.task.id for trial in self.trials}.union(*(log.header.selected for log in self.logs))

    @cached_property
    def scope(self) -> str:
        """The part of the benchmark that this run is meant to cover: `all`, or a name such as `en easy`.

        A run made with `-T language=en` has the scope `en`, and so has one whose `--limit` selects exactly
        the English tasks. A selection that equals no scope is a partial run of `all`.
        """
        scopes = {scope: tasks for log in self.logs for scope, tasks in log.header.scopes.items()}
        if not scopes:
            return "all"
        names = list(self._filters())
        is_selection = self.started < self._listed
        if is_selection:
            equal = [scope for scope, tasks in scopes.items() if tasks == self.started]
            if not equal:
                return "all"
            names.append(equal[0])
        return " ".join(dict.fromkeys(names)) or "all"

    def _filters(self) -> Iterator[str]:
        """Yield the value of each option that filtered the tasks, such as `en` for `-T language=en`.

        The header does not list the tasks that a filter removed, so only the option shows that there are any.
        """
        for label in self.logs[0].trials[0].task.labels:
            given = self.header.options.get(label) or []
            values = list(map(str, given if isinstance(given, list) else [given]))
            if values and set(values) != set(self.benchmark.scopes.get(label, ())):
                yield "/".join(values)

    @property
    def _listed(self) -> set[str]:
        return self.started.union(*(log.header.listed for log in self.logs))

    @property
    def expected(self) -> set[str]:
        """The ids of the tasks that the run would have if it were complete."""
        return self._listed if self.scope == "all" else self.started

    @property
    def expected_tasks(self) -> int:
        if self.scope != "all":
            return len(self.started)
        return max(len(self._listed), *(log.header.size for log in self.logs))

    @property
    def expected_trials(self) -> int:
        return self.expected_tasks * self.epochs

    @property
    def is_pilot(self) -> bool:
        return self.header.full_size is not None and self.expected_tasks < self.header.full_size[0]

    @cached_property
    def trials(self) -> list[Trial]:
        """The run's trials, each once. A retry replaces a trial, unless only the earlier one was scored."""
        latest: dict[tuple[str, int], Trial] = {}
        for log in self.logs:
            for trial in log.trials:
                place = (trial.task.id, trial.epoch)
                earlier = latest.get(place)
                if earlier is None or earlier.status != "scored" or trial.status == "scored":
                    latest[place] = trial
        return [latest[place] for place in sorted(latest)]

    @property
    def scored_tasks(self) -> set[str]:
        return {trial.task.id for trial in self.trials if trial.status == "scored"}

    @property
    def redacted(self) -> bool:
        return any(trial.redacted for trial in self.trials)

    @property
    def has_old_traces(self) -> bool:
        """Whether a trial's trace is from format 3, whose tracer took more chance digits for evidence."""
        return any(trial.record and trial.record.traced and trial.record.format == 3 for trial in self.trials)

    @cached_property
    def signatures(self) -> list[Signature]:
        """The distinct signatures of the scored trials."""
        scored = (trial.record for trial in self.trials if trial.status == "scored")
        return list(dict.fromkeys(record.signature for record in scored if record))

    @property
    def benchmark(self) -> Benchmark:
        return self.logs[0].trials[0].benchmark

    @cached_property
    def headline(self) -> str:
        return self.benchmark.headline_under(
            self.signatures[0].rules if self.signatures else self.benchmark.rules
        )

    @property
    def board(self) -> tuple[Benchmark, str]:
        """The run's benchmark and headline metric. Runs are ranked and compared only if these are equal."""
        return self.benchmark, self.headline

    @cached_property
    def tasks(self) -> list[tuple[dict[str, str], Figures]]:
        """Each task's labels and figures, as the log's own summary has them."""
        tasks: list[tuple[dict[str, str], Figures]] = []
        for _, group in groupby(self.trials, lambda trial: trial.task.id):
            trials = list(group)
            outcomes = [Outcome(trial.metrics, trial.record) for trial in trials]
            tasks.append((trials[0].task.labels, task_figures(outcomes)))
        return tasks

    @property
    def efforts(self) -> list[Effort]:
        """The effort of each trial that recorded one, whether it was scored or not."""
        return [trial.record.effort for trial in self.trials if trial.record and trial.record.effort]

    @cached_property
    def reliability(self) -> dict[str, float]:
        return reliability([figures for _, figures in self.tasks])

    @cached_property
    def tool_use(self) -> dict[str, ToolUse]:
        """Each tool's calls and failures. Unscored trials count too, as a failing tool may be the cause."""
        return added_up(
            {
                tool: ToolUse(
                    web=False,
                    calls=calls,
                    failures=effort.failed_calls.get(tool, {}),
                    empty=effort.empty_calls.get(tool, 0),
                )
                for tool, calls in effort.tool_calls.items()
                if calls
            }
            for effort in self.efforts
            if effort.failures_recorded
        )

    @property
    def imported(self) -> bool:
        """Whether the run's answers were made elsewhere, and graded by `widesearch score`."""
        return self.header.model.startswith("imported/")

    @property
    def on_frozen_web(self) -> bool:
        """Whether archives stood in for the live web. A synthetic web does not count: it has all the gold."""
        return self.web is not None and not self.benchmark.generators

    @property
    def web(self) -> str | None:
        """The identity of the archives or the synthetic web that the run used, or None for the live web."""
        return next(
            (t.record.signature.web for t in self.trials if t.record and t.record.signature.web), None
        )
