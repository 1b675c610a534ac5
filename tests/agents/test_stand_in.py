"""What we rely on in Inspect and it does not promise. A failure here names what has changed."""

import pytest
from inspect_ai import eval, task_with
from inspect_ai.agent import react
from inspect_ai.model import get_model
from inspect_ai.scorer import scorer
from inspect_ai.solver import solver, use_tools
from inspect_ai.tool import ToolDef

from inspect_widesearch import multi_agent, single_agent, task_tools, wide_search
from inspect_widesearch.agents.stand_in import StandIn, model_under_test
from support.model_server import COMPATIBLE, calls, in_turn, last_words_of
from support.models import call, script
from support.runs import OFFLINE, RIGHT, record_of, run, tool_results


def test_get_model_returns_the_stand_in_to_solvers_and_not_to_scorers(data):
    found = {}

    @solver
    def look():
        async def solve(state, generate):
            found["solver"] = get_model()
            return state

        return solve

    @scorer(metrics=[])
    def look_again():
        async def score(state, target):
            found["scorer"] = get_model()

        return score

    agent = script("unused")
    eval(task_with(wide_search(data=data, **OFFLINE), solver=look(), scorer=look_again(), epochs=1), agent)
    assert isinstance(found["solver"], StandIn) and found["solver"].real is found["scorer"] is agent


@pytest.mark.parametrize("agent", [None, react], ids=["ours", "react"])
def test_the_runs_settings_reach_the_model_behind_a_stand_in(data, agent):
    @solver
    def check():
        async def solve(state, generate):
            await model_under_test().generate("Hello")
            return state

        return solve

    steps = [check(), agent(tools=[task_tools()]) if agent else single_agent()]
    # A model that is made beforehand has no copy of the run's settings, as one that is named has.
    (sample,) = run(data, script(call("submit", answer=RIGHT)), solver=steps, temperature=0.25).samples
    assert [event.config.temperature for event in sample.events if event.event == "model"] == [0.25, 0.25]


def test_basic_agent_passes_its_own_list_of_messages_which_tells_its_steps_from_a_tools_calls(trial):
    async def sift():
        return (await get_model().generate("Sift this.")).completion

    steps = [use_tools(ToolDef(sift, "sift", "Sifts.").as_tool()), single_agent(max_steps=1)]
    sample, requests = trial(COMPATIBLE, in_turn(calls("sift"), "Sifted.", RIGHT), solver=steps)
    assert (last_words_of(requests[1]), tool_results(sample)[0].text) == ("Sift this.", "Sifted.")
    assert (record_of(sample).stop, record_of(sample).effort.steps) == ("max_steps", 2)


def test_a_sub_agents_messages_do_not_become_the_samples_when_a_limit_ends_it(data):
    agent = script(call("create_sub_agents", sub_agents=[{"prompt": "Look up Arle.", "index": 0}]))
    (sample,) = run(data, agent, options={"agent": "multi"}, token_limit=15).samples
    assert (record_of(sample).stop, sample.messages[1].text) == ("token_limit", sample.input)


def test_a_trials_transcript_has_the_spans_by_which_we_tell_its_parts(data):
    agent = script(call("bash", command="true"), call("submit", answer=RIGHT))
    (sample,) = run(data, agent).samples
    assert {"solvers", "tool", "scorers"} <= {e.type for e in sample.events if e.event == "span_begin"}


def test_our_agent_leaves_the_states_tools_as_it_found_them(data):
    steps = [multi_agent(prompts="builtin"), single_agent()]
    (sample,) = run(data, script(call("submit", answer=RIGHT)), solver=steps).samples
    offered = [[tool.name for tool in event.tools] for event in sample.events if event.event == "model"]
    assert offered == [["bash", "create_sub_agents", "submit"], ["bash", "submit"]]
