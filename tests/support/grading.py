"""Small problems, tables and judges for the tests of grading."""

import asyncio

from inspect_widesearch.grading import grade
from inspect_widesearch.grading.problem import Column, Problem, column_name

_PREPROCESS = {"number_near": "extract_number", "date_near": "norm_date"}


def column(label, metric="exact_match", criterion=None, format=None):
    return Column(
        column_name(label), label, metric, (_PREPROCESS.get(metric, "norm_str"),), criterion, format
    )


def problem(columns, rows, keys=1):
    """The first `keys` columns are the key. A plain label is an `exact_match` column."""
    columns = tuple(column(c) if isinstance(c, str) else c for c in columns)
    key = tuple(c.name for c in columns[:keys])
    return Problem("case", "?", "en", columns, key, tuple(map(tuple, rows)), hidden={"entity": "the subject"})


def table(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def fenced(text, tag="markdown"):
    return f"```{tag}\n{text}\n```"


def reply(task, rows):
    return fenced(table([c.label for c in task.columns], rows))


class FixedJudge:
    """Aligns by `counterparts`, whatever it is shown, and accepts `accepted`. Keeps what it was asked."""

    def __init__(self, counterparts=(), accepted=()):
        self.counterparts, self.accepted = dict(counterparts), set(accepted)
        self.alignments, self.matches = [], []

    async def align(self, values, reference):
        self.alignments.append((list(values), list(reference)))
        return self.counterparts

    async def match(self, pairs, criterion):
        self.matches.append((list(pairs), criterion))
        return [pair in self.accepted for pair in pairs]

    async def identifies(self, question, entity, answer):
        return "another subject" not in answer


def graded(task, answer, rules, judge=None, **options):
    if judge is None and rules != "ko":
        judge = FixedJudge()
    return asyncio.run(grade(task, answer, judge, rules=rules, **options))


def cell_of(value_column, gold, answer, rules, judge=None):
    """The graded cell of a one-row table."""
    task = problem(["Key", value_column], [["one", gold]])
    return graded(task, reply(task, [["one", answer]]), rules, judge).matched[0][1]


LAKES = problem(
    ["Lake", column("Depth", "number_near", 0.05), "Country"],
    [
        ["Brienz", "260", "Switzerland"],
        ["Garda", "346", "Italy"],
        ["Ohrid", "288", "Albania"],
        ["Siljan", "134", "Sweden"],
    ],
)
HEADER = [c.label for c in LAKES.columns]
ROWS = [list(row) for row in LAKES.gold]
