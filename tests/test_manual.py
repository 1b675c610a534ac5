"""The manual's examples, run as they are written."""

import re

import pytest
from inspect_ai import eval
from inspect_ai.solver import SolverSpec

from inspect_widesearch.cli.demo.agent import rule_based_agent
from inspect_widesearch.cli.demo.problems import write_datasets
from support.models import grader, say, script
from support.runs import HALF, figures, run
from support.shared import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def example(name, folder):
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    (source,) = re.findall(rf"```python\n(# {name}\n.*?)```", manual, re.S)
    (folder / name).write_text(source, "utf-8")
    return str(folder / name)


@pytest.mark.parametrize("solver", ["react", "my_agent.py"])
def test_another_agent_fills_a_table_from_the_demo_site(tmp_path, site, solver):
    spec = SolverSpec(example(solver, tmp_path) if solver.endswith(".py") else solver)
    plain, _ = write_datasets(tmp_path, site)
    log = run(
        plain,
        rule_based_agent(["is thorough"]),
        options={"fetch": True},
        solver=spec,
        sample_id="demo_zh_tea",
    )
    assert figures(log)["all/success_rate/avg"] == 1
    offered = next(event.tools for event in log.samples[0].events if event.event == "model")
    assert ("think" in [tool.name for tool in offered]) == (solver != "react")


def test_our_scorer_works_in_another_task(tmp_path, data, monkeypatch):
    example("my_task.py", tmp_path)
    monkeypatch.chdir(tmp_path)
    (log,) = eval("my_task.py", script(say(HALF)), task_args={"data": data}, model_roles={"grader": grader()})
    assert (figures(log)["en/row_f1/max"], figures(log)["all/trials/scored"]) == (0.5, 2)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_within_the_manual_leads_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.+)$", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], anchor
