"""One attempt at one task, as read from a log."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from inspect_widesearch.grading import Grade
from inspect_widesearch.problem import Problem
from inspect_widesearch.scoring.record import Record

Status = Literal["scored", "unscored", "errored", "invalidated"]


@dataclass(frozen=True)
class Trial:
    problem: Problem
    epoch: int
    status: Status
    metrics: dict[str, float]
    """Empty unless the trial was scored."""
    record: Record | None
    answer: int
    """Tells answers apart within this process, so that one graded twice is recognised."""
    cost: float = math.nan
    redacted: bool = False

    def grade(self) -> Grade | None:
        """Parsed anew each time: the cells of a few full runs would fill the memory."""
        if self.status != "scored" or self.record is None or self.record.grade is None:
            return None
        return Grade.from_json(self.record.grade)


def redact(trial: Trial) -> Trial:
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
    )
    if record:
        leaks = record.leaks and [
            leak.model_copy(update={"sign": "", "where": "", "quote": ""}) for leak in record.leaks
        ]
        record = record.model_copy(update={"grade": grade and _verdicts(grade).to_json(), "leaks": leaks})
    return replace(trial, problem=problem, record=record, redacted=True)


def _verdicts(grade: Grade) -> Grade:
    blank = [""] * len(grade.columns)
    return replace(
        grade,
        notes=[],
        columns=_numbered(len(blank)),
        matched=[[cell._replace(answer="", gold="", why="") for cell in row] for row in grade.matched],
        missing=[blank] * len(grade.missing),
        extra=[blank] * len(grade.extra),
    )


def _numbered(count: int) -> list[str]:
    return [f"column {number}" for number in range(1, count + 1)]
