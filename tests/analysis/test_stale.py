from dataclasses import replace

import pytest

from inspect_widesearch.analysis import read_results
from inspect_widesearch.analysis.results import disputes_of
from inspect_widesearch.analysis.stale import _votes, differs_in_spelling
from inspect_widesearch.grading import Cell, Grade
from inspect_widesearch.grading.same_row import plain_rows
from inspect_widesearch.grading.tracing import Sighting, Trace
from support.reports import TOWERS, run, table

LIGHTS = replace(
    TOWERS,
    id="lights",
    gold=(*TOWERS.gold, ("Eday 1063", "5", "Una"), ("Fair", "7", "2017/3/2"), ("Gigha Ness", "9", "Al")),
)
ROWS = [
    ("Aske", "31", "Ida Marr"),
    ("Aske II", "77", "Una Ross"),
    ("Brora", "12", "Tom Read"),
    ("[CALF](https://calf.example)", "[84](https://calf.example)", "Ann Bell"),
    ("Dubh", "N/A", "unknown"),
    ("Eday 10635", "66", "Una"),
    ("Fair", "7", "March 2017"),
]


def reply(epoch, order):
    """Of the five answers that fill Gigha's height, three give 90, one the gold, and one another row's."""
    gigha = {(1, 1): ("Gigha Ness", "9"), (1, 2): ("Gigha", "90"), (-1, 3): ("Gigha Ness", "")}
    return table(LIGHTS, [*ROWS, (*gigha.get((order, epoch), ("Gigha Ness", "90")), "Al")][::order])


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stale")
    for order in (1, -1):
        run(folder, lambda p, epoch, order=order: reply(epoch, order), [LIGHTS], epochs=3)
    return read_results(folder / "logs")


def test_a_row_that_the_judge_joined_to_another_thing_and_a_cell_without_a_value_dispute_nothing(results):
    joined = results.cells.query("key and answer != gold and verdict == 'right'")
    assert {"Aske II", "Eday 10635"} <= set(joined["answer"])
    assert set(results.stale_gold["key"]) == {"Brora", "Calf", "Fair", "Gigha Ness"}


def test_minor_differences_come_last_and_a_value_is_given_without_markup(results):
    assert results.stale_gold[["answer", "minor"]].to_numpy().tolist()[0] == ["84", ""]
    assert results.stale_gold["minor"].tolist() == ["", "", "spelling", "less exact"]


def test_a_joined_key_that_differs_is_shown_in_the_entry_and_in_its_erratum(results):
    assert results.stale_gold["joined_keys"].tolist() == ["CALF", "", "", ""]
    assert disputes_of(results)[0].erratum().reason.endswith("Their key: CALF.")


def test_an_entry_lists_every_answer_for_and_against(results):
    votes = results.stale_votes.query("key == 'Gigha Ness'")
    assert votes["side"].value_counts().to_dict() == {"same_value": 3, "gold": 1, "other_row": 1}
    assert votes.query("side == 'other_row'")["joined_key"].tolist() == ["Gigha"]


CHIPS = ["Ryzen 3 1200", "Ryzen 5 1600", "Ryzen 7 1700", "Ryzen 9 3900"]
PHONES = ["Pixel 5", "Pixel 6", "Pixel 8", "Pixel 8 Pro"]


@pytest.mark.parametrize(
    ("answer", "gold", "others", "same"),
    [
        ("Haleakalā National Park", "Haleakala national park", [], True),
        ("HELLDIVERS 2", "HELLDIVERS™ 2", [], True),
        ("[Benin](https://example.org)", "Benin", [], True),
        ("The Lancet", "Lancet", [], True),
        ("Ryzen 7 5700G", "AMD Ryzen 7 5700G", [(chip, f"AMD {chip}") for chip in CHIPS], True),
        ("Ryzen 7 5700", "AMD Ryzen 7 5700U", [(chip, f"AMD {chip}") for chip in CHIPS], False),
        ("Pixel 7 Pro", "Pixel 7", [(phone, phone) for phone in PHONES], False),
        ("iPhone 13 mini", "iPhone 13", [], False),
        ("110635", "1063", [], False),
        ("1977-10-01", "1977-09-30", [], False),
        ("Native Sparse Attention", "FlexPrefill: A Sparse Attention Mechanism", [], False),
        ("北京大学", "北京大学医学部", [], False),
        ("금옥여자고등학교", "금옥 여자 고등학교", [], True),
    ],
)
def test_a_row_is_plainly_the_same_if_only_its_writing_differs(answer, gold, others, same):
    matched = [[Cell(*pair, "right", "judge", "")] for pair in [(answer, gold), *others]]
    grade = Grade({}, [], True, ["Name"], ["name"], [0], matched, [], [], len(matched), len(matched))
    assert (0 in plain_rows(grade)) == same


@pytest.mark.parametrize(
    ("answer", "gold", "spelling"),
    [
        ("4,410 mAh", "4410mAh", True),
        ("William Barr", "William Baar", True),
        ("-9.07", "–9.07", True),
        ("9.07", "–9.07", False),
        ("Fiction", "Non-fiction", False),
        ("Pixel 7", "Pixel 8", False),
    ],
)
def test_spelling_is_the_same_numbers_in_nearly_the_same_letters(answer, gold, spelling):
    assert differs_in_spelling(answer, gold) == spelling


@pytest.mark.parametrize(
    ("answer", "gold", "where", "passage", "supports"),
    [
        ("84", "80", "with_row", "Aske Light is 84 m tall, and was 80.", True),
        ("84", "80", "nearby", "Aske Light is #84.", False),
        ("Ida Marr", "Una Ross", "with_row", "Ida Marr built Aske Light.", True),
        ("Ida Marr", "Una Ross", "with_row", "Ida Marr and Una Ross saw Aske Light.", False),
        ("Marr Builders", "Marr", "with_row", "Marr Builders built Aske Light.", True),
        ("Aske", "Brora", "with_row", "Aske Light is tall.", False),
    ],
)
def test_a_source_must_speak_for_the_answer_and_not_for_the_gold(answer, gold, where, passage, supports):
    key = Cell("Aske Light", "Aske Light", "right", "rule", "")
    matched = [[key, Cell(answer, gold, "wrong", "rule", "")]]
    grade = Grade({}, [], True, ["Name", "Value"], ["name", "name"], [0], matched, [], [], 1, 1)
    sightings = [[Sighting("with_row"), Sighting(where, "https://a.example", passage)]]
    trace = Trace(sightings, [[Sighting("with_row"), Sighting("nowhere")]], [], [])
    _, vote = list(_votes("run", 1, grade, trace))[1]
    assert bool(vote.source) == supports
