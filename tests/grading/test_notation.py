"""Numbers and dates in the notations of other countries and of LaTeX, under `corrected` and `ko`."""

import pytest

from inspect_widesearch.grading.normalization.markup import clean
from support.grading import cell_of, column

RULES = pytest.mark.parametrize("rules", ["corrected", "ko"])

# For each value: what it must not be taken for, and its spellings.
NUMBERS = {
    ("1200000", "1.2"): [
        *[
            "1.2×10^6",
            "1.2 x 10^6",
            "1.2X10^6",
            "1.2*10^6",
            r"1.2\*10^6",
            "1.2·10^6",
            "1.2 × 10 ^ 6",
            "12×10^5",
        ],
        *[
            "1.2×10^{6}",
            "1.2×10^(6)",
            "1.2×10^+6",
            "1.2×10^6^",
            "1.2*10**6",
            "1.2 ⋅ 10⁶",
            "1.2×10<sup>6</sup>",
        ],
        *[
            "1,2×10^6",
            "**1.2×10^6**[3]",
            "1.2E+06",
            "(1.2 ± 0.1)×10^6",
            "1.200.000",
            "1'200'000",
            "１.２×１０＾６",
        ],
        *[
            r"$1.2\times10^6$",
            r"\(1.2 \cdot 10^{6}\)",
            r"1.2 \times 10^{6}",
            "1.2×10$^6$",
            r"1.2$\times$10$^{6}$",
        ],
    ],
    ("0.0012", "1.2"): ["1.2×10^-3", "1.2×10^−3", "1.2×10⁻³", "1.2×10<sup>−3</sup>", r"$1.2\times 10^{-3}$"],
    ("1000000", "10"): ["10^6", "$10^{6}$"],
    ("0.001", "10"): ["10^-3", "10⁻³", "0,001"],
    ("4.2", "42"): ["4,2", "$4{,}2$"],
    ("4.2", "4"): ["4,2"],
    ("1234.5", "1.234"): ["1.234,5", "1 234,5", "1\u202f234,5", "1'234,5", "1'234.5", "1234,5"],
    ("1250", "1"): [
        *[
            "$1{,}250$",
            "1{,}250",
            r"\(1{,}250\)",
            r"\(1250\)",
            "$$1{,}250$$",
            r"\[1{,}250\]",
            "$1,250$",
            "1,250",
        ],
        *[r"$\mathbf{1{,}250}$", r"\boxed{1250}", r"$1,\!250$", "$ 1{,}250 $", r"$1\,250$", "1250$^{1}$"],
    ],
    ("-747", "747"): ["△747", "△ 747", "▼747", "▽747", "Δ747", "$-747$", "${-}747$"],
    ("747", "-747"): [r"\(747\)"],
}


def is_right(gold, answer, rules, metric="number_near", label="Value"):
    value = column(label, metric, 0, "float" if metric == "number_near" else None)
    return cell_of(value, gold, answer, rules).verdict == "right"


@RULES
@pytest.mark.parametrize("metric", ["number_near", "exact_match"])
@pytest.mark.parametrize(("value", "other"), NUMBERS)
def test_a_number_in_another_notation_is_its_value_in_the_answer_and_in_the_gold(value, other, metric, rules):
    for text in NUMBERS[value, other]:
        verdicts = [is_right(*pair, rules, metric) for pair in [(value, text), (text, value), (other, text)]]
        assert verdicts == [True, True, False], text


@RULES
@pytest.mark.parametrize(
    ("gold", "answer", "right"),
    [
        *[("1200000", text, True) for text in ("1.2×10^6kg", "약 1.2×10^6명", "1.2×10^6 m^3", "1,2 million")],
        ("1200000", r"$\approx 1.2\times10^{6}\,\text{km}^2$", True),
        ("1200000-1500000", "1.2–1.5×10^6", True),
        ("900-1500", "900–1.5×10^3", True),
        ("640 km^2", "640", True),
        ("1250", r"$\$1{,}250$", True),
        ("4.2%", r"$4.2\%$", True),
        ("4.2%", "4,20 %", True),
        ("1234.5", "1.234,500", True),
        ("3.14159", "3,14159", True),
        ("48.8566", "48,8566", True),
        ("1200000", r"1.2\,\text{million}", True),
        ("1200000", "1.2 * 10 ** 6", True),
        ("4.2~5.1", "4,2–5,1", True),
        ("-747억", "△747억 원", True),
        ("-9.0%", "전년 대비 △9.0%", True),
        ("-747億", "▲747億円", True),
        ("747", "▲747", True),
        ("1.25", "1,250", False),
        ("1.2", "1,2,3", False),
        ("5~10", "$5-$10", True),
    ],
)
def test_a_notation_is_read_among_units_and_ranges(gold, answer, right, rules):
    assert is_right(gold, answer, rules) == right


@RULES
def test_the_word_has_is_not_hectares(rules):
    answers = ["120 has been reported", "120 ha", "120 hectares"]
    assert [is_right("120", each, rules, label="Area (km2)") for each in answers] == [True, False, False]


@RULES
def test_a_comma_in_a_list_is_no_decimal_mark(rules):
    assert is_right("Lines 1, 2", "Lines 1,2", rules, "exact_match")


@pytest.mark.parametrize("label", ["Output (×10⁴ t)", "Output (10⁴ t)", "产量/10^4 t"])
def test_a_power_in_the_header_scales_bare_numbers(label):
    assert is_right("250", "2.5 million", "corrected", label=label)


@pytest.mark.parametrize(
    "text",
    [
        "$5-$10",
        "5$/6$",
        "$ 5 or $ 6",
        "$$",
        "$$$",
        "US$5, A$7",
        "A$AP Rocky",
        "Ke$ha and Ty Dolla $ign",
        "{x}",
    ],
)
def test_dollar_signs_that_are_no_latex_stay(text):
    assert clean(text) == text


def test_escaped_parentheses_are_no_latex():
    assert clean(r"Fame \(2009\)") == "Fame (2009)"


@RULES
@pytest.mark.parametrize(
    ("gold", "answers"),
    [
        ("2024-07-22", ["'24.7.22.", "’24. 7. 22.", "‘24.07.22(월)", "`24.7.22.", "24.7.22.", "24.7.22(월)"]),
        (
            "2024-07-22",
            ["'24년 7월 22일", "24년 7월 22일", "'24-07-22", "'24/7/22", "July 22, '24", "22 Jul '24"],
        ),
        ("2024-07", ["'24.7.", "'24. 7월", "Jul '24", "Jul'24"]),
        ("2024", ["'24", "'24년"]),
        ("1998-07-22", ["'98.7.22."]),
        ("1919-03-01", ["'19.3.1."]),
        ("2022-07-24", ["24.7.2022.", "'24 July 2022'", "'24.07.2022"]),
    ],
)
def test_a_year_without_its_century_is_read(gold, answers, rules):
    for text in answers:
        verdicts = [is_right(*pair, rules, "date_near") for pair in [(gold, text), (text, gold)]]
        assert verdicts == [True, True], text
        assert not is_right("2022-07-24" if gold != "2022-07-24" else "2024-07-22", text, rules, "date_near")


def test_three_short_parts_have_the_year_first_under_ko_alone():
    assert [is_right("2024-07-22", "24.07.22", rules, "date_near") for rules in ("ko", "corrected")] == [1, 0]
