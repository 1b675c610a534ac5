"""Agents from elsewhere: how they get the task's tools, and what they keep of their own."""

import asyncio

import click
import pytest
from inspect_ai import score
from inspect_ai.agent import AgentPrompt, react
from inspect_ai.log import read_eval_log
from inspect_ai.solver import SolverSpec, basic_agent
from inspect_ai.tool import think

from inspect_widesearch import InputError, table_scorer, task_tools
from inspect_widesearch.catalog.prompts import BUILTIN
from support.models import call, grader, model, say, script
from support.runs import HALF, RIGHT, figures, record_of, run, score_of, tool_results, whole_text

WORK = call("bash", command="echo found")
ARGUMENTS = {"on_continue": "Continue"}


async def go_on(state):
    return True


@pytest.mark.parametrize(
    ("solver", "tools", "span"),
    [
        (lambda: SolverSpec("react", ARGUMENTS, ARGUMENTS), ["bash", "submit"], "react"),
        (lambda: react(name="x", prompt="Hurry", truncation="auto", attempts=1), ["bash", "submit"], "x"),
        (lambda: react(tools=[task_tools(), think()]), ["bash", "think", "submit"], "react"),
        (basic_agent, ["bash", "submit"], "basic_agent_loop"),
    ],
)
def test_another_solver_gets_the_tasks_prompt_and_tools(data, solver, tools, span):
    def respond(messages, offered):
        assert [tool.name for tool in offered] == tools
        assert BUILTIN.system_prompt("single", "en") in [message.text for message in messages]
        return call("submit", answer=RIGHT) if messages[-1].role == "tool" else WORK

    (sample,) = run(data, model(respond), solver=solver()).samples
    assert tool_results(sample)[0].text == "found\n"
    assert score_of(sample).value["success_rate"] == 1
    assert (record_of(sample).effort.steps, record_of(sample).stop) == (2, "submitted")
    assert span in [event.name for event in sample.events if event.event == "span_begin"]


@pytest.mark.parametrize("lost", [{"on_continue": go_on}, {"prompt": AgentPrompt("Be brief.")}])
def test_an_agent_that_would_lose_an_argument_is_refused_before_it_runs_also_in_a_click_program(data, lost):
    @click.command()
    def program():
        return run(data, script(WORK), solver=react(**lost))

    log = program([], standalone_mode=False)
    assert "task_tools()" in log.error.message and f"`{next(iter(lost))}`" in log.error.message
    assert not log.stats.model_usage


def test_another_agent_is_held_to_max_steps_and_keeps_its_table(data):
    agent = script(say(HALF), call("no_such_tool"))
    # More than the 24 steps that basic_agent's own limit of messages allows.
    (sample,) = run(data, agent, solver=basic_agent(), options={"max_steps": 26}).samples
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
