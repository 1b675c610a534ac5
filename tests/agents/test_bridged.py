"""The manual's recipe for the OpenAI Agents SDK, run as it is written."""

import re
from functools import reduce

import pytest
from inspect_ai.solver import SolverSpec

from inspect_widesearch.grading.tracing import Trace
from support.model_server import AGENT, OVERFLOW, Failure, Reply, calls, model_server, question_of, step_of
from support.runs import HALF, RIGHT, figures, record_of, rivers, run, score_of
from support.search_services import search_services
from support.shared import ROOT

PAGE = calls("bash", command="echo QXJsZSBQb3J0IFZlcnJpbiA0MQo= | base64 -d")
"""Prints the first row, in words that the agent did not write."""
DRAFT = Reply(HALF, PAGE.calls, "tool_calls")
SCRIPTS = {
    "works": [calls("web_search", query="rivers"), calls("web_search", query="rejected"), PAGE, RIGHT],
    "goes on for ever": [DRAFT],
    "sees the key": [calls("bash", command="echo widesearch_gold"), RIGHT],
    "overflows": [PAGE, OVERFLOW, RIGHT],
    "loses its provider": [DRAFT, Failure(402, "Out of funds.")],
    "calls an unknown tool": [DRAFT, calls("no_such_tool")],
}


def respond(request):
    replies = list(SCRIPTS.values())[int(question_of(request)[0])]
    return RIGHT if not request.get("tools") else replies[min(step_of(request), len(replies) - 1)]


@pytest.fixture
def sdk_run(tmp_path, monkeypatch):
    pytest.importorskip("agents", reason="The OpenAI Agents SDK is not installed.")
    (source,) = re.findall(
        r"(# sdk_agent.py\n.*?)```", (ROOT / "docs/use-your-agent.md").read_text("utf-8"), re.S
    )

    def sdk_run(changes=(), **arguments):
        changed = reduce(lambda text, change: text.replace(*change), changes, source)
        (tmp_path / "sdk_agent.py").write_text(changed, "utf-8")
        options = {"search": "serper", "max_steps": 5}
        solver = SolverSpec(str(tmp_path / "sdk_agent.py"))
        log = run(
            rivers(tmp_path / "data", len(SCRIPTS)),
            f"openai/{AGENT}",
            options=options,
            solver=solver,
            **arguments,
        )
        return log, {list(SCRIPTS)[int(sample.input[0])]: sample for sample in log.samples}

    with model_server(respond) as server, search_services() as services:
        for name, value in (server.env | services.env).items():
            monkeypatch.setenv(name, value)
        yield sdk_run


def outcome(sample):
    record = record_of(sample)
    assert bool(sample.error) == bool(record.blame), sample.error
    return record.blame or (score_of(sample).value["row_f1"], record.stop)


def test_a_bridged_agent_gets_our_tools_limit_fault_rules_effort_leak_check_and_trace(sdk_run):
    log, samples = sdk_run()
    assert {name: outcome(sample) for name, sample in samples.items()} == {
        "works": (1, "plain_text"),
        "goes on for ever": (0.5, "turn_limit"),
        "sees the key": (1, "plain_text"),
        "overflows": (1, "context_overflow"),
        "loses its provider": "provider",
        "calls an unknown tool": (0.5, "agent_error"),
    }
    works = record_of(samples["works"])
    assert (works.effort.steps, works.effort.tool_calls) == (4, {"web_search": 2, "bash": 1})
    assert figures(log)["all/failed_calls/web_search:rejected_query"] == 0.5
    assert [row[2].where for row in Trace.from_json(works.trace).cells] == ["with_row", "nowhere"]
    assert record_of(samples["goes on for ever"]).effort.steps == 5
    assert [name for name, sample in samples.items() if record_of(sample).leaks] == ["sees the key"]


def test_max_turns_exceeded_is_scored_and_the_agents_own_tools_are_counted(sdk_run):
    own_tools = ("f.call(text)", "__import__('anyio').to_thread.run_sync(str)")
    _, samples = sdk_run([own_tools, ("max_turns=1000", "max_turns=3")], sample_id="rivers1")
    (sample,) = samples.values()
    assert outcome(sample) == (0.5, "agent_error") and "MaxTurnsExceeded" in str(sample.events)
    assert record_of(sample).effort.tool_calls == {"bash": 2}
