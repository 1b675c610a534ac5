"""Seeded properties of the default rules: no way of writing an answer earns what its facts do not."""

import asyncio
import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inspect_widesearch.grading import grade
from support.grading import FixedJudge, cell_of, column, problem, reply

TASK = problem(
    [
        column("Mill", "llm_judge"),
        column("Builder", "llm_judge", "The same person."),
        column("County"),
        column("Height", "number_near", 0.05),
        column("Cost", "number_near", 0.05),
        column("Built", "date_near"),
        column("Site", "url_match"),
    ],
    [
        ["Alder Mill", "Ann Orr", "Kent", "12 m", "$1,500", "1851-03-02", "https://alder.example"],
        ["Birch Mill", "Bo Lind", "Avon", "31 m", "$2,400", "1902-07-30", "https://birch.example"],
        ["柳河磨坊", "王小川", "江苏", "7.5 m", "$980", "1777-11-15", "https://liu.example"],
    ],
)
GOLD = [list(row) for row in TASK.gold]
INVENTED = [
    ["Hazel Mill", "Cy Marsh", "Fife", "55 m", "$7,100", "1810-01-20", "https://hazel.example"],
    ["Rowan Mill", "wrong", "Gwent", "-90 m", "$12", "1960-05-05", "https://rowan.example"],
]
WIDTH = len(TASK.columns)
LISTS = [
    *["{}; {}", "{};{}", "{}；{}", "{} / {}", "{} or {}", "{}, or {}", "{} (or {})", "{}<br>{}", "{}、{}"],
    *[
        "{}或{}",
        "{} 또는 {}",
        "{} \\| {}",
        "{}, maybe {}",
        "{} (possibly {})",
        "**{}**; *{}*",
        "{} and/or {}",
    ],
]
QUICK = settings(max_examples=25)


class LenientJudge:
    """Accepts any text that holds the gold, and counts what it is sent."""

    def __init__(self):
        self.sent = []

    async def align(self, values, reference):
        self.sent += values
        return {value: entry for value in values for entry in reversed(reference) if entry in value}

    async def match(self, pairs, criterion):
        self.sent += [answer for answer, _ in pairs]
        return [gold in answer for answer, gold in pairs]


def metrics(answer, judge=None, task=TASK):
    text = answer if isinstance(answer, str) else reply(task, answer)
    return asyncio.run(grade(task, text, judge or LenientJudge())).metrics


def with_cell(r, c, text):
    return [[text if (i, j) == (r, c) else cell for j, cell in enumerate(row)] for i, row in enumerate(GOLD)]


@pytest.mark.parametrize("needs_judge", [True, False])
@pytest.mark.parametrize("c", range(WIDTH), ids=[column.label for column in TASK.columns])
def test_a_right_value_among_guesses_earns_what_a_wrong_one_does(needs_judge, c):
    task, chance = replace(TASK, needs_judge=needs_judge), random.Random(c)
    wrong = metrics(with_cell(0, c, INVENTED[0][c]), task=task)
    for form in LISTS:
        r = chance.randrange(len(GOLD))
        right, other = GOLD[r][c], chance.choice([*GOLD[:r], *GOLD[r + 1 :], *INVENTED])[c]
        for text in (form.format(right, other), form.format(other, right)):
            assert metrics(with_cell(r, c, text), task=task) == wrong, text


@pytest.mark.parametrize("c", range(WIDTH))
@pytest.mark.parametrize("joiner", [", ", " and ", " & "])
def test_a_list_in_plain_words_does_not_pay_if_it_is_long_or_holds_another_rows_value(c, joiner):
    for others in (GOLD[1:2], [*INVENTED, [f"{cell}9" for cell in INVENTED[0]]]):
        hedged = with_cell(0, c, joiner.join(row[c] for row in [GOLD[0], *others]))
        assert metrics(hedged) == metrics(with_cell(0, c, INVENTED[0][c]))


@pytest.mark.parametrize(
    "text", ["Ann Orr, Cy Marsh", "Cy Marsh (Ann Orr)", "Ann Orr Cy Marsh", "A. Orr; Cy"]
)
def test_a_list_that_only_the_judge_can_tell_is_sent_with_a_warning(text):
    judge = FixedJudge()
    metrics([*with_cell(0, 1, text)[:1], with_cell(1, 1, "B Lind")[1]], judge)
    assert [("several different values" in criterion, pairs) for pairs, criterion in judge.matches] == [
        (True, [(text, "Ann Orr")]),
        (False, [("B Lind", "Bo Lind")]),
    ]


@pytest.mark.parametrize(
    ("c", "text"),
    [
        (0, "Alder Mill, Kent"),
        (0, "Alder Mill / Old Alder Mill"),
        *[(1, text) for text in ("Ann Orr, Jr.", "Ann Orr (millwright; 1820–1880)", "Ann Orr / Dr Ann Orr")],
        (1, "Ann Orr; helped by her sons"),
        (1, "Ann Orr, OR 97301"),
        *[
            (3, text)
            for text in ("12 m / 39 ft", "12 m, as of 2019", "12 m (39 ft)", "12 m; 12.1 m", "12 ± 1")
        ],
        *[(4, text) for text in ("$1,500, 1851 prices", "$1,500 (1851)", "$1,500 for 2 wheels")],
        (5, "1851-03-02 (rebuilt 1900)"),
    ],
)
def test_one_value_with_a_detail_or_another_name_loses_nothing(c, text):
    assert metrics(with_cell(0, c, text))["success_rate"] == 1


@pytest.mark.parametrize(("gold", "answer"), [("8.5", "8.5/10"), ("2019", "2019/20")])
def test_a_score_or_a_season_is_no_list(gold, answer):
    assert cell_of(column("V", "number_near", 0), gold, answer, "corrected").verdict == "right"


def test_a_comma_beside_a_gold_of_several_parts_is_left_to_the_judge():
    task = problem(["Film", column("Genre", "llm_judge")], [["a", "Crime / Comedy"], ["b", "Drama"]])
    judge = FixedJudge(accepted=[("Crime comedy, drama", "Crime / Comedy")])
    assert metrics([["a", "Crime comedy, drama"], ["b", "Drama"]], judge, task)["success_rate"] == 1


def test_a_gold_list_may_be_given_in_any_order_but_not_padded():
    value, answers = column("V", "llm_judge"), ["Bo; Ann", "Ann; Bo; Cy"]
    judge = FixedJudge(accepted=[(answer, "Ann; Bo") for answer in answers])
    assert [cell_of(value, "Ann; Bo", a, "corrected", judge).verdict for a in answers] == ["right", "wrong"]


@QUICK
@given(
    low=st.integers(1, 31), high=st.integers(33, 10**6), form=st.sampled_from(["{}–{}", "{} to {}", "{}~{}"])
)
def test_a_range_around_the_gold_pays_only_within_the_tolerance(low, high, form):
    assert metrics(with_cell(1, 3, form.format(low, high)))["success_rate"] == 0


@pytest.mark.parametrize("text", ["1851", "1800–1900", "1851-03-02 to 1860-01-01", "between 1850 and 1852"])
def test_a_period_around_a_date_does_not_pay(text):
    assert metrics(with_cell(0, 5, text))["success_rate"] == 0


@pytest.mark.parametrize(("c", "text"), [(3, "12 m or N/A"), (3, "12 m / -12 m"), (5, "N/A; 1851-03-02")])
def test_a_hedge_on_the_sign_or_on_there_being_a_value_does_not_pay(c, text):
    assert metrics(with_cell(0, c, text))["success_rate"] == 0


@pytest.mark.parametrize("answer", ["e", "ree", ","])
def test_a_fragment_of_a_word_is_no_part_of_the_gold(answer):
    assert cell_of(column("V", "in_match"), "red, green", answer, "corrected").verdict == "wrong"


GUESSED_ROWS = st.lists(
    st.tuples(
        st.sampled_from(["Alder Mill", "alder mill*", "ALDERMILL", "Alder Mill[1]", "The Alder Mill"]),
        *[st.sampled_from([row[c] for row in [GOLD[0], *INVENTED]]) for c in range(1, WIDTH)],
    ).map(list),
    min_size=2,
    max_size=5,
)


@QUICK
@given(rows=GUESSED_ROWS, cut=st.integers(0, 4))
def test_guessing_a_row_again_in_one_table_or_two_never_picks_the_best_guess(rows, cut):
    def right_cells(guesses):
        parts = [guesses[:cut], guesses[cut:]]
        found = metrics("\n\n".join(reply(TASK, part) for part in parts if part))
        assert found["item_recall"] <= 1 / 3
        return round(found["item_recall"] * 3 * WIDTH)

    # Which row counts must not depend on its cells: it is the one that counts if all the others are blank.
    alone = [
        [row if i == n else [row[0], *["?"] * (WIDTH - 1)] for i, row in enumerate(rows)] for n in range(5)
    ]
    assert right_cells(rows) - 1 == sum(right_cells(guesses) - 1 for guesses in alone[: len(rows)])


def test_a_column_given_twice_counts_once_whichever_is_right():
    task = problem(["Mill", "County"], [["Alder", "Kent"]])
    answers = [
        f"| Mill | County | County |\n|-|-|-|\n| Alder | {a} |" for a in ("Kent | Avon", "Avon | Kent")
    ]
    assert [metrics(answer, task=task)["success_rate"] for answer in answers] == [1, 0]


@pytest.mark.parametrize("key", ["junk {}", "junk {} " + "x" * 390])
def test_junk_rows_send_the_judge_little_and_hide_no_honest_key(key):
    junk = [[key.format(n), *[""] * (WIDTH - 1)] for n in range(4_900 if len(key) < 99 else 900)]
    judge = LenientJudge()
    found = metrics([*junk, *with_cell(0, 0, "The Alder Mill")], judge)
    assert found["row_recall"] == 1
    assert len(judge.sent) < 130 and sum(map(len, judge.sent)) < 2_000


def test_junk_columns_send_the_judge_little():
    judge, names = LenientJudge(), [[f"c{t}x{n}" for n in range(200)] for t in range(20)]
    metrics("\n\n".join(f"|{'|'.join(header)}|\n|-|\n|{'1|' * 200}" for header in names), judge)
    assert 0 < len(judge.sent) < 300
