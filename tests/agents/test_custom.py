"""Agents of the user's choice: how they get the task's tools, and what they keep of their own."""

import asyncio

import pytest
from inspect_ai import eval, score, task_with
from inspect_ai.agent import AgentPrompt, agent, react
from inspect_ai.log import read_eval_log
from inspect_ai.solver import SolverSpec, basic_agent
from inspect_ai.tool import think

from inspect_widesearch import InputError, table_scorer, task_tools, wide_search
from inspect_widesearch.catalog.prompts import BUILTIN
from support.models import call, grader, model, say, script
from support.runs import HALF, OFFLINE, RIGHT, figures, record_of, run, score_of, tool_results, whole_text

WORK = call("bash", command="echo found")
ARGUMENTS = {"on_continue": "Continue"}


@agent
def mine(tools=None, name: str = "mine", on_continue=None):
    return react(name=name, tools=tools, on_continue=on_continue)


async def stop(state):
    return False


@pytest.mark.parametrize(
    ("solver", "replaced", "span"),
    [
        (lambda: SolverSpec("react", ARGUMENTS, ARGUMENTS), False, "react"),
        (lambda: SolverSpec("mine", ARGUMENTS, ARGUMENTS), False, "mine"),
        (lambda: mine(name="x"), False, "x"),
        (react, True, "react"),
    ],
)
def test_an_agent_without_tools_gets_the_tasks_prompt_and_tools(data, solver, replaced, span):
    def respond(messages, offered):
        assert [tool.name for tool in offered] == ["bash", "submit"]
        assert BUILTIN.system_prompt("single", "en") in [message.text for message in messages]
        return call("submit", answer=RIGHT) if messages[-1].role == "tool" else WORK

    task = task_with(wide_search(data=data, **OFFLINE), epochs=1, model_roles={"grader": grader()})
    if replaced:
        (log,) = eval(task_with(task, solver=solver()), model(respond))
    else:
        (log,) = eval(task, model(respond), solver=solver())
    (sample,) = log.samples
    assert tool_results(sample)[0].text == "found\n"
    assert score_of(sample).value["success_rate"] == 1
    assert (record_of(sample).effort.steps, record_of(sample).stop) == (2, "submitted")
    assert span in [event.name for event in sample.events if event.event == "span_begin"]


@pytest.mark.parametrize(
    ("solver", "tools", "steps"),
    [
        (lambda: react(name="x", prompt="Hurry", truncation="auto", attempts=1), ["read", "submit"], 2),
        (lambda: react(prompt=AgentPrompt("Be brief.")), ["read", "submit"], 2),
        (lambda: react(on_continue=stop), ["read", "submit"], 1),
        (lambda: react(on_continue=stop, submit=False), ["read"], 1),
        (lambda: react(tools=[task_tools(), think()]), ["read", "think", "submit"], 2),
        (basic_agent, ["read", "submit"], 2),
    ],
)
def test_inspects_agents_get_the_tools_once_and_keep_every_argument(trial, solver, tools, steps):
    solver = solver()
    for _ in range(2):
        ended = trial(script(call("read", page="Arle"), call("submit", answer=RIGHT)), solver=solver)
        offered = [[tool.name for tool in event.tools] for event in ended.events if event.event == "model"]
        assert (offered, ended.results[0]) == ([tools] * steps, "Arle")


def test_an_agent_that_would_lose_an_argument_is_refused_before_it_runs(data):
    log = run(data, script(WORK), solver=mine(on_continue=stop))
    assert "task_tools()" in log.error.message and "`on_continue`" in log.error.message
    assert not log.stats.model_usage


def test_another_agent_is_held_to_max_steps_and_keeps_its_table(data):
    dawdler = script(say(HALF), call("no_such_tool"))
    # More than the 24 steps that basic_agent's own limit of messages allows.
    (sample,) = run(data, dawdler, solver=basic_agent(), options={"max_steps": 26}).samples
    assert (record_of(sample).stop, record_of(sample).effort.steps) == ("turn_limit", 26)
    assert score_of(sample).value["row_f1"] == 0.5


def test_reacts_submission_counts_and_not_the_draft_beside_it(trial):
    reply = call("submit", answer=RIGHT)
    reply.message.content = reply.completion = HALF
    assert trial(script(reply), solver=react(tools=[task_tools()])).answer == RIGHT


def test_an_agent_without_tools_is_warned_of_and_its_parts_are_joined_also_from_its_log(data):
    parts = script(say(RIGHT[:70], "max_tokens"), say(RIGHT[70:]), call("submit", answer="see above"))
    log = run(data, parts, solver=react(tools=[]))
    assert "none of the task's tools" in whole_text(log)
    again = score(
        read_eval_log(log.location),
        table_scorer(prompts="builtin"),
        model="none",
        model_roles={"grader": grader()},
        action="overwrite",
    )
    assert [score_of(each.samples[0]).answer for each in (log, again)] == [RIGHT, RIGHT]
    assert (figures(log)["all/trials/cut_off"], figures(log)["all/replies/cut_off"]) == (1, 1)


def test_outside_a_trial_task_tools_says_where_tools_are_to_be_had():
    with pytest.raises(InputError, match="open_web"):
        asyncio.run(task_tools().tools())
