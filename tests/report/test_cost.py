"""What a score cost: real evaluations of scripted models with prices, and their reports in Chromium."""

import json
import math
import re
import runpy
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pytest
from inspect_ai import Epochs, Task, eval
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.model import ModelCost, ModelInfo, ModelUsage, get_model, set_model_info
from inspect_ai.solver import generate, solver
from inspect_ai.tool import ToolDef
from playwright.sync_api import expect

from inspect_widesearch import wide_search
from inspect_widesearch.analysis import read_results
from inspect_widesearch.catalog import load_dataset
from inspect_widesearch.report import write_report
from inspect_widesearch.report.data import as_json
from inspect_widesearch.report.text import as_markdown
from inspect_widesearch.scoring import over_trials, table_scorer
from inspect_widesearch.synthetic import world_named
from inspect_widesearch.tools.failures import FailedCallError, counted
from support.model_server import AGENT, GRADER, model_server
from support.models import call, say
from support.reports import FLAWED_ROWS, GOLD, TOWERS, table, widesearch, write_answers, write_data
from support.runs import OFFLINE

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/reference/cost.md").read_text("utf-8")
PROBLEMS = [replace(TOWERS, id=f"towers{n}") for n in range(3)]
PAGES = {"one": GOLD[:1], "two": GOLD[1:3], "last": GOLD[3:]}
USAGE = ModelUsage(
    input_tokens=800,
    input_tokens_cache_write=200,
    input_tokens_cache_read=4000,
    output_tokens=100,
    total_tokens=5100,
)
STEP_COST = (800 * 2 + 200 * 3 + 4000 * 0.5 + 100 * 10) / 1e6


def example(name, folder):
    (source,) = re.findall(rf"```\w+\n(# {name}\n.*?)```", MANUAL, re.S)
    (folder / name).write_text(source, "utf-8")
    return str(folder / name)


def scripted(name, respond):
    def reply(messages, *_):
        return respond(messages).model_copy(update={"usage": USAGE.model_copy()})

    return get_model(f"mockllm/{name}", custom_outputs=reply)


@solver
def with_tools():
    """Gives the agent `fetch`, which is counted as the task's tools are, and `notes`, which is its own."""

    async def read(page: str):
        if page not in PAGES:
            raise FailedCallError("The page could not be read.", page)
        return table(TOWERS, PAGES[page])

    async def read_notes(page: str):
        return await read(page)

    async def solve(state, generate):
        fetch = ToolDef(read, "fetch", "Read a page.", {"page": "Its name."})
        notes = ToolDef(read_notes, "notes", "Read a page.", {"page": "Its name."})
        state.tools = [counted(fetch, state.store, True), notes]
        return state

    return solve


def evaluate(folder, name, pages, rows=GOLD, rules="official", **options):
    """Runs a model that reads these pages, and then answers with these rows, or with fewer in later tasks."""
    dataset = load_dataset(write_data(folder / "data", PROBLEMS))

    def respond(messages):
        step = sum(message.role == "assistant" for message in messages)
        if step < len(pages):
            tool, _, page = pages[step].rpartition(":")
            return call(tool or "fetch", page=page)
        return say(table(TOWERS, rows[: len(rows) - (messages[0].text == "towers2")]))

    task = Task(
        name="tables",
        dataset=[dataset.sample(p).model_copy(update={"input": p.id}) for p in dataset.problems.values()],
        solver=[with_tools(), generate()],
        scorer=table_scorer(rules=rules, prompts="builtin", judge_cache=False),
        epochs=Epochs(1, over_trials()),
    )
    roles = {"grader": "judge/priced"}
    options = {"model_roles": roles, "log_dir": str(folder / "logs"), "display": "none"} | options
    (log,) = eval(task, scripted(name, respond), **options)
    assert log.status == "success", log.error
    return log


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cost")
    prices = ModelCost(input=2, output=10, input_cache_read=0.5, input_cache_write=3)
    for name in ("mockllm/steady", "mockllm/wasteful", "mockllm/regraded", "judge/priced"):
        set_model_info(name, ModelInfo(cost=prices))
    return {
        "hasty": evaluate(folder, "steady", ["one"], FLAWED_ROWS, temperature=0.9),
        "steady": evaluate(
            folder, "steady", ["http_404", "one", "timeout", "two", "one", "last"], temperature=0.1
        ),
        "wasteful": evaluate(folder, "wasteful", ["one"] * 6, GOLD[:3]),
        "unpriced": evaluate(folder, "unpriced", ["one", "notes:two"], GOLD[:3]),
        "other rules": evaluate(folder, "regraded", ["one"], rules="corrected"),
    }


@pytest.fixture(scope="module")
def results(logs):
    return read_results(logs.values())


def test_the_curve_counts_a_guessed_url_but_not_a_call_lost_to_a_service(logs):
    for redact in (False, True):
        results = read_results(logs["steady"], redact=redact)
        assert results.trials["calls"].tolist() == [5, 5, 5]
        assert results.discovery_curves["shown"].tolist() == [0, 0, 0.25, 0.75, 0.75, 1]
        assert results.discovery.loc[0, "trials":].tolist() == [3, 1, 3, 5, 0.4, ""]
    assert "| mockllm/steady | 3 | 100.0% | 3 | 5 | 40.0% |" in as_markdown(results)
    assert "| mockllm/steady | 0.0% | 25.0% | 100.0% |" in as_markdown(results)
    assert json.loads(as_json(results))["discovery"][0]["calls_to_half"] == 3


def test_half_is_of_what_the_run_was_ever_shown(logs):
    found = read_results(logs["wasteful"]).discovery
    assert found.loc[0, "shown":"nothing_new"].tolist() == [0.25, 1, 1, 5 / 6]


def test_a_trial_without_a_curve_says_why(logs, tmp_path):
    own_tools = read_results(logs["unpriced"]).discovery.loc[0]
    assert own_tools["left_out"] == "3 of 3 trials: cells were shown by tools that are not the task's"
    assert math.isnan(own_tools["shown"]) and math.isnan(own_tools["nothing_new"])

    answers = write_answers(tmp_path / "answers.jsonl", {"instance_id": "towers0", "response": table(TOWERS)})
    data = write_data(tmp_path / "data", PROBLEMS)
    grading = ["--grader", "judge/lenient", "--prompts", "builtin"]
    done = widesearch("score", answers, "--data", data, *grading, "--log-dir", tmp_path / "imported")
    assert done.exit_code == 0, done.output
    imported = read_results(tmp_path / "imported")
    assert "without a transcript" in as_markdown(imported)
    assert imported.costs["per_trial"].isna().all()


def test_an_old_log_has_its_calls_and_gets_its_curve_when_it_is_graded_again(logs, tmp_path):
    log = read_eval_log(logs["steady"].location)
    for sample in log.samples:
        record = sample.scores["table_scorer"].metadata
        record["format"] = 3
        del record["calls"], record["discovery"]
    write_eval_log(log, tmp_path / "old.eval")
    old = read_results(tmp_path / "old.eval")
    assert old.trials["calls"].tolist() == [5, 5, 5] and old.discovery_curves.empty
    assert "earlier release" in old.discovery.loc[0, "left_out"]
    done = widesearch(
        "score", tmp_path / "old.eval", "--grader", "judge/priced", "--log-dir", tmp_path / "new"
    )
    assert done.exit_code == 0, done.output
    assert read_results(tmp_path / "new").discovery.loc[0, "calls_to_half"] == 3


def test_money_includes_the_judge_with_each_kind_of_token_apart(logs):
    results = read_results(logs["hasty"])
    spent = results.spending.loc[0]
    requests = logs["hasty"].stats.role_usage["grader"].total_tokens / 1000 / len(PROBLEMS)
    assert requests > 0
    judge = [900 * requests, 0, 100 * requests, requests * (900 * 2 + 100 * 10) / 1e6]
    assert spent["agent_input_tokens":"agent_cost"].tolist() == pytest.approx(
        [2000, 8000, 200, 2 * STEP_COST]
    )
    assert spent["judge_input_tokens":"judge_cost"].tolist() == pytest.approx(judge)
    assert results.runs.loc[0, "cost_per_trial"] == spent["cost"] == pytest.approx(2 * STEP_COST + judge[-1])


def test_the_total_is_unknown_if_the_judge_has_no_prices_though_some_trials_needed_no_judge(logs, tmp_path):
    rows = [*GOLD[:3], ("Dubh", "20", "Eli")]
    results = read_results(evaluate(tmp_path, "steady", [], rows, model_roles={"grader": "judge/lenient"}))
    assert results.trials["cost"].notna().tolist() == [False, False, True]
    assert math.isnan(results.runs.loc[0, "cost_per_trial"])
    assert results.spending.loc[0, "agent_cost"] == pytest.approx(STEP_COST)
    assert "| unknown | unknown |\n" in as_markdown(results)


def test_the_best_at_each_cost_is_among_runs_that_compare_and_whose_cost_is_known(logs, results):
    best = results.costs.query("best").groupby("measure")["run"].agg(set)
    steady = {"mockllm/steady (temperature=0.1)", "mockllm/steady (temperature=0.9)"}
    assert best["cost"] == best["calls"] == steady
    assert best["tokens"] == {*steady, "mockllm/unpriced"}
    unranked = results.costs.query("unranked != ''")
    assert set(zip(unranked["run"], unranked["unranked"], strict=True)) == {
        ("mockllm/regraded", "another signature")
    }


def test_a_run_of_other_tasks_is_not_ranked(logs, tmp_path):
    easy = evaluate(tmp_path, "easy", [], limit=2)
    costs = read_results([easy, logs["steady"], logs["hasty"]]).costs.query("run == 'mockllm/easy'")
    assert set(costs["unranked"]) == {"other tasks"} and not costs["best"].any()


def test_the_manuals_prices_reach_a_pilots_projection_and_cached_verdicts_are_named(tmp_path, monkeypatch):
    data = write_data(tmp_path / "data", PROBLEMS)
    # Inspect keeps prices for the whole process, and other tests use these two models without any.
    monkeypatch.setattr("inspect_ai.model._model_info._custom_models", {})
    monkeypatch.setattr("inspect_ai.model._model_info._result_cache", {})
    monkeypatch.setenv("WIDESEARCH_CACHE_DIR", str(tmp_path / "cache"))
    with model_server(lambda request: table(TOWERS, FLAWED_ROWS)) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)

        def pilot():
            (log,) = eval(
                wide_search(data=str(data), pilot=1, **OFFLINE),
                f"openai/{AGENT}",
                model_roles={"grader": f"openai/{GRADER}"},
                model_cost_config=example("prices.yaml", tmp_path),
                epochs=1,
            )
            return read_results(log)

        first = pilot()
        steps, verdicts = len(server.requests[AGENT]), len(server.requests[GRADER])
        again = pilot()
    # The full run has three tasks, four times each. Every reply reports 7 tokens in and 3 out.
    agent = 12 * steps * (7 * 2.5 + 3 * 10) / 1e6
    judge = 12 * verdicts * (7 * 2 + 3 * 8) / 1e6
    projected = first.projections.set_index("measure")["value"]
    assert judge and projected[["agent_cost", "judge_cost", "cost"]].tolist() == pytest.approx(
        [agent, judge, agent + judge]
    )
    assert projected["judge_output_tokens"] == 12 * verdicts * 3
    assert "were cached" not in as_markdown(first)
    assert again.projections.set_index("measure").loc["cost", "value"] == pytest.approx(agent)
    assert "100.0% of the pilot's verdicts were cached and cost nothing" in as_markdown(again)


@pytest.mark.slow
def test_the_recipe_charts_one_model_at_three_budgets(tmp_path, monkeypatch):
    problems = world_named("synthetic:0").problems

    def respond(messages):
        """Searches for three rows at a time until a call is refused, and gives the rows that it got to."""
        question = next(message.text for message in messages if message.role == "user")
        problem = next(problem for problem in problems if question.startswith(problem.question))
        answered = [message for message in messages if message.role == "tool"]
        done = sum(message.error is None for message in answered)
        if done < len(answered) or done == len(problem.gold):
            return call("submit", answer=table(problem, problem.gold[:done]))
        first, *others = [call("web_search", query=row[0]) for row in problem.gold[done : done + 3]]
        first.message.tool_calls += [other.message.tool_calls[0] for other in others]
        return first

    monkeypatch.chdir(tmp_path)
    run = runpy.run_path(example("budgets.py", tmp_path))["run"]
    page = run(scripted("searcher", respond), pilot=2).read_text("utf-8")
    results = read_results("logs/budgets")
    calls = results.costs.query("measure == 'calls'")
    assert calls["run"].tolist() == [f"mockllm/searcher (max_calls={n})" for n in (16, 4, 2)]
    assert calls["per_trial"].tolist()[1:] == [4, 2] and calls["best"].all()
    assert results.settings["call_budget"].tolist() == ["16", "4", "2"]
    assert results.differences["signature_difference"].tolist() == ["", "", ""]
    assert results.discovery["trials"].tolist() == [2, 2, 2] and results.discovery["shown"].all()
    assert "A line joins runs of one model." in page


@pytest.fixture(scope="module")
def cost_page(logs, pages):
    write_report(logs.values(), pages / "cost.html")


@pytest.mark.program
def test_a_reader_switches_the_cost_saves_the_chart_and_copies_its_figures(cost_page, visit):
    tab = visit("cost")
    tab.get_by_role("link", name="What the score cost").click()
    chart = tab.locator(".against:visible")
    expect(chart.locator("h4")).to_have_text("Item F1 against cost in calls")
    assert [chart.locator(mark).count() for mark in (".point", ".ring", ".join", ".faded")] == [4, 2, 1, 1]

    tab.get_by_role("combobox", name="Score against").select_option("money")
    tab.reload()
    expect(chart.locator("h4")).to_have_text("Item F1 against cost in money")
    expect(chart.locator(".point")).to_have_count(4)
    unknown = "Not drawn, cost in money unknown: mockllm/unpriced."
    expect(chart).to_contain_text(unknown)
    with tab.expect_download() as download:
        chart.get_by_role("link", name="Save as SVG").click()
    saved = "".join(ElementTree.parse(download.value.path()).getroot().itertext())
    assert unknown in saved and "Dollars per trial, with the judge" in saved

    tab.locator("section.cost").get_by_role("button", name="CSV").first.click()
    copied = tab.evaluate("navigator.clipboard.readText()")
    assert "Cost per trial" in copied and "not ranked: another signature" in copied


@pytest.mark.program
@pytest.mark.parametrize("width", [390, 1400])
def test_no_label_covers_another_or_leaves_the_chart(cost_page, visit, width):
    tab = visit("cost", width=width)
    chart = tab.locator(".against:visible svg.chart")
    frame = chart.bounding_box()
    boxes = [label.bounding_box() for label in chart.locator(".label:visible").all()]
    assert len(boxes) == 4
    for box in boxes:
        assert frame["x"] <= box["x"] and box["x"] + box["width"] <= frame["x"] + frame["width"] + 2
    for a, b in combinations(boxes, 2):
        side_by_side = a["x"] + a["width"] <= b["x"] or b["x"] + b["width"] <= a["x"]
        assert side_by_side or abs(a["y"] - b["y"]) >= 12
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
