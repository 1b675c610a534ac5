"""Scales, units and dates, where the gold is exact and where its own scale may be in doubt."""

from dataclasses import replace

import pytest

from support.grading import cell_of, column, graded, problem, table

both_rules = pytest.mark.parametrize("rules", ["corrected", "ko"])


def exact_problem(columns, rows, keys=1):
    return replace(problem(columns, rows, keys), needs_judge=False)


def accepted(rules, label, gold, answers, metric="number_near", header=None):
    """The answers that are right for an exact gold cell."""
    task = exact_problem(
        ["Key", column(label, metric, 0.0)], [[f"row {n}", gold] for n in range(len(answers))]
    )
    written = table(["Key", header or label], [[f"row {n}", answer] for n, answer in enumerate(answers)])
    return [row[1].answer for row in graded(task, written, rules).matched if row[1].verdict == "right"]


@both_rules
@pytest.mark.parametrize(
    ("label", "gold", "answers"),
    [
        ("Height (m)", "44", "44;44.0;44 m;44m;44 metres;44 Meters;44米;44 미터;**44** m[1];44 (m);44-metre"),
        ("Height (m)", "44", "44 m (144 ft);44 m / 144 ft;about 44 m;~44;44 m tall;44 m above sea level"),
        (
            "Height (m)",
            "44",
            "44 in 2023;44 (2023);Height: 44;约44米;해발 44m;44（百科）;44 (converted from ft)",
        ),
        (
            "Visitors",
            "44000",
            "44,000;44 000;44K;44k;44 thousand;0.044 million;4.4万;4万4千;4만 4천 명;4.4e4",
        ),
        (
            "Visitors",
            "44000",
            "4.4×10^4;44 (thousands);44 (in thousands);44 (단위: 천);4.4（万人次）;44,000人次",
        ),
        (
            "Visitors",
            "44000",
            "44,000 visitors;44000 people;44000명;44000 여객;44000 (converted from thousands)",
        ),
        ("Visitors", "44000", "44000 - 2023;up to 44,000;44,000 per year;44 (thousands of visitors)"),
        (
            "Area (km²)",
            "4.4",
            "4.4 km²;4.4 km2;4.4㎢;4.4 sq km;4.4 sq. km;4.4 square kilometers;4.4平方千米;4,4",
        ),
        ("装机容量（兆瓦）", "4.4", "4.4兆瓦;4.4 MW;4.4MW;4.4 mw;4.4 megawatts;4.4메가와트"),
        (
            "Output (MWh)",
            "44000",
            "44000 MWh;44,000 MW·h;44K MWh;44000 megawatt-hours;4.4万兆瓦时;44000 MWh/year",
        ),
        ("生产（公里）", "4.4", "4.4公里;4.4千米;4.4 km;4.4 KM;4.4 kilometres"),
        ("생산량(톤)", "44", "44톤;44 t;44t;44 tonnes;44 tons;44 metric tons;44吨"),
        ("Batch size (litres)", "4400", "4400 L;4400l;4,400 liters;4400ℓ;4400升;4.4천 리터"),
        ("Teaching hours in 2023", "44", "44 hours;44 h;44h;44 hrs;44小时;44시간"),
        ("저장 일수", "44", "44일;44 days"),
        ("2023年停机小时数", "44", "44小时;44个小时"),
        ("Visitors", "44000", "44 in thousands;44 ('000);44000 (reported in thousands);“44000”;'44000'"),
        ("Share (%)", "4.4", "4.4;4.4%;4.4 percent"),
    ],
)
def test_the_right_number_is_right_in_any_notation(rules, label, gold, answers):
    assert accepted(rules, label, gold, answers.split(";")) == answers.split(";")


@both_rules
@pytest.mark.parametrize("label", ["Height (m)", "Visitors", "发射功率（千瓦）", "2023년 생산량(톤)"])
@pytest.mark.parametrize(
    "answers",
    [
        "44 million;44K;44k;44M;44B;44T;44 bn;44 thousand;44 hundred;44万;44千;44亿;44만;44천;44억",
        "44 lakh;44 crore;44 dozen;44兆;44b;44 (thousands);44 (万);44 (단위: 천);44 x 1000;44 (K)",
        "44%;4400%;44‰;44 percent;44 per cent;百分之44;44퍼센트;44 (%)",
        "44 ft;44ft;44 feet;44 ft.;44 in;44英尺;44피트;44 (ft);44 ft (13.4 m)",
        "44 miles;44 km;44千米;44 m²;44 m/s",
        "44 kg;44 lbs;44斤;44 MW;44 kWh;44千瓦时;44 hectares;44평;44 gallons;44 hours;44 years;44年",
        "44';44\";44 [ft];44, ft;44-million;44 in thousands;44 [thousands];44 (000s);44 (x1000);£44m",
        "$44;€44;USD 44;44 USD;44 dollars;44元;44원;₩44;人民币44",
        "44+;>44;≤ 44;over 44;at least 44;less than 44;44 or more;44 (or more);44 ± 5;not 44",
        "超过44;44以上;44多;44 이상;44여;44 미만",
        "44-50;40–44;44-40;44 to 50;44 or 44K;between 44 and 50;44.01;43.99",
    ],
)
def test_the_right_digits_with_another_meaning_are_wrong(rules, label, answers):
    assert accepted(rules, label, "44", answers.split(";")) == []


@both_rules
def test_a_unit_must_be_the_headers_own(rules):
    assert (
        accepted(rules, "Capacity (MW)", "4.4", ["4400 kW", "4.4 kW", "4.4 mW", "4.4 MWh", "4.4 people"])
        == []
    )
    assert accepted(rules, "Height (m)", "44", ["44t", "44 t", "44名"]) == []
    assert accepted(rules, "Teaching hours", "44", ["44 days", "44 min", "44m"]) == []
    assert accepted(rules, "Visitors", "44000", ["44", "44 m", "4.4"]) == []


@both_rules
@pytest.mark.parametrize(
    ("label", "header", "right"),
    [
        *[
            ("Visitors", f"Visitors ({note})", ["44", "44K"])
            for note in (
                "thousands",
                "K",
                "k",
                "'000",
                "000s",
                "×1,000",
                "千人次",
                "단위: 천",
                "천 명",
                "천회",
            )
        ],
        ("Visitors", "Visitors (1,000명)", ["44", "44K"]),
        ("Visitors", "Visitors [thousands]", ["44", "44K"]),
        ("Visitors", "Visitors (万)", ["4.4", "44K"]),
        ("Visitors", "Visitors (converted from thousands)", ["44000", "44K"]),
        ("Visitors", "Visitors (ft)", []),
        ("Visitors", "Visitors ($)", []),
        ("Visitors", "Visitors (%)", ["44K"]),
        ("Length (m)", "Length (metres)", ["44000", "44K"]),
        ("Length (m)", "Length", ["44000", "44K"]),
        ("Length (m)", "Length (ft)", []),
        ("Length (m)", "Length (thousand metres)", ["44", "44K"]),
    ],
)
def test_the_answers_header_says_what_its_numbers_mean(rules, label, header, right):
    assert accepted(rules, label, "44000", ["4.4", "44", "44000", "44K"], header=header) == right


def test_headers_that_differ_in_more_than_a_unit_are_different_columns():
    assert accepted("corrected", "Length (2023) (m)", "44", ["44"], header="Length (2022) (m)") == []


@both_rules
def test_the_right_day_is_right_in_any_notation(rules):
    answers = (
        "1987-03-05;1987/3/5;1987.03.05;1987. 3. 5.;19870305;5 March 1987;March 5th, 1987;5 Mar 1987;"
        "3/5/1987;5.3.1987;1987年3月5日;一九八七年三月五日;1987년 03월 05일;"
        "Thursday, March 5, 1987;since 1987-03-05;05-Mar-87;"
        "1987-03-05T00:00:00Z;1987-03-05 (38 years ago);1987-03-05[2];on the 5th of March, 1987;'87.3.5."
    )
    assert accepted(rules, "Opened", "1987-03-05", answers.split(";"), "date_near") == answers.split(";")


@both_rules
def test_another_day_a_coarser_date_and_a_span_are_wrong(rules):
    answers = (
        "1987-03-02;1987-02-28;1987-03-21;1988-03-01;1987-01-03;1987年3月2日;1987년 3월 2일;"
        "1987-03;March 1987;1987年3月;1987년 3월;1987;"
        "1-20 March 1987;March 1–20, 1987;1987年3月1日至20日;1987년 3월 1일~20일;1987-03-01 to 1987-03-20;"
        "1987-03-01 or 02;2 or 1 March 1987;1987-03-01 (or 1987-03-02);1 February or 1 March 1987;"
        "before 1987-03-01;after March 1, 1987;1987-03-01 or later;1987年3月1日之前;1987년 3월 1일 이후;"
        "1987-03-01 ± 20 days;2, 1 March 1987"
    )
    assert accepted(rules, "Opened", "1987-03-01", answers.split(";"), "date_near") == []


@both_rules
def test_a_year_in_the_key_must_be_that_year(rules):
    task = exact_problem(["Name", column("Year", "number_near", 0.0), "Town"], [["a", "2022", "b"]], keys=2)

    def matches(year):
        return bool(graded(task, table(["Name", "Year", "Town"], [["a", year, "b"]]), rules).matched)

    assert all(map(matches, ["2022", "2022年", "2022년", "FY2022", "2,022"]))
    assert not any(map(matches, ["2022 ft", "2022K", "$2022", "2022+", "2022-2023", "2023"]))


@both_rules
@pytest.mark.parametrize(
    ("label", "gold", "answer", "right"),
    [
        # The gold may have left its magnitude to the question.
        ("Budget", "3.25", "3.25 trillion", True),
        ("Budget (USD)", "3.25", "$3.25 trillion", True),
        ("Growth", "4.4", "4.4%", True),
        ("Budget", "31.1亿元", "31.1", True),
        ("Viewers (m)", "44", "44 million", True),
        ("Height (m)", "44", "44 million", False),
        ("Mass (t)", "44", "44 trillion", False),
        ("Drop (m)", "44", "44 million m", False),
        ("Budget", "$44m", "44 million", True),
        # A physical unit leaves no doubt.
        ("Capacity (MW)", "302", "302 million", False),
        ("面积（平方公里）", "302", "302万", False),
        ("Area", "7,991 ha", "7,991K", False),
        ("Height (m)", "44", "44%", False),
        ("Capacity (MW)", "3020", "3.02 thousand MW", True),
        # Another unit of the same dimension is another value.
        ("Height (m)", "44", "44 ft", False),
        ("Area", "7,991 ha", "7,991 acres", False),
        ("Price (USD)", "699", "€699", False),
        ("Area", "7,991 ha", "7991公顷", True),
        ("Price (Pounds)", "25", "£25", True),
        ("Rate", "1191 HKD", "$1,191", True),
        ("Rate", "1191港元", "1191元", True),
        ("Length (m)", "102", "102 min", True),
        ("Height", "44", "44 ft", True),
        ("Height (m)", "44", "44+", True),
    ],
)
def test_collected_gold_is_lenient_only_where_it_leaves_a_doubt(rules, label, gold, answer, right):
    assert (cell_of(column(label, "number_near", 0.05), gold, answer, rules).verdict == "right") == right
