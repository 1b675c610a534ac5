"""Raised, lowered and circled digits and fractions beside a number, under `corrected` and `ko`."""

import re
import unicodedata

import pytest

from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.normalization.numbers import read_numbers
from inspect_widesearch.grading.tracing.words import visible
from support.grading import cell_of, column


def verdicts(gold, answer, metrics=("number_near", "exact_match")):
    columns = [column("Value", metric, 0, "float" if metric == "number_near" else None) for metric in metrics]
    return {cell_of(each, gold, answer, rules).verdict for each in columns for rules in ("corrected", "ko")}


@pytest.mark.parametrize(
    "answer",
    [
        *["120₃", "₃120", "120 ₃", "120₍₃₎", "120.₃", "120**₃**", "120③", "③120", "③ 120", "120⑶", "120⒊"],
        *["120<sub>3</sub>", "$120_3$", "$120_{3}$", "120&#8323;", "120&sup3;"],
    ],
)
def test_a_mark_is_no_digit_of_its_number(answer):
    assert verdicts("120", answer) == {"right"}
    for other in ("1203", "3120", "120.3"):
        assert verdicts(other, answer) == {"wrong"}


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("①120②130", [120, 130]),
        ("①120 ②130", [120, 130]),
        ("①120,②130", [120, 130]),
        ("120³ 130", [120, 130]),
        ("120万①", [1_200_000]),
        ("120ᵇ in all", [120]),
        ("1.5×10³", [1500]),
    ],
)
def test_the_numbers_around_a_mark_keep_their_values(text, numbers):
    assert [amount.value for amount in read_numbers(clean(text))] == numbers


@pytest.mark.parametrize(
    ("plain", "written"),
    [
        ("CO2", "CO₂"),
        ("CO2", "CO<sub>2</sub>"),
        ("CO2", "CO$_2$"),
        ("C6H12O6", "C₆H₁₂O₆"),
        ("PM2.5", "PM₂.₅"),
        ("P212121", "P2₁2₁2₁"),
        ("120 m2", "120 m²"),
        ("120m2", "120㎡"),
        ("5 14C", "5 ¹⁴C"),
        ("1st", "1ˢᵗ"),
        ("3", "③"),
        ("1 1/2", "1½"),
        ("1/16000", "1⁄₁₆₀₀₀"),
    ],
)
def test_a_small_digit_that_is_no_mark_equals_the_plain_one(plain, written):
    assert verdicts(plain, written, ["exact_match"]) == {"right"}


@pytest.mark.parametrize("answer", ["1½", "1 ½", "1¹⁄₂", "1¹/₂", "1<sup>1</sup>⁄<sub>2</sub>", "1&frac12;"])
def test_a_fraction_is_its_value(answer):
    assert verdicts("1.5", answer) == {"right"}
    for other in ("1", "11", "0.5"):
        assert verdicts(other, answer) == {"wrong"}


@pytest.mark.parametrize("normalized", [clean, visible])
def test_no_character_that_nfkc_turns_into_digits_joins_a_number(normalized):
    characters = [each for each in map(chr, range(0x80, 0x1F200)) if not each.isdecimal()]
    with_digits = [each for each in characters if re.search(r"\d", unicodedata.normalize("NFKC", each))]
    assert len(with_digits) > 200
    for character in with_digits:
        assert "7777" in re.findall(r"\d+", normalized(f"7777{character}")), character
        assert "7777" in re.findall(r"\d+", normalized(f"{character}7777")), character
