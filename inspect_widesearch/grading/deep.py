"""Repeats DeepWideSearch's scorer, which checks the hidden entity and then takes the steps of `official`."""

from typing import Protocol, runtime_checkable

from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.asking import JudgeCall, Steps
from inspect_widesearch.grading.counts import (
    MEMBERSHIP_METRICS,
    WIDESEARCH_METRICS,
    membership_metrics,
    widesearch_metrics,
)
from inspect_widesearch.grading.errata import CellErrata
from inspect_widesearch.grading.judge import Judge, JudgeTopic
from inspect_widesearch.grading.limits import UnreadableError
from inspect_widesearch.grading.official.steps import compare_tables
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.grading.result import Grade

DEEP_METRICS = (*WIDESEARCH_METRICS, *MEMBERSHIP_METRICS, "entity_accuracy")


@runtime_checkable
class EntityJudge(Protocol):
    """A judge that can also make the entity check of the `deep` rules."""

    async def identifies(self, question: str, entity: str, answer: str) -> bool:
        """Say whether the reply `answer` has worked out that `question` is about `entity`."""
        ...


def require_entity(problem: Problem, judge: Judge | None) -> None:
    if "entity" not in problem.hidden:
        raise InputError(
            f"The deep rules check each task's hidden entity, and {problem.id} names none. "
            "Choose other rules, or DeepWideSearch's data."
        )
    if judge is not None and not isinstance(judge, EntityJudge):
        raise InputError(
            "The deep rules need a judge with the method `identifies(question, entity, answer)`. "
            "Add it, or pass model_judge(MODEL)."
        )


def compare_deep(problem: Problem, reply: str, errata: CellErrata) -> Steps[Grade]:
    [identified] = yield [
        JudgeCall(JudgeTopic("entity"), "identifies", (problem.question, problem.hidden["entity"], reply))
    ]
    if not identified:
        note = "The judge found that the reply does not identify the entity, so its table was not read."
        raise UnreadableError(note, cause="wrong_entity")
    try:
        grade = yield from compare_tables(problem, reply, errata, last_table=True, casts=False)
    except UnreadableError as error:
        error.earned = {"entity_accuracy": 1.0}
        raise
    return grade


def deep_metrics(grade: Grade) -> dict[str, float]:
    return widesearch_metrics(grade) | membership_metrics(grade) | {"entity_accuracy": 1.0}
