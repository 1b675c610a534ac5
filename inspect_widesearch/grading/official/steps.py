"""The reference's steps, in its order: columns, text, repeats, keys, join, cells."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from inspect_widesearch.grading import asking
from inspect_widesearch.grading.columns import metric_types
from inspect_widesearch.grading.judge import Judge
from inspect_widesearch.grading.limits import UnreadableError, excerpt
from inspect_widesearch.grading.metrics import unanswered, widesearch_metrics
from inspect_widesearch.grading.official.cells import compare, preprocess
from inspect_widesearch.grading.official.table import Answer, Series, read_answer, read_gold
from inspect_widesearch.grading.result import Cell, Grade
from inspect_widesearch.problem import Problem


class _Row(NamedTuple):
    text: tuple[str, ...]
    written: tuple[str, ...]


async def grade_official(problem: Problem, reply: str, judge: Judge | None) -> Grade:
    assert judge is not None
    table = read_answer(reply, problem)
    ours, theirs = await _required_columns(table, problem, judge), read_gold(problem)
    keys = problem.key_indexes
    answer, gold = _first_of_each_key(ours, theirs, keys), _first_of_each_key(theirs, ours, keys)
    aligned = await _align_keys(problem, answer, gold, judge)
    joined = _join(problem, answer, gold, aligned)
    matched = await _compare(problem, [(answer[a], gold[g]) for a, g in joined], aligned, judge)
    metrics = widesearch_metrics(matched, len(answer), len(gold))
    used, found = {a for a, _ in joined}, Counter(g for _, g in joined)

    notes = list(table.notes)
    if not joined:
        notes += ["No row of the answer has a key of the gold.", table.source]
    if shared := [g for g, count in found.items() if count > 1]:
        example = excerpt(", ".join(gold[shared[0]].written[k] for k in keys))
        notes.append(
            f"Several answer rows joined one gold row, and each counts ({len(shared)} such, as {example})."
        )
    if over := [name for name, value in metrics.items() if value > 1]:
        notes.append(f"A metric exceeds 1 because rows joined more than once: {', '.join(over)}.")
    return Grade(
        metrics=metrics,
        notes=notes,
        parsed=True,
        columns=[column.label for column in problem.columns],
        types=metric_types(problem),
        key=list(keys),
        matched=matched,
        missing=[list(row.written) for g, row in enumerate(gold) if g not in found],
        extra=[list(row.written) for a, row in enumerate(answer) if a not in used],
        answer_rows=len(answer),
        gold_rows=len(gold),
    )


def unanswered_official(problem: Problem) -> Grade:
    gold = read_gold(problem)
    rows = _first_of_each_key(gold, gold, problem.key_indexes)
    return unanswered(problem, metric_types(problem), [list(row.written) for row in rows])


async def _required_columns(table: Answer, problem: Problem, judge: Judge) -> list[Series]:
    required = [column.name for column in problem.columns]
    names = [series.name for series in table.columns]
    renamed = await asking.align(judge, names, required)
    names = [renamed.get(name, name) for name in names]
    # Kept for parity: one column too many or too few voids the answer.
    faults = {
        "missing": [name for name in required if name not in names],
        "not required": [name for name in names if name not in required],
        "given twice": [name for name in required if names.count(name) > 1],
    }
    if listed := [f"{fault} {excerpt(', '.join(which), 300)}" for fault, which in faults.items() if which]:
        note = f"The columns differ from the required ones: {'; '.join(listed)}."
        raise UnreadableError(note, table.source, *table.notes)
    return [table.columns[names.index(name)] for name in required]


def _first_of_each_key(side: list[Series], other: list[Series], keys: Sequence[int]) -> list[_Row]:
    # Kept for parity: repeats go before keys are normalised, so `a` and `a*` both stay, and both join.
    text = zip(*(series.text(against) for series, against in zip(side, other, strict=True)), strict=True)
    written = zip(*(series.written for series in side), strict=True)
    rows: dict[tuple[str, ...], _Row] = {}
    for row in map(_Row, text, written):
        rows.setdefault(tuple(row.text[k] for k in keys), row)
    return list(rows.values())


async def _align_keys(
    problem: Problem, answer: list[_Row], gold: list[_Row], judge: Judge
) -> dict[int, dict[str, str]]:
    """For each key column, what replaces a value. Kept for parity: a replacement is never checked."""
    asked = [k for k in problem.key_indexes if problem.columns[k].metric in ("exact_match", "llm_judge")]
    found = await asking.together(
        [partial(asking.align, judge, [r.text[k] for r in answer], [r.text[k] for r in gold]) for k in asked]
    )
    return {k: {} for k in problem.key_indexes} | dict(zip(asked, found, strict=True))


def _join(
    problem: Problem, answer: list[_Row], gold: list[_Row], aligned: dict[int, dict[str, str]]
) -> list[tuple[int, int]]:
    """Indexes of the (answer, gold) rows with equal keys, many to many."""
    by_key = defaultdict(list)
    for a, row in enumerate(answer):
        values = ((k, moves.get(row.text[k], row.text[k])) for k, moves in aligned.items())
        by_key[tuple(preprocess(value, problem.columns[k]) for k, value in values)].append(a)
    return [
        (a, g)
        for g, row in enumerate(gold)
        for a in by_key.get(tuple(preprocess(row.text[k], problem.columns[k]) for k in aligned), ())
    ]


async def _compare(
    problem: Problem, rows: list[tuple[_Row, _Row]], aligned: dict[int, dict[str, str]], judge: Judge
) -> list[list[Cell]]:
    pairs = [
        [(preprocess(answer.text[c], column), preprocess(gold.text[c], column)) for answer, gold in rows]
        for c, column in enumerate(problem.columns)
    ]
    criteria = {
        c: str(column.criterion or "")
        for c, column in enumerate(problem.columns)
        if column.metric == "llm_judge" and c not in aligned
    }
    verdicts = await asking.match(judge, [(criterion, pairs[c]) for c, criterion in criteria.items()])

    def cell(c: int, pair: asking.Pair, answer: str, gold: str) -> Cell:
        judged = False
        if c in aligned:
            judged = pair[0] != pair[1]
            right, why = True, "aligned key" if judged else "same key"
        elif c not in criteria:
            right, why = compare(*pair, problem.columns[c])
        elif judged := (criteria[c], pair) in verdicts:
            right = verdicts[criteria[c], pair]
            why = "judged the same" if right else "judged different"
        else:
            right, why = (True, "equal") if pair[0] == pair[1] else (False, "too long to judge")
        if right:
            return Cell(answer, gold, "right", "judge" if judged else "rule", why)
        return Cell(answer, gold, "wrong" if answer else "blank", "judge" if judged else "rule", why)

    return [
        list(map(cell, range(len(pairs)), row_pairs, answer.written, gold.written))
        for (answer, gold), row_pairs in zip(rows, zip(*pairs, strict=True), strict=True)
    ]
