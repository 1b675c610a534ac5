"""A synthetic task pays for right values only, by whichever route its answer is graded."""

from datetime import date, timedelta
from decimal import Decimal

import pytest
from inspect_ai import eval
from inspect_ai.log import read_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model

from inspect_widesearch import grade, load_problems, synthetic_wide_search
from support.reports import widesearch
from support.runs import score_of
from support.synthetic import as_table


@pytest.fixture(scope="module")
def problems():
    return load_problems("synthetic:0")


@pytest.fixture(scope="module")
def one_of_each_column(problems):
    """Few tasks that together have every header of a number or a date, in every language."""
    by_label = {
        column.label: problem
        for problem in sorted(problems.values(), key=lambda problem: -len(problem.gold))
        for column in problem.columns
        if column.metric in ("number_near", "date_near")
    }
    return list(dict.fromkeys(by_label.values()))


def changed(problem, metric, change):
    """The gold's first rows, with `change(cell, label)` for each value outside the key under this metric."""

    def cell(c, text):
        column = problem.columns[c]
        is_changed = column.metric == metric and c not in problem.key_indexes and text != "N/A"
        return change(text, column.label) if is_changed else text

    return [[cell(c, text) for c, text in enumerate(row)] for row in problem.gold[:2]]


def with_own_unit(cell, label):
    unit = label.replace("（", "(").partition("(")[2].rstrip(")）")
    return f"{Decimal(cell):,} {unit}"


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("metric", "change", "verdict"),
    [
        ("number_near", with_own_unit, "right"),
        ("number_near", lambda cell, label: f"{Decimal(cell) / 1000:f}K", "right"),
        ("number_near", lambda cell, label: f"{Decimal(cell) / 10_000:f}万", "right"),
        ("number_near", lambda cell, label: f"{cell} million", "wrong"),
        ("number_near", lambda cell, label: f"{cell} ft", "wrong"),
        ("date_near", lambda cell, label: f"{date.fromisoformat(cell):%d %B %Y}", "right"),
        ("date_near", lambda cell, label: str(date.fromisoformat(cell) + timedelta(1)), "wrong"),
    ],
)
async def test_under_every_header_only_the_value_counts(one_of_each_column, metric, change, verdict):
    verdicts = set()
    for problem in one_of_each_column:
        result = await grade(problem, as_table(problem, changed(problem, metric, change)))
        verdicts |= {cell.verdict for row in result.matched for cell in row if cell.answer != cell.gold}
    assert verdicts == {verdict}


def test_the_scorer_and_the_score_command_refuse_a_wrong_magnitude(tmp_path):
    problems = load_problems("synthetic:0:starter")
    problem = next(p for p in problems.values() if any(c.label.endswith("(m)") for c in p.columns))
    answer = as_table(problem, changed(problem, "number_near", lambda cell, label: f"{cell} million"))
    output = ModelOutput.from_content("mockllm/model", answer)
    output.usage = ModelUsage()
    model = get_model("mockllm/model", custom_outputs=lambda *_: output)
    (log,) = eval(synthetic_wide_search(**problem.labels), model=model, sample_id=problem.id)
    scores = score_of(log.samples[0]).value
    assert scores["item_precision"] > 0 and scores["row_precision"] == 0

    result = widesearch("score", log.location, "--log-dir", tmp_path)
    assert result.exit_code == 0, result.output
    assert score_of(read_eval_log(next(tmp_path.iterdir())).samples[0]).value == scores
