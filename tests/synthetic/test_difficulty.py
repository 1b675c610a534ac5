"""The settings of a difficulty, as users give them."""

import random
from dataclasses import fields

import pytest

from inspect_widesearch import load_problems, synthetic_wide_search, synthetic_wide_search_dataset
from inspect_widesearch.errors import InputError
from inspect_widesearch.synthetic import TIERS, Difficulty, World
from inspect_widesearch.synthetic.question import problem_of
from inspect_widesearch.synthetic.subjects import SUBJECTS
from inspect_widesearch.synthetic.words import LANGUAGES
from support.shared import ROOT
from support.synthetic import item_f1, walk


@pytest.mark.parametrize(
    "difficulty",
    ["easy,rows=6,hits=5", ["easy", "hits=5", "rows=6"], {"tier": "easy", "rows": 6, "hits": 5}],
)
def test_the_settings_are_in_the_signature_however_they_are_written(difficulty):
    sample = synthetic_wide_search(seed=3, difficulty=difficulty).dataset[0]
    assert sample.metadata["web"] == "synthetic:3:easy,rows=6,hits=5 v2"
    assert sample.metadata["tier"] == "custom"
    assert sample.id in load_problems("synthetic:3:easy,rows=6,hits=5")
    assert sample.id not in load_problems("synthetic:3:easy,rows=7,hits=5")


def test_the_starter_tier_needs_no_other_option():
    dataset = synthetic_wide_search_dataset(tier="starter", language="ko")
    assert (len(dataset), dataset.location) == (12, "synthetic:0:starter")
    assert len(load_problems("synthetic:0:starter,tasks=10")) == 360


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("synthetic:-1", "names no seed"),
        ("synthetic:0:impossible", "no tier 'impossible'"),
        ("synthetic:0:hard,row=5", "no setting 'row'"),
        ("synthetic:0:hard,rows", "not a setting with its value"),
        ("synthetic:0:hard,rows=4.5", "rows must be a whole number from 3 to 200"),
        ("synthetic:0:hard,noise=.nan", "noise must be a number"),
        ("synthetic:0:hard,register=1", "true or false"),
        ("synthetic:0:hard,columns=2", "need at least 4 columns"),
        ("synthetic:0:easy,unlisted=0.5", "A register lists every row"),
        ("synthetic:0:hard,hits=3", "cannot be found within the budget"),
        ("synthetic:0:hard,tasks=0", "at least 1"),
        ("synthetic:0:expert,tasks=1000000", "too large"),
    ],
)
def test_settings_that_cannot_be_met_are_refused(name, message):
    with pytest.raises(InputError, match=message):
        load_problems(name)


def random_difficulty(rng):
    """Return a small difficulty whose other settings are often at the ends of their ranges."""
    while True:
        settings = {"register": rng.random() < 0.5, "clutter": rng.random() < 0.5}
        for setting in fields(Difficulty):
            if "range" in setting.metadata:
                settings[setting.name] = rng.choice([*setting.metadata["range"], setting.default])
        settings |= {"rows": rng.randint(3, 9), "columns": rng.randint(1, 7), "budget": 1}
        settings |= {"noise": rng.choice([0, 3]), "hops": rng.randint(0, 2), "large": 0}
        if settings["register"]:
            settings |= {"noise": 0, "unlisted": 0, "outsiders": 0}
        settings["hits"] = rng.choice([3, 10, 20])
        try:
            return Difficulty(**settings)
        except InputError:
            continue


@pytest.mark.anyio
async def test_any_settings_that_are_accepted_give_a_task_that_can_be_solved_within_its_budget():
    rng = random.Random(0)
    for seed in range(20):
        difficulty = random_difficulty(rng)
        world = World(seed, ((difficulty, 1),), (rng.choice(LANGUAGES),), (rng.choice(SUBJECTS),))
        (task,) = world.tasks.values()
        trial = await walk(world, task)
        assert await item_f1(problem_of(task), trial.answer) == 1, difficulty.name
        assert trial.calls <= task.max_calls, difficulty.name


def test_the_manual_gives_each_setting_of_each_tier():
    manual = (ROOT / "docs/reference/synthetic.md").read_text("utf-8")
    for setting in fields(Difficulty):
        values = (str(getattr(tier, setting.name)).lower().removesuffix(".0") for tier in TIERS.values())
        assert f"| `{setting.name}` | {' | '.join(values)} |" in manual
