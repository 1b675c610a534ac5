"""Seeded properties that hold for any text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inspect_widesearch.grading import RULES, has_table
from support.grading import FixedJudge, column, fenced, graded, problem, table

COLUMNS = [
    column("Key", format="name"),
    column("Size (million)", "number_near", 0.05),
    column("Day", "date_near"),
    column("Site", "url_match"),
    column("Note", "llm_judge", "Alike.", "name"),
]
HEADER = [c.label for c in COLUMNS]
TASK = problem(
    COLUMNS,
    [
        ["alpha", "5", "2020-03-01", "https://example.org/a", "x"],
        ["alpha", "7", "1984", "https://example.org/b", "/"],
        ["alphabet", "2~3", "NA", "-", "y"],
        ["gamma", "free", "2021-01", "example.net", "z"],
    ],
)
PIECES = [
    *"|｜\n\r\"'\\*_`[](){}<>,.:-−~%/& \0²万억0159eaK",
    *["```markdown", "```csv\n", "```", "|---|", "<think>", "</think>", "<br>", "&#0;", "&#xD800;", "\ud800"],
    *[
        "http://",
        "](http://a.b)",
        "[::",
        "2020",
        "年",
        "May ",
        " to ",
        "nan",
        "inf",
        "1e999",
        "9" * 400,
        "٣",
        "İ",
    ],
    *['{"items": [', '{"name": ', '"attrs": ', '"\\ud800"', "null", "alpha", "Key", table(HEADER, [])],
]
TEXT = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=10).map("".join)
ROWS = st.lists(st.tuples(st.sampled_from(["alpha", "gamma", "delta"]) | TEXT, *[TEXT] * 4), max_size=3)
REPLIES = TEXT | st.builds(lambda rows, after: fenced(table(HEADER, rows)) + after, ROWS, TEXT)


@pytest.mark.parametrize("rules", RULES)
@settings(max_examples=30)
@given(answer=REPLIES)
def test_any_text_gets_a_grade_that_adds_up(rules, answer):
    result = graded(TASK, answer, rules, FixedJudge({"delta": "gamma"}))
    assert result.to_json().encode()
    assert result.parsed or result.notes
    assert all(len(row) == len(HEADER) for row in result.matched + result.missing + result.extra)
    if rules in ("corrected", "ko"):
        assert all(0 <= value <= 1 for value in result.metrics.values())
        assert len(result.matched) + len(result.extra) == result.answer_rows
        assert len(result.matched) + len(result.missing) == result.gold_rows
        assert has_table(answer) or not result.matched


def rows_with(key):
    options = [sorted({row[c] for row in TASK.gold} | {"", "6"}) for c in range(1, len(HEADER))]
    return st.tuples(st.just(key), *map(st.sampled_from, options))


# No key has more rows than the gold gives it: of those beyond, the first counts, by rule.
TABLES = st.tuples(*map(rows_with, ["alpha", "alpha", "alphabe", "gamma", "omega"]))


@pytest.mark.parametrize("rules", ["corrected", "ko"])
@settings(max_examples=30)
@given(rows=TABLES, row_order=st.permutations(range(5)), column_order=st.permutations(range(5)))
def test_the_order_of_rows_and_columns_does_not_matter(rules, rows, row_order, column_order):
    judge = FixedJudge({"alphabe": "alphabet"}, accepted=[("y", "x")])
    header, *shuffled = ([row[c] for c in column_order] for row in [HEADER, *(rows[r] for r in row_order)])
    before, after = (
        graded(TASK, text, rules, judge) for text in (table(HEADER, rows), table(header, shuffled))
    )
    assert before.metrics == after.metrics
