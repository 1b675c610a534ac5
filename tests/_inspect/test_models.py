"""What we rely on in Inspect's models and it does not promise. A failure here names what has changed."""

from copy import copy

import anyio
import pytest
from inspect_ai.log._transcript import Transcript, init_transcript
from inspect_ai.model import ChatMessageUser, CompactionEdit, GenerateConfig, compaction, get_model
from inspect_ai.model._model import init_active_model
from inspect_ai.tool import ToolDef

from inspect_widesearch._inspect import models
from support.model_server import COMPATIBLE, Reply, model_server
from support.models import model, say, script
from support.trials import read

pytestmark = pytest.mark.anyio


@pytest.fixture(scope="module")
def served():
    with model_server() as server:
        yield server, server.env["LOOPBACK_BASE_URL"]


async def test_a_responder_answers_for_its_own_model_and_only_within_its_block():
    real = script(say("real"))

    async def respond(input):
        return say(f"{(await real.generate(input)).completion} and wrapped")

    with models.intercepting(real, respond):
        assert (await real.generate("?")).completion == "real and wrapped"
        assert (await copy(real).generate("?")).completion == "real"
        with models.intercepting(real, None):
            assert (await real.generate("?")).completion == "real"
    assert (await real.generate("?")).completion == "real"


async def test_a_wrapper_is_the_same_model_to_inspect():
    real = script(say("real"))
    real._set_role("sub_agent")
    wrapper = models.ModelWrapper(real)
    assert (str(wrapper), wrapper.role, wrapper.config) == ("mockllm/scripted", "sub_agent", real.config)
    assert (await wrapper.generate("?")).completion == "real"


async def test_inspect_drops_a_finish_reason_that_it_does_not_know_and_we_keep_it(served):
    server, address = served
    server.agent = lambda request: Reply("Arle", finish="error")
    client = get_model(COMPATIBLE, base_url=address, api_key="key")
    with models.keeping_finish_reasons(client):
        assert (await client.generate("?")).choices[0].stop_details.type == "error"
    (choice,) = (await client.generate("?")).choices
    assert (choice.stop_reason, choice.stop_details) == ("unknown", None)


async def test_an_argument_that_inspect_cannot_read_is_told_from_other_errors(served):
    server, address = served
    server.agent = lambda request: Reply(calls=(("read", "2024-13-45"),))
    with pytest.raises(ValueError, match="month") as raised:
        await get_model(COMPATIBLE, base_url=address, api_key="key").generate("?", [ToolDef(read)])
    assert models.arose_in_reading_a_call(raised.value) and not models.arose_in_reading_a_call(ValueError())


async def test_the_runs_settings_are_in_force_for_its_model_alone():
    active, other = script(say("")), script(say(""))
    init_active_model(active, GenerateConfig(max_tokens=7))
    assert [models.settings_in_force(each, GenerateConfig()).max_tokens for each in (active, other)] == [
        7,
        None,
    ]


async def test_a_cancelled_call_says_so():
    async def respond(messages, tools):
        scope.cancel()
        await anyio.sleep_forever()

    init_transcript(transcript := Transcript())
    with anyio.CancelScope() as scope:
        await model(respond).generate("?")
    assert models.was_cancelled(transcript.events[-1])


async def test_a_compaction_that_frees_too_little_says_so(monkeypatch):
    async def count_tokens(*_):
        return 5000

    monkeypatch.setattr(counting := script(say("")), "count_tokens", count_tokens)
    compactor = compaction(CompactionEdit(threshold=1000), [], [], counting)
    with pytest.raises(RuntimeError) as raised:
        await compactor.compact_input([ChatMessageUser(content="?")])
    assert models.freed_too_little(raised.value)
