"""`model_judge` and `grade_batch`, through Inspect's real `openai` provider."""

import asyncio
import multiprocessing
import os
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pytest
from inspect_ai.log import transcript
from inspect_ai.model import GenerateConfig, get_model

from inspect_widesearch import InputError, grade
from inspect_widesearch.catalog.prompts import BUILTIN, load_prompts
from inspect_widesearch.judge import Identity, JudgeError, grade_batch, model_judge
from inspect_widesearch.judge.cache import VerdictCache, digest
from support.model_server import GRADER, Failure, judging, model_server, question_of
from support.models import grader, lenient_reply
from support.runs import HALF, REWORDED, RIGHT, RIVERS, table
from support.shared import ROOT

PAIRS = [("Oslo, Norway", "Oslo")]


def served(server, **settings):
    address, config = server.env["OPENAI_BASE_URL"], GenerateConfig(**settings)
    return get_model(f"openai/{GRADER}", base_url=address, api_key="secret", config=config, memoize=False)


def ask(model):
    return asyncio.run(model_judge(model, prompts="builtin").match(PAIRS, "Same."))


def test_a_batch_comes_back_in_order_with_or_without_a_running_loop():
    judge = model_judge(grader(), prompts="builtin")

    def scores():
        return [g.metrics["row_f1"] for g in grade_batch([(RIVERS, a) for a in (REWORDED, "", HALF)], judge)]

    async def in_a_loop():
        return scores()

    assert scores() == asyncio.run(in_a_loop()) == [1, 0, 0.5]
    assert grade_batch([(RIVERS, RIGHT)], rules="ko")[0].metrics["row_f1"] == 1


def test_the_manual_s_reward_function_runs(data, monkeypatch):
    (source,) = re.findall(
        r"```python\n(# reward.py\n.*?)```", (ROOT / "docs/reference/judge.md").read_text("utf-8"), re.S
    )
    with model_server() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        exec(source.replace('"path/to/WideSearch"', repr(data)), names := {})
        assert names["rewards"](["rivers"] * 2, [REWORDED, "No idea."]) == [1, 0]


def test_threads_and_loops_share_one_judge_and_pay_for_each_verdict_once():
    answers = [table(f"Arle | Port Verrin {n} | 41", "Brenn | Kelp Sound | 17") for n in range(6)]
    start = threading.Barrier(8)

    async def by_grade():
        return await asyncio.gather(*(grade(RIVERS, answer, judge) for answer in answers))

    def work(n):
        start.wait()
        return asyncio.run(by_grade()) if n % 2 else grade_batch([(RIVERS, a) for a in answers], judge)

    with model_server() as server, ThreadPoolExecutor(8) as threads:
        judge = model_judge(served(server, max_connections=2), prompts="builtin")
        grades = [one for batch in threads.map(work, range(8)) for one in batch]
    assert [one.metrics["success_rate"] for one in grades] == [1] * 48
    assert len(server.requests[GRADER]) == 6


def test_a_long_lived_caller_keeps_no_transcript():
    async def events():
        before = transcript()
        await model_judge(grader(), prompts="builtin").match(PAIRS, "Same.")
        return list(before.events)

    assert asyncio.run(events()) == []


def test_what_is_no_judge_no_model_or_no_pair_is_named():
    with pytest.raises(InputError, match="model_judge"):
        grade_batch([(RIVERS, RIGHT)], grader())
    with pytest.raises(InputError, match="model or its name"):
        model_judge(None)
    with pytest.raises(InputError, match="not Problem and NoneType"):
        asyncio.run(grade(RIVERS, None, rules="ko"))
    with pytest.raises(InputError, match="Item 1"):
        grade_batch([(RIVERS, RIGHT), ("rivers", RIGHT)], rules="ko")


def test_by_default_a_repeated_row_earns_no_more_than_the_row():
    once = "Arle | Port Verrin | 41"
    starred = table(once, *(f"Arle{'*' * n} | Port Verrin | 41" for n in range(1, 9)))
    single, repeated = grade_batch(
        [(RIVERS, table(once)), (RIVERS, starred)], model_judge(grader(), prompts="builtin")
    )
    assert repeated.metrics["item_f1"] <= single.metrics["item_f1"] < 1


def test_the_other_grades_of_a_batch_survive_a_judge_s_failure():
    judge = model_judge(grader(lambda p: "Hm." if "Oslo" in p else lenient_reply(p)), prompts="builtin")
    answers = [table("Arle | Oslo | 41"), *[REWORDED, HALF] * 40]
    with pytest.raises(JudgeError, match=r"1 of 81 answers have no grade.*no usable verdict") as raised:
        grade_batch([(RIVERS, answer) for answer in answers], judge)
    assert [one and one.metrics["row_f1"] for one in raised.value.grades] == [None, *[1, 0.5] * 40]


def test_a_batch_is_given_up_once_the_judge_s_provider_is_down():
    asked = []

    class Down:
        async def align(self, *question):
            asked.append(question)
            raise JudgeError("no connection")

        match = align

    with pytest.raises(JudgeError, match="300 of 301") as raised:
        grade_batch([(RIVERS, RIGHT), *[(RIVERS, REWORDED)] * 300], Down())
    assert raised.value.grades[0].metrics["row_f1"] == 1
    assert len(asked) < 150


def test_one_judge_is_strict_under_the_deep_rules_alone():
    asked = []

    def reply(prompt):
        asked.append(prompt)
        return "Yes" if "<subject>" in prompt else lenient_reply(prompt)

    judge, problem = (
        model_judge(grader(reply), prompts="builtin"),
        replace(RIVERS, hidden={"entity": "Verrin"}),
    )
    assert grade_batch([(problem, REWORDED)], judge, rules="deep")[0].metrics["entity_accuracy"] == 1
    grade_batch([(problem, REWORDED)], judge, rules="official")
    strictness = load_prompts("builtin", "deep").strictness
    assert [f"The same place.{strictness}" in prompt for prompt in asked] == [False, True, False]


def test_each_setting_and_server_has_its_own_verdicts():
    with model_server() as one, model_server() as other:
        same = [{}, {"temperature": 0}, {"max_connections": 3, "max_tokens": 900}]
        different = [
            {"temperature": 0.6},
            {"reasoning_effort": "low"},
            {"reasoning_effort": "high"},
            {"seed": 1},
        ]
        for settings in same + different:
            ask(served(one, **settings))
        ask(served(other))
    assert [request["temperature"] for request in one.requests[GRADER]] == [0, 0.6, 0, 0, 0]
    assert len(other.requests[GRADER]) == 1


def test_an_identity_names_the_server_from_the_environment_and_no_secret(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://me:secret@127.0.0.1:9/secret-account/v1/")
    config = GenerateConfig(temperature=0.6, system_message="secret", extra_headers={"x": "secret"})
    identity = Identity.of(get_model(f"openai/{GRADER}", api_key="secret", config=config))
    assert "temperature=0.6,server=127.0.0.1:9/" in str(identity)
    assert "secret" not in str(identity)
    assert identity.settings.endswith("temperature=0.6")


def test_a_key_that_the_judge_s_provider_echoes_is_hidden():
    with model_server(judge=lambda _: Failure(401, "Wrong key: sk-0123456789abcdef")) as server:
        address = server.env["OPENAI_BASE_URL"]
        with pytest.raises(JudgeError, match="Wrong key") as raised:
            ask(get_model(f"openai/{GRADER}", base_url=address, api_key="sk-0123456789abcdef"))
    assert "0123456789" not in str(raised.value)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_worker_does_not_use_its_parent_s_connection():
    connections = []

    def noting(request):
        connections.append(threading.current_thread())
        return judging()(request)

    with model_server(judge=noting) as server:
        judge = model_judge(served(server, seed=3), prompts="builtin", cache=False)
        work = partial(grade_batch, [(RIVERS, REWORDED)], judge)
        work()
        worker = multiprocessing.get_context("fork").Process(target=work, daemon=True)
        worker.start()
        worker.join(60)
    assert (worker.exitcode, len(connections), len(set(connections))) == (0, 2, 2)
    assert server.requests[GRADER][0] == server.requests[GRADER][1]


def test_the_first_release_s_verdicts_go_to_one_server_at_temperature_0():
    context = digest((f"openai/{GRADER}", []), (BUILTIN.match, "Same.")).hex()
    VerdictCache().keep({digest(context, PAIRS[0]): False})
    with model_server() as one, model_server() as other:
        models = [served(one, temperature=0.6), served(one), served(other), served(one)]
        assert [ask(model) for model in models] == [[True], [False], [True], [False]]


@pytest.mark.parametrize(
    "message",
    [
        "invalid temperature: only 1 is allowed for this model",
        "Unsupported value: 'temperature' does not support 0 with this model.",
        "`temperature` may only be set to 1 when thinking is enabled.",
        "Temperature should be in (0.0, 1.0]",
        "temperature参数非法",
    ],
)
def test_a_refusal_of_temperature_0_is_met_once(message):
    def refusing(request):
        return Failure(400, message) if "temperature" in request else judging()(request)

    with model_server(judge=refusing) as server:
        model = served(server, temperature=0)
        for _ in range(2):
            assert asyncio.run(model_judge(model, prompts="builtin", cache=False).match(PAIRS, "")) == [True]
    assert ["temperature" in request for request in server.requests[GRADER]] == [True, False, False]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"temperature": 0.6}, "invalid temperature: only 1 is allowed"),
        ({}, 'Invalid request {"temperature": 0, "model": "unknown"}'),
    ],
)
def test_no_other_error_changes_the_temperature(settings, message):
    with model_server(judge=lambda _: Failure(400, message)) as server, pytest.raises(JudgeError):
        ask(served(server, **settings))
    assert ["Oslo" in question_of(request) for request in server.requests[GRADER]] == [True]
