"""Takes the reference scorer's steps in its order: columns, text, repeats, keys, join, cells."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from inspect_widesearch.grading import asking
from inspect_widesearch.grading.columns import metric_types
from inspect_widesearch.grading.counts import unanswered
from inspect_widesearch.grading.errata import CellErrata
from inspect_widesearch.grading.judge import JudgeTopic
from inspect_widesearch.grading.limits import UnreadableError, check_size, excerpt, max_joined_rows
from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.normalization.text import is_absent
from inspect_widesearch.grading.official.cells import compare, preprocess
from inspect_widesearch.grading.official.parsing import ParsedTable, Series, gold_series, parse_table
from inspect_widesearch.grading.problem import Column, Problem, column_name
from inspect_widesearch.grading.result import Cell, Grade, Verdict

_SAME_KEY: asking.CellOutcome = (True, "rule", "same key")
_ALIGNED_KEY: asking.CellOutcome = (True, "judge", "aligned key")


class _Row(NamedTuple):
    text: tuple[str, ...]
    written: tuple[str, ...]


def compare_tables(
    problem: Problem, reply: str, errata: CellErrata, *, last_table: bool = False, casts: bool = True
) -> asking.Steps[Grade]:
    """Compare the reply's table with the gold, and return a grade that lacks only its metrics.

    DeepWideSearch's scorer differs in the two options. It reads the last table, and it does not cast a column
    of integers to floats when the other side has floats.
    """
    table = parse_table(reply, problem, last_table)
    ours = yield from _required_columns(table, problem)
    theirs, keys = gold_series(problem), problem.key_indexes
    every_gold_row = _rows(theirs, ours if casts else theirs)
    gold = _first_of_each_key(every_gold_row, keys)
    every_row = _rows(ours, theirs if casts else ours)
    answer = [_with_accepted_key(row, every_gold_row, errata) for row in _first_of_each_key(every_row, keys)]
    aligned = yield from _align_keys(problem, answer, gold)
    joined = [
        (a, g)
        for a, g in _join(problem, answer, gold, aligned)
        if not errata.bars(answer[a].written, gold[g].written)
    ]
    matched, asked = yield from _compare(problem, [(answer[a], gold[g]) for a, g in joined], aligned)
    used, found = {a for a, _ in joined}, Counter(g for _, g in joined)

    notes = list(table.notes)
    if not joined:
        notes = ["No row of the answer has a key of the gold.", table.source, *notes]
    if shared := [g for g, count in found.items() if count > 1]:
        example = excerpt(", ".join(gold[shared[0]].written[k] for k in keys))
        notes.append(
            f"Several answer rows joined one gold row, and each counts ({len(shared)} such, as {example})."
        )
    notes += _dropped("answer", every_row, keys) + _dropped("gold", every_gold_row, keys)
    missing = [list(row.written) for g, row in enumerate(gold) if g not in found]
    return replace(
        unanswered(problem, metric_types(problem), missing),
        notes=notes,
        parsed=True,
        matched=matched,
        extra=[list(row.written) for a, row in enumerate(answer) if a not in used],
        answer_rows=len(answer),
        gold_rows=len(gold),
        asked=asked,
    )


def nothing_joined(problem: Problem) -> Grade:
    gold = gold_series(problem)
    rows = _first_of_each_key(_rows(gold, gold), problem.key_indexes)
    return unanswered(problem, metric_types(problem), [list(row.written) for row in rows])


def _required_columns(table: ParsedTable, problem: Problem) -> asking.Steps[list[Series]]:
    required = [column.name for column in problem.columns]
    names = [series.name for series in table.columns]
    [renamed] = yield from asking.align([(JudgeTopic("columns"), names, required)])
    names = [renamed.get(name, name) for name in names]
    # Kept for parity: one column too many or too few voids the answer.
    as_written = {column_name(name): name for name in table.header}
    faults = {
        "missing": [column.label for column in problem.columns if column.name not in names],
        "not required": [
            as_written.get(series.name, series.name)
            for series, name in zip(table.columns, names, strict=True)
            if name not in required
        ],
        "given twice": [column.label for column in problem.columns if names.count(column.name) > 1],
    }
    if listed := [f"{fault} {excerpt(', '.join(which), 300)}" for fault, which in faults.items() if which]:
        note = f"The columns differ from the required ones: {'; '.join(listed)}."
        raise UnreadableError(note, table.source, *table.notes, cause="columns_differ", header=table.header)
    return [table.columns[names.index(name)] for name in required]


def _rows(side: list[Series], other: list[Series]) -> list[_Row]:
    text = zip(*(series.text(against) for series, against in zip(side, other, strict=True)), strict=True)
    return list(map(_Row, text, zip(*(series.written for series in side), strict=True)))


def _first_of_each_key(rows: list[_Row], keys: Sequence[int]) -> list[_Row]:
    # Kept for parity: repeats go before keys are normalised, so `a` and `a*` both stay, and both join.
    first: dict[tuple[str, ...], _Row] = {}
    for row in rows:
        first.setdefault(tuple(row.text[k] for k in keys), row)
    return list(first.values())


def _dropped(side: str, rows: list[_Row], keys: Sequence[int]) -> list[str]:
    counts = Counter(tuple(row.text[k] for k in keys) for row in rows)
    if len(counts) == len(rows):
        return []
    example = excerpt(", ".join(counts.most_common(1)[0][0]))
    return [f"Of the {side}'s {len(rows)} rows {len(counts)} count: the others repeat a key, as {example}."]


def _with_accepted_key(row: _Row, gold: list[_Row], errata: CellErrata) -> _Row:
    if not (accepted := errata.accepted_keys(row.written)):
        return row
    text = (gold[accepted[c]].text[c] if c in accepted else cell for c, cell in enumerate(row.text))
    return row._replace(text=tuple(text))


def _align_keys(
    problem: Problem, answer: list[_Row], gold: list[_Row]
) -> asking.Steps[dict[int, dict[str, str]]]:
    """Return, for each key column, the judge's replacements for the answer's values.

    Kept for parity: a replacement is never checked against the gold.
    """
    asked = [k for k in problem.key_indexes if problem.columns[k].metric in ("exact_match", "llm_judge")]
    found = yield from asking.align(
        [
            (
                JudgeTopic("keys", problem.columns[k].label),
                [r.text[k] for r in answer],
                [r.text[k] for r in gold],
            )
            for k in asked
        ]
    )
    return {k: {} for k in problem.key_indexes} | dict(zip(asked, found, strict=True))


def _join(
    problem: Problem, answer: list[_Row], gold: list[_Row], aligned: dict[int, dict[str, str]]
) -> list[tuple[int, int]]:
    """Return the indexes of the (answer, gold) rows with equal keys, many to many."""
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


def _compare(
    problem: Problem, rows: list[tuple[_Row, _Row]], aligned: dict[int, dict[str, str]]
) -> asking.Steps[tuple[list[list[Cell]], dict[tuple[int, int], asking.Pair]]]:
    """Return the joined rows' cells, and the pair that the judge saw for each (row, column) it decided."""
    pairs = [_pairs(rows, c, column) for c, column in enumerate(problem.columns)]
    outcomes: dict[int, dict[asking.Pair, asking.CellOutcome]] = {}
    criteria = {}
    for c, column in enumerate(problem.columns):
        if c in aligned:
            outcomes[c] = {pair: _SAME_KEY if pair[0] == pair[1] else _ALIGNED_KEY for pair in pairs[c]}
        elif column.metric == "llm_judge":
            criteria[c] = str(column.criterion or "")
        else:
            outcomes[c] = {pair: _by_rule(pair, column) for pair in dict.fromkeys(pairs[c])}
    verdicts = yield from asking.match(
        (JudgeTopic("cells", problem.columns[c].label), criterion, pairs[c])
        for c, criterion in criteria.items()
    )
    for c, criterion in criteria.items():
        outcomes[c] = {pair: asking.decision(pair, verdicts.get((criterion, pair))) for pair in pairs[c]}

    matched: list[list[Cell]] = [[] for _ in rows]
    asked = {}
    for c, column_pairs in enumerate(pairs):
        for r, ((answer, gold), pair) in enumerate(zip(rows, column_pairs, strict=True)):
            right, by, why = outcomes[c][pair]
            written = answer.written[c]
            verdict: Verdict = "right" if right else "blank" if is_absent(clean(written)) else "wrong"
            matched[r].append(Cell(written, gold.written[c], verdict, by, why))
            if by == "judge":
                asked[r, c] = (answer.text[c], aligned[c][answer.text[c]]) if c in aligned else pair
    return matched, asked


def _pairs(rows: list[tuple[_Row, _Row]], c: int, column: Column) -> list[asking.Pair]:
    """Return the column's (answer, gold) cells, preprocessed wherever that can change the verdict."""
    raw = [(answer.text[c], gold.text[c]) for answer, gold in rows]
    # Identical cells match as they stand, except where `nan` is no number or a URL may not parse.
    always = column.metric in ("number_near", "url_match")
    texts = list(dict.fromkeys(text for pair in raw if always or pair[0] != pair[1] for text in pair))
    forms = dict(zip(texts, preprocess(texts, column), strict=True))
    return [(forms[a], forms[g]) if always or a != g else (a, g) for a, g in raw]


def _by_rule(pair: asking.Pair, column: Column) -> asking.CellOutcome:
    right, why = compare(*pair, column)
    return right, "rule", why
