"""Whole runs in which a service fails, through the real `openai` provider: the log, and what a retry does."""

import math
import threading
from contextlib import suppress

import anyio
import pytest
from click.testing import CliRunner
from inspect_ai import eval, eval_retry
from inspect_ai.log import read_eval_log
from inspect_ai.solver import solver
from inspect_ai.tool import ToolDef

from inspect_widesearch import wide_search
from inspect_widesearch.cli import main
from inspect_widesearch.judge.cache import VerdictCache
from inspect_widesearch.tasks import supervision
from inspect_widesearch.tools.failures import counted
from support.clock import LIMIT, event_loop_clock
from support.model_server import (
    AGENT,
    DROP,
    GRADER,
    OVERFLOW,
    Failure,
    Reply,
    calls,
    judging,
    model_server,
    question_of,
    step_of,
)
from support.runs import OFFLINE, REWORDED, figures, record_of, rivers, run, score_of, whole_text
from support.trials import read

SUBMIT = calls("submit", answer=REWORDED)
REGRADE = ["--only-unscored", "--grader", f"openai/{GRADER}"]
CLIENT_TRIES = 3
IN_A_ROW = 3


@pytest.fixture
def server():
    with model_server() as server:
        yield server


@pytest.fixture
def service(server, monkeypatch):
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)

    monkeypatch.setattr(supervision, "FAILURES_IN_A_ROW", IN_A_ROW)

    def service(agent=lambda request: SUBMIT, judge=None):
        server.agent, server.judge, server.requests = agent, judge or judging(), {AGENT: [], GRADER: []}
        return server

    return service


def run_online(data, **arguments):
    return run(data, f"openai/{AGENT}", model_roles={"grader": f"openai/{GRADER}"}, **arguments)


def test_rate_limits_server_errors_and_dropped_connections_are_ridden_out(tmp_path, service, monkeypatch):
    monkeypatch.setattr("inspect_ai.model._retry._sleep", lambda seconds: anyio.sleep(0))

    def unsteady(then):
        """Each of three requests fails in its own way, until the client gives up and Inspect takes over."""
        faults, left = [Failure(429), Failure(500), DROP], {}

        def respond(request):
            if question_of(request) not in left:
                left[question_of(request)] = [faults.pop()] * CLIENT_TRIES
            return left[question_of(request)].pop() if left[question_of(request)] else then(request)

        return respond

    def agent(request):
        return calls("submit", answer=REWORDED.replace("harbour", question_of(request)[0]))

    server = service(unsteady(agent), unsteady(judging()))
    log = run_online(rivers(tmp_path, 3))
    assert (log.status, figures(log)["all/success_rate/avg"], figures(log)["all/trials/scored"]) == (
        "success",
        1,
        3,
    )
    assert [record_of(sample).effort.steps for sample in log.samples] == [1, 1, 1]
    assert [request["temperature"] for request in server.requests[GRADER]] == [0] * 3 * (CLIENT_TRIES + 1)
    assert "loopback-key" not in whole_text(log)


def test_a_judge_that_is_down_leaves_answers_unscored_and_kept(tmp_path, service, monkeypatch):
    monkeypatch.setattr(supervision, "FAILURES_IN_A_ROW", 20)
    faults = [Failure(500), Failure(401, "Bad key."), DROP, Reply(None), Reply("Lorem ipsum")]
    answers = [REWORDED.replace("harbour", f"harbour{n}") for n in range(len(faults))]
    service(
        lambda request: calls("submit", answer=answers[int(question_of(request)[0])]),
        lambda request: faults[int(question_of(request).partition("harbour")[2][0])],
    )
    log = run_online(rivers(tmp_path, len(faults)), max_retries=0)
    assert (figures(log)["all/trials/scored"], figures(log)["all/trials/unscored"]) == (0, len(faults))
    assert math.isnan(figures(log)["all/item_f1/avg"])
    for sample, answer in zip(log.samples, answers, strict=True):
        score = score_of(sample)
        assert sample.error is None and math.isnan(score.value)
        assert (score.reason, score.answer) == ("grader_failed", answer)
        assert "--only-unscored" in score.explanation


@pytest.mark.parametrize(
    "message", ["Unsupported parameter: 'temperature'.", "`temperature` (=0.0) has to be strictly positive"]
)
def test_a_judge_that_refuses_a_temperature_is_asked_without_one(data, service, message):
    refusal = Failure(400, message)
    service(judge=lambda request: refusal if "temperature" in request else judging()(request))
    assert figures(run_online(data))["all/success_rate/avg"] == 1


def test_a_time_limit_scores_the_table_so_far_unless_it_came_during_an_outage(tmp_path, service, monkeypatch):
    writing, over = threading.Event(), threading.Event()

    def agent(request):
        if question_of(request).startswith("1"):
            return Failure(500)
        if step_of(request):
            writing.set()
            over.wait()
        return REWORDED

    async def pause_before_a_retry(seconds):
        await anyio.to_thread.run_sync(writing.wait)
        skip()
        await anyio.sleep_forever()

    service(agent)
    monkeypatch.setattr("inspect_ai.model._retry._sleep", pause_before_a_retry)
    with event_loop_clock() as skip:
        log = run_online(rivers(tmp_path, 2), time_limit=LIMIT)
    over.set()
    slow, failing = log.samples
    assert (score_of(slow).value["row_f1"], record_of(slow).stop, slow.limit.type) == (
        1,
        "interrupted",
        "time",
    )
    assert "provider was failing" in failing.error.message and not failing.scores
    server = service()
    assert figures(eval_retry(log)[0])["all/trials/scored"] == 2 and len(server.requests[AGENT]) == 1


def test_a_used_up_service_is_unscored_and_retried_though_the_agent_caught_its_error(data, service):
    @solver
    def swallowing():
        async def solve(state, generate):
            with suppress(Exception):
                await counted(ToolDef(read), state.store, True).tool(page=pages.pop())
            return await generate(state)

        return solve

    pages = ["found", "outage"]
    service(lambda request: REWORDED)
    log = run_online(data, solver=swallowing())
    (sample,) = log.samples
    assert "Not enough credits" in sample.error.message
    assert (score_of(sample).reason, record_of(sample).blame) == ("trial_failed", "service")
    assert "no answer left to grade" in CliRunner().invoke(main, ["score", log.location]).output
    assert figures(eval_retry(log)[0])["all/success_rate/avg"] == 1


def test_a_server_without_a_parser_for_calls_stops_the_run_at_once_with_the_cure(tmp_path, service):
    service(lambda request: '<tool_call>{"name": "bash", "arguments": {"command": "ls"}}</tool_call>')
    log = run_online(rivers(tmp_path, 4), max_samples=1)
    assert log.status == "error" and "--tool-call-parser" in log.error.message
    assert len(read_eval_log(log.location).samples) < IN_A_ROW


def test_one_errored_trial_is_counted_and_a_retry_repeats_only_that_one(tmp_path, service):
    server = service(lambda request: Failure(500) if question_of(request).startswith("1") else SUBMIT)
    log = run_online(rivers(tmp_path, 3), max_retries=0)
    found = figures(log)
    assert (log.status, found["all/item_f1/avg"]) == ("success", 1)
    assert (found["all/trials/scored"], found["all/trials/unscored"]) == (2, 1)
    assert log.results.early_stopping.metadata == {"planned": 3, "scored": 2}
    service()
    (retried,) = eval_retry(log)
    assert (figures(retried)["all/trials/scored"], len(server.requests[AGENT])) == (3, 1)


@pytest.mark.parametrize("broken", ["agent", "judge"])
def test_a_run_that_fails_throughout_stops_early_and_can_be_taken_up_again(tmp_path, service, broken):
    server = service()
    sound = getattr(server, broken)
    setattr(server, broken, lambda request: Failure(404, "No such model."))
    log = run_online(rivers(tmp_path, 5), max_samples=1)
    assert log.status == "error" and "Stopped early" in log.error.message
    assert len(read_eval_log(log.location).samples) == len(server.requests[AGENT]) == IN_A_ROW
    setattr(server, broken, sound)
    if broken == "judge":
        CliRunner().invoke(main, ["score", log.location, *REGRADE, "--log-dir", str(tmp_path)])
        (log,) = map(read_eval_log, tmp_path.glob("*.eval"))
    (retried,) = eval_retry(log)
    assert (retried.status, figures(retried)["all/trials/scored"]) == ("success", 5)
    # An answer that only lacked a verdict is not paid for again.
    assert len(server.requests[AGENT]) == 5 + (IN_A_ROW if broken == "agent" else 0)


def test_a_corrupt_cache_is_set_aside_and_the_log_says_so(data, service):
    VerdictCache().path.write_bytes(b"not a database" * 100)
    service()
    log = run_online(data)
    assert figures(log)["all/success_rate/avg"] == 1
    assert "verdict cache was corrupt" in whole_text(log)
    assert len(list(VerdictCache().path.parent.glob("*.corrupt-*"))) == 1


@pytest.mark.parametrize("outage", ["errors", "silence"])
def test_one_command_grades_what_an_outage_left_without_calling_the_agent(data, service, tmp_path, outage):
    back = threading.Event()
    service(judge=lambda request: Failure(500) if outage == "errors" else skip() or str(back.wait()))
    # Scoring gets half of the time limit, and Inspect takes its end for an error of the trial.
    with event_loop_clock() as skip:
        log = run_online(data, max_retries=0, time_limit=LIMIT)
    back.set()
    assert (log.samples[0].error is not None) == (outage == "silence")
    server = service()
    result = CliRunner().invoke(main, ["score", log.location, *REGRADE, "--log-dir", str(tmp_path)])
    assert result.exit_code == 0, result.output
    (graded,) = map(read_eval_log, tmp_path.glob("*.eval"))
    assert (figures(graded)["all/success_rate/avg"], graded.samples[0].error) == (1, None)
    assert record_of(graded.samples[0]).effort.steps == 1
    assert [len(requests) for requests in server.requests.values()] == [0, 1]


def test_a_reasoning_model_with_its_own_search_survives_an_overflow(data, service):
    def agent(request):
        # Inspect first asks a plain question, to learn whether the account may have reasoning summaries.
        if isinstance(request["input"], str):
            return "Hello."
        results = [item["output"] for item in request["input"] if item.get("type") == "function_call_output"]
        if not request.get("tools"):
            assert 0 < len(str(results)) < 10_000
            return REWORDED
        assert "web_search" in [tool["type"] for tool in request["tools"]]
        return OVERFLOW if results else calls("bash", command="seq 2500")

    service(agent)
    log = run(
        data,
        "openai/gpt-5",
        options={"search": "native"},
        model_roles={"grader": f"openai/{GRADER}"},
        max_retries=0,
    )
    assert (score_of(log.samples[0]).answer, record_of(log.samples[0]).stop) == (REWORDED, "context_overflow")


def test_one_models_outage_does_not_stop_anothers_run_of_the_same_task(tmp_path, service):
    service(lambda request: SUBMIT if request["model"] == AGENT else Failure(404, "No such model."))
    task = wide_search(data=rivers(tmp_path, 5), **OFFLINE)
    models, roles = [f"openai/{AGENT}", "openai/gpt-4o-mini"], {"grader": f"openai/{GRADER}"}
    logs = eval(task, models, model_roles=roles, epochs=1, max_samples=1, max_tasks=2)
    assert [(log.status, len(log.samples)) for log in logs] == [("success", 5), ("error", IN_A_ROW)]
