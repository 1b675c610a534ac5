"""Agents of the user's choice: how they get the task's tools, and what they keep of their own."""

import asyncio
import os
from unittest import mock

import pytest
from inspect_ai import eval, eval_set, score, task_with
from inspect_ai.agent import AgentPrompt, AgentSubmit, agent, as_solver, deepagent, react
from inspect_ai.log import read_eval_log
from inspect_ai.model import get_model
from inspect_ai.solver import SolverSpec, basic_agent, generate, solver
from inspect_ai.tool import ToolDef, ToolInfo, bash, think

from inspect_widesearch import InputError, table_scorer, task_tools, wide_search
from inspect_widesearch.agents.tool_source import trial_tools
from inspect_widesearch.analysis import read_results
from inspect_widesearch.catalog.prompts import BUILTIN
from inspect_widesearch.tools.schema import portable
from support.model_server import COMPATIBLE, calls, in_turn
from support.models import call, grader, model, say, script
from support.runs import (
    HALF,
    OFFLINE,
    RIGHT,
    figures,
    record_of,
    rivers,
    run,
    score_of,
    tool_results,
    whole_text,
)
from support.schemas import schema_faults

WORK = call("bash", command="echo found")
SUBMIT = call("submit", answer=RIGHT)


@agent
def mine(tools=None):
    return react(tools=tools)


@solver
def plans_without_tools():
    async def solve(state, generate):
        await get_model().generate("Make a plan.")
        return state

    return solve


async def stop(state):
    return False


def test_the_react_option_runs_inspects_agent_with_the_tasks_prompt_and_tools(data):
    def respond(messages, offered):
        assert [tool.name for tool in offered] == ["bash", "submit"]
        assert BUILTIN.system_prompt("single", "en") in [message.text for message in messages]
        return SUBMIT if messages[-1].role == "tool" else WORK

    log = run(data, model(respond), options={"agent": "react"})
    (sample,) = log.samples
    assert "the solver's own" in read_results(log.location).settings.to_csv()
    assert tool_results(sample)[0].text == "found\n"
    assert score_of(sample).value["success_rate"] == 1
    assert (record_of(sample).effort.steps, record_of(sample).stop) == (2, "submitted")
    assert "react" in [event.name for event in sample.events if event.event == "span_begin"]


def test_an_eval_set_knows_a_finished_react_run_again(data, tmp_path):
    def run_set():
        task = wide_search(data=data, agent="react", **OFFLINE)
        settings = {"model": script(SUBMIT), "model_roles": {"grader": grader()}, "epochs": 1}
        done, (log,) = eval_set(task, str(tmp_path / "set"), **settings)
        return done, log.eval.eval_id

    first = run_set()
    assert first[0] and run_set() == first


@pytest.mark.parametrize("replaced", [False, True], ids=["--solver react", "task_with"])
def test_a_bare_react_stops_the_run_before_any_request(tmp_path, replaced):
    task = wide_search(data=rivers(tmp_path, 5), **OFFLINE)
    settings = {"model": script(SUBMIT), "model_roles": {"grader": grader()}, "max_samples": 1}
    if replaced:
        (log,) = eval(task_with(task, solver=react()), **settings)
    else:
        (log,) = eval(task, solver=SolverSpec("react"), **settings)
    assert log.status == "error" and len(log.samples) < 4 and not log.stats.model_usage
    assert "task_tools()" in log.error.message and "-T agent=react" in log.error.message


@pytest.mark.parametrize(
    "solver",
    [
        mine,
        lambda: deepagent(compaction=None),
        lambda: deepagent(compaction=None, background=True),
        lambda: react(tools=[]),
        lambda: react(tools=[think()]),
        lambda: react(submit=False),
        lambda: react(submit=AgentSubmit(name="finish")),
    ],
)
def test_any_agent_that_can_look_nothing_up_is_refused_before_its_first_request(trial, solver):
    ended = trial(COMPATIBLE, in_turn(RIGHT), solver())
    assert (ended.outcome, ended.requests) == ("setup", [])


@pytest.mark.parametrize("reply", [SUBMIT, say(RIGHT)], ids=["submits", "reaches the step limit"])
def test_an_agent_without_tools_on_a_model_of_its_own_is_refused_afterwards(trial, reply):
    assert trial(script(SUBMIT), solver=react(model=script(reply)), max_steps=2).outcome == "setup"


@pytest.mark.parametrize(
    ("solver", "options"),
    [
        (generate, {}),
        (plans_without_tools, {}),
        (lambda: [plans_without_tools(), react(tools=[task_tools()])], {}),
        (lambda: [basic_agent(), react()], {}),
        (lambda: react(tools=[bash()]), {}),
        (lambda: deepagent(compaction=None, tools=[task_tools()]), {}),
        (react, {"agent": "closed_book"}),
        (react, {"agent": "hosted"}),
    ],
)
def test_an_agent_that_has_tools_or_needs_none_is_not_refused(trial, solver, options):
    def respond(messages, offered):
        return SUBMIT if "submit" in [tool.name for tool in offered] else RIGHT

    ended = trial(model(respond), solver=solver(), **options)
    assert ended.ending.scored and ended.error is None


@pytest.mark.parametrize(
    ("arguments", "tools", "steps"),
    [
        ({"name": "x", "prompt": "Hurry", "truncation": "auto"}, ["read", "think", "submit"], 2),
        ({"prompt": AgentPrompt("Be brief."), "on_continue": stop}, ["read", "think", "submit"], 1),
        ({"on_continue": stop, "submit": False}, ["read", "think"], 1),
    ],
)
def test_one_react_gets_the_tools_of_each_trial_once(trial, arguments, tools, steps):
    solver = react(tools=[task_tools(), think()], **arguments)
    for _ in range(2):
        ended = trial(script(call("read", page="Arle"), SUBMIT), solver=solver)
        offered = [[tool.name for tool in event.tools] for event in ended.events if event.event == "model"]
        assert (offered, ended.results[0]) == ([tools] * steps, "Arle")


@pytest.mark.parametrize("kind", ["react", "react on another model", "bridged"])
def test_the_tools_allow_short_calls_and_still_reach_the_models_server_with_strict_schemas(trial, kind):
    async def look(word: str, times: int = 2) -> str:
        return word * times

    required = []

    @solver
    def looking():
        async def solve(state, generate):
            described = ToolDef(look, "look", "Looks.", {"word": "What.", "times": "How often."})
            trial_tools.get().tools[:] = [portable(described)]
            (tool,) = map(ToolDef, await task_tools().tools())
            required.extend(tool.parameters.required)
            if kind == "bridged":
                listed = ToolInfo(name="mcp__web__look", description="Looks.", parameters=tool.parameters)
                await get_model().generate(state.messages, [listed])
                return state
            other = trial.model(COMPATIBLE) if kind == "react on another model" else None
            return await as_solver(react(tools=[task_tools()], model=other))(state, generate)

        return solve

    under_test = script(SUBMIT) if kind == "react on another model" else COMPATIBLE
    with mock.patch.dict(os.environ, trial.server.env):
        ended = trial(under_test, in_turn(calls("look", word="a"), calls("submit", answer=RIGHT)), looking())
    sent = ended.requests[0]["tools"][0]["function"]["parameters"]
    assert (required, sent["required"], schema_faults(sent)) == (["word"], ["word", "times"], [])
    assert kind == "bridged" or ended.results[0] == "aa"


def test_an_agent_that_never_offers_a_tool_may_search_by_itself_so_it_is_only_warned_of(data):
    log = run(data, script(say(RIGHT)), solver=plans_without_tools())
    assert log.status == "success" and "none of the task's tools" in whole_text(log)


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


def test_the_parts_of_an_agents_reply_are_joined_also_from_its_log(data):
    parts = script(say(RIGHT[:70], "max_tokens"), say(RIGHT[70:]), call("submit", answer="see above"))
    log = run(data, parts, options={"agent": "react"})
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
