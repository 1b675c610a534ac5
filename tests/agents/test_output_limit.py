"""The output limit that a request carries when the user has set none, and when they have."""

import pytest
from botocore.exceptions import ClientError
from inspect_ai.agent import react
from inspect_ai.model import GenerateConfig, ModelInfo, get_model, set_model_info
from inspect_ai.solver import generate

from inspect_widesearch import task_tools
from inspect_widesearch.agents import output_limit
from support.model_server import BEDROCK, COMPATIBLE, Failure, Reply, calls, in_turn
from support.models import model
from support.runs import RIGHT
from support.trials import reads

TOGETHER = "together/loopback/llama"
WORK, SUBMIT = reads("Arle"), calls("submit", answer=RIGHT)


def limits(ended):
    return [request.get("max_tokens") for request in ended.requests]


@pytest.fixture
def warnings(monkeypatch):
    said = []
    monkeypatch.setattr(output_limit, "warn_once", lambda logger, warning: said.append(warning))
    return said


@pytest.mark.parametrize("solver", [lambda: None, lambda: react(tools=[task_tools()]), generate])
def test_a_small_default_is_raised_for_any_agent(trial, warnings, solver):
    ended = trial(TOGETHER, in_turn(WORK, RIGHT, SUBMIT), solver())
    assert (set(limits(ended)), ended.outcome[0], warnings) == ({16384}, 1, [])


def test_other_defaults_are_left_alone(trial):
    assert limits(trial(COMPATIBLE, in_turn(SUBMIT))) == [None]
    for name, most in [(BEDROCK, 10_000), ("bedrock/meta.llama3-8b-instruct-v1:0", 2048)]:
        assert trial(name, in_turn(SUBMIT)).requests[0]["inferenceConfig"]["maxTokens"] == most


@pytest.mark.parametrize(
    ("known", "limit"),
    [({"output_tokens": 4096}, 4096), ({"context_length": 32_000}, 8000), ({"context_length": 4096}, 2048)],
)
def test_it_stays_within_what_the_model_is_known_to_take(trial, known, limit):
    set_model_info(f"together/loopback/known-{limit}", ModelInfo(**known))
    assert limits(trial(f"together/loopback/known-{limit}", in_turn(SUBMIT))) == [limit]


@pytest.mark.parametrize(
    ("most", "words", "sent"),
    [
        (8192, "max_tokens must be less than or equal to 8192", [16384, 16384, 8192, 8192]),
        (4096, "`inputs` tokens + `max_new_tokens` must be <= 8193", [16384, 8192, 2048, 2048]),
    ],
)
def test_a_provider_that_refuses_it_gets_less_and_costs_no_step(trial, most, words, sent):
    steps = in_turn(WORK, SUBMIT)

    def respond(request):
        return Failure(400, words) if request["max_tokens"] > most else steps(request)

    ended = trial(TOGETHER, respond, react(tools=[task_tools()]), max_steps=2)
    assert (ended.outcome, limits(ended)) == ((1, "submitted"), sent)


def test_it_is_lowered_for_a_sagemaker_endpoint_whose_server_refuses_it(trial, monkeypatch):
    refusal = {
        "Error": {"Code": "ModelError"},
        "ResponseMetadata": {"HTTPStatusCode": 424},
        "OriginalStatusCode": 400,
    }
    endpoint = model(lambda *_: RIGHT)
    answer = endpoint.api.generate

    async def generate(input, tools, tool_choice, config):
        if config.max_tokens > 2048:
            raise ClientError(refusal, "InvokeEndpoint")
        return await answer(input, tools, tool_choice, config)

    monkeypatch.setattr(endpoint.api, "generate", generate)
    monkeypatch.setattr(endpoint.api, "max_tokens", lambda: 2048)
    assert trial(endpoint, agent="closed_book").outcome == (1, "plain_text")


def test_a_servers_own_small_default_is_raised_once_it_has_cut_a_reply(trial, warnings):
    cut = [Reply(RIGHT[:60], finish="length"), Reply(RIGHT[60:80], finish="length"), RIGHT[80:]]
    ended = trial(COMPATIBLE, in_turn(*cut), agent="closed_book")
    assert (ended.outcome[0], limits(ended)) == (1, [None, 16384, 16384])
    (warning,) = warnings
    assert warning.endswith("cut off at its output limit. Raise that with --max-tokens.")


def test_the_users_limit_stands_and_a_low_one_is_warned_of(trial, trials, warnings):
    replies = [Reply(RIGHT[:60], finish="length"), SUBMIT]
    assert limits(trial(TOGETHER, in_turn(SUBMIT), settings={"max_tokens": 9000})) == [9000]
    assert not warnings
    assert limits(trial(TOGETHER, in_turn(*replies), settings={"max_tokens": 500})) == [500, 500]
    assert "may write only 500 tokens" in warnings[0] and "--max-tokens" in warnings[0]
    address = trials.server.env["TOGETHER_BASE_URL"]
    own = get_model(TOGETHER, config=GenerateConfig(max_tokens=700), base_url=address, api_key="key")
    assert limits(trial(own, in_turn(*replies))) == [700, 700]
