"""A `widesearch score` that is cut short leaves no log, and its second start pays for no verdict twice."""

import errno
import shutil
import signal
import threading
from pathlib import Path

import anyio
import pytest
from inspect_ai.log import read_eval_log

from inspect_widesearch.regrade import trials
from support import reports
from support.commands import INSPECT, finish, start
from support.model_server import GRADER, judging, model_server, question_of
from support.reports import FLAWED_ROWS, PROBLEMS, table, widesearch, write_answers, write_data
from support.runs import figures

WIDESEARCH = str(Path(INSPECT).with_name("widesearch"))
OPTIONS = ("--data", "data", "--prompts", "builtin", "--log-dir", "logs")


@pytest.fixture
def answers(tmp_path, monkeypatch):
    """Three answers that each need the judge. Only the last has the keeper `Marr`."""
    monkeypatch.chdir(tmp_path)
    write_data(tmp_path / "data")
    rows = {"towers": FLAWED_ROWS, "masts": FLAWED_ROWS, "spires": [("Aske", "31", "Marr")]}
    records = ({"instance_id": p.id, "response": table(p, rows[p.id])} for p in PROBLEMS if p.id in rows)
    return write_answers(tmp_path / "mine.jsonl", *records)


def logs_in(folder):
    return [read_eval_log(file) for file in sorted((folder / "logs").iterdir())]


@pytest.mark.program
def test_a_killed_regrading_of_a_folder_leaves_it_as_it_was(answers, tmp_path):
    widesearch("score", answers, "--grader", "judge/lenient", *OPTIONS)
    (original,), killed = (tmp_path / "logs").iterdir(), threading.Event()

    def judge(request):
        if "'Marr'" in question_of(request).title():
            killed.wait(120)
        return judging()(request)

    command = [WIDESEARCH, "score", "logs", "--grader", f"openai/{GRADER}", "--log-dir", "logs"]
    with model_server(judge=judge) as server:
        with start(command, server, tmp_path) as process:
            next(line for line in process.stdout if "2/3" in line)
            process.kill()
        killed.set()
        assert list((tmp_path / "logs").iterdir()) == [original]
        server.requests[GRADER].clear()
        finish(command, server, tmp_path)
    assert ["'Marr'" in question_of(request).title() for request in server.requests[GRADER]] == [True]
    assert [figures(log)["all/trials/scored"] for log in logs_in(tmp_path)] == [3, 3]


def test_a_full_disk_at_the_second_run_leaves_no_log_and_costs_no_verdict(answers, tmp_path, monkeypatch):
    summarise = trials._summarise

    def full(header, written):
        if header.eval.model == "imported/other":
            raise OSError(errno.ENOSPC, "No space left on device")
        summarise(header, written)

    command = ("score", answers, shutil.copy(answers, "other.jsonl"), "--grader", "judge/lenient", *OPTIONS)
    with monkeypatch.context() as patch:
        patch.setattr(trials, "_summarise", full)
        failed = widesearch(*command)
    assert (failed.exit_code, logs_in(tmp_path)) == (1, [])
    assert "No space left on device" in failed.stderr
    reports.REQUESTS.clear()
    assert widesearch(*command).exit_code == 0
    assert (reports.REQUESTS, len(logs_in(tmp_path))) == ([], 2)


def test_ctrl_c_leaves_no_log(answers, tmp_path, monkeypatch):
    async def interrupt(*_, **__):
        signal.raise_signal(signal.SIGINT)
        await anyio.sleep_forever()

    monkeypatch.setattr(reports.Judge, "generate", interrupt)
    result = widesearch("score", answers, "--grader", "judge/lenient", *OPTIONS)
    assert (result.exit_code, logs_in(tmp_path)) == (1, [])
    assert "Run the same command again" in result.stderr


def test_a_log_and_its_regraded_copy_in_one_folder_are_regraded_once(answers, tmp_path):
    widesearch("score", answers, "--grader", "judge/lenient", *OPTIONS)
    command = ("score", "logs", "--rules", "ko", "--log-dir", "logs")
    widesearch(*command)
    assert "which holds the same trials" in widesearch(*command).stderr
    assert len(logs_in(tmp_path)) == 3
