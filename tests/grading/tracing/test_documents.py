import json

import pytest

from inspect_widesearch import Trace, trace
from inspect_widesearch.web.hits import format_hits
from inspect_widesearch.web.interface import Hit
from support.grading import column, graded, problem, reply
from support.tracing import names_in_running_text


def grade_of(rows, answer=None):
    task = problem(["Town", column("Population", "number_near", 0.0)], rows)
    return graded(task, reply(task, answer or rows), "corrected")


def sighting(text, value):
    return trace(grade_of([["Arle", value]]), [("a", text)]).cells[0][1]


@pytest.mark.parametrize(
    ("text", "value", "passage"),
    [
        (
            "# Arle\nPopulation rose from 12,345 to 23,456.",
            "23,456",
            "Population rose from 12,345 to 23,456.",
        ),
        ("Arle 12,345 23,456\nNene 34,567 45,678", "23,456", "Arle 12,345 23,456"),
        ("Arle,12,120", "120", "Arle,12,120"),
        ('Town,Mayor,Population\nArle,"Marr, Ida","1,200"', "1200", 'Arle,"Marr, Ida","1,200"'),
        ("Nene\t3\t4\nArle\t12\t120", "120", "Arle\t12\t120"),
        ('[{"town": "Arle", "population": 1.20e2}]', "120", '"town": "Arle", "population": 1.20e2'),
        ('{"Arle": {"population": 120}}', "120", '"population": 120'),
        (
            "<tr><td>Arle</td><td>120<sup>3</sup></td></tr>" * 2,
            "120",
            "<td>Arle</td><td>120<sup>3</sup></td>",
        ),
        ("| [Arle](/a) | **１２０**[3] |", "120", "| [Arle](/a) | **１２０**[3] |"),
    ],
)
def test_a_passage_is_the_pages_own_characters(text, value, passage):
    assert sighting(text, value) == ("with_row", "a", passage)


def test_one_line_with_commas_does_not_make_a_page_csv():
    text = "# Arle\nIt is a town, and an old one.\nIt has a mill.\nPopulation (2010,2020) 12,345"
    assert sighting(text, "345").where == "nowhere"


@pytest.mark.parametrize("written", ["120₃", "120³", "120①", "120⒊", "120[1]3", "³120", "₃120", "③ 120"])
def test_a_footnote_mark_does_not_join_a_number(written):
    text = f"| Arle | {written} |"
    assert [sighting(text, value).where for value in ("120", "1203", "3120")] == [
        "with_row",
        "nowhere",
        "nowhere",
    ]


@pytest.mark.parametrize("written", ["12½", "12 1⁄2", "12¹⁄₂"])
def test_a_fraction_is_found_as_its_value(written):
    places = [sighting(f"| Arle | {written} |", value).where for value in ("12.5", "12½", "121")]
    assert places == ["with_row", "with_row", "nowhere"]


def test_digits_that_a_page_has_are_never_called_not_shown():
    assert sighting("See [the list](/towns/48213).", "48213").where == "elsewhere"


@pytest.mark.parametrize("shift", range(8))
def test_a_cut_never_falls_inside_a_number(shift):
    text = f"{'镇1,234,567' * 40}{'镇' * shift}Arle 98,765 {'镇' * shift}{'镇1,234,567' * 40}"
    passage = sighting(text, "98,765").passage
    assert passage.strip("…") in text
    assert not any(map(str.isdigit, passage.replace("1,234,567", "").replace("98,765", "")))


def test_the_search_tools_text_is_read_hit_by_hit():
    snippets = {"Nene": "A town.\n2. Arle\nhttps://fake.example\nOld.", "Arle": "Mayor,Population\nMarr,120"}
    hits = [
        Hit(title=name, url=f"https://{name}.example", snippet=text, date="2024-05-01")
        for name, text in snippets.items()
    ]
    assert sighting(format_hits(hits, 11).text, "120") == ("with_row", "https://Arle.example", "Marr,120")


def test_first_shown_gives_the_first_page_for_each_gold_cell_that_has_a_value():
    result = grade_of([["Arle", "120"], ["Brenn", "-"], ["Dun", "450"]], [["Arle", "99"], ["Brenn", "-"]])
    texts = ["120", "120", "Arle is a town.", "Dun: 450", "Arle: 120", "Arle has 120. Dun: 450"]
    found = trace(result, [("a", text) for text in texts])
    assert found.first_shown == [2, 4, None, 3, 3]
    assert Trace.from_json(found.to_json()) == found


def test_a_trace_that_was_stored_without_a_version_has_version_1():
    found = trace(grade_of([["Arle", "120"]]), [("a", "Arle: 120")])
    stored = json.loads(found.to_json())
    del stored["version"], stored["first_shown"]
    old = Trace.from_json(json.dumps(stored))
    assert (found.version, old.version, old.first_shown, old.cells) == (2, 1, [], found.cells)


def test_a_very_long_sentence_keeps_each_name_with_its_number():
    result, text = names_in_running_text(200)
    assert {row[1].where for row in trace(result, [("a", text)]).cells} == {"with_row"}


def test_a_checkpoint_stops_the_trace_before_all_the_pages_are_read():
    pages = iter([("a", f"Arle: {number}") for number in range(50)])
    calls = iter(range(20))
    with pytest.raises(StopIteration):
        trace(grade_of([["Arle", "120"]]), pages, checkpoint=lambda: next(calls))
    assert list(pages)
