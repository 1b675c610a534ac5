"""The standard set: its shapes, its wording, and what a task depends on."""

import re
from collections import Counter
from dataclasses import replace
from statistics import median

import pytest

from inspect_widesearch.catalog.synthetic_wide_search import ALL_TIERS
from inspect_widesearch.synthetic import TIERS, World, world_named
from inspect_widesearch.synthetic.subjects import SUBJECTS, subject_in
from inspect_widesearch.synthetic.words import LANGUAGES, read_data, words_in


@pytest.fixture(scope="module")
def problems():
    return world_named("synthetic:0").problems


def test_the_standard_set_has_every_language_and_a_third_of_it_is_expert(problems):
    assert len({problem.question for problem in problems}) == 216
    tiers = Counter(problem.labels["tier"] for problem in problems)
    assert tiers == {"easy": 36, "medium": 36, "hard": 72, "expert": 72}
    assert Counter(problem.language for problem in problems) == dict.fromkeys(LANGUAGES, 72)
    assert len({(problem.language, problem.labels["tier"]) for problem in problems[:12]}) == 12
    assert (*TIERS, "custom") == ALL_TIERS


@pytest.mark.parametrize(
    ("tier", "rows"), [("starter", 4), ("easy", 10), ("medium", 25), ("hard", 40), ("expert", 40)]
)
def test_each_tier_has_its_median_of_rows(problems, tier, rows):
    every = problems + world_named("synthetic:0:starter").problems
    sizes = [len(problem.gold) for problem in every if problem.labels["tier"] == tier]
    assert median(sizes) == pytest.approx(rows, rel=0.1)
    assert (max(sizes) >= 150) == (tier == "hard")


def test_every_row_has_its_own_key_and_every_question_its_header_and_a_budget(problems):
    for problem in problems:
        assert len({row[0] for row in problem.gold}) == len(problem.gold)
        assert " | ".join(column.label for column in problem.columns) in problem.question
        assert not re.search(r"[{}\[\]]|a\(n\)|\([는가를와으]\)", problem.question)
        assert problem.max_calls >= 15


def test_from_hard_up_a_question_names_no_source():
    for task, problem in zip_tasks(world_named("synthetic:0")):
        assert (task.register_name in problem.question) == (problem.labels["tier"] in ("easy", "medium"))


def test_half_of_an_expert_tasks_rows_are_in_no_list():
    for task, problem in zip_tasks(world_named("synthetic:0")):
        if problem.labels["tier"] == "expert":
            listed = task.history.listed_in.keys() & task.members
            assert len(listed) == pytest.approx(len(task.members) / 2, abs=0.5)


def zip_tasks(world):
    return [(world.tasks[problem.id], problem) for problem in world.problems]


def test_a_task_is_the_same_whatever_else_its_world_has(problems, world):
    by_id = {problem.id: problem for problem in problems}
    alone = World(0, ((TIERS["hard"], 1),), ("ko",), ("ferries",))
    more = replace(alone, plan=((TIERS["hard"], 3),), subjects=("trails", "ferries"))
    assert alone.problems[0] in more.problems
    for problem in [*world.problems, *alone.problems]:
        assert problem == by_id[problem.id]


def test_no_name_stands_for_two_entities_of_one_web():
    names = Counter()
    for country, tasks in world_named("synthetic:0").countries.items():
        places = [*country.towns, *country.towns_in(list(country.towns))]
        names.update([country.name, country.domain, *(place.name for place in places)])
        for task in tasks:
            history = task.history
            later = {task.facts.at(asset, "name", history.today) for asset in history.assets}
            names.update({entity.name for entity in history.assets + history.owners} | later)
            names.update(history.spare_names)
    assert max(names.values()) == 1


def keys_of(table):
    nested = {
        (key, *inner) for key, value in table.items() if type(value) is dict for inner in keys_of(value)
    }
    return {(key,) for key in table if key != "unit"} | nested


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_and_subject_has_every_key(language):
    assert keys_of(read_data(f"{language}.toml")) == keys_of(read_data("en.toml"))
    for subject in SUBJECTS:
        assert keys_of(subject_in(language, subject).words) == keys_of(subject_in("en", "wind-farms").words)


@pytest.mark.parametrize(
    ("template", "word", "text"),
    [
        ("{v}은(는)", "등대", "등대는"),
        ("{v}은(는)", "양조장", "양조장은"),
        ("{v}이(가)", "12.5km", "12.5km가"),
        ("{v}이(가)", "개관일", "개관일이"),
        ("{v}을(를)", "매", "매를"),
        ("{v}과(와)", "여객선", "여객선과"),
        ("{v}(으)로", "화강암", "화강암으로"),
        ("{v}(으)로", "벽돌", "벽돌로"),
        ("‘{v}’(으)로", "가람 공방", "‘가람 공방’으로"),
    ],
)
def test_a_korean_particle_fits_the_word_before(template, word, text):
    assert words_in("ko").fill(template, v=word) == text


def test_the_english_article_fits_the_word_after():
    filled = [words_in("en").fill("a(n) {v}", v=word) for word in ("otter", "stag", "utility")]
    assert filled == ["an otter", "a stag", "a utility"]
