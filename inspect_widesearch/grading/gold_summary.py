"""Summarises how the rules read a gold table, for people who check or write one."""

from dataclasses import dataclass

from inspect_widesearch.grading.pipeline.gold import CellRules, KeyedRow, group, read_gold
from inspect_widesearch.grading.pipeline.values import typed_form
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.grading.result import CellType


@dataclass(frozen=True)
class GoldSummary:
    """What the rules found in a gold table. A row is an index into `Problem.gold`, and a cell is (row,
    column).
    """

    types: list[CellType]
    absent: list[tuple[int, int]]
    """These cells stand for no value, as `N/A` does."""
    unreadable: list[tuple[int, int]]
    """These cells are in a column of numbers, dates or URLs, but cannot be read as one such value."""
    same_key: list[list[int]]
    """Each list is a group of rows that share a key."""


def summarise_gold(rules: CellRules, problem: Problem) -> GoldSummary:
    gold = read_gold(problem, rules)
    absent = []
    unreadable = []
    for r, cells in enumerate(problem.gold):
        for c, field in enumerate(gold.fields):
            text = gold.text(cells, c)
            if rules.is_absent(text):
                absent.append((r, c))
            elif field.type in ("number", "date", "url") and typed_form(text, field) is None:
                unreadable.append((r, c))
    groups = group([KeyedRow(cells, gold.key(cells)) for cells in problem.gold]).values()
    return GoldSummary(
        [field.type for field in gold.fields], absent, unreadable, [g for g in groups if len(g) > 1]
    )
