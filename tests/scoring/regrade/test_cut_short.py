"""`widesearch score` keeps what it has paid for."""

import errno
import shlex
import signal
import threading
from pathlib import Path

import anyio
import pytest
from inspect_ai.log import read_eval_log

from inspect_widesearch.scoring.regrade import unfinished
from support import reports
from support.commands import INSPECT, finish, start
from support.model_server import GRADER, judging, model_server, question_of
from support.reports import FLAWED_ROWS, PROBLEMS, table, widesearch, write_answers, write_data
from support.runs import figures

WIDESEARCH = str(Path(INSPECT).with_name("widesearch"))
OPTIONS = ("--data", "data", "--prompts", "builtin", "--no-judge-cache", "--log-dir", "my logs")


@pytest.fixture
def answers(tmp_path, monkeypatch):
    """Three answers that each need the judge. Only the last has the keeper `Marr`."""
    monkeypatch.chdir(tmp_path)
    write_data(tmp_path / "data")
    rows = {"towers": FLAWED_ROWS, "masts": FLAWED_ROWS, "spires": [("Aske", "31", "Marr")]}
    records = ({"instance_id": p.id, "response": table(p, rows[p.id])} for p in PROBLEMS if p.id in rows)
    return write_answers(tmp_path / "mine.jsonl", *records)


def scored(folder):
    (file,) = (folder / "my logs").iterdir()
    return figures(read_eval_log(file))["all/trials/scored"]


@pytest.mark.program
def test_after_a_kill_the_same_command_grades_only_what_is_left(answers, tmp_path):
    killed = threading.Event()

    def judge(request):
        if "'Marr'" in question_of(request).title():
            killed.wait(120)
        return judging()(request)

    command = [WIDESEARCH, "score", str(answers), "--grader", f"openai/{GRADER}", *OPTIONS]
    with model_server(judge=judge) as server:
        with start(command, server, tmp_path) as process:
            next(line for line in process.stdout if "2/3" in line)
            process.kill()
        killed.set()
        server.requests[GRADER].clear()
        output = finish(command, server, tmp_path)
    assert "1 of 3 trials" in output
    assert ["'Marr'" in question_of(request).title() for request in server.requests[GRADER]] == [True]
    assert scored(tmp_path) == 3


def test_after_a_full_disk_the_same_command_asks_the_judge_nothing(answers, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    command = ("score", answers, "--grader", "judge/lenient", *OPTIONS)
    with monkeypatch.context() as patch:
        patch.setattr(unfinished.UnfinishedLog, "save_is_due", lambda _: False)
        patch.setattr(unfinished.UnfinishedLog, "save", full)
        failed = widesearch(*command)
    assert failed.exit_code == 1
    assert "No space left on device. What was graded is kept" in failed.stderr
    reports.REQUESTS.clear()
    assert widesearch(*command).exit_code == 0
    assert (reports.REQUESTS, scored(tmp_path)) == ([], 3)


def test_the_hint_after_ctrl_c_can_be_pasted_into_a_shell(answers, tmp_path, monkeypatch):
    async def interrupt(*_, **__):
        signal.raise_signal(signal.SIGINT)
        await anyio.sleep_forever()

    with monkeypatch.context() as patch:
        patch.setattr(reports.Judge, "generate", interrupt)
        said = widesearch("score", answers, "--grader", "judge/lenient", *OPTIONS).stderr
    hint = next(line for line in said.splitlines() if "To go on" in line).partition("widesearch ")[2]
    assert widesearch(*shlex.split(hint)).exit_code == 0
    assert "3 of 4" in widesearch("report", "my logs").stdout
