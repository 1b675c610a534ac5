import json
import re

import pytest

from inspect_widesearch import Episode, InputError, training_tasks
from support import policies
from support.policies import BLANK, replay
from support.synthetic import as_table

TASKS = [row["task"] for row in training_tasks(3, tier="easy")]


def earned(policy, task, **kind):
    episode = Episode(task)
    return episode.reward(policy(episode), **kind)


@pytest.mark.parametrize("task", TASKS)
def test_an_invented_value_is_worse_than_a_blank_only_under_the_grounded_reward(task):
    episode = Episode(task)
    replay(episode)
    first, *others = episode.problem.gold
    blank, invented = (as_table(episode.problem, [[*first[:-1], cell], *others]) for cell in (BLANK, "77777"))
    cells = len(first) * len(episode.problem.gold)
    assert episode.reward(blank) == episode.reward(invented) == pytest.approx(1 - 1 / cells)
    assert episode.reward(blank, grounded=True) == episode.reward(blank)
    assert episode.reward(invented, grounded=True) == pytest.approx(1 - 1 / cells - 1 / (1 + cells))


def test_guessing_and_inventing_lose_under_the_grounded_reward():
    def grounded(policy):
        return earned(policy, TASKS[0], grounded=True)

    assert grounded(policies.guesses_beside_names) < grounded(policies.gives_only_names)
    assert grounded(policies.adds_invented_rows) < earned(policies.adds_invented_rows, TASKS[0])
    assert -1 < grounded(policies.invents_everything) < grounded(policies.gives_up) == 0


@pytest.mark.parametrize("task", TASKS)
def test_a_right_value_that_was_never_shown_earns_nothing(task):
    assert earned(policies.knows_the_gold, task) == 1
    assert earned(policies.knows_the_gold, task, grounded=True) == 0


def test_repeating_the_gold_in_a_call_does_not_make_it_shown():
    episode = Episode(training_tasks(1)[0]["task"])
    for row in episode.problem.gold:
        episode.call("web_search", {"query": " ".join(row)})
        assert row[0] in episode.call("fetch", {"url": f"https://a.example/{' '.join(row)}"})
    assert episode.reward(policies.knows_the_gold(episode), grounded=True, discovery=0.5) == 0


@pytest.mark.parametrize("row", training_tasks(3, tier="starter,rows=12,page_rows=20"))
def test_a_part_of_a_page_shows_only_its_own_rows(row):
    episode = Episode(row["task"])
    gold = episode.problem.gold
    url = json.loads(episode.demonstration()[4]["tool_calls"][0]["function"]["arguments"])["url"]
    episode.call("fetch", {"url": url, "find": f'"{gold[0][0]}"'})
    assert episode.reward("", discovery=1) == pytest.approx(1 / len(gold))

    episode = Episode(row["task"])
    start = episode.call("fetch", {"url": url, "max_length": 400})
    assert (
        0
        < episode.reward("", discovery=1)
        == pytest.approx(sum(row[0] in start for row in gold) / len(gold))
        != 1
    )
    episode.call("fetch", {"url": url, "start_index": int(re.search(r"start_index of (\d+)", start)[1])})
    assert episode.reward("", discovery=1) == 1


def test_a_snippet_shows_the_rows_that_it_quotes():
    episode = Episode(training_tasks(1, tier="starter,snippets=1,rows=12,page_rows=20")[0]["task"])
    gold = episode.problem.gold
    hits = episode.call("web_search", {"query": f'"{gold[0][0]}"'})
    named = sum(row[0] in hits for row in gold)
    assert (named - 1) / len(gold) <= episode.reward("", discovery=1) <= named / len(gold) < 1
    assert episode.reward(as_table(episode.problem, gold[:1]), grounded=True) == pytest.approx(
        2 / (1 + len(gold))
    )


def test_discovery_rises_with_each_useful_call_and_takes_only_its_part():
    found = []
    for calls in (0, 2, None):
        episode = Episode(training_tasks(1, tier="medium")[0]["task"])
        answer = replay(episode, calls)
        found.append(episode.reward("No table.", discovery=0.25))
    assert 0 == found[0] < found[1] < found[2] == 0.25
    assert episode.reward(answer, discovery=0.25) == 1
    with pytest.raises(InputError, match="from 0 to 1"):
        episode.reward(answer, discovery=25)
