"""Runs a set of cell rules over a reply."""

from collections.abc import Callable
from dataclasses import replace

from inspect_widesearch.grading import asking
from inspect_widesearch.grading.judge import Judge
from inspect_widesearch.grading.metrics import unanswered
from inspect_widesearch.grading.pipeline.answer import read_answer
from inspect_widesearch.grading.pipeline.gold import CellRules, Field, read_gold
from inspect_widesearch.grading.pipeline.matching import Matching
from inspect_widesearch.grading.result import Cell, Grade
from inspect_widesearch.problem import Problem

_SAME_VALUE = "The answer is right if it gives the same value as the gold, however it is written."


def nothing_matched(rules: CellRules, problem: Problem) -> Grade:
    gold = read_gold(problem, rules)
    rows = [gold.rows[indexes[0]].written for indexes in gold.by_key.values()]
    return unanswered(problem, [field.type for field in gold.fields], rows)


async def compare(
    rules: CellRules,
    problem: Problem,
    reply: str,
    *,
    judge: Judge | None = None,
    likeness: Callable[[str, str, Field], float] | None = None,
) -> Grade:
    """A grade that lacks only its metrics. Keys that are not equal are paired by `judge` or by `likeness`."""
    gold = read_gold(problem, rules)
    answer, notes = await read_answer(reply, problem, gold, judge)
    matching = Matching(answer, gold)
    if judge is not None:
        await matching.align(judge)
    if likeness:
        matching.pair_alike(likeness)
    matched = await _cells(matching, judge)

    # Gold rows that share a key are alternatives: one of them suffices.
    missing = [rows[0] for rows in gold.by_key.values() if not any(g in matching.pairs for g in rows)]
    used = set(matching.pairs.values())
    extra = [row for a, row in enumerate(answer) if a not in used]
    if repeats := sum(row.key in gold.by_key for row in extra):
        notes.append(f"Rows that are wrong because they repeat a key with other cells: {repeats}.")
    if not matched:
        notes.append("No row of the answer has a key of the gold." if answer else "The table has no rows.")
    return replace(
        unanswered(problem, [field.type for field in gold.fields], [gold.rows[g].written for g in missing]),
        notes=notes,
        parsed=True,
        matched=matched,
        extra=[row.written for row in extra],
        answer_rows=len(answer),
        gold_rows=len(matched) + len(missing),
    )


async def _cells(matching: Matching, judge: Judge | None) -> list[list[Cell]]:
    fields = matching.gold.fields
    rows: list[list[Cell]] = []
    undecided: dict[int, list[tuple[list[Cell], asking.Pair]]] = {}
    for g, a in sorted(matching.pairs.items()):
        ours, theirs = matching.answer[a], matching.gold.rows[g]
        moved = {k for k, x, y in zip(matching.gold.key_indexes, ours.key, theirs.key, strict=True) if x != y}
        row: list[Cell] = []
        for c, (field, answer, gold) in enumerate(zip(fields, ours.written, theirs.written, strict=True)):
            if c in moved and g in matching.aligned:
                row.append(Cell(answer, gold, "right", "judge", "aligned key"))
            elif field.is_key:
                row.append(Cell(answer, gold, "right", "rule", "similar key" if c in moved else "same key"))
            else:
                verdict, why = matching.ruling(a, g, c)
                if verdict is None:
                    undecided.setdefault(c, []).append((row, field.texts(answer, gold)))
                row.append(Cell(answer, gold, verdict or "wrong", "rule", why))
        rows.append(row)

    if judge is not None:
        questions = [(_criterion(fields[c]), [pair for _, pair in cells]) for c, cells in undecided.items()]
        verdicts = await asking.match(judge, questions)
        for c, cells in undecided.items():
            for row, pair in cells:
                row[c] = _judged(row[c], verdicts.get((_criterion(fields[c]), pair)))
    return rows


def _criterion(field: Field) -> str:
    guidance = field.column.criterion
    if isinstance(guidance, str):
        return guidance
    if field.column.metric == "number_near" and guidance:
        return f"{_SAME_VALUE} Each number may differ from the gold's by up to {guidance * 100:g}%."
    if field.column.metric == "date_near":
        return f"{_SAME_VALUE} Each date may differ from the gold's by up to 31 days."
    return _SAME_VALUE


def _judged(cell: Cell, right: bool | None) -> Cell:
    if right is None:
        return cell._replace(why="too long to judge")
    if right:
        return cell._replace(verdict="right", by="judge", why="judged the same")
    return cell._replace(by="judge", why="judged different")
