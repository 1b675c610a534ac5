"""What scripted agents score on the standard set. A benchmark runs them on every task of many seeds."""

from statistics import mean

import pytest
from inspect_ai import eval

from inspect_widesearch.analysis import read_results
from inspect_widesearch.catalog import BENCHMARKS
from inspect_widesearch.cli.demo.model import stand_in
from inspect_widesearch.synthetic import synthetic_problems
from inspect_widesearch.synthetic.questions import problem_of
from inspect_widesearch.synthetic.tasks import tasks_of
from inspect_widesearch.tasks import synthetic_wide_search
from support.engine import running_engine, sandbox_image
from support.models import call, script
from support.runs import figures, record_of, tool_results
from support.synthetic import Memory, best_copied_score, item_f1, scripted_trial


@pytest.fixture(scope="module")
def hard():
    """The smallest hard task of each language and subject."""
    tasks = sorted((task for task in tasks_of(0).values() if task.tier == "hard"), key=lambda t: -len(t.rows))
    return list({task.register: task for task in tasks}.values())


@pytest.mark.anyio
async def test_reading_the_right_pages_scores_1_and_leaves_steps_to_spare_at_one_call_a_step(hard):
    for task in hard:
        trial = await scripted_trial(task)
        assert await item_f1(problem_of(task), trial.answer) == 1, task.id
        assert trial.calls < 0.6 * BENCHMARKS["synthetic_wide_search"].max_steps


@pytest.mark.anyio
async def test_trusting_the_outdated_copy_loses_points(hard):
    scores = [
        await item_f1(problem_of(t), (await scripted_trial(t, trust_the_copy=True)).answer) for t in hard[::3]
    ]
    assert 0.3 < mean(scores) < 0.8


@pytest.mark.anyio
async def test_copying_the_best_table_of_the_first_search_scores_little_on_hard_tasks(hard):
    assert 0 < mean([await best_copied_score(task) for task in hard[::3]]) < 0.3


@pytest.mark.anyio
async def test_another_seeds_gold_teaches_nothing():
    problems, other, same = synthetic_problems(0)[::4], Memory([1]), Memory([0])
    assert mean([await item_f1(problem, other.answer(problem)) for problem in problems]) <= 0.02
    assert mean([await item_f1(problem, same.answer(problem)) for problem in problems[::4]]) > 0.1


def test_neither_an_address_nor_a_place_in_a_list_tells_which_things_belong():
    for order in (lambda thing: thing.number, lambda thing: thing.name):
        places = [
            place / (len(things) - 1)
            for task in tasks_of(0).values()
            for things in [sorted(task.register.things, key=order)]
            for place, thing in enumerate(things)
            if thing in task.members
        ]
        assert mean(places) == pytest.approx(0.5, abs=0.02)


def test_the_task_needs_only_a_model_and_offers_nothing_but_the_web():
    task = min(tasks_of(0).values(), key=lambda task: len(task.rows))
    (log,) = eval(synthetic_wide_search(), model=stand_in([task], careful=True), sample_id=task.id)
    assert figures(log)["all/success_rate/avg"] == 1
    assert log.eval.sandbox is None
    signature = record_of(log.samples[0]).signature
    assert (signature.web, signature.judge) == ("synthetic:0 v1", None)
    last = [event for event in log.samples[0].events if event.event == "model"][-1]
    text = " ".join(message.text for message in log.samples[0].messages)
    assert {tool.name for tool in last.tools} - {"submit"} == {"web_search", "fetch"}
    assert not any(word in text for word in (task.id, "synthetic", "seed"))
    stated = read_results(log).settings.iloc[0]
    assert (stated.tools, stated.search) == (
        "fetch, web_search; no sandbox",
        "a generated web: synthetic:0 v1",
    )


@pytest.mark.docker
def test_in_docker_bash_has_no_network_and_nothing_of_the_generator():
    running_engine()
    look = "ls /sys/class/net; env; find / -xdev -path '*inspect_widesearch/synthetic*' 2>/dev/null"
    model = script(call("bash", command=look), call("web_search", query="lighthouses"), "No table.")
    task = synthetic_wide_search(sandbox="docker", image=sandbox_image(), max_steps=3)
    (log,) = eval(task, model=model, limit=1)
    bash, search = tool_results(log.samples[0])[:2]
    assert bash.text.startswith("lo\n") and "eth" not in bash.text.split("=")[0]
    assert "synthetic/" not in bash.text and "synthetic:0" not in bash.text
    assert ".example/" in search.text
