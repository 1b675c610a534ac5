import json
import re
from collections import Counter

import pytest

from inspect_widesearch import Episode, InputError, load_problems, open_web, training_tasks
from inspect_widesearch.synthetic import TIERS, world_named
from inspect_widesearch.synthetic.words import LANGUAGES, SECTIONS_OF_WORDINGS, words_in
from support.synthetic import all_pages


def test_rows_are_as_many_as_asked_and_more_only_add_to_them():
    rows = training_tasks(5000)
    assert len({row["task"] for row in rows}) == 5000
    assert json.loads(json.dumps(rows[:7])) == training_tasks(7)
    assert not {row["task"] for row in rows} & {row["task"] for row in training_tasks(50, seed=1)}


def test_a_rows_labels_are_those_of_its_task():
    for row in training_tasks(6, tier=["starter", "easy,rows=5"], split="test"):
        labels = Episode(row["task"]).problem.labels
        assert row == {"task": row["task"], "split": "test", **labels}


def test_a_mix_has_its_shares_in_every_language():
    rows = training_tasks(24, tier={"starter": 3, "hard": 1, "easy": 0}, language=["ko", "en"])
    assert Counter((row["tier"], row["language"]) for row in rows) == {
        ("starter", "en"): 9,
        ("starter", "ko"): 9,
        ("hard", "en"): 3,
        ("hard", "ko"): 3,
    }


@pytest.mark.parametrize("tier", ["starter,rows=20", {"rows": 20}, {"tier": "starter", "rows": 20}])
def test_a_tier_may_be_a_configuration(tier):
    (row,) = training_tasks(1, tier=tier)
    assert 15 <= len(Episode(row["task"]).problem.gold) <= 25
    assert training_tasks(2, tier=TIERS["easy"]) == training_tasks(2, tier="easy")


def test_the_splits_share_no_subject():
    train, test = (
        {row["category"] for row in training_tasks(200, split=split)} for split in ("train", "test")
    )
    assert (len(train), len(test), train & test) == (8, 4, set())


def test_the_splits_pages_share_no_subject_layout_path_or_title():
    def traits(split):
        found = set()
        for row in training_tasks(12, split=split, language="en"):
            world = world_named(row["task"])
            found |= set(world.subjects)
            for page in all_pages(world):
                note = re.sub(
                    r"(?<=All ).*?(?= on the)|(?<=list of ).*?(?= is)|\w+ \w+,? \d{4}", "", page.blocks[0]
                )
                found |= {page.site.layout, page.site.path, note}
        return found

    assert not traits("train") & traits("test")


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_splits_share_a_wording_only_where_there_is_no_other(language):
    train, test = words_in(language, "train").data, words_in(language, "test").data
    for section in SECTIONS_OF_WORDINGS:
        for key, wordings in test[section].items():
            if isinstance(wordings, list) and set(wordings) & set(train[section][key]):
                assert len(wordings) == len(train[section][key]) == 1
                assert section != "question" and not key.startswith(("register_", "survey_", "file_"))


def test_no_task_of_the_standard_seed_is_in_a_split():
    standard = {problem.gold for problem in load_problems("synthetic:0:starter").values()}
    rows = training_tasks(36) + training_tasks(36, split="test")
    assert len({Episode(row["task"]).problem.gold for row in rows} - standard) == 72


@pytest.mark.anyio
async def test_a_rows_task_is_a_name_for_load_problems_and_open_web():
    (row,) = training_tasks(1)
    episode = Episode(row["task"])
    assert list(load_problems(row["task"]).values()) == [episode.problem]
    async with open_web(row["task"], max_calls=episode.calls_left) as web:
        assert await web.search("register") == episode.call("web_search", {"query": "register"})
    async with open_web("synthetic:0:starter,split=test") as web:
        with pytest.raises(InputError, match="has a web of its own"):
            await web.search("register")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"count": "5"}, "count must be a whole number"),
        ({"tier": "Easy"}, "There is no tier 'Easy'"),
        ({"tier": {"easy": 1, "herd": 1}}, "There is no tier 'herd'"),
        ({"tier": {"easy": "1"}}, "The share of easy must be a number"),
        ({"tier": []}, "mixes nothing"),
        ({"tier": "hard,rows=200,large=0,noise=20"}, "too large"),
        ({"language": "english"}, "Choose from: en, zh, ko"),
        ({"split": "validation"}, "Choose `train` or `test`"),
        ({"seed": -1}, "seed must be a whole number"),
    ],
)
def test_a_bad_argument_is_refused_with_the_fix(arguments, message):
    with pytest.raises(InputError, match=message):
        training_tasks(**{"count": 3} | arguments)
