"""Records every question that decided a grade, with its verdict."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from inspect_widesearch.grading import Grade
from inspect_widesearch.judge.exchange import Item
from inspect_widesearch.judge.instructions import (
    ALIGNMENTS,
    Context,
    Decided,
    Decider,
    Instructions,
    Judgement,
)

Place = tuple[int, int]
"""A cell of `Grade.matched`: its row and its column."""


class Decision(NamedTuple):
    """One question and its verdict. The strings are those that the judge saw."""

    kind: str
    column: str | None
    context: Context
    """For an entity check, this and `answer` are empty, since the log has the question and the reply."""
    answer: str
    gold: str | None
    verdict: Judgement
    span: str | None
    """The id of the span, named for the column, that holds the request and the reply."""
    cells: tuple[Place, ...] = ()
    """The cells that this verdict decided."""

    @property
    def asked(self) -> bool:
        """Whether the judge was asked in this trial. If not, the verdict came from the cache."""
        return self.span is not None


@dataclass(frozen=True)
class DecisionLog:
    """All the decisions behind one grade."""

    decisions: list[Decision]

    def behind(self, row: int, column: int) -> Decision | None:
        """Return the decision on a cell of `Grade.matched`, or None if the judge had no part in it."""
        return self._by_cell.get((row, column))

    def as_asked(self, question: str, reply: str) -> list[Decision]:
        """Return the decisions, with the task's question and the reply put back into an entity check."""
        return [
            d._replace(context=question, answer=reply) if d.kind == "entity" else d for d in self.decisions
        ]

    @cached_property
    def _by_cell(self) -> dict[Place, Decision]:
        return {place: decision for decision in self.decisions for place in decision.cells}

    def to_json(self) -> str:
        """Return the decisions as JSON, in a form that compresses well.

        Consecutive decisions with the same kind, column and context make one group, which has a list for
        each of the other fields.
        """
        groups = []
        for (kind, column, context), alike in groupby(self.decisions, lambda decision: decision[:3]):
            own = list(alike)
            groups.append(
                {
                    "kind": kind,
                    "column": column,
                    "context": context,
                    "answers": [d.answer for d in own],
                    "golds": [d.gold for d in own],
                    "verdicts": [d.verdict for d in own],
                    "spans": [d.span for d in own],
                    "cells": [d.cells for d in own],
                }
            )
        return json.dumps(groups, ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str | None) -> "DecisionLog":
        decisions = []
        for group in json.loads(text or "[]"):
            context = tuple(group["context"]) if group["kind"] in ALIGNMENTS else group["context"]
            lists = (group[name] for name in ("answers", "golds", "verdicts", "spans", "cells"))
            for answer, gold, verdict, span, cells in zip(*lists, strict=True):
                places = tuple(map(tuple, cells))
                decisions.append(
                    Decision(group["kind"], group["column"], context, answer, gold, verdict, span, places)
                )
        return cls(decisions)


@dataclass
class Recorder:
    """A decider that notes each question and verdict that passes through it, for one answer."""

    inner: Decider
    decisions: list[Decision] = field(default_factory=list)

    async def decide(self, instructions: Instructions, items: Sequence[Item]) -> list[Decided]:
        decided = await self.inner.decide(instructions, items)
        for (answer, gold), one in zip(items, decided, strict=True):
            decision = Decision(
                instructions.kind,
                instructions.column,
                instructions.context,
                answer,
                gold,
                one.verdict,
                one.span,
            )
            if decision.kind == "entity":
                decision = decision._replace(context="", answer="")
            self.decisions.append(decision)
        return decided

    def decisions_of(self, grade: Grade) -> DecisionLog:
        """Return the decisions in column order, each with the cells of `grade` that it decided."""
        order = {label: index for index, label in enumerate(grade.columns)}
        decisions = sorted(self.decisions, key=lambda decision: order.get(decision.column or "", -1))

        # This maps an (answer, gold) pair to the indexes of the decisions on it. The gold of an aligned key
        # is the counterpart that the judge chose.
        by_pair: dict[tuple[Any, ...], list[int]] = {}
        for index, decision in enumerate(decisions):
            if decision.kind not in ("columns", "entity", "errors"):
                gold = decision.verdict if decision.kind == "keys" else decision.gold
                by_pair.setdefault((decision.answer, gold), []).append(index)

        cells: dict[int, list[Place]] = {}
        for (row, column), pair in grade.asked.items():
            cell = grade.matched[row][column]
            said_yes = cell.verdict == "right" or cell.second_pass == "rescued"
            fitting = [index for index in by_pair.get(pair, ()) if bool(decisions[index].verdict) == said_yes]
            # Columns with one criterion share their questions, so the verdict may be another column's.
            same_column = [index for index in fitting if decisions[index].column == grade.columns[column]]
            if cell.by != "errata" and fitting:
                candidates = same_column or fitting
                cells.setdefault(candidates[-1], []).append((row, column))
        return DecisionLog(
            [decision._replace(cells=tuple(cells.get(index, ()))) for index, decision in enumerate(decisions)]
        )
