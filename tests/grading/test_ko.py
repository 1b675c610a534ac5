"""Ko-WideSearch's metrics, comparator and second pass."""

import json
import random

import pytest

from inspect_widesearch.grading import RULES
from inspect_widesearch.grading.ko import CELL_RULES
from inspect_widesearch.grading.ko.keys import alike_keys, key_likeness
from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.pipeline.gold import read_gold
from support.grading import FixedJudge, cell_of, column, fenced, graded, problem, reply


def typed(label, format, criterion=None):
    return column(label, "exact_match", criterion, format)


CLUBS = problem(
    [typed("구단", "name"), typed("연고지", "location"), typed("좌석", "int")],
    [
        ["한빛 타이탄스", "부산광역시", "12000"],
        ["누리 호크스", "강원특별자치도", "/"],
        ["가람 웨일스", "목포", "8000"],
    ],
)


def metrics(task, rows, judge=None):
    return graded(task, reply(task, rows), "ko", judge).metrics


def test_the_authors_worked_case():
    names = ["가온", "나래", "다솜", "라온", "마루", "바다", "사랑", "아라"]
    task = problem(
        [typed("이름", "name"), typed("고향", "location"), typed("키", "int")],
        [[n, "춘천", "170"] for n in names],
    )
    rows = [[names[0], "춘천", ""], [names[1], "", "120"], *[[name, "", ""] for name in names[2:]]]
    found = metrics(task, rows)
    assert (found["membership_f1"], round(found["column_f1"], 3), found["row_f1"]) == (1, 0.111, 0)


def test_membership_and_cells_are_measured_apart():
    found = metrics(
        CLUBS,
        [
            ["한빛 타이탄스", "부산", "1.2만"],
            ["가람 웨일스", "여수", ""],
            ["없는 구단", "", ""],
            ["다른 팀", "", ""],
        ],
    )
    assert found == pytest.approx(
        {
            "success_rate": 0,
            "row_precision": 1 / 4,
            "row_recall": 1 / 3,
            "row_f1": 2 / 7,
            "column_f1": 4 / 7,
            "membership_precision": 2 / 4,
            "membership_recall": 2 / 3,
            "membership_f1": 4 / 7,
            "parse_rate": 1,
        }
    )


@pytest.mark.parametrize("given", ["", "/", "999"])
def test_an_absent_gold_cell_is_in_no_count(given):
    rows = [[cell.replace("/", given) for cell in row] for row in CLUBS.gold]
    assert set(metrics(CLUBS, rows).values()) == {1}


@pytest.mark.parametrize(
    ("answer", "verdict"), [("", "blank"), ("-", "wrong"), ("N/A", "wrong"), ("/", "wrong")]
)
def test_only_an_empty_cell_is_unfilled(answer, verdict):
    assert cell_of(typed("값", "name"), "목포", answer, "ko").verdict == verdict


def test_without_a_table_every_metric_is_zero():
    rules = RULES["ko"]
    assert graded(CLUBS, "찾지 못했습니다.", "ko").metrics == dict.fromkeys(rules.metrics, 0)
    assert graded(CLUBS, "", "ko", FixedJudge()).metrics == dict.fromkeys(
        rules.metrics + rules.judged_metrics, 0
    )


def test_a_table_with_no_right_row_still_parses():
    found = metrics(CLUBS, [["없는 구단", "", ""]])
    assert found == dict.fromkeys(found, 0) | {"parse_rate": 1}


def test_a_set_with_nothing_to_fill_can_score_in_full():
    task = problem([typed("이름", "name")], [["가온"], ["나래"]])
    assert set(metrics(task, task.gold).values()) == {1}


def test_json_items_carry_the_second_key_in_their_attrs():
    task = problem(
        [typed("대회", "name"), typed("연도", "int"), typed("우승", "name")],
        [["봄컵", "2001", "가온"], ["봄컵", "2002", "나래"]],
        keys=2,
    )
    items = [
        {"name": cup, "attrs": {"연도": int(year), "우승": winner}} for cup, year, winner in task.gold[::-1]
    ]
    assert graded(task, fenced(json.dumps({"items": items}), "json"), "ko").metrics["success_rate"] == 1


@pytest.mark.parametrize(
    ("format", "gold", "answer", "right"),
    [
        ("date:YYYY-MM-DD", "2018-07-09", "2018년 7월", True),
        ("date:YYYY-MM-DD", "2018-07-09", "2018.07.09 (월)", True),
        ("date:YYYY", "2018", "July 9, 2018", True),
        ("date:YYYY", "918년", "918", True),
        ("date:YYYY", "108년", "기원전 108년", False),
        ("date:YYYY-MM-DD", "2018-07-09", "2018년 8월", False),
        ("date:YYYY-MM-DD", "2018-07-09", "2018-07-10", False),
        ("date:YYYY-MM-DD", "2018-07-09", "2018-07-39", False),
        ("date:YYYY", "2018", "2018 또는 2019", False),
        ("date:YYYY", "2018~2020", "2018년 ~ 2020년", True),
        ("date:YYYY", "미정", "미 정", True),
        ("date:YYYY", "미정", "취소", False),
        ("int", "1988", "1988년 9월 17일", True),
        ("int", "1,988", "1988명", True),
        ("int", "1988", "1989", False),
        ("int", "1899", "1900", True),
        ("float:1", "1988.0", "1989", True),
        ("int", "1000", "1,050석", True),
        ("int", "1000", "1,051석", False),
        ("int", "35000 (2020년)", "약 3만 5천 명", True),
        ("float:2", "-3.25", "−3.25℃", True),
        ("float:2", "-3.25", "3.25", False),
        ("int", "비공개", "없음", False),
        ("url", "https://www.example.org/팀/1/", "example.org/%ED%8C%80/1?ref=x", True),
        ("url", "https://example.org/1", "[링크](https://example.org/1)", True),
        ("url", "https://example.org/1", "https://example.org/2", False),
        ("url", "https://example.org/1", "https://example.org", False),
        ("location", "제주특별자치도", "제주도", True),
        ("location", "세종특별자치시", "세종", True),
        ("location", "경기도 수원", "경기 수원", True),
        ("location", "경기도 수원", "경기도수원", True),
        ("location", "대구광역시 중구", "대구중구", True),
        ("location", "수원시", "수원", False),
        ("location", "독도", "독", False),
        ("location", "경상북도", "경상남도", False),
        ("name", "Jean-Luc O'Neil", "jean luc oneil", True),
        ("name", "한빛고등학교", "한빛고", True),
        ("name", "한빛여자고등학교", "한빛여", False),
        ("name", "Kim Ga On", "Ga On Kim Jr", True),
        ("name", "red fox den", "red fox hill", False),
        ("name", "한빛타워", "한빛타워 2", False),
        ("name", "Model 1.5", "Model 15", False),
        ("name", "Zone -500", "Zone 500", False),
        ("name", "C++", "C", False),
        ("name", "?", "!", False),
        ("enum:국립|사립", "국립", "**국 립**.", True),
        ("enum:국립|사립", "국립대학", "국립대학교", False),
        ("enum:B|B-", "B-", "B−", True),
        ("enum:B|B-", "B-", "B", False),
        ("text", "4.5등급", "45등급", False),
        ("text", "경기도", "경기", False),
    ],
)
def test_each_type_has_its_own_test(format, gold, answer, right):
    assert (cell_of(typed("값", format), gold, answer, "ko").verdict == "right") == right


def test_a_columns_criterion_replaces_the_default_tolerance():
    verdicts = [
        cell_of(typed("값", "int", c), "100", "104", "ko").verdict for c in (0, 0.01, None, "guidance")
    ]
    assert verdicts == ["wrong", "wrong", "right", "right"]


def test_a_type_comes_from_the_format_and_else_from_the_metric():
    columns = [
        "a",
        column("b", "number_near", format="enum:1|2"),
        column("c", "number_near"),
        column("d", "date_near"),
    ]
    columns += [column("e", "url_match", format="unheard-of"), "f", column("g", "number_near")]
    task = problem(
        columns, [["x", "1", "5", "2020", "example.org", "y", "1999"], ["z", "2", "1999", "/", "/", "/", "/"]]
    )
    assert graded(task, "", "ko").types == ["name", "enum", "number", "date", "url", "text", "date"]


def keys(task, rows):
    return {row[0].answer: row[0].gold for row in graded(task, reply(task, rows), "ko").matched}


def test_equal_keys_match_before_similar_ones_and_each_gold_row_once():
    task = problem([typed("학교", "name")], [["한빛대학교"], ["한빛대학교 병원"]])
    assert keys(task, [["한빛대"], ["한빛대학교"]]) == {"한빛대학교": "한빛대학교"}
    assert keys(task, [["한빛대학교병"], ["한빛대학"]]) == {
        "한빛대학": "한빛대학교",
        "한빛대학교병": "한빛대학교 병원",
    }


def test_a_number_key_has_no_tolerance():
    task = problem([typed("번호", "int")], [["100"], ["200"]])
    assert keys(task, [["101"], ["200번"]]) == {"200번": "200"}


def test_a_coarse_date_key_meets_the_row_whose_cells_fit():
    task = problem(
        [typed("날짜", "date:YYYY-MM-DD"), typed("곳", "name")],
        [["2020-03-01", "목포"], ["2020-09-01", "여수"]],
    )
    assert metrics(task, [["2020", "여수"], ["2020", "목포"]])["success_rate"] == 1


def test_a_second_guess_at_a_similar_key_earns_nothing():
    found = metrics(CLUBS, [["가람 웨일", "여수", "8000"], ["가람 웨일", "목포", "8000"]])
    assert (found["membership_precision"], found["row_f1"]) == (0.5, 0)


GUESTS = problem(
    [
        typed("이름", "name"),
        typed("출생지", "location"),
        typed("자녀", "enum:있음|없음"),
        typed("나이", "int"),
    ],
    [["가온", "Chuncheon, Korea", "있음", "40"], ["나래", "서울, 대한민국", "없음", "30"]],
)
LOOSE = [["가온", "Gangwon Chuncheon", "자녀 3명", "40"], ["나래", "서울", "없음", "30"]]
SAME = [("Gangwon Chuncheon", "Chuncheon, Korea"), ("서울", "서울, 대한민국"), ("자녀 3명", "있음")]


def test_the_second_pass_credits_another_granularity_and_leaves_the_strict_figures():
    strict = metrics(GUESTS, LOOSE)
    assert (strict["row_f1"], strict["column_f1"]) == (0, 0.5)
    judged = {"judged_column_f1": 1, "judged_row_f1": 1, "rescued_share": 1}
    assert metrics(GUESTS, LOOSE, FixedJudge(accepted=SAME)) == strict | judged


def test_the_second_pass_sees_only_filled_soft_cells_that_are_wrong():
    judge = FixedJudge({"Gaon": "가온"})
    graded(GUESTS, reply(GUESTS, [["Gaon", "x", "y", "1"], ["나래", "**부산**", "", "99"]]), "ko", judge)
    ((pairs, criterion),) = judge.matches
    assert (pairs, judge.alignments) == ([("부산", "서울, 대한민국")], [])
    assert "출생지" in criterion


class Classifier(FixedJudge):
    async def classify(self, pairs, column):
        return ["wrong_region" if column == "출생지" else "category_mismatch" for _ in pairs]


@pytest.mark.parametrize(
    ("judge", "classes"),
    [(Classifier, ["category_mismatch", "wrong_region"]), (FixedJudge, ["unclassified"] * 2)],
)
def test_what_stays_wrong_is_classed_by_a_judge_that_can(judge, classes):
    result = graded(GUESTS, reply(GUESTS, LOOSE), "ko", judge(accepted=SAME[:1]))
    again = [cell for row in result.matched for cell in row if cell.second_pass]
    assert [cell.second_pass for cell in again] == ["rescued", *classes]
    assert {cell.verdict for cell in again} == {"wrong"}
    assert result.metrics["rescued_share"] == 1 / 3


@pytest.mark.parametrize(
    ("gold", "answer", "verdict"),
    [("true", "예", "right"), ("true", "O", "right"), ("false", "×", "right"), ("false", "있음", "wrong")],
)
def test_a_boolean_is_right_in_any_usual_wording(gold, answer, verdict):
    assert cell_of(column("V"), gold, answer, "ko").verdict == verdict


KEY_PARTS = {
    "name": ["서울", "특별시", "경기도", " ", " ", " ", "ab", "abc", "c", "d", "1", "-"],
    "int": ["1", "5", "0", ".", "만", "~", " (", ")", "%", "x"],
    "date": ["2020", "2021", "년 ", "3월 ", "1일", "-03", "-01", " ~ ", "x"],
    "url": ["https://", "www.", "a.org", "b.org", "/", "x", " "],
    "enum": ["true", "예", "a", "A", " ", "-", "."],
}


@pytest.mark.parametrize("format", KEY_PARTS)
def test_the_index_of_keys_finds_what_comparing_every_pair_finds(format):
    pick = random.Random(0)
    texts = sorted(
        {clean("".join(pick.choices(KEY_PARTS[format], k=pick.randint(1, 7)))) for _ in range(120)}
    )
    (field,) = read_gold(problem([column("Key", format=format)], [["7"]]), CELL_RULES).fields
    alike = alike_keys([field], [[text] for text in texts])
    every = [
        {g: s for g, gold in enumerate(texts) if (s := key_likeness(text, gold, field))} for text in texts
    ]
    assert sum(map(len, every)) > 1.2 * len(texts)
    assert [alike([text]) for text in texts] == every
