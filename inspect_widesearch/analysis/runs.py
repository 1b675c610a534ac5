"""One system's trials, from one log or several."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from inspect_ai.log import EvalLog

from inspect_widesearch.analysis.trial import Trial
from inspect_widesearch.catalog import Benchmark
from inspect_widesearch.scoring.aggregate import Figures, reliability, task_figures
from inspect_widesearch.scoring.outcome import Outcome
from inspect_widesearch.scoring.record import Signature
from inspect_widesearch.tools.use import ToolUse, added_up

# These may differ between the machines of one run, and change no answer. The signature covers the files.
LOCAL_SETTINGS = {
    "data",
    "errata",
    "web",
    "extra_headers",
    "judge_cache",
    "image",
    "sandbox",
    "max_connections",
    "adaptive_connections",
    "max_retries",
    "timeout",
    "attempt_timeout",
}
LIMITS = {"epochs", "message_limit", "token_limit", "turn_limit", "time_limit", "working_limit", "cost_limit"}


class RunLog(NamedTuple):
    header: EvalLog
    trials: list[Trial]


@dataclass(eq=False)
class Run:
    """Its trials have one signature, unless something changed between attempts."""

    logs: list[RunLog]
    """Oldest first."""
    name: str = ""

    @property
    def header(self) -> EvalLog:
        return self.logs[0].header

    @property
    def epochs(self) -> int:
        return max(log.header.eval.config.epochs or 1 for log in self.logs)

    @property
    def started(self) -> set[str]:
        """The tasks that these logs set out to run."""
        return {str(task) for log in self.logs for task in log.header.eval.dataset.sample_ids or ()} | {
            trial.problem.id for log in self.logs for trial in log.trials
        }

    @property
    def expected(self) -> set[str]:
        """The tasks of the whole run, before `--limit` or `--sample-id`."""
        listed = [(log.header.eval.metadata or {}).get("problems") for log in self.logs]
        return self.started.union(*(map(str, ids) for ids in listed if isinstance(ids, list)))

    @property
    def expected_tasks(self) -> int:
        # Someone else's task does not list its problems, but Inspect counts them.
        return max(len(self.expected), *(log.header.eval.dataset.samples or 0 for log in self.logs))

    @cached_property
    def trials(self) -> list[Trial]:
        """Each trial once. A later attempt replaces an earlier one, unless only the earlier was scored."""
        latest: dict[tuple[str, int], Trial] = {}
        for log in self.logs:
            for trial in log.trials:
                earlier = latest.get(place := (trial.problem.id, trial.epoch))
                if earlier is None or earlier.status != "scored" or trial.status == "scored":
                    latest[place] = trial
        return [latest[place] for place in sorted(latest)]

    @property
    def scored_tasks(self) -> set[str]:
        return {trial.problem.id for trial in self.trials if trial.status == "scored"}

    @cached_property
    def signatures(self) -> list[Signature]:
        """Of the scored trials."""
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
        """Runs are ranked and compared only with others that have the same."""
        return self.benchmark, self.headline

    @cached_property
    def tasks(self) -> list[tuple[dict[str, str], Figures]]:
        """Each task's labels and figures, as the log's own summary has them."""
        tasks = (list(own) for _, own in groupby(self.trials, lambda trial: trial.problem.id))
        return [
            (own[0].problem.labels, task_figures([Outcome(t.metrics, t.record) for t in own]))
            for own in tasks
        ]

    @cached_property
    def reliability(self) -> dict[str, float]:
        return reliability([figures for _, figures in self.tasks])

    @cached_property
    def tool_use(self) -> dict[str, ToolUse]:
        """Over all trials, since failing tools may be why one is unscored. Version 1 recorded no failures."""
        records = (trial.record for trial in self.trials if trial.record and trial.record.format > 1)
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
            for record in records
            if (effort := record.effort)
        )

    @property
    def imported(self) -> bool:
        """Whether its answers were made elsewhere, and graded by `widesearch score`."""
        return self.header.eval.model.startswith("imported/")

    @property
    def web(self) -> str | None:
        """The identity of its archives, if it ran on a frozen web."""
        return next(
            (t.record.signature.web for t in self.trials if t.record and t.record.signature.web), None
        )

    @property
    def full_size(self) -> tuple[int, int] | None:
        """For a pilot, the tasks and the epochs of the run that it stands for."""
        pilot = (self.header.eval.metadata or {}).get("pilot")
        return (pilot["tasks"], pilot["epochs"]) if isinstance(pilot, dict) else None

    @property
    def generation(self) -> dict[str, Any]:
        """The model's settings that can change an answer."""
        config = self.header.eval.model_generate_config.merge(self.header.plan.config)
        return config.model_dump(mode="json", exclude_none=True, exclude=LOCAL_SETTINGS)

    @property
    def roles(self) -> dict[str, str]:
        roles = self.header.eval.model_roles or {}
        return {name: role.model for name, role in roles.items() if not isinstance(role, list)}
