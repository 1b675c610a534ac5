import pytest

from inspect_widesearch import trace
from inspect_widesearch.grading import Cell
from inspect_widesearch.grading.losses import find_causes, lost_points
from inspect_widesearch.grading.losses.same_value import has_gold_value
from inspect_widesearch.grading.tracing import Sighting, right_cells, shown_only
from support.grading import column, fenced, graded, problem, reply, table

GOLD = [["Arle", "41", "Reef"], ["Brenn", "17", "Sound"]]
TASK = problem(["River", "Km", "Mouth"], GOLD)
HEADER = "| River | Km | Mouth |\n|---|---|---|\n"
ARLE, BRENN = "| Arle | 41 | Reef |", "| Brenn | 17 | Sound |"
NO_LENGTH = "| Brenn | | Sound |"


def traced(rows, page, rules="corrected", **options):
    result = graded(TASK, reply(TASK, rows), rules)
    return result, trace(result, [("a", HEADER + page)], **options)


def account(result, found=None, metric="item_f1", untraced="no_messages"):
    lost = lost_points(result, find_causes(result, found, untraced), metric)
    return {f"{kind}:{cause}": points for kind, causes in lost.items() for cause, points in causes.items()}


@pytest.mark.parametrize(
    ("second_row", "page", "part"),
    [
        (None, "", "missing_rows:row_never_met"),
        (None, BRENN, "missing_rows:row_left_out"),
        (["Brenn", "", "Sound"], NO_LENGTH, "blank_cells:value_never_found"),
        (["Brenn", "", "Sound"], BRENN, "blank_cells:left_blank"),
        (["Brenn", "N/A", "Sound"], BRENN, "blank_cells:left_blank"),
        (["Brenn", "41", "Sound"], NO_LENGTH, "wrong_cells:value_never_found"),
        (["Brenn", "71", "Sound"], BRENN, "wrong_cells:other_value_written"),
        (["Brenn", "19", "Sound"], "| Brenn | 19 | Sound |", "wrong_cells:source_disagrees"),
        (["Brenn", "19", "Sound"], NO_LENGTH, "wrong_cells:from_nowhere"),
    ],
)
@pytest.mark.parametrize(
    ("rules", "metric"), [("official", "item_f1"), ("corrected", "item_f1"), ("ko", "row_f1")]
)
def test_a_loss_has_its_kind_and_cause(second_row, page, part, rules, metric):
    result, found = traced(filter(None, [GOLD[0], second_row]), f"{ARLE}\n{page}", rules)
    assert account(result, found, metric) == {part: pytest.approx(1 - result.metrics[metric])}


def test_each_cause_has_its_own_part_of_the_loss():
    rows = [["Arle", "14", "Reef"], ["Nene", "1", "Bay"], ["Ouse", "2", "Bay"]]
    points = account(*traced(rows, f"{ARLE}\n| Nene | 1 | Bay |"))
    # The answer has 9 cells and the gold 6. Two are right on each side.
    assert {part: round(lost * 15, 9) for part, lost in points.items()} == {
        "wrong_cells:other_value_written": 2,
        "missing_rows:row_never_met": 3,
        "extra_rows:row_outside_gold": 3,
        "extra_rows:from_nowhere": 3,
    }


def test_with_hidden_sources_only_what_was_seen_has_a_cause():
    points = account(*traced([["Arle", "14", "Reef"]], ARLE, complete=False), untraced="hosted_agent")
    assert points.keys() == {"wrong_cells:other_value_written", "missing_rows:hosted_agent"}


@pytest.mark.parametrize("side", ["cells", "gold"])
def test_digits_that_only_stand_nearby_rest_no_cause(side):
    result, found = traced([GOLD[0], ["Brenn", "19", "Sound"]], f"{ARLE}\n{NO_LENGTH}")
    getattr(found, side)[1][1] = Sighting("nearby")
    assert account(result, found).keys() == {"wrong_cells:unsettled"}


@pytest.mark.parametrize(
    ("answer", "part"),
    [
        (
            fenced(table(["River", "Km", "Mouth", "Note"], [[*r, "x"] for r in GOLD])),
            "refused_table:columns_differ",
        ),
        ("x" * 2_000_001, "refused_table:too_large"),
        ("I found nothing.", "no_table:no_table"),
    ],
    ids=["columns", "size", "none"],
)
def test_a_table_that_was_not_compared_blames_no_row(answer, part):
    result = graded(TASK, answer, "official")
    assert account(result, trace(result, [("a", HEADER + ARLE)])) == {part: 1}


@pytest.mark.parametrize("form", ["No.{}", "{}th"])
def test_keys_that_were_not_matched_are_neither_missing_nor_extra(form):
    task = problem(["Rank", "Km"], [[form.format(n), str(n + 20)] for n in range(1, 7)])
    rows = [[str(n), str(n + 20)] for n in (1, 2, 3, 4, 5, 9)]
    assert account(graded(task, reply(task, rows), "official")) == pytest.approx(
        {
            "unmatched_keys:key_not_matched": 10 / 12,
            "missing_rows:no_messages": 1 / 12,
            "extra_rows:no_messages": 1 / 12,
        }
    )


@pytest.mark.parametrize(
    ("row", "same"),
    [
        (["Verrin (Holding)", "12,345"], True),
        (["Verrin Pro", "12,999"], False),
        (["Orla", "12,345"], False),
        (["Verrin 2", "12,345"], False),
    ],
)
def test_a_longer_key_is_the_same_row_only_if_a_long_number_confirms_it(row, same):
    task = problem(["Firm", "Sales"], [["Verrin", "12345"], ["Kelp", "777"]])
    points = account(graded(task, reply(task, [row, ["Kelp", "777"]]), "official"))
    assert ("unmatched_keys:key_not_matched" in points) == same


def test_a_row_that_the_reference_counts_twice_gives_points_back_under_its_own_name():
    result = graded(TASK, reply(TASK, [GOLD[0], ["Arle*", "41", "Reef"]]), "official")
    assert account(result) == {"missing_rows:no_messages": 1 / 4, "counted_twice:counted_twice": -1 / 4}


def test_a_refused_form_is_not_blamed_on_reading():
    task = problem(["Name", column("ABV", "number_near", 0)], [["Arle", "43.0%"]])
    result = graded(task, reply(task, [["Arle", "43"]]), "official")
    found = trace(result, [("a", "Arle has an ABV of 43.0%.")])
    assert account(result, found) == {"wrong_cells:other_form": 0.5}


@pytest.mark.parametrize(
    ("answer", "gold", "same"),
    [
        ("43", "43.0%", True),
        ("43%", "0.43", True),
        ("4,410 mAh", "4410 mAh", True),
        ("[4](https://example.org/2025)", "4", True),
        ("1", "No.1", True),
        ("52", "52 m", True),
        ("1.2 million", "1,200,000", True),
        ("5 March 2020", "2020-03-05", True),
        ("Côte d’Ivoire", "cote d'ivoire", True),
        ("N/A", "-", True),
        ("http://example.org/a/", "https://example.org/a", True),
        ("44", "43.0%", False),
        ("43", "43 million", False),
        ("-5", "5", False),
        ("1.5", "15", False),
        ("52 ft", "52 m", False),
        ("$28", "€28", False),
        ("over 43", "43", False),
        ("13", "Apollo 13", False),
        ("Season 3", "Episode 3", False),
        ("7nm", "7nm+", False),
        ("2017", "2017/3/2", False),
        ("2011-04-26", "Ep 1, 2011-04-26", False),
        ("Pepsi", "Pepsi Zero", False),
        ("88", "-", False),
        ("", "0", False),
        ("https://example.org/a", "https://example.org/b", False),
    ],
)
def test_only_the_same_value_counts_as_another_form(answer, gold, same):
    assert has_gold_value(Cell(answer, gold, "wrong", "rule", "not equal"), "Value") == same


def test_a_recited_row_counts_as_not_shown():
    result, found = traced(GOLD, ARLE)
    assert right_cells(result, found) == {"with_row": 3, "nowhere": 3}
    assert (result.metrics["item_f1"], shown_only(result, found, "corrected")["item_f1"]) == (1, 0.5)
