import pytest
from inspect_ai import score
from inspect_ai.agent import AgentPrompt, react
from inspect_ai.log import read_eval_log
from inspect_ai.solver import basic_agent
from inspect_ai.tool import think

from inspect_widesearch import table_scorer, task_tools
from inspect_widesearch.catalog.prompts import BUILTIN
from support.models import call, grader, model, say, script
from support.runs import HALF, RIGHT, record_of, run, score_of, tool_results, whole_text

WORK = call("bash", command="echo found")


@pytest.mark.parametrize(
    ("solver", "tools"),
    [
        (react, ["bash", "submit"]),
        (lambda: react(prompt="Be brief.", attempts=1), ["bash", "submit"]),
        (lambda: react(tools=[task_tools(), think()]), ["bash", "think", "submit"]),
        (basic_agent, ["bash", "submit"]),
    ],
)
def test_another_solver_gets_the_tasks_prompt_and_tools(data, solver, tools):
    def respond(messages, offered):
        assert [tool.name for tool in offered] == tools
        assert BUILTIN.system_prompt("single", "en") in [message.text for message in messages]
        return call("submit", answer=RIGHT) if messages[-1].role == "tool" else WORK

    (sample,) = run(data, model(respond), solver=solver()).samples
    assert tool_results(sample)[0].text == "found\n"
    assert score_of(sample).value["success_rate"] == 1
    assert (record_of(sample).effort.steps, record_of(sample).stop) == (2, "submitted")


def test_another_agent_is_held_to_max_steps_and_keeps_its_table(data):
    (sample,) = run(data, script(say(HALF), WORK), solver=react(), options={"max_steps": 3}).samples
    assert (record_of(sample).stop, record_of(sample).effort.steps) == ("turn_limit", 3)
    assert score_of(sample).value["row_f1"] == 0.5


def test_an_agent_that_cannot_be_given_tools_is_refused_before_it_runs_without(data):
    log = run(data, script(WORK), solver=react(prompt=AgentPrompt("Be brief."), on_continue=print))
    assert "task_tools()" in log.error.message
    assert not log.stats.model_usage


def test_reacts_submission_counts_and_not_the_draft_beside_it(data):
    reply = call("submit", answer=RIGHT)
    reply.message.content = reply.completion = HALF
    log = run(data, script(reply), solver=react())
    again = score(
        read_eval_log(log.location),
        table_scorer(prompts="builtin"),
        model="none",
        model_roles={"grader": grader()},
        action="overwrite",
    )
    assert [score_of(each.samples[0]).answer for each in (log, again)] == [RIGHT, RIGHT]


def test_basic_agent_as_the_solver_gets_all_its_steps(data):
    (sample,) = run(
        data, script(call("no_such_tool")), solver=basic_agent(), options={"max_steps": 26}
    ).samples
    assert record_of(sample).effort.steps == 26


def test_an_agent_left_without_the_tasks_tools_is_warned_of(data):
    assert "none of the task's tools" in whole_text(run(data, script(say(RIGHT)), solver=react(tools=[])))
