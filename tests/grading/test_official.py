"""The reference's quirks that test_corrected.py does not show, and the notes that explain them."""

import csv
import random
from datetime import date

import dateparser
import pandas
import pytest

from inspect_widesearch import load_problems
from inspect_widesearch.grading.official.dates import TODAY, ask_dateparser, plain_date
from inspect_widesearch.grading.official.languages import possible_languages
from inspect_widesearch.grading.official.parsing import gold_series
from inspect_widesearch.grading.problem import column_name
from support.grading import (
    HEADER,
    LAKES,
    ROWS,
    FixedJudge,
    cell_of,
    column,
    fenced,
    graded,
    problem,
    reply,
    table,
)
from support.shared import DATASET, needs_shared

RIGHT = reply(LAKES, ROWS)


def notes(answer, task=LAKES, judge=None):
    return " ".join(graded(task, answer, "official", judge).notes)


def test_a_right_table_has_no_notes():
    assert notes(RIGHT) == ""


@pytest.mark.parametrize(
    ("answer", "phrases"),
    [
        ("I found nothing.", ["No table", "fewer than four pipes"]),
        (
            fenced("{data_content}") + RIGHT,
            ["first ```markdown block", "{data_content}", "later table was ignored"],
        ),
        (
            f"Tried A | B.\n{RIGHT[3:]}".replace("markdown", ""),
            ["from the first pipe", "'| B.'", "later table"],
        ),
        (RIGHT.replace("Albania", "Albania | east"), ["row 3 has too many cells", "Ohrid"]),
        (RIGHT.replace("Albania", '"Albania'), ["row 3 opens a quotation mark", "Ohrid"]),
        (RIGHT.replace("Country", "Nation"), ["missing 'Country'", "not required 'Nation'"]),
        (RIGHT.replace("Switzerland", "Switzerland | west"), ["shifts the columns", "Brienz", "No row"]),
        (reply(LAKES, [["Nowhere", "1", "x"]]), ["No row of the answer has a key of the gold"]),
    ],
)
def test_a_zero_says_why(answer, phrases):
    result = graded(LAKES, answer, "official")
    assert set(result.metrics.values()) == {0}
    assert result.missing == ROWS
    for phrase in phrases:
        assert phrase in " ".join(result.notes)


def test_two_columns_that_the_judge_gives_one_name_are_a_zero():
    answer = fenced(table([*HEADER, "Nation"], [[*row, "x"] for row in ROWS]))
    assert "given twice 'Country'" in notes(answer, judge=FixedJudge({"nation": "country"}))


def test_a_later_table_is_noted():
    assert "A later table was ignored" in notes(reply(LAKES, ROWS[:1]) + "\n" + RIGHT)


def test_rows_that_join_twice_are_noted_with_the_metrics_they_push_over_1():
    said = notes(reply(LAKES, [*ROWS, ["garda", "346", "Italy"]]))
    assert "Several answer rows joined one gold row" in said and "Garda" in said
    assert "exceeds 1" in said and "row_recall" in said and "row_precision" not in said


def test_a_bracket_in_a_host_voids_the_answer():
    task = problem(["Key", column("Site", "url_match")], [["one", "https://example.org"]])
    result = graded(task, reply(task, [["one", "[https://example.org](https://example.org)"]]), "official")
    assert result.metrics["item_f1"] == 0
    assert "An address did not parse" in result.notes[0]


def test_cells_are_shown_as_written_and_judged_as_preprocessed():
    task = problem(
        ["Key", "Count", column("Note", "llm_judge", "Alike.")], [["a", "16", "Big Cat"], ["b", "N/A", "x"]]
    )
    judge = FixedJudge({"A.": "a"}, accepted=[("alargecat", "bigcat")])
    result = graded(
        task, reply(task, [["A.", "16", "A **Large** Cat"], ["b", "None", ""]]), "official", judge
    )
    assert [[cell[:4] for cell in row] for row in result.matched] == [
        [
            ("A.", "a", "right", "judge"),
            ("16", "16", "right", "rule"),
            ("A **Large** Cat", "Big Cat", "right", "judge"),
        ],
        [("b", "b", "right", "rule"), ("None", "N/A", "right", "rule"), ("", "x", "blank", "judge")],
    ]
    assert judge.alignments == [(["A."], ["a", "b"])]
    assert judge.matches == [([("alargecat", "bigcat"), ("nan", "x")], "Alike.")]


def test_in_match_takes_any_part_of_the_gold():
    verdicts = [
        cell_of(column("V", "in_match"), "red, green", a, "official").verdict for a in ("Green", "blue")
    ]
    assert verdicts == ["right", "wrong"]


def test_today_is_always_the_same_day():
    texts = ["yesterday", "March 3", "1890", "Dec", "3 days ago"]
    days = [date(2025, 8, 10), date(2025, 3, 3), date(1890, 8, 1), date(2025, 12, 1), date(2025, 8, 8)]
    assert [ask_dateparser(text).date() for text in texts] == days


def test_the_date_shortcut_gives_dateparsers_result():
    pick = random.Random(0)
    texts = ["nan"]
    for year in (1900, 2099, *pick.sample(range(1901, 2099), 18)):
        day = date(year, pick.randint(1, 12), pick.randint(1, 28))
        month, number = pick.randint(0, 13), pick.randint(0, 32)
        texts += [f"{year}", f"-, {year}", f"{day}", f" {day}  ", f"{day:%Y/%m/%d}", f"{year}-{month:02}"]
        texts += [
            f"{year}/{month}/{number}",
            f"{year}-{month}-{number}",
            f"{day:%B} {number}, {year}",
            f"{day:%b %d,%Y}",
        ]
    read = {text: found for text in texts if (found := plain_date(text))}
    assert len(read) > 0.9 * len(texts)
    assert read == {text: ask_dateparser(text) for text in read}


@pytest.mark.slow
def test_ruling_out_languages_gives_dateparsers_result():
    """Fails if a new dateparser reads words that are not in the lists which `languages.py` knows of."""
    remarked = ["2019-11-07 (per the register)", "7 May 2019[web:3]", "2019年11月7日（据官网）"]
    dates = [
        *["2019-11-07 (est.)", "Posted on: May 3rd, 2019", "10:00 3 May 2019 UTC+0300 or so", "Q3 2019"],
        *["April MMX", "3. März 2019", "vor 2 Tagen", "1 Mayıs 2020", "3 января 2019 г.", "il y a 3 jours"],
        *["2019年11月7日", "2019년 11월 7일", "3 มกราคม 2019", "twelve days ago", "c. 2019-11-07"],
    ]
    settings = {"PREFER_DAY_OF_MONTH": "first", "RELATIVE_BASE": TODAY}
    expected = {text: dateparser.parse(text, settings=settings) for text in remarked + dates}
    assert {text: ask_dateparser(text) for text in expected} == expected
    assert [text for text, found in expected.items() if not found] == remarked
    assert not any(map(possible_languages, remarked))


@needs_shared
def test_the_gold_is_typed_as_pandas_types_its_file():
    for task in load_problems(DATASET).values():
        frame = pandas.read_csv(DATASET / f"widesearch_gold/{task.id}.csv").rename(columns=column_name)
        for series in gold_series(task):
            expected = frame[series.name]
            assert (series.kind, series.text(series)) == (
                expected.dtype.kind,
                [str(v) for v in expected.tolist()],
            )


def test_a_cell_too_long_for_the_csv_module_is_still_graded():
    long = "x" * (csv.field_size_limit() + 1)
    assert graded(LAKES, RIGHT.replace("Italy", long), "official").metrics["row_recall"] == 3 / 4
