"""One attempt at one task, as read from a log."""

from dataclasses import dataclass
from typing import NamedTuple

from inspect_ai.log import EvalLog

from inspect_widesearch.analysis.spending import Spending, read_spending
from inspect_widesearch.catalog import Benchmark, benchmark_of
from inspect_widesearch.grading import Grade
from inspect_widesearch.grading.losses import Account, Causes
from inspect_widesearch.grading.problem import Column
from inspect_widesearch.grading.tracing import Trace
from inspect_widesearch.logs import LoggedTrial, Status
from inspect_widesearch.scoring.aggregate import task_figures, trace_figures
from inspect_widesearch.scoring.losses import account_of, causes_of, graded_account
from inspect_widesearch.scoring.outcome import Outcome
from inspect_widesearch.scoring.record import Record


class Task(NamedTuple):
    """A problem without its gold, which each grade holds."""

    id: str
    question: str
    labels: dict[str, str]
    set_size: int
    table_width: int
    key_width: int
    sealed: bool
    columns: tuple[Column, ...] = ()


@dataclass(frozen=True)
class Trial:
    benchmark: Benchmark
    task: Task
    epoch: int
    status: Status
    metrics: dict[str, float]
    """The metrics are empty unless the trial was scored."""
    record: Record | None
    edited: bool
    """Whether someone changed the score after grading, with Inspect's `edit_score`."""
    spending: Spending
    reply: str = ""
    cause: str = ""
    """This says what failed, if the trial has no score."""
    log: str = ""
    """The name of the log file that holds the trial."""
    requests: tuple[str | None, ...] = ()
    """The id of each of the judge's requests in the transcript, in the order of the record's questions."""
    redacted: bool = False
    kept_causes: Causes | None = None
    """A redacted trial keeps its causes here, since they depend on the text that it no longer has."""

    def grade(self) -> Grade | None:
        """Parse the grade, if there is one. It is not cached, since a few full runs would fill the memory."""
        if self.status != "scored" or self.record is None or self.record.grade is None:
            return None
        return Grade.from_json(self.record.grade)

    def trace(self) -> Trace | None:
        """Return where the agent was shown each value, or None if the answer came without a transcript."""
        return Trace.from_json(self.record.trace) if self.record and self.record.trace else None

    def causes(self, grade: Grade, trace: Trace | None) -> Causes:
        """Return the cause of each loss, given this trial's grade and trace."""
        assert self.record, "a trial with a grade has a record"
        return self.kept_causes or causes_of(self.record, grade, trace)

    @property
    def account(self) -> Account:
        """The points that the trial lost, by kind and cause."""
        return account_of(Outcome(self.metrics, self.record))

    @property
    def traced(self) -> dict[str, float]:
        """The figures that explain the trial's score, as `trace_figures` names them."""
        return trace_figures([task_figures([Outcome(self.metrics, self.record)])])

    @property
    def over_one(self) -> list[str]:
        """The names of the metrics above 1, which the reference's join gives when it counts a row twice."""
        return [name for name, value in self.metrics.items() if value > 1]


def read_trial(logged: LoggedTrial, header: EvalLog) -> Trial:
    problem = logged.problem
    score = logged.score
    links = score.metadata.get("scanner_references", ()) if score and score.metadata else ()
    benchmark = benchmark_of(logged.metadata, header.eval)
    record = logged.outcome.record
    if record and record.lost is None:
        # An older record has no account, which is worked out here once. Version 1 names no benchmark either.
        record = record.model_copy(update={"benchmark": benchmark.id})
        record.lost = graded_account(record)
    return Trial(
        benchmark=benchmark,
        task=Task(
            # Someone else's task may have renamed its samples, and Inspect counts tasks by those names.
            id=str(logged.id),
            question=problem.question,
            labels=dict(problem.labels),
            set_size=len(problem.gold),
            table_width=len(problem.columns),
            key_width=len(problem.key),
            sealed=problem.canary is not None,
            columns=problem.columns,
        ),
        epoch=logged.epoch,
        status=logged.status,
        metrics=dict(logged.outcome.metrics),
        record=record,
        edited=bool(score and score.history and score.history[0].value != score.value),
        spending=read_spending(logged, header.eval.model, "regraded_from" in (header.eval.metadata or {})),
        reply=score.answer if score and score.answer else "",
        cause=logged.cause or "",
        log=header.location.rpartition("/")[2],
        requests=tuple(link.get("id") for link in links),
    )
