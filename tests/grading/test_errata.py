"""A user's errata, and the second pass under `corrected`."""

import pytest

from inspect_widesearch.errors import InputError
from inspect_widesearch.grading import RULES, CellErratum, CorrectedCell, Grade
from support.grading import LAKES, ROWS, FixedJudge, column, graded, problem, reply

every_rule_set = pytest.mark.parametrize("rules", RULES)
RIGHT = reply(LAKES, ROWS)


@every_rule_set
def test_an_accepted_answer_is_right_for_its_own_cell_only(rules):
    answer = RIGHT.replace("Italy", "**Lombardy**").replace("Sweden", "Lombardy")
    result = graded(LAKES, answer, rules, errata=[CellErratum(1, 2, "a region", "lombardy")])
    assert result.matched[1][2][2:5] == ("right", "errata", "a region")
    assert result.metrics["row_f1"] == 3 / 4
    assert Grade.from_json(result.to_json()).marks == [CorrectedCell("matched", 1, 2, "a region")]


@every_rule_set
def test_a_rejected_answer_is_wrong_though_a_rule_accepts_it(rules):
    rejected = [CellErratum(1, 1, "another lake's", "345", right=False)]
    assert graded(LAKES, RIGHT.replace("346", "345"), rules, errata=rejected).metrics["row_f1"] == 3 / 4
    untouched = graded(LAKES, RIGHT, rules, errata=rejected)
    assert (untouched.metrics["row_f1"], untouched.marks) == (1, [])


@every_rule_set
def test_an_accepted_key_joins_its_row(rules):
    result = graded(
        LAKES, RIGHT.replace("Garda", "Benaco"), rules, errata=[CellErratum(1, 0, "old name", "Benaco")]
    )
    assert result.metrics["success_rate"] == 1
    assert result.matched[1][0][:4] == ("Benaco", "Garda", "right", "errata")


@every_rule_set
def test_an_accepted_key_does_not_move_a_row_of_another_year(rules):
    task = problem(["Year", "Winner"], [["2000", "Ian"], ["2004", "Ian"]], keys=2)
    answer = reply(task, [["2000", "Thorpe"], ["2004", "Thorpe"]])
    assert graded(task, answer, rules, errata=[CellErratum(0, 1, "surname", "Thorpe")]).missing == [
        ["2004", "Ian"]
    ]


@every_rule_set
def test_a_rejected_key_parts_the_rows(rules):
    answer, judge = RIGHT.replace("Garda", "Gardas"), FixedJudge({"Gardas": "Garda"})
    assert graded(LAKES, answer, rules, judge).metrics["success_rate"] == 1
    result = graded(LAKES, answer, rules, judge, errata=[CellErratum(1, 0, "a town", "Gardas", False)])
    assert (result.missing, len(result.extra)) == ([ROWS[1]], 1)
    assert result.marks == [CorrectedCell("missing", 0, 0, "a town")]


@every_rule_set
def test_a_replaced_cell_is_marked_whether_or_not_its_row_was_found(rules):
    result = graded(
        LAKES, reply(LAKES, ROWS[1:]), rules, errata=[CellErratum(0, 1, "a"), CellErratum(2, 1, "b")]
    )
    assert result.marks == [CorrectedCell("matched", 1, 1, "b"), CorrectedCell("missing", 0, 1, "a")]


LABELS = problem(
    ["Key", "Label", column("Note", "llm_judge"), column("Size", "number_near")],
    [["a", "JYP", "x", "1"], ["b", "London, UK", "x", "2"], ["c", "N/A", "x", "3"]],
)


def test_the_second_pass_adds_figures_beside_the_strict_ones():
    answer = reply(
        LABELS, [["a", "JYP Entertainment", "x", "1"], ["b", "Paris", "y", "9"], ["c", "SM", "x", "3"]]
    )
    judge = FixedJudge(accepted=[("JYP Entertainment", "JYP")])
    strict = graded(LABELS, answer, "corrected", FixedJudge()).metrics
    result = graded(LABELS, answer, "corrected", judge, semantic=True)
    assert result.metrics == strict | {
        "judged_success_rate": 0,
        "judged_row_f1": pytest.approx(1 / 3),
        "judged_item_f1": pytest.approx(8 / 12),
        "rescued_share": 1 / 2,
    }
    assert [pairs for pairs, _ in judge.matches] == [
        [("y", "x")],
        [("JYP Entertainment", "JYP"), ("Paris", "London, UK")],
    ]
    assert result.matched[0][1][2:] == ("wrong", "rule", "not equal", "rescued")


def test_the_second_pass_leaves_a_rejected_answer_wrong():
    judge, rejected = FixedJudge(accepted=[("YG", "JYP")]), [CellErratum(0, 1, "no", "YG", False)]
    graded(
        LABELS,
        reply(LABELS, [["a", "YG", "x", "1"]]),
        "corrected",
        judge,
        semantic=True,
        errata=rejected,
    )
    assert judge.matches == []


def test_official_has_no_second_pass():
    with pytest.raises(InputError, match="use the rules: corrected, ko"):
        graded(LAKES, RIGHT, "official", semantic=True)
