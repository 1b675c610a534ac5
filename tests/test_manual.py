"""The manual's examples, run as they are written."""

import json
import re
import runpy

import pytest
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.solver import SolverSpec

from inspect_widesearch import Episode, synthetic_wide_search, training_tasks
from inspect_widesearch.analysis import read_results
from inspect_widesearch.cli.demo.model import stand_in
from inspect_widesearch.synthetic import world_named
from inspect_widesearch.synthetic.route import answer_from
from support.models import call, grader, model, say, script
from support.runs import HALF, OFFLINE, figures
from support.search_services import services  # noqa: F401
from support.shared import ROOT
from support.synthetic import way_of

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def example(name, folder):
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    (source,) = re.findall(rf"```python\n(# {name}\n.*?)```", manual, re.S)
    (folder / name).write_text(source, "utf-8")
    return str(folder / name)


@pytest.mark.parametrize("solver", ["react", "my_agent.py"])
def test_another_agent_fills_a_table_from_the_synthetic_web(tmp_path, solver):
    spec = SolverSpec(example(solver, tmp_path)) if solver.endswith(".py") else None
    benchmark = synthetic_wide_search(tier="starter", **({} if spec else {"agent": solver}))
    (log,) = eval(benchmark, stand_in(world_named("synthetic:0:starter"), careful=True), solver=spec, limit=1)
    assert figures(log)["all/success_rate/avg"] == 1
    offered = next(event.tools for event in log.samples[0].events if event.event == "model")
    assert ("think" in [tool.name for tool in offered]) == (solver != "react")


def test_our_scorer_works_in_another_task(tmp_path, data, monkeypatch):
    example("my_task.py", tmp_path)
    monkeypatch.chdir(tmp_path)
    (log,) = eval("my_task.py", script(say(HALF)), task_args={"data": data}, model_roles={"grader": grader()})
    assert (figures(log)["en/row_f1/max"], figures(log)["all/trials/scored"]) == (0.5, 2)


@pytest.mark.anyio
@pytest.mark.slow
async def test_a_rollout_that_reads_the_web_earns_the_whole_reward(tmp_path):
    world = world_named("synthetic:0")
    task = world.tasks[world.problems[0].id]

    async def agent(question, search, fetch):
        route, tools = way_of(world, task), {"web_search": search, "fetch": fetch}
        results = [await tools[name](**arguments) for step in route.steps for name, arguments in step]
        assert all(row[0] in " ".join(results) for row in world.problems[0].gold)
        return answer_from(task, route.pages)

    rollout = runpy.run_path(example("my_rollout.py", tmp_path))["rollout"]
    assert await rollout(agent, 0, 0) == 1


def test_a_model_that_follows_the_demonstrations_earns_the_whole_reward(tmp_path):
    solved = [Episode(row["task"]).demonstration() for row in training_tasks(4, language="en")]

    def following(messages, tools):
        return next(each[len(messages)] for each in solved if each[: len(messages)] == messages)

    assert runpy.run_path(example("my_episode.py", tmp_path))["rewards"](following) == [1, 1, 1, 1]
    assert json.dumps(training_tasks(1)[0]) in (ROOT / "docs/train.md").read_text("utf-8")


def test_one_eval_set_tries_two_providers_beside_another_eval(tmp_path, data, monkeypatch, services):  # noqa: F811
    def respond(messages, tools):
        return (
            call("web_search", query="rivers")
            if tools and messages[-1].role != "tool"
            else call("submit", answer=HALF)
            if tools
            else "Paris"
        )

    monkeypatch.chdir(tmp_path)
    run = runpy.run_path(example("my_set.py", tmp_path))["run"]
    success, logs = run(model(respond), grader(), Task([Sample("The capital?")]), data=data, **OFFLINE)
    assert success and len(logs) == 3
    assert set(services.asked) == {("tavily", "rivers"), ("serper", "rivers")}
    names = read_results(["logs/providers"]).runs["run"]
    assert sorted("tavily" in name for name in names if "tavily" in name or "serper" in name) == [False, True]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_within_the_manual_leads_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.+)$", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], anchor
