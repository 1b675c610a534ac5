"""Where the `deep` rules differ from `official`."""

from dataclasses import replace

import pytest

from inspect_widesearch.errors import InputError
from support.grading import HEADER, LAKES, ROWS, FixedJudge, column, fenced, graded, problem, reply, table

RIGHT = reply(LAKES, ROWS)


def test_the_judge_sees_the_question_the_entity_and_the_whole_reply():
    class Watching(FixedJudge):
        async def identifies(self, *seen):
            self.seen = seen
            return True

    judge = Watching()
    result = graded(LAKES, f"It is Europe.\n{RIGHT}", "deep", judge)
    assert judge.seen == ("?", "the subject", f"It is Europe.\n{RIGHT}")
    assert set(result.metrics.values()) == {1}


def test_the_wrong_entity_is_zero_whatever_the_table():
    judge = FixedJudge()
    result = graded(LAKES, "It is another subject.\n" + RIGHT.replace("Garda", "Como"), "deep", judge)
    assert (set(result.metrics.values()), result.cause, judge.alignments) == ({0}, "wrong_entity", [])


@pytest.mark.parametrize("answer", ["No table.", RIGHT.replace("Country", "Nation"), reply(LAKES, [])])
def test_the_right_entity_counts_whatever_follows(answer):
    metrics = graded(LAKES, answer, "deep").metrics
    assert [name for name, value in metrics.items() if value] == ["entity_accuracy"]


@pytest.mark.parametrize("wrap", [fenced, str])
def test_the_last_table_is_read(wrap):
    result = graded(LAKES, f"{wrap(table(HEADER, ROWS[:1]))}\nFinal:\n{wrap(table(HEADER, ROWS))}", "deep")
    assert result.metrics["success_rate"] == 1
    assert "An earlier table was ignored" in result.notes[0]


def test_a_pipe_in_later_prose_is_read_unless_the_table_is_fenced():
    assert graded(LAKES, f"{table(HEADER, ROWS)}\nSee A | B", "deep").metrics["item_f1"] == 0
    assert graded(LAKES, f"{RIGHT}\nSee A | B", "deep").metrics["item_f1"] == 1


def test_whole_numbers_are_not_cast():
    task = problem(["Key", column("Count")], [["a", "16"], ["b", "17"]])
    answer = reply(task, [["a", "16"], ["b", "N/A"]])
    assert [graded(task, answer, rules).matched[0][1].verdict for rules in ("official", "deep")] == [
        "right",
        "wrong",
    ]


def test_membership_counts_joined_rows():
    metrics = graded(LAKES, reply(LAKES, [["Garda", "1", "x"], ["Como", "1", "x"]]), "deep").metrics
    assert (metrics["membership_precision"], metrics["membership_recall"], metrics["row_f1"]) == (
        0.5,
        0.25,
        0,
    )


def test_a_task_without_an_entity_is_refused():
    with pytest.raises(InputError, match="case names none"):
        graded(replace(LAKES, hidden={}), RIGHT, "deep")


def test_a_judge_that_cannot_check_the_entity_is_refused():
    class Plain:
        align, match = FixedJudge.align, FixedJudge.match

    with pytest.raises(InputError, match="identifies"):
        graded(LAKES, RIGHT, "deep", Plain())
