import pytest

from inspect_widesearch import trace
from inspect_widesearch.grading.tracing import lost_points, right_cells, shown_only
from support.grading import graded, problem, reply

GOLD = [["Arle", "41", "Reef"], ["Brenn", "17", "Sound"]]
TASK = problem(["River", "Km", "Mouth"], GOLD)
ARLE, BRENN = "| Arle | 41 | Reef |", "| Brenn | 17 | Sound |"


def traced(rows, page, rules="corrected", **options):
    result = graded(TASK, reply(TASK, rows), rules)
    return result, trace(result, [("a", page)], **options)


@pytest.mark.parametrize(
    ("second_row", "page", "cause"),
    [
        (None, "", "row_never_met"),
        (None, BRENN, "row_left_out"),
        (["Brenn", "N/A", "Sound"], "| Brenn | Sound |", "value_never_found"),
        (["Brenn", "41", "Sound"], "| Brenn | Sound |", "value_never_found"),
        (["Brenn", "71", "Sound"], BRENN, "other_value_written"),
        (["Brenn", "19", "Sound"], "| Brenn | 19 | Sound |", "source_disagrees"),
        (["Brenn", "19", "Sound"], "| Brenn | Sound |", "from_nowhere"),
    ],
)
@pytest.mark.parametrize(
    ("rules", "metric"), [("official", "item_f1"), ("corrected", "item_f1"), ("ko", "row_f1")]
)
def test_a_loss_has_its_cause(second_row, page, cause, rules, metric):
    result, found = traced(filter(None, [GOLD[0], second_row]), f"{ARLE}\n{page}", rules)
    points = {name: lost for name, lost in lost_points(result, found, metric).items() if lost}
    assert points == {cause: pytest.approx(1 - result.metrics[metric])}


def test_each_cause_has_its_own_part_of_the_loss():
    rows = [["Arle", "14", "Reef"], ["Nene", "1", "Bay"], ["Ouse", "2", "Bay"]]
    points = lost_points(*traced(rows, f"{ARLE}\n| Nene | 1 | Bay |"), "item_f1")
    # The answer has 9 cells and the gold 6. Two are right on each side.
    expected = {"other_value_written": 2, "row_never_met": 3, "row_outside_gold": 3, "from_nowhere": 3}
    assert {name: round(lost * 15, 9) for name, lost in points.items() if lost} == expected


def test_with_hidden_sources_only_what_was_seen_has_a_cause():
    points = lost_points(*traced([["Arle", "14", "Reef"]], ARLE, complete=False), "item_f1")
    assert {name for name, lost in points.items() if lost} == {"other_value_written", "unknown"}


def test_a_recited_row_counts_as_not_shown():
    result, found = traced(GOLD, ARLE)
    assert right_cells(result, found) == {"with_row": 3, "nowhere": 3}
    assert (result.metrics["item_f1"], shown_only(result, found, "corrected")["item_f1"]) == (1, 0.5)
