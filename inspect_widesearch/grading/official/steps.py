"""The reference's steps, in its order: columns, text, repeats, keys, join, cells."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple

from inspect_widesearch.concurrency import together
from inspect_widesearch.grading import asking
from inspect_widesearch.grading.columns import metric_types
from inspect_widesearch.grading.judge import Judge
from inspect_widesearch.grading.limits import UnreadableError, check_size, excerpt, max_joined_rows
from inspect_widesearch.grading.metrics import unanswered, widesearch_metrics
from inspect_widesearch.grading.official.cells import compare, preprocess
from inspect_widesearch.grading.official.table import Answer, Series, read_answer, read_gold
from inspect_widesearch.grading.reading.text import is_absent
from inspect_widesearch.grading.result import Cell, Grade
from inspect_widesearch.problem import Column, Problem

_Outcome = tuple[bool, Literal["rule", "judge"], str]
_SAME_KEY: _Outcome = (True, "rule", "same key")
_ALIGNED_KEY: _Outcome = (True, "judge", "aligned key")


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
    found = await together(
        [partial(asking.align, judge, [r.text[k] for r in answer], [r.text[k] for r in gold]) for k in asked]
    )
    return {k: {} for k in problem.key_indexes} | dict(zip(asked, found, strict=True))


def _join(
    problem: Problem, answer: list[_Row], gold: list[_Row], aligned: dict[int, dict[str, str]]
) -> list[tuple[int, int]]:
    """Indexes of the (answer, gold) rows with equal keys, many to many."""
    ours, theirs = [], []
    for k, moves in aligned.items():
        ours.append(preprocess([moves.get(row.text[k], row.text[k]) for row in answer], problem.columns[k]))
        theirs.append(preprocess([row.text[k] for row in gold], problem.columns[k]))
    by_key = defaultdict(list)
    for a, key in enumerate(zip(*ours, strict=True)):
        by_key[key].append(a)
    joined = [(a, g) for g, key in enumerate(zip(*theirs, strict=True)) for a in by_key.get(key, ())]
    check_size(len(joined), max_joined_rows(problem), "rows with a key of the gold")
    return joined


async def _compare(
    problem: Problem, rows: list[tuple[_Row, _Row]], aligned: dict[int, dict[str, str]], judge: Judge
) -> list[list[Cell]]:
    pairs = [_pairs(rows, c, column) for c, column in enumerate(problem.columns)]
    outcomes: dict[int, dict[asking.Pair, _Outcome]] = {}
    criteria = {}
    for c, column in enumerate(problem.columns):
        if c in aligned:
            outcomes[c] = {pair: _SAME_KEY if pair[0] == pair[1] else _ALIGNED_KEY for pair in pairs[c]}
        elif column.metric == "llm_judge":
            criteria[c] = str(column.criterion or "")
        else:
            outcomes[c] = {pair: _by_rule(pair, column) for pair in dict.fromkeys(pairs[c])}
    verdicts = await asking.match(judge, [(criterion, pairs[c]) for c, criterion in criteria.items()])
    for c, criterion in criteria.items():
        outcomes[c] = {pair: _by_judge(pair, verdicts.get((criterion, pair))) for pair in pairs[c]}

    matched: list[list[Cell]] = [[] for _ in rows]
    for c, column_pairs in enumerate(pairs):
        for cells, (answer, gold), pair in zip(matched, rows, column_pairs, strict=True):
            right, by, why = outcomes[c][pair]
            written = answer.written[c]
            cells.append(
                Cell(
                    written,
                    gold.written[c],
                    "right" if right else "blank" if is_absent(written) else "wrong",
                    by,
                    why,
                )
            )
    return matched


def _pairs(rows: list[tuple[_Row, _Row]], c: int, column: Column) -> list[asking.Pair]:
    """The column's (answer, gold) cells, preprocessed where that can matter."""
    raw = [(answer.text[c], gold.text[c]) for answer, gold in rows]
    # Identical cells match as they stand, except where `nan` is no number or an address may not parse.
    always = column.metric in ("number_near", "url_match")
    texts = list(dict.fromkeys(text for pair in raw if always or pair[0] != pair[1] for text in pair))
    forms = dict(zip(texts, preprocess(texts, column), strict=True))
    return [(forms[a], forms[g]) if always or a != g else (a, g) for a, g in raw]


def _by_rule(pair: asking.Pair, column: Column) -> _Outcome:
    right, why = compare(*pair, column)
    return right, "rule", why


def _by_judge(pair: asking.Pair, verdict: bool | None) -> _Outcome:
    if verdict is None:
        return (True, "rule", "equal") if pair[0] == pair[1] else (False, "rule", "too long to judge")
    return verdict, "judge", "judged the same" if verdict else "judged different"
