"""One cell at a time under `corrected`: what is the same value, and what only looks like it."""

import pytest

from inspect_widesearch.grading.normalization.markup import clean
from support.grading import FixedJudge, cell_of, column, graded, problem, table


def is_right(metric, gold, answer, criterion=None, label="Value"):
    return cell_of(column(label, metric, criterion), gold, answer, "corrected").verdict == "right"


@pytest.mark.parametrize(
    "answer",
    [
        "***Lake Bled***",
        "__Lake Bled__",
        "_Lake_ Bled",
        "`Lake Bled`",
        "<b>Lake</b><br/>Bled",
        "Lake&nbsp;Bled",
        "Lake&#32;Bled&#8203;",
        "Ｌａｋｅ\u3000Ｂｌｅｄ",
        "\ufeffLake\u00ad Bled\u200d",
        "Lake Bled[12][3]",
        "Lake Bled [^src]",
        "Lake Bled[a]",
        "Lake Bled [1, 2]",
        "Lake Bled［注1］",
        "Lake Bled【3†L4-L9】",
        "Lake Bled<sup>[2]</sup>",
        "Lake Bled¹²",
        "**Lake Bled**²",
        "Lake Bled†",
        "Lake Bled\\*",
        "[Lake Bled](https://example.org/wiki/Bled_(lake))",
        '[**Lake Bled**](https://example.org "Title")',
        '<a href="https://example.org">Lake Bled</a>',
        "Lake Bled ([a](https://example.org/1), [b](https://example.org/2))",
        "Lake Bled（[来源](https://example.org/1)）",
        "Lake Bled (Source: https://example.org/1)",
        "[Lake Bled](https://example.org) ([map](https://example.org/2))",
        "Lake Bled[[1]](https://example.org/1)",
        "Lake Bled [1](https://example.org/1) [2](https://example.org/2)",
        "~~Lake Bohinj~~ Lake Bled",
    ],
)
def test_markup_is_not_part_of_a_value(answer):
    assert is_right("exact_match", "Lake Bled", answer)
    assert not is_right("exact_match", "Lake Como", answer)


@pytest.mark.parametrize(
    ("gold", "answer", "right"),
    [
        ("7", "7.00", True),
        ("0.5", ".50", True),
        ("0", "0.0", True),
        ("-3", "−3.0", True),
        ("12", "+12", True),
        ("$12.50", "$12.5", True),
        ("2500000", "2,500,000", True),
        ("3 GHz", "3.0GHz", True),
        ("25000", "2.5万", True),
        ("Lowe's", "Lowe’s", True),
        ("10-12", "10–12", True),
        ("20*30", "20 × 30", True),
        ("20*30", "**20\\*30**", True),
        ("40 m²", "40 m2", True),
        ("81", "81³", True),
        ("0042", "42", False),
        ("042", "042.0", False),
        ("70", "7", False),
        ("7", "-7", False),
        ("15", "1,5", False),
        ("1000", "1e3", False),
        ("Python 3.10", "Python 3.1", False),
        ("12345678901234567890", "12345678901234567891", False),
        ("2030", "20*30", False),
        ("813", "81³", False),
        ("40 m²", "40 m³", False),
        ("snake_case_name", "snakecasename", False),
        ("Dune [2021]", "Dune [1984]", False),
        ("[1]", "[2]", False),
        ("Bled (lake)", "Bled (town)", False),
        ("Na", "", False),
    ],
)
def test_exact_match_accepts_another_spelling_but_not_another_value(gold, answer, right):
    assert is_right("exact_match", gold, answer) == right


@pytest.mark.parametrize(
    "metric", ["exact_match", "number_near", "date_near", "url_match", "in_match", "llm_judge"]
)
def test_absent_markers_equal_each_other_and_nothing_else(metric):
    markers = ["", "NA", "n/a", "NaN", "None", "NULL", "---", "——", "／", "无", "**N/A**"]
    judge = FixedJudge()
    for marker in markers:
        verdicts = [
            cell_of(column("Value", metric), gold, answer, "corrected", judge).verdict
            for gold, answer in [("-", marker), (marker, "/"), (marker, "unknown"), ("2020-03/NA", marker)]
        ]
        assert verdicts == ["right", "right", "wrong", "blank"], marker
    assert judge.matches == []


@pytest.mark.parametrize(
    ("gold", "answer"),
    [
        *[("-41.5", f"{dash}41.5") for dash in "−–—‑－﹣"],
        *[("-41.5", text) for text in ("$-41.5", "−US$41.5", "- €41.5", "USD -41.5", "USD-41.5", "约-41.5")],
        *[
            ("-41.5", text)
            for text in ("-HKD 41.5", "负41.5", "($41.5)", "≈−41.5", "loss of -41.5", "- 41.5")
        ],
        ("41.5", "Total – 41.5"),
        ("41.5", "~41.5"),
        ("19", "COVID-19"),
        ("1234567", "1 234 567"),
        ("1234567", "12,34,567"),
        ("1234567", "１，２３４，５６７"),
        ("0.25", "$.25"),
        ("3", "No.3"),
        ("1200000", "1.2e6"),
        ("1200000", "1.2×10⁶"),
        ("175", "175¹ (engine only)"),
        ("640 km²", "640"),
        ("2.4万亿元", "24000亿元"),
        ("2.4 trillion", "$2.4T"),
        ("2.4bn", "2,400M"),
        ("45K", "45 thousand"),
        ("3千万", "0.3亿"),
        ("350百万", "3.5億"),
        ("3亿5000万", "3.5亿"),
        ("1万2000亿", "1.2万亿"),
        ("1조 2,345억 원", "1234500000000"),
        ("1억 2천3백만", "123,000,000"),
        ("2천 5백만", "25 million"),
        ("5만 4321명", "54321"),
        ("1 billion 200 million", "1.2B"),
        ("12.5%", "0.125"),
        ("12.5%", "12.5 percent"),
        ("12 m", "12"),
        ("64MB", "64"),
        ("1.2万千瓦", "12000千瓦"),
        ("1987年", "1987-07-01"),
        ("410", "410 (2019 census)"),
        ("410", "(2019) 410"),
        ("410", "FTSE 100 close: 410"),
        ("20-35", "20 to 35"),
        ("20~35", "$20 – $35"),
        ("20元-35元", "20至35"),
        ("1–2 million", "1,000,000~2,000,000"),
        ("5000-1万", "5,000~10,000"),
        ("-9~-4", "−9 to −4"),
        ("-9~4", "-9 - 4"),
        ("10-20%", "10%～20%"),
    ],
)
def test_a_number_is_read_however_it_is_written(gold, answer):
    assert is_right("number_near", gold, answer, 0)


@pytest.mark.parametrize(
    ("gold", "answer"),
    [
        ("41.5", "−41.5"),
        ("-41.5", "$41.5"),
        ("2.4 million", "2.4 billion"),
        ("2.4万", "2.4千"),
        ("2.4万亿", "2.4万"),
        ("2.4조", "2.4억"),
        ("45K", "45M"),
        ("45%", "45万"),
        ("45%", "0.45%"),
        ("12000000", "12m"),
        ("64000000", "64 MB"),
        ("1억", "1억 2천만"),
        ("1751", "175¹"),
        ("7", "[70](https://example.org/7)"),
        ("100", "100–900"),
        ("900", "100–900"),
        ("100", "100 to 900 (estimate for 2020)"),
        ("100", "100 km - 900 km"),
        ("100", "100 or 900"),
        ("100", "100或900"),
        ("100~900", "100"),
        ("100~900", "500"),
        ("100~900", "100~500"),
        ("100", "one hundred or so"),
        ("0", "0.001"),
        ("5", "9" * 1_500),
        ("5", "9" * 50_000),
    ],
    ids=lambda text: text[:30],
)
def test_another_number_is_wrong(gold, answer):
    assert not is_right("number_near", gold, answer, 0.05)


def test_the_tolerance_includes_its_edge_and_covers_a_narrow_range():
    assert [is_right("number_near", "4.00", a, 0.05) for a in ("3.8", "4.2", "3.9–4.1", "4.21")] == [
        1,
        1,
        1,
        0,
    ]


@pytest.mark.parametrize(
    ("label", "right", "wrong"),
    [
        ("Sales (USD millions)", "$0.25 billion", "250 billion"),
        ("Sales ($M)", "0.25B", "250K"),
        ("Staff, in thousands", "0.25 million", "250 million"),
        ("收入（亿元）", "2500000万", "250万"),
        ("客运量/万人", "0.025亿", "250亿"),
        ("收入（单位：百万美元）", "2.5亿", "250亿"),
        ("매출(억 원)", "0.025조", "250만"),
        ("인구(만 명)", "2.5백만", "250억"),
        ("Growth (%)", "250%", "2.5%"),
    ],
)
def test_a_magnitude_in_the_header_applies_to_bare_numbers(label, right, wrong):
    verdicts = [is_right("number_near", "250", answer, 0.05, label) for answer in ("250.0", right, wrong)]
    assert verdicts == [True, True, False]


@pytest.mark.parametrize(
    "label",
    [
        "Cases per million",
        "Cases per 100 thousand",
        "破亿的品牌数",
        "产值(元/万人)",
        "영상(조회수)",
        "重量(千克)",
    ],
)
def test_a_magnitude_that_is_not_the_unit_does_not_scale(label):
    assert is_right("number_near", "20000", "2万", 0, label)


def test_the_answers_own_header_scales_its_numbers():
    task = problem(["Firm", column("Sales (million)", "number_near", 0)], [["a", "2500"], ["b", "700"]])
    answer = table(["Firm", "Sales (billion)"], [["a", "2.5"], ["b", "700"]])
    result = graded(task, answer, "corrected", FixedJudge({"Sales (billion)": "Sales (million)"}))
    assert [row[1].verdict for row in result.matched] == ["right", "wrong"]


@pytest.mark.parametrize(
    ("metric", "gold"),
    [
        ("number_near", "free"),
        ("number_near", "adults 40, children 15"),
        ("number_near", "40-15"),
        ("date_near", "still serving"),
        ("date_near", "2024年底在任"),
        ("date_near", "2001-05-02 and 2004-01-09"),
        ("url_match", "no site"),
    ],
)
def test_a_gold_that_no_rule_can_read_goes_to_the_judge(metric, gold):
    value = column("Value", metric, 0.05 if metric == "number_near" else None)
    cells = [cell_of(value, gold, "40", "corrected", FixedJudge(accepted=a)) for a in ([("40", gold)], [])]
    assert [(cell.verdict, cell.by) for cell in cells] == [("right", "judge"), ("wrong", "judge")]


@pytest.mark.parametrize(
    "answer",
    [
        "2019/3/14",
        "2019. 3. 14.",
        "20190314",
        "2019-03-14T23:30:00-0800",
        "Thursday, March 14th, 2019",
        "14th of Mar. 2019",
        "14-Mar-2019",
        "2019 March 14",
        "3/14/2019",
        "14/03/2019",
        "14.03.2019",
        "3/14/19",
        "14 mars 2019",
        "March 14–16, 2019",
        "March 2019",
        "03/2019",
        "2019.3",
        "2019 年 3 月 14 日",
        "二〇一九年三月十四日",
        "约2019年3月中旬",
        "2019년 3월 14일 (목)",
        "2019-03-14 (announced in 2017)",
    ],
)
def test_a_date_is_read_however_it_is_written(answer):
    assert is_right("date_near", "2019-03-14", answer)
    assert not is_right("date_near", "2019-05-14", answer)


@pytest.mark.parametrize(
    ("gold", "answer", "right"),
    [
        ("2019-03-14", "2019-04-14", True),
        ("2019-03-14", "2019-04-15", False),
        ("1962", "December 31, 1962", True),
        ("1962年", "-, 1962", True),
        ("c. 1962", "1962년", True),
        ("1962", "1963-01-01", False),
        ("1962-01-01", "1962", False),
        ("1962-08-11", "1962年", False),
        ("2025-08-11", "today", False),
        ("2025-08-11", "August 11", False),
        ("2019-02-28", "2019-02-30", False),
        ("2019-03-14", "2019-03-14 or 2021-06-01", False),
        ("2024", "In office as of 2024", False),
    ],
)
def test_a_date_needs_no_clock_and_no_more_than_31_days(gold, answer, right):
    assert is_right("date_near", gold, answer) == right


@pytest.mark.parametrize(
    ("answer", "right"),
    [
        ("example.org", True),
        ("www.example.org/about.html", True),
        ("HTTP://EXAMPLE.ORG:80", True),
        ("<https://example.org>.", True),
        ("[example.net](https://example.org/)", True),
        ("[https://example.org](https://example.org)", True),
        ("Home page (https://example.org)", True),
        ("官网：example.org。", True),
        ("https://example.org ([source](https://example.net/1))", True),
        ("[example.org](https://example.net/)", False),
        ("https://shop.example.org", False),
        ("https://example.org.example.net", False),
        ("https://example.net/example.org", False),
        ("https://example.org https://example.net", False),
        ("info@example.org", False),
        ("see the site", False),
    ],
)
def test_a_url_is_compared_by_its_host(answer, right):
    assert is_right("url_match", "https://www.example.org/en", answer) == right


def test_a_link_is_its_url_only_where_the_gold_is_one():
    link = "[Example.com](https://example.org/a_b_c)"
    assert [is_right("llm_judge", gold, link) for gold in ("https://example.org/a_b_c", "Example.com")] == [
        1,
        1,
    ]


def test_in_match_takes_a_part_of_the_gold_but_not_an_empty_one():
    assert [is_right("in_match", "red, green", answer) for answer in ("**Green**", "blue", "")] == [1, 0, 0]


MARKS = [
    *[
        "[web:3]",
        "[web:3][page:12]",
        "[web:3], [web:4]",
        "([web:3, web:4])",
        "[attached_file:1]",
        r"\[web:3\]",
    ],
    *["[search_result_3]", "^[web:3]^", "$^{[3]}$", "[ty-reference](3)", "&#91;web:3&#93;"],
    *["[cite: 3, 4]", "[cite_start]", "[span_2](end_span)", "[citation:3]", "[citation:3](https://a.org/1)"],
    *[
        "[Source 3]",
        "(Source 3)",
        "[Source: Atlas 2020]",
        "[ref_3]",
        "[doc3]",
        "[来源3]",
        "【ref_3】",
        "[출처 3]",
    ],
    *["【3†source】", "【4:0†a.pdf】", "【turn0search3】", "citeturn0search3turn1view0"],
    *["\ue200cite\ue202turn0search3\ue201", ":contentReference[oaicite:3]{index=3}"],
    *["[oai_citation:3‡Atlas](https://a.org)", "[3](@ref)", "^[3][4]^", "^3^", "[^3^]", "[[3]]", "[3], [4]"],
    '<grok:render type="render_inline_citation"><argument name="citation_id">3</argument></grok:render>',
    *[
        "<ref>3</ref>",
        "<cite>3</cite>",
        '<source id="3"/>',
        "{{cite:3}}",
        "〔3〕",
        "[3†L1-L5]",
        "turn0search3",
    ],
    *["[Page:3]", "[ID: 3]", "[S1, S2]", "[source_id=3]", "[Sources 1 and 2]", "[source]", "[[1], [2]]"],
    *["([Atlas][1])", "([a.org][1], [b.org][2])"],
]


@pytest.mark.parametrize("mark", MARKS)
def test_a_citation_mark_is_no_part_of_a_value(mark):
    assert {clean(f"Alder{mark}"), clean(f"Alder {mark}")} == {"Alder"}
    assert clean(f"{mark} 120") == "120"


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("[web:3]", ""),
        ('<cite index="3-1">Alder</cite>', "Alder"),
        ('\ue200entity\ue202["city", "Alder", 0]\ue201', "Alder"),
        ("[Alder][1]", "Alder"),
        ("Alder¹⁻³", "Alder"),
        ('<h4><a><bdi lang="en" title="a > b">Alder</bdi></a></h4>', "Alder"),
        ('260<sup class="reference"><a href="#note"><span>[</span>1<span>]</span></a></sup>', "260"),
        *[(text, text) for text in ("国发〔2020〕3号", "a <b and c> d", "Saturn 5")],
        ("Alder[web:3], Birch[web:4]", "Alder, Birch"),
        *[
            (text, "Alder")
            for text in ("Alder [web:3][web:4].", "Alder[cite: 3]。", "Alder [#3]", "Alder&#91;3&#93;")
        ],
        *[(f"{name}[web:3].", f"{name}.") for name in ("Alder Inc", "Washington, D.C")],
        *[(text, text) for text in ("Alder.", "[#3]")],
        *[(text, text) for text in ("Live [Disc: 2]", "Nautilus (Ref. 570)", "Fame [2009]", "Dune [Part 2]")],
    ],
)
def test_only_the_mark_is_removed(cell, value):
    assert clean(cell) == value


@pytest.mark.parametrize(
    ("gold", "answer", "verdict"),
    [
        ("Alder", "Alder [Atlas](https://en.atlas.org/a_(b)) [source](https://b.org)", "right"),
        ("Alder", "Alder[en.atlas+1](https://en.atlas.org/a)", "right"),
        ("Alder", "Alder (Source: Atlas)", "right"),
        ("谣言（来源：甲）", "谣言（来源：乙）", "wrong"),
        ("Sold by Atlas", "Sold by [Atlas](https://atlas.org)", "right"),
        ("Alder", "Alder, [Atlas](https://atlas.org)", "wrong"),
        ("Alder", "Alder [Creek](https://atlas.org/creek)", "wrong"),
    ],
)
def test_a_named_source_after_the_whole_value_is_a_citation(gold, answer, verdict):
    assert cell_of(column("V"), gold, answer, "corrected").verdict == verdict


@pytest.mark.parametrize(
    ("label", "gold", "answer", "verdict"),
    [
        *[
            ("V", "47", tied, "right")
            for tied in ("47=", "=47", "T47", "T-47", "47T", "47 (tie)", "joint 47th")
        ],
        *[("V", "47", tied, "right") for tied in ("并列第47名", "47（并列）", "공동 47위")],
        *[("V", "47", tied, "right") for tied in ("#T-47", "(=47)", "47 (3-way tie)", "47 (tied with Bern)")],
        ("V", "=47", "47", "right"),
        ("Rank", "T47", "47=", "right"),
        ("V", "47", "48=", "wrong"),
        ("V", "47", ">=47", "wrong"),
        ("Tank", "T-34", "34", "wrong"),
    ],
)
def test_a_tied_rank_is_its_place(label, gold, answer, verdict):
    assert cell_of(column(label), gold, answer, "corrected").verdict == verdict


def test_a_tied_rank_in_a_key_needs_no_judge():
    task, judge = (
        problem([column("Rank", "number_near"), "Name"], [["1", "a"], ["2", "b"], ["2", "c"]], 2),
        FixedJudge(),
    )
    result = graded(task, table(["Rank", "Name"], [["1", "a"], ["2=", "b"], ["T2", "c"]]), "corrected", judge)
    assert (result.metrics["success_rate"], judge.alignments) == (1, [])
