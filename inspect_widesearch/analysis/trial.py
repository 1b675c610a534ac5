"""One attempt at one task, as read from a log."""

import math
from dataclasses import dataclass, replace

from inspect_ai.log import EvalLog

from inspect_widesearch.catalog import Benchmark, benchmark_of
from inspect_widesearch.grading import Grade
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.scoring.logs import LoggedTrial, Status
from inspect_widesearch.scoring.record import Record


@dataclass(frozen=True)
class Trial:
    benchmark: Benchmark
    problem: Problem
    epoch: int
    status: Status
    metrics: dict[str, float]
    """Empty unless the trial was scored."""
    record: Record | None
    reply: str
    cause: str
    """What failed, if the trial has no score."""
    edited: bool
    """Whether someone changed the score after grading, with Inspect's `edit_score`."""
    cost: float
    log: str
    """The name of its file."""
    requests: list[str | None]
    """The transcript's event for each of the judge's spans, in the order in which the record names them."""
    redacted: bool = False

    def grade(self) -> Grade | None:
        """Parsed anew each time: the cells of a few full runs would fill the memory."""
        if self.status != "scored" or self.record is None or self.record.grade is None:
            return None
        return Grade.from_json(self.record.grade)


def read_trial(logged: LoggedTrial, header: EvalLog, redacted: bool | None) -> Trial:
    run, score = header.eval, logged.score
    trial = Trial(
        benchmark=benchmark_of(logged.metadata, run),
        # Someone else's task may have renamed its samples, and Inspect counts tasks by those names.
        problem=replace(logged.problem, id=str(logged.id)),
        epoch=logged.epoch,
        status=logged.status,
        metrics=dict(logged.outcome.metrics),
        record=logged.outcome.record,
        reply=(score and score.answer) or "",
        cause=logged.cause or "",
        edited=bool(score and score.history and score.history[0].value != score.value),
        cost=_cost(logged, run.model),
        log=header.location.rpartition("/")[2],
        requests=[
            link.get("id") for link in ((score and score.metadata) or {}).get("scanner_references", ())
        ],
    )
    return _redact(trial) if redacted or (redacted is None and trial.problem.canary is not None) else trial


def _cost(logged: LoggedTrial, model: str) -> float:
    """The agent's cost in dollars, without the judge's, if Inspect knew the model's prices."""
    if model not in logged.model_usage or logged.model_usage[model].total_cost is None:
        return math.nan
    judge = logged.role_usage.get("grader")
    total = sum(usage.total_cost or 0 for usage in logged.model_usage.values())
    return total - (judge.total_cost or 0 if judge else 0)


def _redact(trial: Trial) -> Trial:
    """The trial without any text of the question, the answer or the gold.

    Frames and pages are drawn from trials alone, so what is dropped here can reach none of them.
    """
    problem, record, grade = trial.problem, trial.record, trial.grade()
    names = _numbered(len(problem.columns))
    problem = replace(
        problem,
        question="",
        columns=tuple(
            replace(column, name=name, label=name, criterion=None, format=None)
            for column, name in zip(problem.columns, names, strict=True)
        ),
        key=tuple(names[i] for i in problem.key_indexes),
        gold=(("",) * len(names),) * len(problem.gold),
        canary=None,
        entity=None,
    )
    if record:
        leaks = record.leaks and [
            leak.model_copy(update={"sign": "", "where": "", "quote": ""}) for leak in record.leaks
        ]
        texts = dict.fromkeys(("cause", "questions", "errata"))
        record = record.model_copy(
            update={"grade": grade and _verdicts(grade).to_json(), "leaks": leaks} | texts
        )
    return replace(trial, problem=problem, record=record, reply="", cause="", redacted=True)


def _verdicts(grade: Grade) -> Grade:
    blank = [""] * len(grade.columns)
    return replace(
        grade,
        notes=[],
        header=[],
        marks=[mark._replace(reason="") for mark in grade.marks],
        columns=_numbered(len(blank)),
        matched=[[cell._replace(answer="", gold="", why="") for cell in row] for row in grade.matched],
        missing=[blank] * len(grade.missing),
        extra=[blank] * len(grade.extra),
    )


def _numbered(count: int) -> list[str]:
    return [f"column {number}" for number in range(1, count + 1)]
