import json
import threading

import anyio
import pytest

from inspect_widesearch import multi_agent
from inspect_widesearch.agents.sub_agents import RESPONSE_CHARACTERS
from inspect_widesearch.catalog.prompts import BUILTIN
from inspect_widesearch.transcript.ending import FAILED_SUB_AGENTS
from inspect_widesearch.web.guard import ALLOW_PRIVATE
from support.model_server import CLAUDE, COMPATIBLE, OVERFLOW, Reply, calls, in_turn, question_of
from support.models import call, model
from support.runs import RIGHT, RIVERS, record_of, run, score_of, tool_results
from support.sites import serving
from support.trials import reads

MULTI = {"agent": "multi"}


def team(sub_agent, *rounds):
    """A lead that hands out each round's prompts in turn and then submits, and its sub-agents."""

    def respond(messages, tools):
        if messages[0].text == BUILTIN.system_prompt("single", "en"):
            return sub_agent(messages[1].text, messages, tools)
        assert messages[1].text == RIVERS.question
        step = sum(message.role == "assistant" for message in messages)
        if step == len(rounds):
            return call("submit", answer=RIGHT)
        return call(
            "create_sub_agents", sub_agents=[{"prompt": p, "index": i} for i, p in enumerate(rounds[step])]
        )

    return model(respond)


def responses(results):
    return [entry["response"] for result in results for entry in json.loads(result)]


def test_four_sub_agents_overlap_and_leave_the_leads_steps_alone(data):
    working, most, four = set(), [0], []

    async def sub_agent(prompt, messages, tools):
        assert [tool.name for tool in tools] == ["bash", "submit"]
        if len(messages) > 2:
            working.remove(prompt)
            return call("submit", answer=f"found {prompt}")
        working.add(prompt)
        most[0] = max(most[0], len(working))
        four[:] = four or [anyio.Event()]
        if len(working) == 4:
            four[0].set()
        with anyio.fail_after(60):
            await four[0].wait()
        return call("no_such_tool")

    log = run(data, team(sub_agent, "abcdef"), options=MULTI | {"max_steps": 2})
    (sample,) = log.samples
    assert most == [4]
    assert json.loads(tool_results(sample)[0].text) == [
        {"index": i, "prompt": p, "response": f"found {p}"} for i, p in enumerate("abcdef")
    ]
    effort = record_of(sample).effort
    assert (effort.steps, effort.sub_agents, effort.sub_agent_steps, effort.agent_tokens) == (2, 6, 12, 140)
    assert effort.tool_calls == {"create_sub_agents": 1, "no_such_tool": 6}
    assert record_of(sample).stop == "submitted"
    spans = {e.name for e in sample.events if e.event == "span_begin" and e.type == "agent"}
    assert spans == {f"sub-agent {i}" for i in range(6)}


def test_a_sub_agent_that_runs_out_of_steps_costs_only_its_own_result(trial):
    def sub_agent(prompt, messages, tools):
        return call("no_such_tool") if prompt == "dawdle" and tools else f"{prompt}: what I have"

    ended = trial(team(sub_agent, ["dawdle", "work"]), sub_agent_steps=2, **MULTI)
    assert responses(ended.results[:1]) == [
        "[Stopped early: max_steps]\ndawdle: what I have",
        "work: what I have",
    ]
    assert ended.outcome == (1, "submitted")


def test_a_lost_sub_agent_ends_the_trial_at_once_in_an_error(data):
    asked = []

    async def sub_agent(prompt, messages, tools):
        asked.append(prompt)
        if prompt == "fail":
            raise RuntimeError("the provider rejected this")
        await anyio.sleep_forever()

    agent = team(sub_agent, ["slow", "fail", "waiting"], ["later"])
    (sample,) = run(data, agent, options=MULTI | {"sub_agents_at_once": 2}).samples
    assert sorted(asked) == ["fail", "slow"]
    assert "A sub-agent was lost" in sample.error.message and "rejected this" in sample.error.message
    record = record_of(sample)
    assert (score_of(sample).reason, record.blame) == ("trial_failed", "provider")
    assert (record.effort.steps, record.effort.failed_sub_agents) == (1, 1)


def test_an_older_trial_that_went_on_without_a_sub_agent_is_unscored_when_graded_again(trial):
    ended = trial(team(lambda prompt, *_: prompt, "abcd"), **MULTI)
    assert ended.ending.scored
    ended.state.store.set(FAILED_SUB_AGENTS, 1)
    assert ended.ending.blame == "provider"


def test_multi_agent_caps_sub_agents_for_each_sample(trial):
    agent, solver = (
        team(lambda prompt, *_: prompt, "ab", "cd", "e"),
        multi_agent(max_sub_agents=3, prompts="builtin"),
    )
    for ended in (trial(agent, solver=solver), trial(agent, solver=solver)):
        assert responses(ended.results[:3]) == [
            "a",
            "b",
            "c",
            *["[Not started: all 3 sub-agents are used.]"] * 2,
        ]
        assert ended.effort.sub_agents == 3


def test_only_an_overlong_response_is_cut(trial):
    short, long = responses(
        trial(team(lambda prompt, *_: "x" * int(prompt), ["30000", "500000"]), **MULTI).results[:1]
    )
    assert short == "x" * 30000
    assert long.count("x") == RESPONSE_CHARACTERS - 30000


def test_sub_agents_spend_the_samples_token_limit_and_their_messages_do_not_become_its_own(data):
    (sample,) = run(data, team(lambda *_: call("no_such_tool"), "ab"), options=MULTI, token_limit=60).samples
    assert (record_of(sample).stop, sample.messages[1].text) == ("token_limit", sample.input)
    assert sample.messages[0].text == BUILTIN.system_prompt("multi", "en")


def test_sub_agents_fetch_through_the_leads_tools(data, monkeypatch):
    monkeypatch.setenv(ALLOW_PRIVATE, "127.0.0.1")

    def sub_agent(address, messages, tools):
        return messages[-1].text if messages[-1].role == "tool" else call("fetch", url=address)

    pages = {
        f"/{name}": (200, {"Content-Type": "text/plain"}, f"The {name} is long.".encode())
        for name in ("Arle", "Brenn")
    }
    with serving(pages) as (site, _):
        (sample,) = run(
            data,
            team(sub_agent, [site + path for path in pages]),
            options=MULTI | {"fetch": True, "sandbox": "none"},
        ).samples
    arle, brenn = responses([tool_results(sample)[0].text])
    assert "The Arle is long." in arle and "The Brenn is long." in brenn
    assert record_of(sample).effort.tool_calls == {"fetch": 2, "create_sub_agents": 1}


def delegating(count):
    return calls("create_sub_agents", sub_agents=[{"prompt": f"part {n}", "index": n} for n in range(count)])


def test_as_many_sub_agents_as_asked_work_at_once_on_the_roles_model(trial):
    all_there, lead = threading.Barrier(6), in_turn(delegating(6), calls("submit", answer=RIGHT))

    def respond(request):
        if "claude" not in request["model"]:
            return lead(request)
        all_there.wait(60)
        return f"found {question_of(request)}"

    ended = trial(COMPATIBLE, respond, roles={"sub_agent": CLAUDE}, sub_agents_at_once=6, **MULTI)
    assert responses(ended.results[:1]) == [f"found part {n}" for n in range(6)]
    assert "6 work at a time" in json.dumps(ended.requests[0]["tools"])
    assert ended.effort.sub_agent_steps == 6


@pytest.mark.parametrize(
    ("replies", "response"),
    [
        ([Reply(RIGHT[:60], finish="length"), RIGHT[60:]], RIGHT),
        ([reads("first"), OVERFLOW, "41"], "[Stopped early: context_overflow]\n41"),
    ],
)
def test_a_sub_agent_is_continued_and_asked_once_more_as_the_lead_is(trial, replies, response):
    ended = trial(COMPATIBLE, in_turn(delegating(1), *replies, calls("submit", answer=RIGHT)), **MULTI)
    assert responses(ended.results[:1]) == [response]


def test_each_of_very_many_responses_keeps_room_for_its_rows(trial):
    ended = trial(team(lambda *_: "x" * 3999, ["part"] * 32), max_sub_agents=32, **MULTI)
    assert responses(ended.results[:1]) == ["x" * 3999] * 32
