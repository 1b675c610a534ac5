"""What holds for every rule set: the interface, the use of the judge and the limits."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import anyio
import pytest

from inspect_widesearch.errors import InputError
from inspect_widesearch.grading import (
    RULES,
    GoldSummary,
    Grade,
    current_topic,
    gives_no_value,
    grade,
    has_table,
)
from inspect_widesearch.grading.limits import MAX_CHARACTERS, MAX_COLUMNS, MAX_JUDGED_CHARACTERS, MAX_ROWS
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

every_rule_set = pytest.mark.parametrize("rules", RULES)
NOTES = problem(
    ["Key", column("A", "llm_judge", "first"), column("B", "llm_judge", "second")],
    [["a", "cat", "dog"], ["b", "cat", "dog"], ["c", "cat", "dog"]],
)


def test_an_unknown_rule_set_is_refused_with_the_choices():
    with pytest.raises(InputError, match="official, corrected, ko"):
        graded(LAKES, "", "strict")


@pytest.mark.parametrize("rules", [name for name, rule_set in RULES.items() if rule_set.needs_judge])
def test_a_missing_judge_is_refused(rules):
    with pytest.raises(InputError, match="need a judge"):
        anyio.run(lambda: grade(LAKES, "", rules=rules))


@every_rule_set
def test_a_grade_has_the_declared_metrics_and_survives_storage(rules):
    result = graded(
        LAKES,
        reply(LAKES, [*ROWS[1:], ["Nowhere\ud800", "1", "x"]]),
        rules,
        FixedJudge(),
        semantic=bool(RULES[rules].judged_metrics),
    )
    assert tuple(result.metrics) == RULES[rules].metrics + RULES[rules].judged_metrics
    assert RULES[rules].headline in result.metrics
    assert (result.columns, result.key, result.types[:2]) == (HEADER, [0], ["name", "number"])
    assert (result.missing, result.extra) == ([ROWS[0]], [["Nowhere", "1", "x"]])
    assert Grade.from_json(result.to_json().encode().decode()) == result


@every_rule_set
def test_the_judge_is_asked_only_about_distinct_strings_that_differ(rules):
    judge = FixedJudge()
    graded(
        NOTES, reply(NOTES, [["a", "lion", "dog"], ["b", "lion", "dog"], ["c", "cat", "dog"]]), rules, judge
    )
    assert ([pairs for pairs, _ in judge.matches], judge.alignments) == ([[("lion", "cat")]], [])


@pytest.mark.parametrize("rules", ["official", "corrected"])
def test_two_columns_with_one_criterion_share_a_verdict(rules):
    task = problem(
        ["Key", column("A", "llm_judge", "same"), column("B", "llm_judge", "same")], [["a", "cat", "cat"]]
    )
    judge = FixedJudge(accepted=[("feline", "cat")])
    assert graded(task, reply(task, [["a", "feline", "feline"]]), rules, judge).metrics["success_rate"] == 1
    assert len(judge.matches) == 1


@every_rule_set
def test_a_judges_error_is_raised_as_itself_and_cancels_the_other_requests(rules):
    class Failing(FixedJudge):
        cancelled = False

        async def match(self, pairs, criterion):
            if pairs == [("wolf", "dog")]:
                raise ValueError("the reply was cut off")
            try:
                with anyio.fail_after(30):  # Reached only if the columns are asked one after another.
                    await anyio.sleep_forever()
            except anyio.get_cancelled_exc_class():
                self.cancelled = True
                raise

    judge = Failing()
    with pytest.raises(ValueError, match="cut off"):
        graded(NOTES, reply(NOTES, [["a", "lion", "wolf"]]), rules, judge)
    assert judge.cancelled


@every_rule_set
def test_too_few_verdicts_are_an_error_and_not_wrong_cells(rules):
    class Short(FixedJudge):
        async def match(self, pairs, criterion):
            return [True]

    with pytest.raises(ValueError, match="1 verdicts for 2 pairs"):
        graded(NOTES, reply(NOTES, [["a", "lion", "dog"], ["b", "tiger", "dog"]]), rules, Short())


OVERSIZED = {
    "characters": lambda: reply(LAKES, ROWS) + "x" * MAX_CHARACTERS,
    "rows": lambda: reply(LAKES, [[f"k{n}", "1", "x"] for n in range(MAX_ROWS + 1)]),
    "columns": lambda: fenced(table([f"c{n}" for n in range(MAX_COLUMNS + 1)], ROWS)),
}


@every_rule_set
@pytest.mark.parametrize("what", OVERSIZED)
def test_an_oversized_answer_is_a_small_zero_that_says_why(what, rules):
    judge = FixedJudge()
    result = graded(LAKES, OVERSIZED[what](), rules, judge)
    assert {value for name, value in result.metrics.items() if name != "entity_accuracy"} == {0}
    assert result.cause == "too_large"
    assert "too large" in result.notes[0] and what in result.notes[0]
    assert (judge.alignments, judge.matches, result.parsed) == ([], [], False)
    assert len(result.to_json()) < 2_000


def test_an_oversized_table_is_still_a_table():
    assert has_table(OVERSIZED["rows"]())


@every_rule_set
def test_the_row_limit_grows_with_the_gold(rules):
    task = problem(["Key"], [[f"k{n}"] for n in range(MAX_ROWS + 1)])
    assert graded(task, reply(task, task.gold), rules).metrics["success_rate"] == 1


def test_a_flood_of_spellings_of_one_key_is_not_compared():
    judge = FixedJudge()
    result = graded(
        NOTES, reply(NOTES, [["a" + "*" * n, f"v{n}", "dog"] for n in range(600)]), "official", judge
    )
    assert "too large" in result.notes[0]
    assert judge.matches == []


@every_rule_set
def test_an_overlong_cell_is_wrong_without_reaching_the_judge(rules):
    judge = FixedJudge()
    cell = cell_of(column("V", "llm_judge"), "cat", "x" * (MAX_JUDGED_CHARACTERS + 1), rules, judge)
    assert (cell.verdict, judge.matches) == ("wrong", [])


def test_a_summary_says_how_the_gold_is_read():
    task = problem(
        ["Key", column("Size", "number_near"), column("Day", "date_near")],
        [["Bern", "1.5万", "soon"], ["**bern**", "N/A", "2020"], ["Chur", "3 or 4", "/"]],
    )
    types = ["name", "number", "date"]
    assert RULES["corrected"].summarise_gold(task) == GoldSummary(
        types, [(1, 1), (2, 2)], [(0, 2), (2, 1)], [[0, 1]]
    )
    assert RULES["ko"].summarise_gold(task) == GoldSummary(
        types, [(2, 2)], [(0, 2), (1, 1), (2, 1)], [[0, 1]]
    )


@pytest.mark.parametrize("judge", ["openai/gpt-4.1", object()])
def test_a_model_in_place_of_a_judge_is_refused_with_the_fix(judge):
    with pytest.raises(InputError, match="model_judge"):
        graded(LAKES, "", "official", judge)


@every_rule_set
def test_the_loop_stays_free_while_an_answer_is_graded(rules, monkeypatch):
    entered, released = threading.Event(), threading.Event()
    count = RULES[rules].count

    def slow_count(result):
        entered.set()
        assert released.wait(30)
        return count(result)

    monkeypatch.setitem(RULES, rules, replace(RULES[rules], count=slow_count))

    async def release():
        while not entered.is_set():
            await anyio.sleep(0.001)
        released.set()

    async def both():
        async with anyio.create_task_group() as group:
            group.start_soon(release)
            return await grade(LAKES, reply(LAKES, ROWS), FixedJudge(), rules=rules)

    assert anyio.run(both).metrics["success_rate"] == 1


def test_many_threads_and_loops_get_the_grades_that_one_gets():
    task = problem(["Key", column("Day", "date_near")], [["a", "2020-04-03"], ["b", "2020-03-04"]])
    # French puts the day first and English the month, so a setting that leaked between threads would show.
    answers = [
        reply(task, [["a", f"lundi 03/04/2020 {n}:00"], ["b", f"Monday 03/04/2020 {n}:00"]])
        for n in range(24)
    ]
    with ThreadPoolExecutor(8) as pool:
        results = pool.map(lambda answer: graded(task, answer, "official"), answers)
    assert {(row[1].verdict, row[1].why) for result in results for row in result.matched} == {
        ("right", "equal")
    }


@pytest.mark.parametrize("rules", ["official", "corrected"])
def test_the_judge_runs_on_the_callers_loop_and_is_told_the_topic(rules):
    class Watching(FixedJudge):
        async def align(self, values, reference):
            seen.append((*current_topic(), threading.current_thread()))
            return {"z": "a"}

        async def match(self, pairs, criterion):
            seen.append((*current_topic(), threading.current_thread()))
            return [True]

    seen, here = [], threading.current_thread()
    result = graded(NOTES, reply(NOTES, [["z", "cat", "wolf"]]), rules, Watching())
    assert seen == [("keys", "Key", rules, here), ("cells", "B", rules, here)]
    assert result.asked == {(0, 0): ("z", "a"), (0, 2): ("wolf", "dog")}
    assert current_topic() is None


@every_rule_set
@pytest.mark.parametrize(
    ("answer", "cause", "header"),
    [
        ("Nothing found.", "no_table", []),
        (
            fenced(table(["Body of Water", "Depth"], [["x", "1"]])),
            "columns_differ",
            ["Body of Water", "Depth"],
        ),
        (reply(LAKES, []), "no_rows", []),
        (reply(LAKES, [["Nowhere", "1", "x"]]), "no_key_matched", []),
        (reply(LAKES, ROWS[:1]), None, []),
    ],
)
def test_the_cause_of_a_zero_is_data(rules, answer, cause, header):
    result = graded(LAKES, answer, rules)
    assert (result.cause, result.header) == (cause, header)


def test_rows_that_joined_one_gold_row_are_grouped_best_first_even_in_a_version_1_grade():
    result = graded(LAKES, reply(LAKES, [ROWS[0], ["garda", "1", "x"], ROWS[1]]), "official")
    stored = {k: v for k, v in json.loads(result.to_json()).items() if k not in ("cause", "header", "marks")}
    assert Grade.from_json(json.dumps(stored)).joined() == [[0], [2, 1]]


def test_what_gives_no_value():
    assert all(map(gives_no_value, ["", " **N/A** ", "n.a.", "--", "—", "/", "无", "Unknown", "null[web:3]"]))
    assert not any(map(gives_no_value, ["0", "Na", "-5", "Unknown Pleasures"]))


def test_the_default_rules_pay_nothing_for_a_row_repeated_with_stars():
    answer = reply(LAKES, [[ROWS[0][0] + "*" * n, *ROWS[0][1:]] for n in range(9)])
    assert asyncio.run(grade(LAKES, answer, FixedJudge())).metrics["item_recall"] == 1 / 4


@pytest.mark.parametrize("judge", [None, FixedJudge({"Lake Garda": "Garda"}, [("CH", "Switzerland")])])
def test_a_problem_that_needs_no_judge_is_graded_by_rule_even_if_one_is_given(judge):
    task = replace(
        problem(["Lake", column("Country", "llm_judge")], [r[::2] for r in ROWS]), needs_judge=False
    )
    answer = reply(task, [["Brienz", "CH"], ["Lake Garda", "Italy"], ["**ohrid**", "albania"]])
    result = asyncio.run(grade(task, answer, judge))
    assert [[cell.verdict for cell in row] for row in result.matched] == [["right", "wrong"], ["right"] * 2]
    assert not judge or judge.alignments == judge.matches == []
    with pytest.raises(InputError, match="need a judge"):
        asyncio.run(grade(task, answer, rules="official"))
