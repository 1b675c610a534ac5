"""What we rely on in how Inspect builds and records agents. A failure here names what has changed."""

from inspect_ai import Task, eval
from inspect_ai.agent import agent, as_solver, react
from inspect_ai.dataset import Sample
from inspect_ai.solver import SolverSpec, basic_agent, generate, solver
from inspect_ai.tool import ToolDef, think

from inspect_widesearch._inspect import agents
from support.models import call, say, script


def test_basic_agent_is_a_sequence_of_steps_and_sends_the_states_own_list():
    async def reply():
        return call("submit", answer="ours")

    @solver
    def ours():
        async def solve(state, generate):
            await agents.run_basic_agent(basic_agent(), state, generate, reply)
            return state

        return solve

    (log,) = eval(Task([Sample("?")], solver=ours()), script(say("the model's")))
    assert log.samples[0].output.completion == "ours"


def test_react_keeps_its_tools_in_a_list_that_we_can_reach():
    (submit,) = agents.tools_of_bare_react(as_solver(react(name="x")))
    assert isinstance(submit, ToolDef) and submit.name == "submit"
    assert agents.tools_of_bare_react(as_solver(react(submit=False))) == []
    assert agents.tools_of_bare_react(as_solver(react(tools=[think()]))) is None
    assert agents.tools_of_bare_react(generate()) is None


def test_an_agent_is_recorded_with_every_argument_unless_it_was_named_and_a_function_by_its_name():
    created = []

    @agent
    def recorded(tools=None, name: str = "", check=None):
        created.append((tools, name, check))
        return react()

    def run(solver):
        return eval(Task([Sample("?")]), "none", solver=solver, run_samples=False)[0].eval

    made = run(recorded(name="x", check=len))
    assert agents.agent_function(made) is recorded and agents.unrecorded_arguments(made) == ["check"]
    arguments = {"name": "x", "check": "len"}
    named = run(SolverSpec("recorded", arguments, arguments))
    assert agents.unrecorded_arguments(named) == []
    agents.create_again(named, tools=[])
    assert created[-1] == ([], "x", "len")
