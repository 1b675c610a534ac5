"""The standard set: its shapes, its wording, and that each question has one right table."""

import re
from collections import Counter
from statistics import mean, median

import pytest

from inspect_widesearch import load_problems
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading import grade
from inspect_widesearch.synthetic import sources, synthetic_problems
from inspect_widesearch.synthetic.facts import registers
from inspect_widesearch.synthetic.tasks import tasks_of
from inspect_widesearch.synthetic.words import words_in
from support.synthetic import as_table


@pytest.fixture(scope="module")
def problems():
    return synthetic_problems(0)


def test_the_standard_set_has_the_shapes_of_widesearch(problems):
    rows = [len(problem.gold) for problem in problems]
    assert len({problem.question for problem in problems}) == 216
    assert set(Counter((p.language, p.labels["tier"]) for p in problems).values()) == {24}
    assert len({problem.labels["category"] for problem in problems}) == 12
    assert 34 <= median(rows) <= 40
    assert 0.07 < mean(n < 12 for n in rows) < 0.13
    assert 0.07 < mean(n > 130 for n in rows) < 0.13
    assert {len(problem.columns) for problem in problems} == set(range(4, 10))
    assert 0.28 < mean(len(problem.key) > 1 for problem in problems) < 0.39
    metrics = {column.metric for problem in problems for column in problem.columns}
    assert metrics == {"exact_match", "number_near", "date_near", "url_match"}


def test_every_row_has_a_key_of_its_own_and_every_question_states_its_header(problems):
    for problem in problems:
        assert len({tuple(row[k] for k in problem.key_indexes) for row in problem.gold}) == len(problem.gold)
        assert " | ".join(column.label for column in problem.columns) in problem.question
        assert not re.search(r"[{}]|a\(n\)|\([는가를와으]\)|at at ", problem.question)


def test_the_things_that_a_question_names_lie_in_several_regions_among_near_misses():
    traps = Counter()
    for task in tasks_of(0).values():
        nearby = [thing for region in task.regions for thing in task.register.by_region[region]]
        names = Counter(thing.name for thing in task.register.things)
        assert len({thing.region for thing in task.members}) > 1
        assert len(task.members) < len(nearby)
        traps["removed"] += any(
            thing.removed and all(c.holds(thing.value(c.attribute)) for c in task.conditions)
            for thing in nearby
        )
        traps["renamed"] += any(thing.renamed for thing in task.members)
        traps["namesake"] += any(names[thing.name] > 1 for thing in task.members)
    assert min(traps.values()) > 100, traps


def test_a_hard_task_has_a_condition_that_only_prose_settles():
    for task in tasks_of(0).values():
        homes = {task.register.homes[condition.attribute] for condition in task.conditions}
        assert bool(homes & {"prose", "guide"}) == (task.tier == "hard")


@pytest.mark.parametrize(
    ("template", "word", "text"),
    [
        ("{v}은(는)", "등대", "등대는"),
        ("{v}은(는)", "양조장", "양조장은"),
        ("{v}은(는)", "가람 FC", "가람 FC는"),
        ("{v}이(가)", "개관일", "개관일이"),
        ("{v}을(를)", "매", "매를"),
        ("{v}과(와)", "여객선", "여객선과"),
        ("{v}(으)로", "화강암", "화강암으로"),
        ("{v}(으)로", "벽돌", "벽돌로"),
        ("{v}(으)로", "목재", "목재로"),
    ],
)
def test_a_korean_particle_fits_the_word_before(template, word, text):
    assert words_in("ko").fill(template, v=word) == text


def test_the_english_article_fits_the_word_after():
    filled = [words_in("en").fill("a(n) {v}", v=word) for word in ("otter", "stag", "utility")]
    assert filled == ["an otter", "a stag", "a utility"]


def test_no_korean_sentence_puts_a_particle_after_a_number_or_a_unit():
    for register in (register for register in registers(0) if register.words.language == "ko"):
        for attribute in register.subject.of_type("number", "date"):
            assert not re.search(r"\{v\}.?\(", attribute.says)


@pytest.mark.anyio
async def test_a_number_may_carry_its_unit_but_not_be_another_number(problems):
    problem = next(p for p in problems if any(column.label.endswith("(m)") for column in p.columns))
    at = next(n for n, column in enumerate(problem.columns) if column.label.endswith("(m)"))

    async def success(change):
        rows = [[change(cell) if n == at else cell for n, cell in enumerate(row)] for row in problem.gold]
        return (await grade(problem, as_table(problem, rows))).metrics["success_rate"]

    assert await success(lambda cell: f"{float(cell):,} m") == 1
    assert await success(lambda cell: str(float(cell) + 0.1)) == 0


def test_a_seed_or_an_id_that_is_none_is_refused():
    with pytest.raises(InputError, match="names no seed"):
        load_problems("synthetic:-1")
    with pytest.raises(InputError, match="not the id of a synthetic task"):
        sources("syn0_en_999")
