"""A change in what `_inspect/models.py` relies on must end in an unscored trial or do no harm."""

import anyio
import pytest
from inspect_ai.agent import react
from inspect_ai.solver import solver

from inspect_widesearch import single_agent, task_tools
from inspect_widesearch._inspect import models
from inspect_widesearch.agents import memory, output_limit, request
from inspect_widesearch.transcript.ending import Blame
from support.model_server import COMPATIBLE, Reply, calls, in_turn
from support.models import model
from support.runs import RIGHT
from support.trials import reads

SUBMIT = calls("submit", answer=RIGHT)


@pytest.mark.parametrize("users_limit", [None, 9000])
def test_without_the_runs_settings_no_limit_of_ours_is_sent(trial, monkeypatch, users_limit):
    monkeypatch.setattr(
        output_limit, "settings_in_force", lambda model, config: models.settings_in_force(object(), config)
    )
    replies = in_turn(Reply(RIGHT[:60], finish="length"), RIGHT[60:])
    ended = trial(COMPATIBLE, replies, agent="closed_book", settings={"max_tokens": users_limit})
    assert ended.outcome == (1, "plain_text")
    assert [sent.get("max_tokens") for sent in ended.requests] == [users_limit] * 2


@pytest.mark.parametrize("solver", [lambda: None, lambda: react(tools=[task_tools()])], ids=["ours", "react"])
def test_an_unreadable_call_that_is_not_recognised_leaves_the_trial_unscored(trial, monkeypatch, solver):
    monkeypatch.setattr(request, "arose_in_reading_a_call", lambda error: False)
    replies = in_turn(reads("first"), Reply(calls=(("read", "2024-13-45"),)), SUBMIT)
    assert trial(COMPATIBLE, replies, solver()).outcome is Blame.PROVIDER


def test_a_cancelled_call_in_other_words_leaves_the_trial_unscored(trial):
    scopes = []

    async def respond(messages, tools):
        if len(messages) == 2:
            return RIGHT
        scopes[0].cancel()
        return await anyio.sleep_forever()

    @solver
    def interrupted():
        async def solve(state, generate):
            with anyio.CancelScope() as scope:
                scopes.append(scope)
                await single_agent()(state, generate)
            return state

        return solve

    ended = trial(model(respond), solver=interrupted())
    assert ended.outcome == (1, "interrupted")
    [event for event in ended.events if event.event == "model"][-1].error = "The call was stopped."
    assert not ended.ending.scored


@solver
def wrapping(inner):
    async def solve(state, generate):
        return await inner(state, generate)

    return solve


@pytest.mark.parametrize("wrap", [lambda inner: inner, wrapping], ids=["alone", "in a user's solver"])
def test_a_compactions_error_in_other_words_leaves_the_trial_unscored(trial, monkeypatch, wrap):
    def run():
        agent = single_agent(compaction="edit", compaction_threshold=1000)
        return trial(COMPATIBLE, in_turn(reads("second"), SUBMIT), wrap(agent)).outcome

    assert run() == (1, "submitted")
    monkeypatch.setattr(memory, "freed_too_little", lambda error: False)
    assert run() is Blame.OTHER
