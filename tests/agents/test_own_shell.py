"""An agent that runs its own commands in the container, as a command-line agent does."""

import pytest
from inspect_ai.solver import solver
from inspect_ai.util import sandbox

from support.engine import running_engine, sandbox_image
from support.models import say, script
from support.runs import HALF, RIGHT, record_of, rivers, run, score_of

pytestmark = pytest.mark.docker


@solver
def with_a_shell():
    async def solve(state, generate):
        await generate(state)
        await sandbox().exec(["bash", "-c", 'printf %s "$0" > answer.md', RIGHT])
        if state.input_text.startswith("1"):
            await sandbox().exec(["bash", "-c", "kill -9 -1"])
            await sandbox().exec(["sleep", "5"])
            raise ConnectionError("The agent's process is gone.")
        return state

    return solve


def test_its_answer_file_is_graded_and_killing_its_container_is_its_own_doing(tmp_path):
    running_engine()
    options = {"sandbox": "docker", "image": sandbox_image(), "answer_file": "answer.md"}
    log = run(rivers(tmp_path, 2), script(say(HALF)), options=options, solver=with_a_shell())
    assert [sample.error for sample in log.samples] == [None, None]
    outcomes = [(score_of(sample).value["row_f1"], record_of(sample).stop) for sample in log.samples]
    assert outcomes == [(1, "plain_text"), (0.5, "agent_error")]
