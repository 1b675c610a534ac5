"""Grades a reply under one set of cell rules."""

from dataclasses import replace

from inspect_widesearch.grading import asking
from inspect_widesearch.grading.counts import unanswered
from inspect_widesearch.grading.errata import CellErrata
from inspect_widesearch.grading.pipeline.gold import CellRules, Gold, KeyedRow, read_gold
from inspect_widesearch.grading.pipeline.judged import judge_cells
from inspect_widesearch.grading.pipeline.matching import Matching
from inspect_widesearch.grading.pipeline.parts import read_answer
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.grading.result import Cell, Grade


def nothing_matched(rules: CellRules, problem: Problem) -> Grade:
    gold = read_gold(problem, rules)
    rows = [gold.rows[indexes[0]].written for indexes in gold.by_key.values()]
    return unanswered(problem, [field.type for field in gold.fields], rows)


def compare(rules: CellRules, problem: Problem, reply: str, errata: CellErrata) -> asking.Steps[Grade]:
    """Compare the reply's table with the gold, and return a grade that lacks only its metrics."""
    gold = read_gold(problem, rules)
    judged = problem.needs_judge and rules.alike is None
    answer, notes = yield from read_answer(reply, problem, gold, judged)
    answer = [_with_accepted_key(row, problem, gold, errata) for row in answer]
    matching = Matching(answer, gold, errata)
    if rules.alike:
        matching.pair_alike(rules.alike)
    elif judged:
        yield from matching.align()
    matched, asked = yield from _cells(matching, judged)

    # Gold rows that share a key are alternatives: one of them suffices.
    missing = [rows[0] for rows in gold.by_key.values() if not any(g in matching.pairs for g in rows)]
    used = set(matching.pairs.values())
    extra = [row for a, row in enumerate(answer) if a not in used]
    if repeats := sum(row.key in gold.by_key for row in extra):
        notes.append(f"Rows that are wrong because they repeat a key with other cells: {repeats}.")
    counted = len(matched) + len(missing)
    if counted < len(problem.gold):
        notes.append(f"Of the gold's {len(problem.gold)} rows {counted} count: the others repeat a key.")
    if not matched:
        notes.insert(0, "No row of the answer has a key of the gold." if answer else "The table has no rows.")
    return replace(
        unanswered(problem, [field.type for field in gold.fields], [gold.rows[g].written for g in missing]),
        notes=notes,
        parsed=True,
        matched=matched,
        extra=[row.written for row in extra],
        answer_rows=len(answer),
        gold_rows=counted,
        asked=asked,
    )


def _with_accepted_key(row: KeyedRow, problem: Problem, gold: Gold, errata: CellErrata) -> KeyedRow:
    """Return the row with the gold's key in place of key cells that an erratum accepts."""
    accepted = errata.accepted_keys(row.cells)
    if not accepted:
        return row
    cells = [problem.gold[accepted[c]][c] if c in accepted else cell for c, cell in enumerate(row.cells)]
    return row._replace(key=gold.key(cells))


def _cells(
    matching: Matching, judged: bool
) -> asking.Steps[tuple[list[list[Cell]], dict[tuple[int, int], asking.Pair]]]:
    """Return the cells of the matched rows, and the pair that the judge saw for each (row, column) it
    decided.
    """
    fields = matching.gold.fields
    rows: list[list[Cell]] = []
    asked: dict[tuple[int, int], asking.Pair] = {}
    undecided: list[tuple[int, int]] = []
    for r, (g, a) in enumerate(sorted(matching.pairs.items())):
        ours = matching.answer[a]
        theirs = matching.gold.rows[g]
        key_parts = zip(matching.gold.key_indexes, ours.key, theirs.key, strict=True)
        unequal_keys = {k for k, our_part, their_part in key_parts if our_part != their_part}
        row: list[Cell] = []
        for c, (field, answer, gold) in enumerate(zip(fields, ours.written, theirs.written, strict=True)):
            if not field.is_key:
                verdict, why = matching.ruling(a, g, c)
                if verdict is None and judged:
                    undecided.append((r, c))
                row.append(Cell(answer, gold, verdict or "wrong", "rule", why))
            elif (g, c) in matching.asked:
                asked[r, c] = matching.asked[g, c]
                row.append(Cell(answer, gold, "right", "judge", "aligned key"))
            else:
                why = "similar key" if c in unequal_keys else "same key"
                row.append(Cell(answer, gold, "right", "rule", why))
        rows.append(row)

    outcomes = yield from judge_cells(matching.gold, {(r, c): rows[r][c] for r, c in undecided})
    for (r, c), (cell, pair) in outcomes.items():
        rows[r][c] = cell
        if cell.by == "judge":
            asked[r, c] = pair
    return rows, asked
