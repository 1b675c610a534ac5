"""Compaction, through real providers and with no vocabulary to count tokens with."""

import pytest

from inspect_widesearch import InputError, single_agent, wide_search
from support.model_server import COMPATIBLE, OVERFLOW, PROVIDERS, Reply, calls, in_turn, words_of
from support.runs import OFFLINE, RIGHT, RIVERS
from support.trials import reads

PAGE = reads("numbers")
"""About 2,600 tokens as we estimate them."""
SUMMARY = {"compaction": "summary", "compaction_threshold": 2000}


def wants_summary(request):
    return "summarizing conversations" in words_of(request)


def summarising(agent, *summary):
    summarise = in_turn(*summary or ["Arle is 41 km long."])
    return lambda request: summarise(request) if wants_summary(request) else agent(request)


def outcome(ended):
    return *ended.outcome, ended.effort.steps


def compactions(ended):
    return [event.type for event in ended.events if event.event == "compaction"]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_summary_is_no_step_and_the_last_call_is_made_from_it(trial, provider):
    ended = trial(provider, summarising(in_turn(PAGE, PAGE, RIGHT)), **SUMMARY | {"max_steps": 2})
    assert (outcome(ended), compactions(ended)) == ((1, "max_steps", 3), ["summary"])
    first, summary, second, last = ended.requests
    assert "101100" in words_of(summary) and "101100" not in words_of(second)
    assert all(
        "41 km" in words_of(request) and RIVERS.question in words_of(request) for request in (second, last)
    )
    assert words_of(last).count("100500") == 1
    for part in ("tools", "toolConfig", "systemInstruction"):
        assert first.get(part) == second.get(part)


@pytest.mark.parametrize("strategy", ["edit", "trim", "auto"])
def test_each_strategy_keeps_a_long_trial_within_the_window(trial, strategy):
    steps = summarising(in_turn(*[PAGE] * 8, calls("submit", answer=RIGHT)))
    # The server reports no real usage, so only the refusals can start a compaction.
    ended = trial(
        COMPATIBLE,
        lambda request: OVERFLOW if len(words_of(request)) > 50_000 else steps(request),
        compaction=strategy,
        compaction_threshold=14_000,
    )
    assert outcome(ended) == (1, "submitted", 9) and compactions(ended)


def test_a_summary_that_is_cut_off_is_continued(trial):
    agent = summarising(in_turn(PAGE, RIGHT), Reply("Arle is 4", finish="length"), "1 km long.")
    ended = trial(COMPATIBLE, agent, **SUMMARY)
    assert "Arle is 41 km long." in words_of(ended.requests[3])


def test_a_compaction_that_frees_too_little_costs_no_trial(trial):
    ended = trial(COMPATIBLE, in_turn(PAGE, RIGHT), **SUMMARY | {"compaction": "edit"})
    assert outcome(ended) == (1, "plain_text", 3) and "100500" in words_of(ended.requests[1])


def test_a_sub_agent_compacts_too(trial):
    delegate = calls("create_sub_agents", sub_agents=[{"prompt": "Look up Arle.", "index": 0}])
    agent = summarising(in_turn(delegate, PAGE, "41", calls("submit", answer=RIGHT)))
    ended = trial(COMPATIBLE, agent, **SUMMARY | {"agent": "multi"})
    assert (outcome(ended), ended.effort.sub_agent_steps) == ((1, "submitted", 2), 2)
    assert "Look up Arle." in words_of(ended.requests[3]) and "100500" not in words_of(ended.requests[3])


@pytest.mark.parametrize(
    "option",
    [
        {"compaction": "squeeze"},
        {"compaction_threshold": 90},
        {"compaction_threshold": 1.5},
        {"on_overflow": "go"},
    ],
)
def test_a_wrong_option_is_named_before_the_run(data, option):
    for create in (lambda: wide_search(data=data, **OFFLINE, **option), lambda: single_agent(**option)):
        with pytest.raises(InputError, match=next(iter(option))):
            create()
