from hypothesis import given, settings
from hypothesis import strategies as st

from inspect_widesearch.web.archive.snippets import MARGIN, WINDOW, snippet, words_of

SIGNS = st.sampled_from(["", "", "-", "−", "+", "$", "-$", "− "])
WHOLE = st.integers(1, 10**13)
SMALL = st.integers(1, 9999)
DATES = st.dates()


def written(forms, *parts):
    return st.builds(str.format, st.sampled_from(forms), *parts)


def grouped(number, separator):
    return f"{number:,}".replace(",", separator)


NUMBERS = st.builds(grouped, WHOLE, st.sampled_from(["", ",", ".", " ", "'", "，"]))
VALUES = st.one_of(
    written(["{}{}", "{}{}.{}", "{}{},{}", "{}{}.{}%", "{}{} %", "{}{}.{}e-12"], SIGNS, NUMBERS, SMALL),
    written(["{}{}.{} million", "{}{} Billion", "{}{}bn", "{}{}.{} crore"], SIGNS, SMALL, SMALL),
    written(["{}–{}", "{} – {}", "{}~{}", "{}/{}", "{} BC", "{} 1/2", "minus {}"], SMALL, SMALL),
    written(["{}.{}万亿", "{}亿{}万", "{} 萬", "{}万{}", "{}多万", "负{}.{}", "百分之{}"], SMALL, SMALL),
    written(["{}억 {}만", "{}조 {}억 5천만", "{}만 {}", "{}.{} 억", "영하 {}"], SMALL, SMALL),
    st.sampled_from(
        ["三千五百二十万", "一亿两千万", "二〇二四年三月五日", "三点五亿", "two hundred and five thousand"]
    ),
    written(["{:%Y-%m-%d}", "{:%d.%m.%Y}", "{:%m/%d/%Y}", "{:%Y-%m-%d} 09:30:15"], DATES),
    written(["{0:%B} {0.day}, {0.year}", "{0.day} {0:%B} {0.year}", "{0:%b}. {0.day}th", "{:%B %Y}"], DATES),
    written(["{0.year}年{0.month}月{0.day}日", "{0.year} 年 {0.month} 月 {0.day} 日"], DATES),
    written(["{0.year}년 {0.month}월 {0.day}일", "{0.year}. {0.month}. {0.day}"], DATES),
)
PROSE = st.sampled_from(["low wall ", "灯塔在海边", "등대 바다 ", "="])


def filler(prose, length):
    return (prose * length)[:length]


def is_whole_or_absent(value, text, prose):
    """The prose shares no word with a value, so what is left without it was a part of the value."""
    if value in text:
        return True
    return set(text.replace("granite", "").replace("quay", "")) <= set(f"{prose} …")


@settings(max_examples=150)
@given(VALUES, PROSE, st.sampled_from([0, 3, 300]))
def test_a_snippet_neither_begins_nor_ends_inside_a_value(value, prose, outside):
    space = " " if " " in prose else ""
    beyond = filler(prose, outside)
    for inside in range(len(value) + 2):
        gap = filler(prose, MARGIN - inside - 1)
        far = filler(prose, WINDOW + 2 * MARGIN - len("granite ") - inside)
        apart = filler(prose, 300)
        for words in (
            f"{beyond}{space}{value}{space}{gap} granite {apart}".strip(),
            f"granite {far}{space}{value}{space}{beyond}".strip(),
            f"granite {gap}{space}{value}{space}{apart} quay",
            f"granite {apart}{space}{value}{space}{gap} quay",
        ):
            shown = snippet(words, {"granite": 2, "quay": 1})
            assert "granite" in shown and is_whole_or_absent(value, shown, prose), shown


def test_a_number_at_the_start_of_a_page_is_whole_and_has_no_ellipsis():
    words = "1,234,567,890 people lived there when they built its old granite tower."
    assert snippet(words, {"granite": 1}) == words


def test_a_long_table_of_values_is_still_cut_between_them():
    for cell in ("120,500", "5 March 2024", "3万", "250"):
        cells = " ".join([cell] * 200)
        shown = snippet(f"{cells} granite {cells}", {"granite": 1})
        assert len(shown) < 400
        assert set(shown.replace(cell, "").split()) == {"…", "granite"}


def test_a_place_where_a_line_may_break_does_not_split_a_number():
    assert words_of(b"<p>1,234,<wbr>567</wbr> people", "text/html") == "1,234,567 people"
