"""What the rules make of a gold table, for those who check or write one."""

from dataclasses import dataclass

from inspect_widesearch.grading.pipeline.gold import CellRules, KeyedRow, group, read_gold
from inspect_widesearch.grading.pipeline.values import typed_form
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.grading.result import CellType


@dataclass(frozen=True)
class GoldSummary:
    """Rows are indexes into `Problem.gold`, and a cell is (row, column)."""

    types: list[CellType]
    absent: list[tuple[int, int]]
    """Cells that stand for no value."""
    unreadable: list[tuple[int, int]]
    """Other cells of a number, date or address column that are not one number or range, date or address."""
    same_key: list[list[int]]
    """Groups of rows that share a key."""


def summarise_gold(rules: CellRules, problem: Problem) -> GoldSummary:
    gold = read_gold(problem, rules)
    absent, unreadable = [], []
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
