"""Defines what grading asks of a judge."""

from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from typing import Literal, NamedTuple, Protocol, runtime_checkable

from inspect_widesearch.grading.result import ErrorClass


class Judge(Protocol):
    """Decides what no rule can. A judge that fails must raise: its failure is not a wrong answer."""

    async def align(self, values: Sequence[str], reference: Sequence[str]) -> Mapping[str, str]:
        """Map each value that has a counterpart in `reference` to that counterpart."""
        ...

    async def match(self, pairs: Sequence[tuple[str, str]], criterion: str) -> Sequence[bool]:
        """Say for each (answer, gold) whether the answer is right under `criterion`."""
        ...


@runtime_checkable
class ErrorClassifier(Protocol):
    """A judge that can also name the errors that the second pass leaves."""

    async def classify(self, pairs: Sequence[tuple[str, str]], column: str) -> Sequence[ErrorClass]:
        """Give the class of each wrong (answer, gold) of the column labelled `column`."""
        ...


class JudgeTopic(NamedTuple):
    """What a call to the judge is for."""

    kind: Literal["entity", "columns", "keys", "cells", "second_pass", "errors"]
    column: str | None = None
    """This is the gold's label of the column in question. It is None for `entity` and `columns`."""
    rules: str = ""
    """This is the name of the rule set that was passed to `grade`."""


TOPIC: ContextVar[JudgeTopic | None] = ContextVar("topic", default=None)


def current_topic() -> JudgeTopic | None:
    """Return what the present call to a judge is for, or None outside a call that `grade` made."""
    return TOPIC.get()
