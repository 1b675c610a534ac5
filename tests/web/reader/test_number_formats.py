import re
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inspect_widesearch.web.reader.office.formats import number_text, string_text
from inspect_widesearch.web.reader.office.formats.built_in import codes_by_id

ACCOUNTING = r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)'
BY_SIZE = '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0'


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (3.14159, "0.0", "3.14159"),
        (2020.1, "0.00", "2020.10"),
        (2.999, "0.00", "2.999"),
        (501, "00000", "00501"),
        (0.07, "0.0%;(0.0%)", "7%"),
        (12.5, '0.0"%"', "12.5%"),
        (3.55, '0.0" bn"', "3.55 bn"),
        (5, "0.0 km", "5 km"),
        (5, 'G/표준"명"', "5명"),
        (40, "[$€-407]#,##0", "€40"),
        (1234567.5, r"#\ ###\ ##0", "1234567.5"),
        (1.5e-7, '0.0E+00" g"', "0.00000015 g"),
        (123, '[DBNum2][$-804]General"元"', "123元"),
        (3.14159, "# ?/?", "3.14159"),
        (5, "@", "5"),
        (5, "Standard", "5"),
        (7, ";;;", "7"),
        (0, ACCOUNTING, "0"),
        (0, r'#,##0\ "€";\-#,##0\ "€";"-"??\ "€"', "0"),
    ],
)
def test_a_number_keeps_its_stored_digits_and_gains_the_words_of_its_format(value, code, text):
    assert number_text(value, code) == text


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (1234000, r"0\.0,", "123.4"),
        (1234000, "0!.0,", "123.4"),
        (1234567, '0"."0,"万"', "123.5万 (stored as 1234567)"),
        (12, r"#\.####", "0.0012"),
        (1234500, '0.00,,"万元"\n%', "123.45万元"),
        (1234500, "#,###,,.00\n%", "123.45"),
        (2500, "#,##0,", "3 (stored as 2500)"),
        (-1234567, "#,##0,_);(#,##0,)", "-1235 (stored as -1234567)"),
        (2500000, BY_SIZE, "2.5M"),
        (2500, BY_SIZE, "2.5K"),
        (-25, BY_SIZE, "-25"),
        (1.5, '0",000"', "2,000 (stored as 1.5)"),
        (123456789, '0"억 "0000"만 "0000"원"', "1억 2345만 6789원"),
        (2125551234, "[<=9999999]###-####;(###) ###-####", "(212) 555-1234"),
        (4 / 3, '# ?/?" in"', "1 1/3 in"),
        (2.5, "?/?", "5/2"),
        (0.25, "# ?/8", "2/8"),
        (0, '0;-0;"n/a"', "n/a"),
        (2, '[=1]"男";[=2]"女"', "女"),
        (3, '[=1]"男";[=2]"女"', "3"),
    ],
)
def test_a_number_that_its_format_recasts_is_given_as_shown(value, code, text):
    assert number_text(value, code) == text


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("0;[Red]0", "-5"),
        ('"$"0', "-$5"),
        (ACCOUNTING, "-$5"),
        ('0"원";0"원"-', "-5원"),
        (r"\(0.0\)", "(-5)"),
        ('"▲"0;"▼"0', "▼5"),
        ('0;0" down"', "5 down"),
        ('[>=100]0"a";0"b"', "-5b"),
    ],
)
def test_a_negative_number_has_exactly_one_sign(code, text):
    assert number_text(-5, code) == text


@pytest.mark.parametrize(
    ("days", "code", "text"),
    [
        (31929, "mmm-yy", "1987-06"),
        (31929, 'yyyy"年"', "1987"),
        (31929, '"FY"yy', "FY1987"),
        (31929, "d-mmm", "1-Jun"),
        (31929.5, "m/d h:mm", "6/1 12:00"),
        (31929.5, "m/d/yy h:mm", "1987-06-01 12:00:00"),
        (31929, r"[$-F800]dddd\,\ mmmm\ dd\,\ yyyy", "1987-06-01"),
        (31929, '[$-411]ggge"年"m"月"d"日";@', "1987-06-01"),
        (31929, '[$-404]"民國"e"年"', "1987"),
        (31929, "B2yyyy/mm", "1987-06-01"),
        (1, "yyyy-mm-dd", "1900-01-01"),
        (-3652, "yyyy-mm-dd", "1889-12-30"),
        (0, "yyyy-mm-dd", "0"),
        (2958466, "yyyy-mm-dd", "2958466"),
        (31929.75, "h:mm AM/PM", "6:00 PM"),
        (0.75, '上午/下午h"时"mm"分"', "下午6时00分"),
        (83.45 / 86400, "mm:ss.00", "01:23.45"),
        (3930 / 86400, "mm:ss", "1:05:30"),
        (3930 / 86400, "h:mm", "1:05:30"),
        (3930 / 86400, "[mm]:ss", "65:30"),
        (1.5, "[h]:mm:ss", "36:00:00"),
        (-0.0625, "h:mm", "-1:30"),
    ],
)
def test_a_date_or_time_has_the_parts_that_its_format_shows(days, code, text):
    assert number_text(days, code) == text


def test_a_text_gains_the_words_of_its_format():
    assert string_text("서울", '0;0;0;@"시"') == "서울시"
    assert string_text("서울", '0"시"') == "서울"


def test_a_backslash_is_the_won_sign_in_a_korean_font():
    assert number_text(40, codes_by_id({5: r'"\"#,##0'}, [0, 129])[5]) == "₩40"


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(-(10**12), 10**12), st.sampled_from([r"0\.0,", '#"."####', "0.00,,\n%", r"#\.0000"]))
def test_a_number_in_ten_thousands_is_exact_or_has_its_stored_value_beside_it(value, code):
    shown, stored = re.fullmatch(r"(\S+)(?: \(stored as (\S+)\))?", number_text(value, code)).groups()
    assert abs(Decimal(shown) * 10_000 - value) <= 500
    assert Decimal(stored or Decimal(shown) * 10_000) == value


PIECES = [*'0#?.,%;"\\_*@/ -()[]ymdhsebg\n', "[h]", "[<0]", "E+0", "General", "AM/PM", "B2", "/8", "[$€-407]"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.floats() | st.floats(-99, 99), st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_no_format_loses_a_cell_or_its_workbook(value, code):
    assert number_text(value, code)
