"""The budget of tool calls, in whole runs on a real site and with every kind of agent."""

import json
from dataclasses import replace

import pytest
from inspect_ai import eval
from inspect_ai.agent import react
from inspect_ai.solver import basic_agent, generate

from inspect_widesearch import InputError, task_tools, wide_search
from inspect_widesearch.analysis import read_results
from inspect_widesearch.catalog.datasets.samples import to_sample
from inspect_widesearch.web.budget import OVER_BUDGET
from inspect_widesearch.web.guard import ALLOW_PRIVATE
from support.models import call, grader, model, script
from support.runs import RIGHT, RIVERS, figures, record_of, run, score_of, tool_results
from support.sites import serving
from support.tool_server import serve_http, server

FETCH = {"sandbox": "none", "fetch": True}
HTML = {"Content-Type": "text/html; charset=utf-8"}
PAGES = {f"/{n}": (200, HTML, f"<p>Page {letter}".encode()) for n, letter in enumerate("ABCDEF")}
PAGES["/rivers"] = (200, HTML, b"<p>The Arle ends at Port Verrin, and the Brenn at Kelp Sound.")
PAGES["/down"] = (500, HTML, b"")
PAGES["/gone"] = (404, HTML, b"")


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv(ALLOW_PRIVATE, "127.0.0.1")
    monkeypatch.setenv("no_proxy", "*")
    with serving(PAGES) as served:
        yield served


def fetches(site, *paths):
    """One reply that fetches all these pages."""
    output = call("fetch", url="")
    output.message.tool_calls = [
        call("fetch", url=f"{site[0]}/{path}").message.tool_calls[0] for path in paths
    ]
    return output


def tireless(site, *paths):
    """A model that fetches at every step, and writes its table only when it is offered no way to fetch."""
    return model(
        lambda messages, tools: fetches(site, *paths) if any(t.name == "fetch" for t in tools) else RIGHT
    )


def results_of(sample):
    return [result.error.message if result.error else result.text for result in tool_results(sample, "fetch")]


def test_a_steps_calls_run_in_order_until_the_budget_is_spent_and_then_the_table_is_graded(data, site):
    log = run(data, tireless(site, 0, 1, 2), options=FETCH | {"max_calls": 5})
    (sample,) = log.samples
    results = results_of(sample)
    assert "at most 5 tool calls" in sample.messages[1].text and len(site[1]) == 5
    assert results[0].endswith("Page A\n\n[Tool calls left: 2.]")
    assert results[4].endswith("Page B\n\n[Tool calls left: 0. Give your final answer now.]")
    assert results[5:] == [OVER_BUDGET]
    record = record_of(sample)
    assert (record.stop, score_of(sample).value["item_f1"]) == ("max_calls", 1)
    assert (record.effort.tool_calls, record.effort.max_calls) == ({"fetch": 5}, 5)
    assert not record.effort.failed_calls and figures(log)["all/stop/max_calls"] == 1
    assert read_results(log.location).settings["call_budget"].tolist() == ["5"]


def test_an_agent_that_stays_within_its_budget_stops_as_usual(data, site):
    agent = script(fetches(site, 0), call("submit", answer=RIGHT))
    (sample,) = run(data, agent, options=FETCH | {"max_calls": 2}).samples
    assert record_of(sample).stop == "submitted"


def test_a_sites_failure_leaves_its_place_to_the_next_call_and_a_guessed_url_does_not(data, site):
    (sample,) = run(data, tireless(site, "down", "gone", 0, 1), options=FETCH | {"max_calls": 2}).samples
    down, gone, page, refused = results_of(sample)
    assert "500" in down and "404" in gone and "Page A" in page and refused == OVER_BUDGET
    assert "Tool calls left" in down and "Tool calls left" in gone


def test_the_count_of_calls_left_is_not_taken_for_a_value_that_was_shown(data, site):
    agent = script(fetches(site, "rivers"), call("submit", answer=RIGHT))
    log = run(data, agent, options=FETCH | {"max_calls": 42})
    assert results_of(log.samples[0])[0].endswith("left: 41.]")
    cells = read_results(log.location).cells.set_index("gold")
    assert cells.loc["41", "where"] == cells.loc["17", "where"] != cells.loc["Kelp Sound", "where"]
    assert cells.loc["Kelp Sound", "address"] == f"{site[0]}/rivers"


def test_commands_and_mcp_calls_draw_on_the_same_budget(data, tmp_path):
    agent = script(
        call("bash", command="echo hi"), call("search", query="Arle"), call("submit", answer=RIGHT)
    )
    with serve_http(server) as url:
        servers = {"almanac": {"url": url, "headers": {"Authorization": "Bearer 0123456789"}}}
        (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
        (sample,) = run(data, agent, options={"mcp": str(tmp_path / "mcp.json"), "max_calls": 2}).samples
    command, search = tool_results(sample)[:2]
    assert command.text == "hi\n\n\n[Tool calls left: 1.]" and "left: 0." in search.text
    assert record_of(sample).stop == "max_calls"


def test_sub_agents_share_the_budget_and_starting_them_is_free(data, site):
    prompts = []

    def respond(messages, tools):
        names = [tool.name for tool in tools]
        if "create_sub_agents" in names:
            return call("create_sub_agents", sub_agents=[{"prompt": "Look.", "index": n} for n in range(2)])
        if not messages[1].text.startswith("Look."):
            return RIGHT
        prompts.append(messages[1].text)
        return fetches(site, 0, 1) if "fetch" in names else "What I found."

    options = FETCH | {"agent": "multi", "max_calls": 3, "sub_agents_at_once": 1}
    (sample,) = run(data, model(respond), options=options).samples
    (report,) = tool_results(sample)
    assert "at most 3 tool calls" in prompts[0] and len(site[1]) == 3
    assert r"[Stopped early: max_calls]\nWhat I found." in report.text and "Not started" in report.text
    assert report.text.endswith("left: 0. Give your final answer now.]")
    assert (record_of(sample).stop, score_of(sample).value["item_f1"]) == ("max_calls", 1)


@pytest.mark.parametrize("solver", [lambda: react(tools=[task_tools()]), basic_agent, generate])
def test_a_users_agent_that_ignores_the_budget_is_asked_for_its_table(data, site, solver):
    (sample,) = run(data, tireless(site, 0, 1), options=FETCH | {"max_calls": 2}, solver=solver()).samples
    record = record_of(sample)
    assert (record.stop, score_of(sample).value["item_f1"]) == ("max_calls", 1)
    assert (len(site[1]), record.effort.tool_calls, record.effort.steps) == (2, {"fetch": 2}, 3)


@pytest.mark.parametrize(("option", "calls"), [("task", 2), (3, 3), ("none", 4), (None, 4)])
def test_a_tasks_own_budget_holds_unless_the_option_replaces_or_lifts_it(data, site, option, calls):
    task = wide_search(data=data, prompts="builtin", max_steps=4, max_calls=option, **FETCH)
    sample = task.dataset[0]
    sample.metadata |= to_sample(replace(RIVERS, max_calls=2), sample.metadata["dataset"]).metadata
    eval(task, model=tireless(site, 0), model_roles={"grader": grader()}, epochs=1)
    assert len(site[1]) == calls


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_calls": 0}, "at least 1"),
        ({"max_calls": "many"}, "at least 1"),
        ({"max_calls": True}, "at least 1"),
        ({"max_calls": 5, "search": "native"}, "cannot limit a native search"),
        ({"max_calls": 5, "agent": "hosted"}, "calls none of the task's tools"),
    ],
)
def test_a_budget_that_cannot_be_kept_is_refused(data, options, message):
    with pytest.raises(InputError, match=message):
        wide_search(data=data, prompts="builtin", **FETCH, **options)
