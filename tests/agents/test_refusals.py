"""Overflows and content filters, through each provider's real client."""

from itertools import pairwise

import pytest
from inspect_ai.agent import agent, react
from inspect_ai.model import get_model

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
from support.runs import HALF, RIGHT
from support.trials import reads

TOO_LONG = Failure(400, "Prompt exceeds max length")
FIRST_PAGE, SECOND_PAGE = reads("first"), reads("second")


def lent():
    return react(tools=[task_tools()])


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
        (COMPATIBLE, Failure(400, OVERFLOW.message, 400), "context_overflow"),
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
    ended = trial(model, overflowing(refusal))
    assert ended.outcome == (1, stop)
    assert "Arle" in words_of(ended.requests[-1]) and "forbidden" in words_of(ended.requests[-1])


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
    ended = trial(model, reader(lambda words: "forbidden" in words, refusal))
    assert ended.outcome == (1, stop)
    assert "Brenn" in words_of(ended.requests[-1])


@pytest.mark.parametrize("refusal", [Reply(finish="content_filter"), Failure(400, "No.", "content_filter")])
def test_a_refusal_of_the_question_scores_zero_after_one_request(trial, refusal):
    ended = trial(COMPATIBLE, in_turn(refusal))
    assert (ended.outcome, len(ended.requests)) == ((0, "refused"), 1)


def test_a_model_that_keeps_refusing_is_asked_twice_more_and_scored_on_its_draft(trial):
    ended = trial(CLAUDE, in_turn(HALF, FIRST_PAGE, Reply(finish="content_filter")))
    assert (ended.outcome, len(ended.requests)) == ((0.5, "refused"), 5)


def test_the_smallest_request_still_shows_the_last_draft(trial):
    def respond(request):
        if "no more tools" in words_of(request):
            return RIGHT if "| Brenn | Kelp Sound | 71 |" in words_of(request) else "I recall nothing."
        return [f"{HALF}\n{'.' * 3000}", reads("." * 9000)][step_of(request)]

    ended = trial(COMPATIBLE, lambda r: OVERFLOW if len(words_of(r)) > 9000 else respond(r))
    assert ended.outcome == (1, "context_overflow") and "[Not shown]" in words_of(ended.requests[-1])


@pytest.mark.parametrize("solver", [None, lent], ids=["ours", "react"])
@pytest.mark.parametrize("on_overflow", ["answer", "stop"])
def test_a_refusal_of_even_the_smallest_request_is_a_fault(trial, solver, on_overflow):
    agent = in_turn(HALF, FIRST_PAGE, Failure(400, "Your credit balance is too low."))
    ended = trial(CLAUDE, agent, solver and solver(), on_overflow=on_overflow)
    assert ended.outcome == "provider" and "credit balance" in ended.ending.cause


@pytest.mark.parametrize("status", [401, 402, 404])
def test_an_error_of_the_account_is_not_sent_again(trial, status):
    assert len(trial(COMPATIBLE, in_turn(FIRST_PAGE, Failure(status), RIGHT)).requests) == 2


@pytest.mark.parametrize("solver", [None, lent], ids=["ours", "react"])
@pytest.mark.parametrize(
    ("refusal", "stop", "count"), [(OVERFLOW, "context_overflow", 3), (TOO_LONG, "request_rejected", 7)]
)
def test_on_overflow_stop_grades_only_what_was_written(trial, solver, refusal, stop, count):
    def agent(request):
        return refusal if "...." in words_of(request) else FIRST_PAGE if step_of(request) else HALF

    ended = trial(COMPATIBLE, agent, solver and solver(), on_overflow="stop")
    assert (ended.outcome, len(ended.requests), ended.effort.steps) == ((0.5, stop), count, 2)


@pytest.mark.parametrize("recovers", [True, False])
def test_another_agent_may_truncate_and_go_on_and_is_scored_either_way(trial, recovers):
    rest = [HALF, calls("submit", answer=RIGHT)] if recovers else [RIGHT, OVERFLOW]
    replies = in_turn(FIRST_PAGE, SECOND_PAGE, OVERFLOW, *rest)
    ended = trial(COMPATIBLE, replies, react(tools=[task_tools()], truncation="auto"))
    assert ended.outcome == (1, "submitted" if recovers else "context_overflow")


def test_an_agent_that_keeps_sending_a_refused_request_is_ended(trial):
    @agent
    def stubborn():
        async def execute(state):
            while True:
                await get_model().generate(state.messages, [task_tools()])

        return execute

    twice = [TOO_LONG] * 2
    ended = trial(COMPATIBLE, in_turn(HALF, *twice, "OK", *twice, RIGHT, TOO_LONG), stubborn())
    assert (ended.outcome, len(ended.requests)) == ((1, "request_rejected"), 9)


@pytest.mark.parametrize("model", PROVIDERS)
def test_the_last_call_is_accepted_at_the_first_try(trial, model):
    ended = trial(model, in_turn(FIRST_PAGE, RIGHT), max_steps=1)
    assert (ended.outcome, len(ended.requests)) == ((1, "max_steps"), 2)
    assert "Brenn" in words_of(ended.requests[-1]) and "no more tools" in last_words_of(ended.requests[-1])
    if model == BEDROCK:
        assert [tool["toolSpec"]["name"] for tool in ended.requests[-1]["toolConfig"]["tools"]] == ["submit"]


def taking_turns(respond):
    """As Mistral's API does, and vLLM or llama.cpp with one of its models."""

    def strictly(request):
        for before, after in pairwise(message["role"] for message in request["messages"]):
            if after == "user" and before in ("tool", "user"):
                return Failure(400, f"Unexpected role 'user' after role '{before}'")
        return respond(request)

    return strictly


@pytest.mark.parametrize("steps", [1, 3])
def test_a_server_that_wants_turns_taken_gets_the_whole_history(trial, steps):
    agent = in_turn(*[FIRST_PAGE] * steps, RIGHT)
    ended = trial(COMPATIBLE, taking_turns(agent), max_steps=steps)
    assert ended.outcome == (1, "max_steps") and words_of(ended.requests[-1]).count("Brenn") == steps


@pytest.mark.parametrize(("on_overflow", "score"), [("answer", 1), ("stop", 0)])
def test_a_server_that_wants_turns_taken_accepts_the_smallest_request(trial, on_overflow, score):
    def respond(request):
        if "Brenn" in words_of(request):
            return TOO_LONG
        return RIGHT if step_of(request) else FIRST_PAGE

    ended = trial(COMPATIBLE, taking_turns(respond), on_overflow=on_overflow)
    assert ended.outcome == (score, "request_rejected")


def test_a_gateway_that_wants_tools_gets_them_with_the_whole_history(trial):
    def respond(request):
        if not request.get("tools"):
            return Failure(400, "The toolConfig field must be defined.")
        return calls("submit", answer=RIGHT) if step_of(request) else FIRST_PAGE

    ended = trial(COMPATIBLE, respond, max_steps=1)
    assert ended.outcome == (1, "max_steps") and "Brenn" in words_of(ended.requests[-1])
