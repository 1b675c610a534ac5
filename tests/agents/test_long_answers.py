"""Replies that are cut off, escaped, broken or empty, through each provider's real client."""

import json
from itertools import pairwise

import inspect_ai.agent
import pytest
from inspect_ai.model import get_model
from inspect_ai.solver import generate
from inspect_ai.util import token_limit

from inspect_widesearch import task_tools
from inspect_widesearch.agents import continuation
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
from support.models import call, model, say, script
from support.runs import HALF, RIGHT, table
from support.trials import reads

HEAD, TAIL = RIGHT.partition("| Brenn")[0], "| Brenn | Kelp Sound | 17 |\n```"
LAST_ROW = table("Brenn | Kelp Sound | 17")
WORK = reads("found")
SEE_ABOVE = calls("submit", answer="see above")
CUT_CALL = Reply(calls=(("submit", json.dumps({"answer": RIGHT})[:60]),), finish="length")


def cut(text):
    return Reply(text, finish="length")


def outcome(ended):
    return *ended.outcome, ended.effort.cut_off_replies


def react():
    return inspect_ai.agent.react(tools=[task_tools()])


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_reply_that_is_cut_twice_is_continued_and_uses_one_step(trial, provider):
    agent = in_turn(cut(RIGHT[:60]), cut(RIGHT[60:85]), RIGHT[85:], SEE_ABOVE)
    ended = trial(provider, agent, max_steps=2)
    assert (outcome(ended), ended.answer) == ((1, "submitted", 2), RIGHT)
    assert ["cut off" in last_words_of(request) for request in ended.requests] == [False, True, True, False]


@pytest.mark.parametrize(
    "rest",
    [
        pytest.param([TAIL], id="rows alone, said again"),
        pytest.param([LAST_ROW], id="under a header, said again"),
        pytest.param([calls("submit", answer=LAST_ROW)], id="submitted"),
        pytest.param([LAST_ROW, calls("submit", answer=LAST_ROW)], id="written, and then submitted alone"),
        pytest.param([cut(""), TAIL], id="after a reply that was all reasoning"),
        pytest.param([OVERFLOW, RIGHT], id="afresh, after an overflow"),
    ],
)
def test_the_rest_of_a_table_is_joined_however_it_comes(trial, rest):
    assert outcome(trial(COMPATIBLE, in_turn(cut(HEAD), *rest)))[0] == 1


@pytest.mark.parametrize(
    ("options", "first", "stop"),
    [({"max_steps": 1}, [WORK], "max_steps"), ({"agent": "closed_book"}, [], "plain_text")],
)
def test_a_last_or_only_reply_is_continued(trial, options, first, stop):
    assert outcome(trial(CLAUDE, in_turn(*first, cut(HEAD), LAST_ROW), **options)) == (1, stop, 1)


@pytest.mark.parametrize("solver", [react, lambda: [generate(), generate()]], ids=["react", "generate"])
def test_another_solvers_parts_are_joined(trial, solver):
    agent = script(say(HEAD, "max_tokens"), say(LAST_ROW), call("submit", answer="see above"))
    assert trial(agent, solver=solver()).answer == RIGHT


def test_the_part_that_crosses_a_token_limit_is_joined(trial):
    ended = trial(script(say(HEAD, "max_tokens"), say(LAST_ROW)), limit=token_limit(15))
    assert outcome(ended) == (1, "token_limit", 1)


def test_a_streamed_reply_that_breaks_off_is_continued(trial, trials):
    address = trials.server.env["LOOPBACK_BASE_URL"]
    streaming = get_model(COMPATIBLE, base_url=address, api_key="key", stream=True)
    ended = trial(streaming, in_turn(Reply(HEAD, finish="error"), TAIL), agent="closed_book")
    assert ended.outcome == (1, "plain_text") and ended.requests[0]["stream"]
    assert trial(streaming, in_turn(Reply(HEAD, finish="error")), agent="closed_book").outcome == "provider"


def test_a_model_that_gets_no_further_is_not_asked_forever(trial):
    ended = trial(COMPATIBLE, in_turn(cut(HEAD + "| Bre")))
    assert (ended.outcome, len(ended.requests)) == ((pytest.approx(2 / 3), "plain_text"), 3)


def test_a_table_without_end_is_given_up(trial, monkeypatch):
    monkeypatch.setattr(continuation, "MOST_PARTS", 5)

    def respond(messages, tools):
        return say(f"{HEAD if len(messages) == 2 else ''}| Row {len(messages)} | a | 1 |\n", "max_tokens")

    assert outcome(trial(model(respond)))[1:] == ("plain_text", 6)


def test_a_cut_draft_is_not_joined_to_an_answer_that_follows_more_work(trial):
    ended = trial(COMPATIBLE, in_turn(cut(HALF[:-4]), WORK, calls("submit", answer=LAST_ROW)))
    assert ended.answer == LAST_ROW


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_submit_call_that_is_cut_off_is_asked_for_as_plain_text_at_once(trial, provider):
    ended = trial(provider, in_turn(CUT_CALL, cut(HEAD), TAIL))
    assert (outcome(ended), len(ended.requests)) == ((1, "plain_text", 2), 3)
    assert "as plain text" in last_words_of(ended.requests[1]) and "required property" not in words_of(
        ended.requests[1]
    )
    assert bool(ended.requests[1].get("tools") or ended.requests[1].get("toolConfig")) == (
        provider in (CLAUDE, BEDROCK)
    )


@pytest.mark.parametrize(
    "replies",
    [[cut(HEAD), TAIL], [cut(""), RIGHT], [CUT_CALL, cut(HEAD), TAIL]],
    ids=["text", "reasoning", "call"],
)
def test_an_incomplete_reply_of_the_responses_api_is_made_whole(trial, replies):
    agent = in_turn(WORK, *replies, SEE_ABOVE)
    # Inspect first sends a request of its own, to learn whether it may ask for summaries of the reasoning.
    ended = trial("openai/gpt-5", lambda r: agent(r) if "Verrin" in str(r) else "Hello")
    assert (ended.answer, outcome(ended)[2]) == (RIGHT, len(replies) - 1)
    items = [item["type"] for item in ended.requests[-1]["input"]]
    # The API refuses an item of reasoning that is not followed by what it led to.
    assert "reasoning" in items
    for item, following in pairwise(ended.requests[-1]["input"]):
        assert item["type"] != "reasoning" or following.get("role", "assistant") == "assistant"


def test_a_cut_call_that_the_server_does_not_report_as_cut_is_asked_for_too(trial):
    ended = trial(COMPATIBLE, in_turn(Reply(calls=CUT_CALL.calls, finish="tool_calls"), RIGHT))
    assert outcome(ended) == (1, "plain_text", 0)


def test_another_agents_cut_call_is_made_whole(trial):
    ended = trial(COMPATIBLE, in_turn(CUT_CALL, cut(HEAD), TAIL), solver=react())
    assert (outcome(ended)[0], len(ended.requests), ended.state.output.completion) == (1, 3, RIGHT)


@pytest.mark.parametrize("solver", [None, react], ids=["ours", "react"])
@pytest.mark.parametrize(
    "reply",
    [
        calls("submit", answer=RIGHT.replace("\n", "\\n")),
        f"<tool_call>\n{json.dumps({'name': 'submit', 'arguments': {'answer': RIGHT}})}\n</tool_call>",
    ],
    ids=["literal line breaks", "written call"],
)
def test_an_escaped_answer_is_graded_as_it_was_meant(trial, solver, reply):
    ended = trial(COMPATIBLE, in_turn(reply), solver and solver(), max_steps=2)
    assert (outcome(ended)[0], ended.answer) == (1, RIGHT)


@pytest.mark.parametrize(("provider", "solver"), [*((p, None) for p in PROVIDERS), (COMPATIBLE, react)])
def test_half_an_emoji_and_empty_replies_break_no_later_request(trial, provider, solver):
    # Anthropic's own client drops a streamed call that holds one, which the next tests are about.
    half = "" if provider == CLAUDE else "\ud83d"
    work = Reply("Found \ud83d", calls=(("read", {"page": f"{half}ok 😀"}),), finish="tool_calls")
    blank = Reply("\n\n", WORK.calls, "tool_calls")
    answer = calls("submit", answer=RIGHT.replace("Arle", f"Arle{half}"))
    ended = trial(provider, in_turn(work, Reply(None), blank, " ", answer), solver and solver())
    assert (outcome(ended), len(ended.requests)) == ((1, "submitted", 0), 5)
    assert ended.results[0] == "ok 😀"


GARBLED = {
    CLAUDE: calls("submit", answer=f"\ud83d{RIGHT}"),
    BEDROCK: Failure(424, "Model produced invalid sequence as part of ToolUse."),
    COMPATIBLE: Failure(400, "Failed to call a function. Please adjust your prompt.", "tool_use_failed"),
}


@pytest.mark.parametrize(("provider", "solver"), [*((p, None) for p in GARBLED), (CLAUDE, react)])
def test_a_call_that_the_provider_drops_is_asked_for_again(trial, provider, solver):
    replies = in_turn(GARBLED[provider], WORK, GARBLED[provider], calls("submit", answer=RIGHT))
    ended = trial(provider, replies, solver and solver())
    assert outcome(ended) == (1, "submitted", 0)
    assert ["did not run" in last_words_of(request) for request in ended.requests] == [
        False,
        True,
        False,
        True,
    ]


@pytest.mark.parametrize(("provider", "solver"), [(BEDROCK, None), (CLAUDE, react)])
def test_a_model_whose_calls_keep_being_dropped_is_asked_for_its_answer(trial, provider, solver):
    replies = in_turn(WORK, *[GARBLED[provider]] * 3, RIGHT)
    ended = trial(provider, replies, solver and solver())
    assert outcome(ended) == (1, "request_rejected", 0)
    assert "no more tools" in last_words_of(ended.requests[-1])


@pytest.mark.parametrize("provider", [GEMINI, BEDROCK])
def test_a_model_whose_calls_stay_malformed_is_asked_for_its_answer(trial, provider):
    def respond(request):
        if "no more tools" in last_words_of(request):
            return RIGHT
        return Reply(finish="malformed") if step_of(request) else WORK

    assert outcome(trial(provider, respond)) == (1, "plain_text", 0)
