import pytest
from inspect_ai.agent import AgentPrompt, react
from inspect_ai.solver import basic_agent
from inspect_ai.tool import think
from support.models import call, model, say, script
from support.runs import HALF, RIGHT, record_of, run, score_of, tool_results

from inspect_widesearch import task_tools
from inspect_widesearch.prompts import BUILTIN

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
    assert record_of(sample).effort.steps == 2


def test_another_agent_is_held_to_max_steps_and_keeps_its_table(data):
    (sample,) = run(data, script(say(HALF), WORK), solver=react(), options={"max_steps": 3}).samples
    assert (sample.limit.type, record_of(sample).effort.steps) == ("turn", 3)
    assert score_of(sample).value["row_f1"] == 0.5


def test_an_agent_that_cannot_be_given_tools_is_refused_before_it_runs_without(data):
    log = run(data, script(WORK), solver=react(prompt=AgentPrompt("Be brief."), on_continue=print))
    assert "task_tools()" in log.error.message
    assert not log.stats.model_usage
