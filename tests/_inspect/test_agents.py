"""What we rely on in Inspect's `basic_agent`. A failure here names what has changed."""

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.solver import basic_agent, solver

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
