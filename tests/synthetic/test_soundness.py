"""What scripted agents score on a sample of the standard set. A benchmark runs them on every task."""

from statistics import mean

import pytest
from inspect_ai import eval

from inspect_widesearch.analysis import read_results
from inspect_widesearch.cli.demo.model import stand_in
from inspect_widesearch.synthetic import world_named
from inspect_widesearch.synthetic.question import problem_of
from inspect_widesearch.synthetic.route import learnt_from
from inspect_widesearch.tasks import synthetic_wide_search
from support.engine import running_engine, sandbox_image
from support.models import call, script
from support.runs import figures, record_of, tool_results
from support.synthetic import (
    SAMPLE,
    Memory,
    item_f1,
    pages_about,
    score_of_lists_alone,
    score_of_the_best_page,
    walk,
)


def of_tier(world, tier):
    return [task for task in world.tasks.values() if task.difficulty.tier == tier][::2]


@pytest.mark.anyio
@pytest.mark.parametrize(("tier", "share"), [("easy", 0.3), ("medium", 0.3), ("hard", 0.3), ("expert", 0.9)])
@pytest.mark.slow
async def test_the_shortest_way_scores_1_with_calls_to_spare(tier, share):
    for task in of_tier(SAMPLE, tier):
        trial = await walk(SAMPLE, task)
        assert await item_f1(problem_of(task), trial.answer) == 1, task.id
        assert trial.calls <= share * task.max_calls


@pytest.mark.anyio
async def test_a_starter_task_takes_one_search_and_one_page():
    world = world_named("synthetic:0:starter")
    for problem in world.problems:
        trial = await walk(world, world.tasks[problem.id])
        assert (trial.calls, await item_f1(problem, trial.answer)) == (2, 1)


def test_whoever_reads_every_page_is_misled_by_none(world):
    for problem in world.problems:
        task = world.tasks[problem.id]
        known = learnt_from(mention for page in pages_about(world, task) for mention in page.mentions)
        assert task.query.table(known, task.history.assets) == list(problem.gold)


@pytest.mark.anyio
async def test_an_expert_task_needs_the_news_and_no_page_holds_much_of_it(world):
    experts = of_tier(world, "expert")
    assert 0.2 < mean([await score_of_lists_alone(world, task) for task in experts]) < 0.55
    assert 0 < mean([await score_of_the_best_page(world, task) for task in experts]) < 0.3


@pytest.mark.anyio
async def test_another_seeds_gold_teaches_nothing():
    problems = world_named("synthetic:0:easy").problems
    other, same = Memory(["synthetic:1:easy"]), Memory(["synthetic:0:easy"])
    assert mean([await item_f1(problem, other.answer(problem)) for problem in problems]) <= 0.02
    assert mean([await item_f1(problem, same.answer(problem)) for problem in problems[::4]]) > 0.9


@pytest.mark.parametrize(
    ("tier", "arguments"),
    [("starter", ["url"]), ("easy", ["url", "max_length", "start_index", "raw", "find"])],
)
def test_the_task_needs_only_a_model_and_offers_nothing_but_the_web(tier, arguments):
    name = f"synthetic:0:{tier}"
    (log,) = eval(synthetic_wide_search(difficulty=tier), stand_in(world_named(name), careful=True), limit=1)
    (sample,) = log.samples
    assert figures(log)["all/success_rate/avg"] == 1
    assert log.eval.sandbox is None
    signature = record_of(sample).signature
    assert (signature.web, signature.judge) == (f"{name} v2", None)
    tools = {tool.name: tool for tool in [e for e in sample.events if e.event == "model"][-1].tools}
    assert tools.keys() - {"submit"} == {"web_search", "fetch"}
    assert list(tools["fetch"].parameters.properties) == arguments
    told = tools["web_search"].description
    assert "first 10 words" in sample.attachments.get(told.removeprefix("attachment://"), told)
    text = " ".join(message.text for message in sample.messages)
    assert not any(word in text for word in (sample.id, "synthetic", "seed"))
    stated = read_results(log).settings.iloc[0]
    assert (stated.tools, stated.search) == ("fetch, web_search; no sandbox", f"a generated web: {name} v2")


@pytest.mark.docker
def test_in_docker_bash_has_no_network_and_nothing_of_the_generator():
    running_engine()
    look = "ls /sys/class/net; env; find / -xdev -path '*inspect_widesearch/synthetic*' 2>/dev/null"
    model = script(call("bash", command=look), call("web_search", query="lighthouses"), "No table.")
    task = synthetic_wide_search(tier="starter", sandbox="docker", image=sandbox_image(), max_steps=3)
    (log,) = eval(task, model=model, limit=1)
    bash, search = tool_results(log.samples[0])[:2]
    assert bash.text.startswith("lo\n") and "eth" not in bash.text.split("=")[0]
    assert "synthetic/" not in bash.text and "synthetic:0" not in bash.text
    assert ".example/" in search.text
