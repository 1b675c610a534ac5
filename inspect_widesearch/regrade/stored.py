"""What a log holds and claims, read in one pass before anything is graded."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inspect_ai.log import EvalLog, read_eval_log_sample

from inspect_widesearch.catalog import Benchmark, benchmark_named, benchmark_of
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.logs import LoggedTrial, Status, open_log
from inspect_widesearch.regrade.rescoring import agent_finished
from inspect_widesearch.scoring.record import Signature

TrialKey = tuple[str | int, int]
"""A sample's id and its epoch."""


@dataclass(frozen=True)
class StoredTrial:
    """The parts of a logged trial that are small enough to keep for every trial at once."""

    key: TrialKey
    uuid: str | None
    problem: Problem | None
    """The task as the sample holds it. A log of another project's task has none."""
    claimed: str
    """The fingerprint of the dataset that the sample says it comes from."""
    metadata: dict[str, Any]
    """The sample's metadata, without its problem."""
    status: Status
    has_answer: bool
    """Whether there is an answer to grade. A trial that failed before its agent finished has none."""
    metrics: dict[str, float]
    """The stored score, with any edits. It is empty if the trial has no score."""
    signature: Signature | None
    edited: bool
    """Whether the score was changed with Inspect's `edit_score`, which keeps its history."""
    errored: bool


@dataclass(frozen=True)
class StoredLog:
    path: Path
    header: EvalLog
    benchmark: Benchmark
    trials: list[StoredTrial]

    @property
    def problems(self) -> dict[str, Problem]:
        """The tasks that the samples hold, by the task's id."""
        return {trial.problem.id: trial.problem for trial in self.trials if trial.problem}

    @property
    def claims(self) -> list[str]:
        """The fingerprints that the samples claim. A run of one of our tasks has a single one."""
        return sorted({trial.claimed for trial in self.trials if trial.problem})

    @property
    def is_our_task(self) -> bool:
        """Whether the header is one of ours, and so lists the run's tasks and filters in a known way."""
        return self.header.eval.task.startswith("inspect_widesearch/")


def read_stored(path: Path, benchmark: str | None, gold_required: bool) -> StoredLog:
    """Read a log. `benchmark` is the one that the user named, which overrides the log's."""
    header, logged = open_log(str(path), gold_required)
    trials = [_stored_trial(path, trial) for trial in logged]
    chosen = benchmark_named(benchmark) if benchmark else benchmark_of(trials[-1].metadata, header.eval)
    return StoredLog(path, header, chosen, trials)


def _stored_trial(path: Path, trial: LoggedTrial) -> StoredTrial:
    if trial.status == "errored":
        has_answer = agent_finished(read_eval_log_sample(path, trial.id, trial.epoch))
    else:
        has_answer = trial.status != "invalidated"
    record = trial.outcome.record
    return StoredTrial(
        key=(trial.id, trial.epoch),
        uuid=trial.uuid,
        problem=trial.problem if trial.has_gold else None,
        claimed=str(trial.metadata.get("dataset")),
        metadata={name: value for name, value in trial.metadata.items() if name != "problem"},
        status=trial.status,
        has_answer=has_answer,
        metrics=dict(trial.outcome.metrics),
        signature=record.signature if record else None,
        edited=bool(trial.score and trial.score.history),
        errored=trial.error is not None,
    )
