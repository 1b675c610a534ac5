import pytest

from inspect_widesearch import trace
from support.grading import column, graded, problem, reply


def places(text, labels, rows, keys=1):
    columns = [*labels[:keys], *(column(label, "number_near", 0.0) for label in labels[keys:])]
    task = problem(columns, rows, keys=keys)
    found = trace(graded(task, reply(task, rows), "corrected"), [("a", text)])
    return [[seen.where for seen in row[keys:]] for row in found.cells]


def place(text, label, value):
    return places(text, ["Name", label], [["Arle", value], ["Brenn", "-"]])[0][0]


@pytest.mark.parametrize(
    ("label", "value", "evidence", "chance"),
    [
        ("Ticket", "£10.00", "Arle charges £10.", "Arle opens at 10:00 AM."),
        ("Ticket", "£10.00", "Arle charges £10.", "Arle charges $10."),
        ("Courses", "28", "Arle offers 28 courses.", "Arle is #28 in National Rankings."),
        ("Courses", "28", "Arle: 28", "Arle has 28 teachers."),
        ("Courses", "28", "Arle: 28", "Arle opened on 28 March."),
        ("Courses", "28", "Arle: 28", "Arle lies on the A28."),
        ("Courses", "28", "| Arle | 28 |", "| Name | Teachers |\n|---|---|\n| Arle | 28 |"),
        ("Courses", "28", "# Arle\nCourses\n28", "# Arle\nTeachers\n28"),
        ("Rank", "28", "Arle is #28, with 12 courses.", "Arle is among the top 28."),
        ("Length (km)", "412", "Arle is 412 km long.", "Arle is 412 miles long."),
        ("Share (%)", "41", "Arle won 41% and 3 seats.", "Arle won $41 and 3 seats."),
        ("Change", "-88.04", "Arle had a loss of 88.04.", "| Arle | 88.04 |"),
        ("Change", "88.04", "| Arle | 88.04 |", "| Arle | −88.04 |"),
        ("Floods 2020", "412", "Arle had 412 in 2020.", "Arle had 412 in 2019 and 7 in 2020."),
        (
            "Floods 2020",
            "412",
            "| | 2020 |\n|---|---|\n| Arle | 412 |",
            "| | 2019 |\n|---|---|\n| Arle | 412 |",
        ),
        ("Gold", "412", "Name,Gold,Silver\nArle,412,7", "Name,Gold,Silver\nArle,7,412"),
        ("Opened", "1911", "Arle (1911) and Nene (1920)", "# Arle\nOur shop has been here since 1911."),
        ("Length (km)", "41", "Arle has 41 km, and Brenn 17 km.", "Brenn and Arle have 41 km and 17 km."),
    ],
)
def test_the_same_digits_are_only_nearby_if_what_stands_around_them_differs(label, value, evidence, chance):
    assert place(evidence, label, value) == "with_row"
    assert place(chance, label, value) == "nearby"


def test_a_number_belongs_to_the_name_before_it():
    text, labels = "Gambia, The 5.1 Georgia 5.3", ["Country", "Rate"]
    assert places(text, labels, [["Gambia", "5.3"], ["Georgia", "5.3"]]) == [["elsewhere"], ["with_row"]]
    assert places(text, labels, [["Gambia", "5.3"], ["Ghana", "-"]])[0] == ["nearby"]
    assert places(text, labels, [["Gambia", "5.1"], ["Georgia", "-"]])[0] == ["with_row"]


@pytest.mark.parametrize(
    "text",
    ["412 Arle 170 Brenn", "It is 412 km for Arle and 170 km for Brenn.", "| Brenn | 170 | Arle | 412 |"],
)
def test_the_layout_of_a_list_says_whose_number_it_is(text):
    assert [place(text, "Length (km)", value) for value in ("412", "170")] == ["with_row", "elsewhere"]


def test_a_column_without_a_header_is_known_by_the_other_rows():
    text = "| Arle | 4 | 9 |\n| Brenn | 6 | 2 |\n| Dun | 3 | 8 |"
    rows = [["Arle", "4"], ["Brenn", "6"], ["Dun", "8"]]
    assert places(text, ["Name", "Floods"], rows) == [["with_row"], ["with_row"], ["nearby"]]


def test_numbers_in_the_order_of_the_columns_settle_each_other():
    labels = ["Name", "Floods", "Bridges"]
    assert places("Arle 4 9 2", labels, [["Arle", "4", "9"]]) == [["with_row", "with_row"]]
    assert places("Arle 4 9 2", labels, [["Arle", "2", "4"]]) == [["nearby", "nearby"]]


def test_a_figure_for_a_year_that_is_no_key_is_nearby():
    rows = [["Arle", "2020", "412"], ["Arle", "2021", "-"]]
    assert places("In 2015 Arle had 412 floods.", ["Name", "Year", "Floods"], rows, keys=2)[0] == ["nearby"]


def test_a_date_in_a_table_takes_its_year_from_the_header():
    text = "| Date (2011) | Seats |\n|---|---|\n| May 12 | 412 |"
    rows = [["2011-05-12", "412"], ["2012-05-12", "412"]]
    assert places(text, ["Date", "Seats"], rows) == [["with_row"], ["elsewhere"]]
