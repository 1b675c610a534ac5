import json
from dataclasses import replace

import pytest
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.solver import solver

from inspect_widesearch import InputError
from inspect_widesearch._util.preflight import preflight
from inspect_widesearch.catalog.datasets import write_plain
from inspect_widesearch.tools import ToolOptions
from inspect_widesearch.web.live import PROVIDERS
from support.model_server import AGENT, CLAUDE, calls, model_server
from support.models import call, model, script
from support.runs import RIGHT, RIVERS, rivers, run, score_of, tool_results, whole_text
from support.schemas import schema_faults
from support.search_services import COPY, KEY, SUMMARY, two_hits

SUBMIT = call("submit", answer=RIGHT)


@pytest.mark.parametrize(
    ("name", "arguments", "signature", "providers"),
    [
        (f"openai/{AGENT}", {"responses_api": False}, '"role": "tool"', list(PROVIDERS)),
        (f"openai/{AGENT}", {"responses_api": True}, "function_call_output", ["exa"]),
        (CLAUDE, {}, "tool_result", ["brave"]),
    ],
    ids=["chat", "responses", "anthropic"],
)
def test_the_models_server_receives_the_same_hits_from_every_provider(
    monkeypatch, services, engines, name, arguments, signature, providers
):
    @solver
    def searching():
        async def solve(state, generate):
            await ToolOptions(sandbox="none", fetch=False, search=state.sample_id).setup()(state, generate)
            return await generate(state)

        return solve

    def agent(request):
        return "Done." if signature in json.dumps(request) else calls("web_search", query="fine", count=2)

    with model_server(agent) as server:
        for variable, value in server.env.items():
            monkeypatch.setenv(variable, value)
        task = Task([Sample(f"<{provider}>", id=provider) for provider in providers], solver=searching())
        (log,) = eval(task, model=name, model_args=arguments, log_level_transcript="info")
    for provider in providers:
        _, second = [text for text in map(json.dumps, server.requests[AGENT]) if f"<{provider}>" in text]
        assert json.dumps(two_hits(provider)) in second and SUMMARY not in second
    for tool in server.requests[AGENT][0]["tools"]:
        assert schema_faults(tool.get("input_schema") or tool.get("function", tool)["parameters"]) == []
    assert KEY not in whole_text(log)
    logged = [e.message.message for sample in log.samples for e in sample.events if e.event == "logger"]
    assert not any("127.0.0.1" in line for line in logged)


def test_a_refused_key_leaves_a_trial_unscored_a_rejected_query_does_not_and_the_gold_is_withheld(
    tmp_path, services
):
    def agent(messages, tools):
        query = ("key", "rejected", "leaky")[int(messages[1].text[0])]
        services.fault = "key" if query == "key" else None
        return call("web_search", query=query) if len(messages) == 2 else SUBMIT

    log = run(rivers(tmp_path, 3), model(agent), options={"search": "tavily"}, max_samples=1)
    refused, rejected, leaky = log.samples
    assert "invalid API key" in refused.error.message and score_of(refused).reason == "trial_failed"
    assert "rejected this query" in tool_results(rejected)[0].error.message
    assert score_of(rejected).value["success_rate"] == 1
    assert tool_results(leaky)[0].text.count("https://") == 9 and COPY not in whole_text(log)
    assert KEY not in whole_text(log)


@pytest.mark.parametrize(("option", "sent"), [(None, {"cn", "us"}), ("zh-TW", {"tw"})])
def test_each_task_is_searched_in_its_own_country_unless_the_run_names_one(tmp_path, services, option, sent):
    write_plain(tmp_path, [RIVERS, replace(RIVERS, id="rivers_zh", language="zh")])
    options = {"search": "serper", "search_locale": option, "sandbox": "none"}
    run(tmp_path, script(call("web_search", query="fine"), SUBMIT), options=options)
    assert {request["gl"] for request in services.requests} == sent


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"search": "google"}, "Google ends its Custom Search JSON API.*search=serper"),
        ({"search": "bing"}, "Choose one of: tavily, exa.*native"),
        ({"search": "brave"}, "search=brave needs BRAVE_API_KEY"),
        ({"search_locale": "zh-XX"}, "search_locale cannot be 'zh-XX'. Choose one of: en-US"),
        ({"fetch": "stock"}, "need a sandbox"),
    ],
)
def test_what_cannot_work_is_reported_before_the_run(monkeypatch, options, message):
    monkeypatch.delenv("BRAVE_API_KEY", raising=False)
    with pytest.raises(InputError, match=message):
        preflight(*ToolOptions(sandbox="none", **options).checks())
