"""When a run stops early, and which trials its counts include."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from inspect_ai import eval, eval_retry, eval_set, task_with
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.scorer import includes
from inspect_ai.solver import solver

from inspect_widesearch import InputError, wide_search
from inspect_widesearch.agents.fault_checks import essential
from inspect_widesearch.analysis import read_results
from inspect_widesearch.tasks import assembly, supervision
from support.model_server import AGENT, GRADER, calls, model_server, question_of, step_of
from support.models import grader, say, script
from support.runs import OFFLINE, RIGHT, figures, rivers

IN_A_ROW = 3


@pytest.fixture(autouse=True)
def short_patience(monkeypatch):
    monkeypatch.setattr(supervision, "FAILURES_IN_A_ROW", IN_A_ROW)


def run_with_broken_sandboxes(folder, count, broken):
    task = wide_search(data=rivers(folder, count), **OFFLINE)
    for number in broken:
        task.dataset[number].setup = "exit 1"
    roles = {"grader": grader()}
    return eval(task, script(say(RIGHT)), model_roles=roles, epochs=1, max_samples=1)[0]


def test_a_trial_whose_sandbox_never_started_counts_as_unscored(tmp_path):
    log = run_with_broken_sandboxes(tmp_path, 6, broken=[0, 1, 3, 5])
    assert [bool(sample.scores) for sample in log.samples] == [False, False, True, False, True, False]
    assert log.status == "success"
    assert (figures(log)["all/trials/scored"], figures(log)["all/trials/unscored"]) == (2, 4)


@pytest.mark.parametrize("when", [lambda callback: None, lambda callback: callback()], ids=["never", "early"])
def test_the_counts_are_right_even_if_inspect_no_longer_shows_when_a_trial_ends(tmp_path, monkeypatch, when):
    monkeypatch.setattr(supervision, "when_trial_ends", when)
    log = run_with_broken_sandboxes(tmp_path, 3, broken=[1])
    assert (figures(log)["all/trials/scored"], figures(log)["all/trials/unscored"]) == (2, 1)


def test_a_retry_of_another_versions_log_stops_even_if_inspect_no_longer_shows_us_the_log(
    tmp_path, monkeypatch
):
    with model_server(lambda request: calls("submit", answer=RIGHT)) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        (log,) = eval(wide_search(data=rivers(tmp_path, 2), **OFFLINE), **ONLINE)
        log = read_eval_log(log.location)
        log.status, log.eval.task_version = "cancelled", 3
        del log.samples[1], log.samples[0].metadata[supervision.VERSION_KEY]
        write_eval_log(log)
        monkeypatch.setattr(assembly, "run_being_retried", lambda: None)
        (retried,) = eval_retry(log.location)
    assert retried.status == "error" and "another version" in retried.error.message


def test_sandboxes_that_never_start_stop_the_run(tmp_path):
    log = run_with_broken_sandboxes(tmp_path, 8, broken=range(1, 8))
    assert "Stopped early" in log.error.message and len(log.samples) < 8


def test_a_setup_that_finds_the_machine_unfit_stops_the_run_at_once(tmp_path):
    @solver
    def unfit():
        async def solve(state, generate):
            raise InputError("The firewall cannot be loaded.")

        return solve

    task = task_with(wide_search(data=rivers(tmp_path, 6), **OFFLINE), setup=essential(unfit()))
    (log,) = eval(task, script(say(RIGHT)), model_roles={"grader": grader()}, epochs=1, max_samples=1)
    assert "cannot be loaded" in log.error.message and len(log.samples) < IN_A_ROW


def test_another_scorer_needs_no_grader_and_sees_the_run_through(tmp_path):
    task = task_with(wide_search(data=rivers(tmp_path, IN_A_ROW + 2), **OFFLINE), scorer=includes())
    task.dataset[0].target = "Arle"
    (log,) = eval(task, script(say(RIGHT)), epochs=2, max_samples=1)
    assert (log.status, len(log.samples)) == ("success", 2 * (IN_A_ROW + 2))
    assert figures(log)["accuracy"] == pytest.approx(1 / (IN_A_ROW + 2))


@pytest.fixture
def searching(monkeypatch):
    """A model that is right if its one search finds something, and the tasks for which it does."""
    findable = set()

    class Service(BaseHTTPRequestHandler):
        def do_GET(self):
            hit = {"url": "https://atlas.example/rivers", "title": "Rivers", "content": "Arle, Brenn"}
            number = int(parse_qs(urlsplit(self.path).query)["q"][0])
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"results": [hit] * (number in findable)}).encode())

        def log_message(self, *_):
            pass

    def agent(request):
        if not step_of(request):
            return calls("web_search", query=question_of(request).partition(":")[0])
        return calls("submit", answer=RIGHT if "atlas.example" in str(request) else "I found nothing.")

    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as service, model_server(agent) as server:
        threading.Thread(target=service.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{service.server_port}"
        for name, value in (server.env | {"SEARXNG_BASE_URL": address}).items():
            monkeypatch.setenv(name, value)
        yield server, findable
        service.shutdown()


ONLINE = {"model": f"openai/{AGENT}", "model_roles": {"grader": f"openai/{GRADER}"}, "epochs": 1}


def task_with_search(folder):
    return wide_search(data=rivers(folder, 8), search="searxng", **OFFLINE)


def test_scattered_trials_that_got_nothing_from_the_web_are_scored_with_a_warning(
    tmp_path, searching, monkeypatch
):
    searching[1].update([1, 4, 7])
    monkeypatch.setattr(supervision.logger, "warning", (warnings := []).append)
    (log,) = eval(task_with_search(tmp_path), max_samples=1, **ONLINE)
    assert (log.status, figures(log)["all/success_rate/avg"]) == ("success", 3 / 8)
    assert warnings == ["62% of the 8 calls to web_search found nothing."]


def test_a_run_whose_web_is_down_stops_and_a_retry_repeats_every_trial_that_got_nothing(tmp_path, searching):
    server, findable = searching
    findable.add(0)
    (log,) = eval(task_with_search(tmp_path), max_samples=1, **ONLINE)
    assert "got nothing from any web tool" in log.error.message
    stored = read_eval_log(log.location)
    assert stored.invalidated and IN_A_ROW < len(stored.samples) < 8
    assert [sample.id for sample in stored.samples if not sample.invalidation] == ["rivers0"]
    assert read_results(log.location).trials.status.tolist().count("scored") == 1
    findable.update(range(8))
    server.requests[AGENT].clear()
    (retried,) = eval_retry(log)
    assert (figures(retried)["all/success_rate/avg"], figures(retried)["all/trials/scored"]) == (1, 8)
    assert len(server.requests[AGENT]) == 7 * 2


def test_an_eval_set_does_not_finish_on_trials_that_got_nothing(tmp_path, searching):
    options = {"log_dir": str(tmp_path / "set"), "max_samples": 1, "retry_attempts": 1, **ONLINE}
    searching[1].update(range(IN_A_ROW + 1, 8))
    assert not eval_set(task_with_search(tmp_path / "data"), **options)[0]
    searching[1].update(range(8))
    done, (log,) = eval_set(task_with_search(tmp_path / "data"), **options)
    assert done and figures(log)["all/success_rate/avg"] == 1
