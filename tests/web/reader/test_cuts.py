"""Half a number reads as another number, so the reader never cuts a text inside one."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspect_widesearch.web.reader.finding import find_in
from inspect_widesearch.web.reader.parts import part_of
from support.pages import read, read_abridged, rows

NUMBERS = [
    "1,234,567,890",
    "3.14",
    "1 234 567",
    "1\u202f234\u202f567,5",
    "1'234'567",
    "12,34,567",
    "-0.25",
    "6.02e-23",
    "2021-03-04",
    "3亿5000万",
]
each_number = pytest.mark.parametrize("number", NUMBERS)


def all_parts(text, length):
    start = 0
    while start < len(text):
        part, end = part_of(text, start, length)
        assert end > start
        yield part
        start = end


@each_number
@pytest.mark.parametrize("filler", ["字", "word "])
def test_a_passage_of_a_long_line_holds_each_of_its_numbers_whole(number, filler):
    for place in range(1500 - len(number), 1502):
        before = (filler * 1500)[: place - 5] + "start"
        text = f"{before}{number}finish{filler * 600}"
        for word in ("start", "finish"):
            found = find_in(text.replace(word, "标" * len(word)), "标").partition("\n")[2]
            assert number in found or not re.search(r"\d", found)


@each_number
@pytest.mark.parametrize("text", ["There are {} people in all.", "全国共有{}人在此居住。"])
def test_parts_of_any_length_keep_a_number_whole(number, text):
    for length in range(1, 40):
        assert sum(number in part for part in all_parts(text.format(number), length)) == 1


@each_number
def test_a_start_that_the_model_guessed_moves_back_to_the_start_of_its_number(number):
    for start in range(4, 4 + len(number)):
        assert part_of(f"Has {number} people", start, 100)[0] == f"{number} people"


@pytest.mark.parametrize(("value", "separator"), [("100,250", " "), ("17.25", ","), ("250", " ")])
def test_a_long_list_of_numbers_is_cut_between_them(value, separator):
    for length in range(50, 60):
        parts = list(all_parts(separator.join([value] * 100), length))
        assert max(map(len, parts)) <= length
        assert [each for part in parts for each in part.split(separator) if each] == [value] * 100


@given(st.lists(st.sampled_from(["1", "234", " 567", ",890", ".", "-", "a", "\n"])), st.integers(1, 60))
def test_parts_of_a_text_with_numbers_lose_and_repeat_nothing(pieces, length):
    text = "".join(pieces * 5)
    assert "".join("".join(all_parts(text, length)).split()) == "".join(text.split())


@each_number
def test_the_shortened_copy_of_a_merged_cell_ends_before_a_number(number):
    note = f"{'x' * 198}{number} people"
    text = read(f"<table><tr><th>A<th>B<th>C<tr><td>1<td colspan=2>{note}<tr><td>2<td>3<td>4</table>")
    assert rows(text)[1].endswith(f" | {'x' * 198}…")


def test_the_note_on_a_repeated_passage_quotes_no_part_of_a_number():
    passage = f"<p>{'a' * 44} 1,234,567,890 {'word ' * 200} 1,234,567,890 {'z' * 44}</p>"
    assert f"from “{'a' * 44} ” to “ {'z' * 44}”" in read(f"{passage * 2}<p>End")


def test_a_pagers_script_and_an_abridged_link_end_before_a_number():
    script = f"go('{'x' * 93}',12345)"
    assert f"{'x' * 93}',. raw=true" in read(f'<p>List</p><a href="javascript:{script}">2</a>')
    link = f"https://example.org/{'x' * 36}/1234567/{'y' * 250}"
    assert f"{'x' * 36}/…" in read_abridged(f"<a href={link}>Go</a>")
