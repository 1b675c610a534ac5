"""Ko-WideSearch's metrics, which measure finding the set apart from filling its cells."""

from collections.abc import Callable
from dataclasses import replace

from inspect_widesearch.grading.judge import Judge
from inspect_widesearch.grading.ko.cells import CELL_RULES, key_likeness
from inspect_widesearch.grading.ko.second_pass import second_pass
from inspect_widesearch.grading.metrics import precision_recall_f1, share
from inspect_widesearch.grading.pipeline.gold import read_gold
from inspect_widesearch.grading.pipeline.steps import compare
from inspect_widesearch.grading.result import Cell, Grade
from inspect_widesearch.problem import Problem

METRICS = (
    "success_rate",
    "row_precision",
    "row_recall",
    "row_f1",
    "column_f1",
    "membership_precision",
    "membership_recall",
    "membership_f1",
    "parse_rate",
)
JUDGED_METRICS = ("judged_column_f1", "judged_row_f1", "rescued_share")


async def grade_ko(problem: Problem, reply: str, judge: Judge | None) -> Grade:
    # The judge stays out of the first pass, so that the strict figures are the same with and without it.
    grade = await compare(CELL_RULES, problem, reply, likeness=key_likeness)
    strict = _row_and_column(grade, lambda cell: cell.verdict == "right")
    metrics = {
        "success_rate": float(strict["row_f1"] == 1),
        **strict,
        **precision_recall_f1("membership", len(grade.matched), grade.answer_rows, grade.gold_rows),
        "parse_rate": 1.0,
    }
    if judge is not None:
        matched = await second_pass(grade.matched, read_gold(problem, CELL_RULES).fields, judge)
        grade = replace(grade, matched=matched)
        judged = _row_and_column(grade, lambda cell: cell.verdict == "right" or cell.second_pass == "rescued")
        outcomes = [cell.second_pass for row in matched for cell in row if cell.second_pass]
        metrics["judged_column_f1"], metrics["judged_row_f1"] = judged["column_f1"], judged["row_f1"]
        metrics["rescued_share"] = share(outcomes.count("rescued"), len(outcomes))
    return replace(grade, metrics=metrics)


def _row_and_column(grade: Grade, is_right: Callable[[Cell], bool]) -> dict[str, float]:
    rows = [
        [cell for c, cell in enumerate(row) if c not in grade.key and cell.verdict != "absent"]
        for row in grade.matched
    ]
    cells = [cell for row in rows for cell in row]
    filled = sum(cell.verdict != "blank" for cell in cells)
    column_f1 = precision_recall_f1("column", sum(map(is_right, cells)), filled, len(cells))["column_f1"]
    right_rows = sum(all(map(is_right, row)) for row in rows)
    return {
        **precision_recall_f1("row", right_rows, grade.answer_rows, grade.gold_rows),
        # Matched rows that have no cell to fill have none wrong.
        "column_f1": column_f1 if cells else float(bool(rows)),
    }
