"""Which answer row meets which gold row under `corrected`."""

from support.grading import FixedJudge, column, graded, problem, reply


class FirstInitial(FixedJudge):
    """Aligns a value with the first counterpart that begins with the same letter."""

    async def align(self, values, reference):
        await super().align(values, reference)
        return {value: other for value in values for other in reference[::-1] if other[0] == value[0]}


def pairs(task, rows, judge=None):
    result = graded(task, reply(task, rows), "corrected", judge)
    return [(row[0].answer, row[0].gold) for row in result.matched]


TOWNS = problem(["Town", "Size"], [["Bern", "1"], ["Basel", "2"], ["Chur", "3"]])


def test_the_judge_sees_only_the_rows_that_are_left():
    judge = FirstInitial()
    result = graded(TOWNS, reply(TOWNS, [["Bâle", "2"], ["**bern**", "1"]]), "corrected", judge)
    assert judge.alignments == [(["Bâle"], ["Basel", "Chur"])]
    assert [(row[0].answer, row[0].by) for row in result.matched] == [("**bern**", "rule"), ("Bâle", "judge")]
    assert result.missing == [["Chur", "3"]]


def test_a_key_that_loses_a_gold_row_is_aligned_once_more_and_only_once():
    task = problem(["Town"], [["Bern"], ["Basel"], ["Biel"]])
    judge = FirstInitial()
    assert pairs(task, [["Berne"], ["Bâle"], ["Bienne"]], judge) == [("Berne", "Bern"), ("Bâle", "Basel")]
    assert judge.alignments[1:] == [(["Bâle", "Bienne"], ["Basel", "Biel"])]


def test_a_repeated_key_gets_no_second_gold_row():
    assert pairs(TOWNS, [["Bern", "1"], ["Bern", "2"]], FirstInitial()) == [("Bern", "Bern")]
    assert pairs(TOWNS, [["Berne", "1"], ["Berne", "2"]], FirstInitial()) == [("Berne", "Bern")]


def test_a_row_matches_only_when_its_whole_key_does():
    task = problem(["Town", "Year", "Size"], [["Bern", "2001", "1"], ["Chur", "2002", "2"]], keys=2)
    judge = FixedJudge({"Berne": "Bern", "Coire": "Chur"})
    result = graded(task, reply(task, [["Berne", "2002", "1"], ["Coire", "2002", "2"]]), "corrected", judge)
    assert [[cell.by for cell in row] for row in result.matched] == [["judge", "rule", "rule"]]
    assert result.extra == [["Berne", "2002", "1"]]


def test_an_empty_key_is_never_aligned():
    assert pairs(TOWNS, [["", "1"], ["N/A", "2"]], FixedJudge({"": "Bern", "N/A": "Basel"})) == []


def test_keys_are_equal_as_numbers_unless_the_gold_tells_them_apart():
    task = problem(["Version", "Year"], [["3.1", "2009"], ["3.10", "2021"], ["2", "2000"]])
    assert pairs(task, [["3.10", "2021"], ["2.0", "2000"]]) == [("3.10", "3.10"), ("2.0", "2")]
    assert graded(task, reply(task, task.gold[1:]), "corrected").metrics["row_recall"] == 2 / 3


def test_a_date_key_is_equal_in_any_writing_but_has_no_tolerance():
    task = problem([column("Day", "date_near")], [["2020-03-01"], ["2020-06-01"]])
    assert pairs(task, [["March 1, 2020"], ["2020-06-02"]]) == [("March 1, 2020", "2020-03-01")]


def test_each_row_takes_the_alternative_that_fits_it_best_in_any_order():
    task = problem(["Key", "A", "B"], [["k", "1", "2"], ["k", "3", "4"]])
    rows = [["k", "1", "9"], ["k", "1", "2"]]
    for order in (rows, rows[::-1]):
        assert graded(task, reply(task, order), "corrected").metrics["row_recall"] == 0.5


def test_an_unanswered_key_is_missing_once_however_many_alternatives_it_has():
    task = problem(["Key", "A"], [["k", "1"], ["k", "2"], ["m", "3"]])
    for answer in ("nothing", reply(task, [["z", "0"]])):
        result = graded(task, answer, "corrected")
        assert (result.missing, result.gold_rows) == ([["k", "1"], ["m", "3"]], 2)
