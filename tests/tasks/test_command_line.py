"""Runs through the real `inspect` command, from a directory outside the checkout."""

import itertools
import os
import signal
import threading
from collections import defaultdict
from statistics import fmean, stdev

import psutil
import pytest
from inspect_ai.log import list_eval_logs, read_eval_log

from inspect_widesearch import load_problems
from support.commands import INSPECT, eval_command, fetch_servers, finish, start, wait_until
from support.model_server import AGENT, GRADER, calls, judging, model_server, question_of, replaying
from support.models import block, parity_reply
from support.runs import REWORDED, RIGHT, figures, rivers, score_of
from support.shared import DATASET, needs_shared, real_answers

pytestmark = pytest.mark.program

TASKS = int(os.environ.get("WIDESEARCH_TEST_TASKS", 8))
"""How many of the 100 English tasks to replay."""


def logs():
    return [read_eval_log(info) for info in list_eval_logs()]


@needs_shared
def test_replayed_real_answers_give_the_reference_scorers_figures(tmp_path):
    trials = defaultdict(list)
    for answer in real_answers():
        if answer["official"]:
            trials[answer["instance_id"]].append(answer)
    ids = sorted(task for task in trials if len(trials[task]) >= 4)
    trials = {task: trials[task][:4] for task in ids[:: max(1, len(ids) // TASKS)][:TASKS]}
    problems = load_problems(DATASET)
    answers = {problems[task].question: [trial["response"] for trial in trials[task]] for task in trials}
    with model_server(replaying(answers), judging(parity_reply)) as server:
        output = finish(
            eval_command(DATASET, "-T", "fetch=false", "--sample-id", ",".join(trials)), server, tmp_path
        )
    (log,) = logs()
    found = figures(log)
    assert (log.status, found["all/trials/scored"]) == ("success", 4 * len(trials))
    for name in real_answers()[0]["official"]:
        values = [[trial["official"][name] for trial in each] for each in trials.values()]
        best = "pass" if name == "success_rate" else "max"
        for scope in ("all", "en"):
            assert found[f"{scope}/{name}/avg"] == pytest.approx(fmean(map(fmean, values)), abs=1e-9)
            assert found[f"{scope}/{name}/{best}"] == pytest.approx(fmean(map(max, values)), abs=1e-9)
    means = [fmean(trial["official"]["item_f1"] for trial in each) for each in trials.values()]
    assert found["all/item_f1/stderr"] == pytest.approx(stdev(means) / len(means) ** 0.5)
    assert "protects nothing" in " ".join(output.split())
    assert output.count("WARNING") == 1


def test_a_missing_input_is_a_short_message_and_a_failing_exit(data, tmp_path):
    whole = eval_command(data, "-T", "max_steps=0")
    command = [part for part in whole if "--model-role" not in part and "grader=" not in part]
    with model_server() as server, start(command, server, tmp_path) as process:
        output = process.communicate()[0]
    assert process.returncode == 1
    assert "max_steps must be" in output and "No grader is set" in output and "Traceback" not in output


@pytest.mark.parametrize(
    ("stop", "verb"), [(signal.SIGINT, "eval"), (signal.SIGKILL, "eval"), (signal.SIGKILL, "eval-set")]
)
def test_an_interrupted_run_is_finished_without_repeating_a_logged_trial(tmp_path, stop, verb):
    release = threading.Event()

    def agent(request):
        if question_of(request).startswith("2"):
            release.wait()
        return calls("submit", answer=RIGHT)

    fetch = f"fetch={stop == signal.SIGINT}"
    command = eval_command(
        rivers(tmp_path / "data", 3), "-T", fetch, "--epochs", "1", "--max-samples", "1", verb=verb
    )
    with model_server(agent) as server:
        with start(command, server, tmp_path) as process:
            wait_until(lambda: len(server.requests[AGENT]) == 3, "the third trial is under way")
            running = fetch_servers(process.pid)
            process.send_signal(stop)
            process.communicate()
        assert len(running) == (stop == signal.SIGINT)
        assert not any(psutil.pid_exists(server.pid) for server in running)
        release.set()
        (interrupted,) = list_eval_logs()
        finish(command if verb == "eval-set" else [INSPECT, "eval-retry", interrupted.name], server, tmp_path)
    assert [question_of(request)[0] for request in server.requests[AGENT]] == ["0", "1", "2", "2"]
    (finished,) = [log for log in logs() if log.status == "success"]
    assert (figures(finished)["all/trials/scored"], figures(finished)["all/success_rate/avg"]) == (3, 1)


def test_two_runs_that_share_a_cache_agree_even_if_the_judge_does_not(data, tmp_path):
    both, verdicts = threading.Barrier(2, timeout=120), itertools.count()

    def fickle(request):
        both.wait()
        return block({"idx_0": next(verdicts) % 2})

    with model_server(lambda request: calls("submit", answer=REWORDED), fickle) as server:
        for process in [start(eval_command(data, "-T", "fetch=false"), server, tmp_path) for _ in range(2)]:
            process.communicate()
    assert len(server.requests[GRADER]) == 2
    values = [score_of(sample).value["row_f1"] for log in logs() for sample in log.samples]
    assert values in ([1] * 8, [0.5] * 8)
