import json

import pytest

from inspect_widesearch import Trace, trace
from support.grading import column, graded, problem, reply

NUMBER, DATE, URL = "number_near", "date_near", "url_match"
OTHERS = [["Brenn", "-"], ["Dun", "-"], ["West Arle", "-"]]


def traced(text, value, metric="exact_match", label="Value", key="Arle", address="https://atlas.example/a"):
    task = problem(["River", column(label, metric, 0.0)], [[key, value], *OTHERS])
    return trace(graded(task, reply(task, task.gold), "corrected"), [(address, text)]).cells[0]


@pytest.mark.parametrize(
    "text",
    [
        "| River | Km |\n|---|---|\n| Brenn | 17 |\n| [Arle](/wiki/A) | 41^[2] |",
        "| | Brenn | Arle |\n|---|---|---|\n| Km | 17 | 41 |",
        "# Arle\n## Course\nIt runs for 41 km.",
        "# Arle\n| Length | 41 km |\n| Joins | Brenn |",
        "The Arle rises in the north. It runs for 41 km.",
        "Brenn\n17\n\n**Arle**\n\n41",
        "We list Brenn (17 km), Arle (41 km) and Dun (9 km).",
        "- Brenn: 17\n- Arle: 41",
        "River,Mouth,Km\nBrenn,Reef,17\nArle,Verrin,41",
        "Brenn\t17\nArle\t41",
        "<table><tr><td>Brenn</td><td>17</td></tr>\n<tr><td>Arle</td>\n<td>41</td></tr></table>",
        json.dumps({"rivers": [{"name": "Brenn", "km": 17}, {"name": "Arle", "km": 41}]}),
        json.dumps(
            {"results": [{"title": "Arle", "url": "https://a.example", "content": "A river.\n41 km"}]}
        ),
        "1. Brenn\nhttps://b.example\n17 km\n\n2. Arle\nhttps://a.example\nA river of 41 km.",
    ],
)
def test_a_value_is_found_with_its_row_and_with_no_other(text):
    assert [s.where for s in traced(text, "41", NUMBER)] == ["with_row", "with_row"]
    assert traced(text, "17", NUMBER)[1].where == ("elsewhere" if "17" in text else "nowhere")


@pytest.mark.parametrize(
    "text",
    [
        "| West Arle | 41 |",
        "| Arle | 12 |\n| Nene | 41 |",
        "# Arle\n| River | Km | Mouth |\n|---|---|---|\n| Brenn | 41 | Reef |",
        "# Arle\nA river.\n# Nene\nIt runs for 41 km.",
        "The Arle rises in the north.\n\nOur shop is at number 41.",
        "1. Arle\n2. Nene, 41 km",
    ],
)
def test_a_value_beside_something_else_is_elsewhere(text):
    assert traced(text, "41", NUMBER)[1].where == "elsewhere"


@pytest.mark.parametrize(
    ("value", "metric", "label", "shown", "other"),
    [
        ("1,200,000", NUMBER, "People", "1.2 million", "1.2 billion"),
        ("1200000", NUMBER, "People", "120万人", "12万人"),
        ("120,000,000", NUMBER, "People", "1억 2천만 명", "1억 3천만 명"),
        ("1200000", NUMBER, "People", "1.2×10^6", "1.2×10^5"),
        ("2.07", NUMBER, "Visitors (million)", "2,066,712", "2,076,712"),
        ("1234.5", NUMBER, "Km", "1.234,5", "1.234,6"),
        ("-88.04", NUMBER, "Change", "−88.04", "−88.05"),
        ("41", NUMBER, "Km", "41.0 km", "141 or 41.5 km"),
        ("2020-03-05", DATE, "Opened", "5 March 2020", "6 March 2020"),
        ("2020-03-05", DATE, "Opened", "1990 (reopened Mar. 5, 2020)", "5 May 2020"),
        ("March 5, 2020", DATE, "Opened", "2020年3月5日", "2020年3月15日"),
        ("2024-07-22", DATE, "Opened", "'24.7.22.", "2024년 7월 2일"),
        ("2020-03", "exact_match", "Opened", "2020년 3월 5일에", "2020년 4월"),
        ("Sao Tome", "exact_match", "Mouth", "SÃO TOMÉ", "Sao Tomeu"),
        ("John F. Kennedy", "exact_match", "Named by", "Kennedy, John F.", "Robert F. Kennedy"),
        ("Reef; Port Verrin", "exact_match", "Towns", "Port Verrin and then Reef", "Port Verrin"),
        ("清河镇", "exact_match", "河口", "河口位于清河镇以东", "河口位于清水镇以东"),
        ("한빛 도서관", "exact_match", "장소", "한빛도서관에서 열렸다", "새빛도서관에서 열렸다"),
        (
            "https://www.arle.example/en",
            URL,
            "Site",
            "[site](http://arle.example/en/)",
            "https://arle.example/de",
        ),
        ("https://atlas.example/wiki/A", URL, "Site", "[more](/wiki/A)", "[more](/wiki/B)"),
    ],
)
def test_values_are_read_as_the_grader_reads_them(value, metric, label, shown, other):
    assert traced(f"| Arle | {shown} |", value, metric, label)[1].where == "with_row"
    assert traced(f"| Arle | {other} |", value, metric, label)[1].where == "nowhere"


@pytest.mark.parametrize(("header", "shown"), [("People (thousands)", "1,200"), ("人口（万人）", "120")])
def test_a_magnitude_in_the_pages_header_counts(header, shown):
    text = f"| River | Year | {header} |\n|---|---|---|\n| Arle | 2020 | {shown} |"
    assert traced(text, "1200000", NUMBER)[1].where == "with_row"


@pytest.mark.parametrize(
    ("key", "named"),
    [
        ("Verrin Institute of Technology (VIT)", "VIT"),
        ("Verrin Institute of Technology (VIT)", "Verrin Institute of Technology"),
        ("Long Rivers: A History", "Long Rivers"),
        ("2020/03/05", "5 March 2020"),
        ("15", "River 15"),
        ("15", "15."),
        ("No.15", "15."),
        ("Mark 26", "The Mark 26,"),
    ],
)
def test_a_key_is_named_in_its_usual_short_forms(key, named):
    assert traced(f"{named} has 41.", "41", NUMBER, key=key)[1].where == "with_row"


def test_a_letter_after_its_number_makes_another_name():
    assert traced("The Mark 26H has 41.", "41", NUMBER, key="Mark 26")[1].where == "elsewhere"


def test_a_small_number_in_a_sentence_names_no_row():
    assert traced("All 15 of them have 41.", "41", NUMBER, key="15")[1].where == "elsewhere"


def test_each_column_of_a_key_may_come_from_another_place():
    rows = [["Arle", "2020", "5"], ["Arle", "2021", "6"], ["Dun", "2020", "7"], ["Dun", "2021", "8"]]
    task = problem(["River", "Year", "Floods"], rows, keys=2)
    pages = [
        ("a", "| River | 2020 | 2021 |\n|---|---|---|\n| Arle | 5 | 9 |\n| Nene | 1 | 6 |"),
        ("b", "# Dun\n| Year | Floods | Note |\n|---|---|---|\n| 2019 | 1 | |\n| 2020 | 7 | |"),
    ]
    found = trace(graded(task, reply(task, rows), "corrected"), pages)
    assert [row[2].where for row in found.cells] == ["with_row", "elsewhere", "with_row", "nowhere"]
    assert [s.where for s in found.cells[3][:2]] == ["elsewhere", "elsewhere"]


def test_a_heading_gives_a_value_to_the_list_under_it():
    text = "## Verrin\n- Arle\n## Norland\n- Dun"
    assert [traced(text, land)[1].where for land in ("Verrin", "Norland")] == ["with_row", "elsewhere"]


@pytest.mark.parametrize(("value", "shown"), [("41", "41"), ("4100", "4,100"), ("4.13", "4.128")])
def test_a_sighting_has_its_hits_address_and_a_short_passage(value, shown):
    text = f"1. Arle\nhttps://a.example/arle\n{'very ' * 200}long, at {shown} km, {'and ' * 200}wide"
    sighting = traced(text, value, NUMBER)[1]
    assert sighting.address == "https://a.example/arle"
    assert f"long, at {shown} km" in sighting.passage and len(sighting.passage) < 250


def test_what_may_have_stood_in_hidden_text_is_unknown_and_a_trace_can_be_stored():
    task = problem(["River", "Km"], [["Arle", "41"], ["Dun", "9"]])
    result = graded(task, reply(task, [["Arle", "40"], ["Nene", "3"]]), "corrected")
    found = trace(result, iter([("a", "Arle: 41")]), complete=False)
    parts = (found.cells, found.gold, found.missing, found.extra)
    assert [part[0][1].where for part in parts] == ["unknown", "with_row", "unknown", "unknown"]
    assert Trace.from_json(found.to_json()) == found


@pytest.mark.parametrize("text", ["", "[" * 100_000, "|" * 5_000, '"' * 999 + ",a,b", "Arle " + "9" * 5_000])
def test_any_text_can_be_traced(text):
    assert traced(text, "41", NUMBER)[1].where == "nowhere"


@pytest.mark.parametrize("filler", ["河水清澈，", "河水清澈"])
def test_a_number_is_found_early_in_a_long_sentence_without_spaces(filler):
    assert traced(f"阿尔河全长41公里{filler * 500}", "41", NUMBER, key="阿尔河")[1].where == "with_row"


def test_a_table_takes_no_header_from_the_page_before():
    task = problem(["River", column("Km", NUMBER, 0.0)], [["Arle", "41000"], *OTHERS])
    pages = [("a", "| Town | People (thousands) |"), ("b", "|---|---|\n| Arle | 41 |")]
    assert trace(graded(task, reply(task, task.gold), "corrected"), pages).cells[0][1].where == "nowhere"
