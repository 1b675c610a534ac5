import anyio
import pytest
from inspect_ai import score
from inspect_ai.log import read_eval_log
from inspect_ai.solver import solver
from inspect_ai.util import sandbox

from inspect_widesearch import InputError, table_scorer, wide_search
from support.clock import LIMIT, event_loop_clock
from support.models import grader, say, script
from support.runs import HALF, OFFLINE, RIGHT, rivers, run, score_of

FILES = [
    RIGHT.encode(),
    RIGHT.replace("\n", "\r\n").encode("utf-8-sig"),
    None,
    b"To do.",
    RIGHT.encode(),
    RIGHT.encode(),
]


@solver
def writing(skip):
    async def solve(state, generate):
        number = int(state.input_text[0])
        await generate(state)
        if FILES[number]:
            await sandbox().write_file("out/answer.md", FILES[number])
        if number == 4:
            raise KeyError("its own")
        if number == 5:
            skip()
            await anyio.sleep_forever()
        return state

    return solve


def test_the_file_is_graded_however_the_agent_ends_and_without_one_its_replies_are(tmp_path):
    options = {"answer_file": "out/answer.md"}
    data, model = rivers(tmp_path, len(FILES)), script(say(HALF))
    with event_loop_clock() as skip:
        log = run(data, model, options=options, solver=writing(skip), time_limit=LIMIT, max_samples=1)
    again = score(
        read_eval_log(log.location),
        table_scorer(prompts="builtin"),
        model="none",
        model_roles={"grader": grader()},
        action="overwrite",
    )
    for each in (log, again):
        assert [score_of(sample).value["row_f1"] for sample in each.samples] == [1, 1, 0.5, 0.5, 1, 1]
        assert not any(sample.error for sample in each.samples)
    assert [sample.limit and sample.limit.type for sample in log.samples] == [None] * 5 + ["time"]


@pytest.mark.parametrize("options", [{"sandbox": "none"}, {"agent": "closed_book"}, {"answer_file": True}])
def test_it_must_be_a_path_in_a_sandbox(data, options):
    with pytest.raises(InputError, match="answer_file"):
        wide_search(data=data, **OFFLINE | {"answer_file": "answer.md"} | options)
