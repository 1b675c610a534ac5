"""The rewards that depend on what an agent was shown. Each takes the cells that `Shown.cells` returns."""

from collections.abc import Mapping, Sequence

from inspect_widesearch.grading import Grade, gives_no_value
from inspect_widesearch.grading.counts import precision_recall_f1

ShownCells = Mapping[str, Sequence[bool]]


def grounded_reward(grade: Grade, shown: ShownCells) -> float:
    """Return the item F1 of the right cells that were shown, less a penalty for the wrong values.

    The penalty is `wrong / (wrong + the gold's cells)`. So the first wrong value costs about what a right one
    earns, each further one costs something, and the reward stays above -1.
    """
    earned = 0
    wrong = sum(not gives_no_value(cell) for row in grade.extra for cell in row)
    for row in grade.matched:
        for cell, was_shown in zip(row, shown[row[0].gold], strict=True):
            earned += cell.verdict == "right" and was_shown
            wrong += cell.verdict == "wrong"
    width = len(grade.columns)
    gold_cells = grade.gold_rows * width
    f1 = precision_recall_f1("item", earned, grade.answer_rows * width, gold_cells)["item_f1"]
    return f1 - wrong / (wrong + gold_cells)


def share_found(shown: ShownCells) -> float:
    """Return the share of the gold's cells that the agent's calls brought up, whatever it answered."""
    cells = [was_shown for row in shown.values() for was_shown in row]
    return sum(cells) / len(cells)
