"""Overflows and content filters, through each provider's real client."""

import math
import re
from itertools import pairwise

import pytest
from inspect_ai.agent import agent, react
from inspect_ai.model import get_model
from inspect_ai.solver import SolverSpec, basic_agent
from inspect_ai.tool import think

from inspect_widesearch import task_tools
from support.model_server import (
    BEDROCK,
    CLAUDE,
    COMPATIBLE,
    GEMINI,
    OVERFLOW,
    PROVIDERS,
    Failure,
    Reply,
    calls,
    in_turn,
    last_words_of,
    step_of,
    words_of,
)
from support.runs import HALF, RIGHT, record_of, score_of
from support.shared import ROOT

TOO_LONG = Failure(400, "Prompt exceeds max length")
FIRST_PAGE = calls("bash", command="echo Ar''le; seq 1000; echo Bre''nn")
SECOND_PAGE = calls("bash", command="echo forb''idden; seq 2500")


def reader(refuses, refusal):
    """Reads two pages, and then answers when it is told to."""

    def respond(request):
        if refuses(words_of(request)):
            return refusal
        return (
            RIGHT
            if "no more tools" in words_of(request)
            else [FIRST_PAGE, SECOND_PAGE][min(step_of(request), 1)]
        )

    return respond


def overflowing(refusal=TOO_LONG):
    return reader(lambda words: len(words) > 12_000, refusal)


def ending(sample):
    assert sample.error is None
    return score_of(sample).value["row_f1"], record_of(sample).stop


def is_fault(sample):
    return sample.error is not None and math.isnan(score_of(sample).value)


@pytest.mark.parametrize(
    ("model", "refusal", "stop"),
    [
        *((model, TOO_LONG, "request_rejected") for model in PROVIDERS),
        (
            COMPATIBLE,
            Failure(400, "Total tokens of image and text exceed max message tokens"),
            "request_rejected",
        ),
        (COMPATIBLE, Failure(413, "请求体过大"), "request_rejected"),
        (COMPATIBLE, Failure(422, "inputs tokens + max_new_tokens must be <= 4096"), "request_rejected"),
        (COMPATIBLE, OVERFLOW, "context_overflow"),
        (CLAUDE, Failure(400, "prompt is too long: 200001 tokens > 200000 maximum"), "context_overflow"),
        (
            GEMINI,
            Failure(400, "The input token count exceeds the maximum number of tokens"),
            "context_overflow",
        ),
        (BEDROCK, Failure(400, "Input is too long for requested model."), "context_overflow"),
    ],
)
def test_an_overflow_in_any_words_ends_in_an_answer_from_shorter_results(trial, model, refusal, stop):
    sample, requests = trial(model, overflowing(refusal))
    assert ending(sample) == (1, stop)
    assert "Arle" in words_of(requests[-1]) and "forbidden" in words_of(requests[-1])


@pytest.mark.parametrize(
    ("model", "refusal", "stop"),
    [
        (COMPATIBLE, Failure(400, "Content Exists Risk"), "request_rejected"),
        (COMPATIBLE, Failure(451, "Unavailable"), "request_rejected"),
        (COMPATIBLE, Failure(400, "Flagged.", "content_filter"), "refused"),
        *((model, Reply(finish="content_filter"), "refused") for model in (CLAUDE, GEMINI, BEDROCK)),
    ],
)
def test_a_page_that_trips_a_filter_is_left_out_and_the_others_stay_whole(trial, model, refusal, stop):
    sample, requests = trial(model, reader(lambda words: "forbidden" in words, refusal))
    assert ending(sample) == (1, stop)
    assert "Brenn" in words_of(requests[-1])


def test_a_model_that_keeps_refusing_is_asked_twice_more_and_scored_on_its_draft(trial):
    sample, requests = trial(CLAUDE, in_turn(HALF, FIRST_PAGE, Reply(finish="content_filter")))
    assert (ending(sample), len(requests)) == ((0.5, "refused"), 5)


def test_a_request_without_the_history_still_shows_the_last_draft(trial):
    def respond(request):
        if "no more tools" in words_of(request):
            return (
                TOO_LONG
                if step_of(request) or "| Brenn | Kelp Sound | 71 |" not in words_of(request)
                else RIGHT
            )
        return [HALF, FIRST_PAGE, TOO_LONG][step_of(request)]

    assert ending(trial(COMPATIBLE, respond)[0]) == (1, "request_rejected")


@pytest.mark.parametrize("solver", [None, react], ids=["ours", "react"])
@pytest.mark.parametrize("on_overflow", ["answer", "stop"])
def test_a_refusal_of_even_the_smallest_request_is_a_fault(trial, solver, on_overflow):
    agent = in_turn(HALF, FIRST_PAGE, Failure(400, "Your credit balance is too low."))
    sample, requests = trial(CLAUDE, agent, {"on_overflow": on_overflow}, solver=solver and solver())
    assert is_fault(sample) and "credit balance" in sample.error.message
    assert "tool_use" in words_of(requests[2]) and "tool_use" not in words_of(requests[-1])


@pytest.mark.parametrize("refusal", [TOO_LONG, OVERFLOW])
@pytest.mark.parametrize("agent", ["single", "closed_book"])
def test_a_refusal_of_the_first_request_is_a_fault(trial, refusal, agent):
    sample, requests = trial(COMPATIBLE, in_turn(refusal), {"agent": agent})
    assert is_fault(sample) and len(requests) == 1


@pytest.mark.parametrize("status", [401, 402, 404])
def test_an_error_of_the_account_is_a_fault_at_once(trial, status):
    sample, requests = trial(COMPATIBLE, in_turn(FIRST_PAGE, Failure(status), RIGHT))
    assert is_fault(sample) and len(requests) == 2


@pytest.mark.parametrize("solver", [None, react], ids=["ours", "react"])
@pytest.mark.parametrize(
    ("refusal", "stop", "count"), [(OVERFLOW, "context_overflow", 3), (TOO_LONG, "request_rejected", 4)]
)
def test_on_overflow_stop_grades_only_what_was_written(trial, solver, refusal, stop, count):
    agent = in_turn(HALF, FIRST_PAGE, refusal, RIGHT)
    sample, requests = trial(COMPATIBLE, agent, {"on_overflow": "stop"}, solver=solver and solver())
    assert (ending(sample), len(requests), record_of(sample).effort.steps) == ((0.5, stop), count, 2)


@pytest.mark.parametrize(
    ("solver", "refusal", "stop"),
    [
        (lambda: SolverSpec("react"), TOO_LONG, "request_rejected"),
        (lambda: SolverSpec("react"), OVERFLOW, "context_overflow"),
        (
            lambda: react(tools=[task_tools(), think()]),
            Failure(400, "Content Exists Risk"),
            "request_rejected",
        ),
        (basic_agent, TOO_LONG, "request_rejected"),
    ],
)
def test_another_agent_is_asked_for_its_answer_too(trial, solver, refusal, stop):
    assert ending(trial(COMPATIBLE, overflowing(refusal), solver=solver())[0]) == (1, stop)


@pytest.mark.parametrize("recovers", [True, False])
def test_the_manuals_agent_may_truncate_and_go_on_and_is_scored_either_way(trial, tmp_path, recovers):
    if recovers:
        agent = in_turn(FIRST_PAGE, SECOND_PAGE, TOO_LONG, HALF, calls("submit", answer=RIGHT))
    else:
        agent = in_turn(FIRST_PAGE, SECOND_PAGE, TOO_LONG, RIGHT, TOO_LONG)
    (source,) = re.findall(
        r"# my_agent.py\n(.*?)```", (ROOT / "docs/reference/agents.md").read_text("utf-8"), re.S
    )
    (tmp_path / "my_agent.py").write_text(source, "utf-8")
    sample, _ = trial(COMPATIBLE, agent, solver=SolverSpec(str(tmp_path / "my_agent.py")))
    assert ending(sample) == (1, "submitted" if recovers else "request_rejected")


def test_an_agent_that_keeps_sending_a_refused_request_is_ended(trial):
    @agent
    def stubborn():
        async def execute(state):
            while True:
                await get_model().generate(state.messages, [think()])

        return execute

    sample, requests = trial(COMPATIBLE, in_turn(HALF, TOO_LONG, RIGHT, TOO_LONG), solver=stubborn())
    assert (ending(sample), len(requests)) == ((1, "request_rejected"), 4)


@pytest.mark.parametrize("model", PROVIDERS)
def test_the_last_call_is_accepted_at_the_first_try(trial, model):
    sample, requests = trial(model, in_turn(FIRST_PAGE, RIGHT), {"max_steps": 1})
    assert (ending(sample), len(requests)) == ((1, "max_steps"), 2)
    assert "Brenn" in words_of(requests[-1]) and "no more tools" in last_words_of(requests[-1])
    if model == BEDROCK:
        assert [tool["toolSpec"]["name"] for tool in requests[-1]["toolConfig"]["tools"]] == ["submit"]


def taking_turns(respond):
    """As Mistral's API does, and vLLM or llama.cpp with one of its models."""

    def strictly(request):
        for before, after in pairwise(message["role"] for message in request["messages"]):
            if after == "user" and before in ("tool", "user"):
                return Failure(400, f"Unexpected role 'user' after role '{before}'")
        return respond(request)

    return strictly


@pytest.mark.parametrize("steps", [1, 2, 6])
def test_a_server_that_wants_turns_taken_gets_the_whole_history(trial, steps):
    agent = in_turn(*[FIRST_PAGE] * steps, RIGHT)
    sample, requests = trial(COMPATIBLE, taking_turns(agent), {"max_steps": steps})
    assert ending(sample) == (1, "max_steps") and words_of(requests[-1]).count("Brenn") == steps


@pytest.mark.parametrize(("on_overflow", "score"), [("answer", 1), ("stop", 0)])
def test_a_server_that_wants_turns_taken_accepts_the_smallest_request(trial, on_overflow, score):
    def respond(request):
        if "tool_call_id" in words_of(request):
            return TOO_LONG
        return RIGHT if step_of(request) else FIRST_PAGE

    sample, _ = trial(COMPATIBLE, taking_turns(respond), {"on_overflow": on_overflow})
    assert ending(sample) == (score, "request_rejected")


def test_a_gateway_that_wants_tools_gets_them_with_the_whole_history(trial):
    def respond(request):
        if not request.get("tools"):
            return Failure(400, "The toolConfig field must be defined.")
        return calls("submit", answer=RIGHT) if step_of(request) else FIRST_PAGE

    sample, requests = trial(COMPATIBLE, respond, {"max_steps": 1})
    assert ending(sample) == (1, "max_steps") and "Brenn" in words_of(requests[-1])
