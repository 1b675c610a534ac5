"""`widesearch score` on answers to a part of the synthetic tasks, and their comparison with a run."""

import shlex
from pathlib import Path

import pytest
from inspect_ai import eval
from inspect_ai.log import read_eval_log, write_eval_log

from inspect_widesearch import load_problems, synthetic_wide_search
from inspect_widesearch.analysis import read_results
from support.models import call, model
from support.reports import table, widesearch, write_answers

pytestmark = pytest.mark.slow

SCORE = ("score", "mine.jsonl", "--data", "synthetic:0", "--log-dir", "mine")


@pytest.fixture
def part(tmp_path, monkeypatch):
    """Write answers to the English tasks of one tier and category, and return those tasks."""
    monkeypatch.chdir(tmp_path)
    problems = list(load_problems("synthetic:0").values())
    labels = next(p.labels for p in problems if (p.language, p.labels["tier"]) == ("en", "hard"))
    chosen = [problem for problem in problems if problem.labels == labels]
    write_answers(tmp_path / "mine.jsonl", *({"instance_id": p.id, "response": table(p)} for p in chosen))
    return chosen


def flags(problem):
    return [f"--{name}={problem.labels[name]}" for name in ("language", "tier", "category")]


def test_answers_to_all_the_filtered_tasks_are_a_whole_run_also_when_graded_again(part):
    assert "partial" not in widesearch(*SCORE, *flags(part[0])).output
    assert widesearch("score", "mine", "--log-dir", "again").exit_code == 0
    for folder in ("mine", "again"):
        (run,) = read_results(folder).runs.itertuples()
        assert (run.coverage, run.expected_tasks) == (1, len(part))
        assert run.covers == f"en hard {part[0].labels['category']}"


def test_a_filtered_task_without_an_answer_makes_the_run_partial_and_other_answers_are_left_out(part):
    other = next(p for p in load_problems("synthetic:0").values() if p.language == "ko")
    answers = [{"instance_id": p.id, "response": ""} for p in (*part, other)]
    write_answers(Path("mine.jsonl"), *answers)
    output = widesearch(*SCORE, "--language", "en,zh", "--tier", "hard").output
    assert "Answers that the filters leave out: 1." in output
    assert f"cover {len(part)} of 48 trials" in output


@pytest.mark.parametrize(
    ("option", "error"),
    [
        ("--tier=simple", "has the tier 'simple'. Choose from: easy, expert, hard, medium."),
        ("--kind=deep2wide", "None has a kind: drop the option."),
        ("--language=ko", "mine has no answer to a task that passes --language."),
    ],
)
def test_a_filter_that_keeps_nothing_is_refused(part, option, error):
    result = widesearch(*SCORE, option)
    assert (result.exit_code, error in result.output) == (1, True), result.output


def test_a_filter_is_refused_for_a_log(part):
    widesearch(*SCORE)
    assert "--tier is for files of answers" in widesearch("score", "mine", "--tier", "hard").output


def test_imported_answers_compare_with_a_run_and_an_older_import_does_once_the_advice_is_followed(part):
    agent = model(lambda messages, tools: call("submit", answer="I found nothing."))
    eval(synthetic_wide_search(), agent, sample_id=[p.id for p in part], log_dir="run", display="none")
    widesearch(*SCORE)
    assert "NEW minus BASE: +100.0" in widesearch("compare", "run", "mine").output

    (path,) = Path("mine").iterdir()
    older = read_eval_log(path)
    for sample in older.samples:
        del sample.metadata["web"]
        sample.scores["table_scorer"].metadata["signature"]["web"] = None
    write_eval_log(older, path)
    refused = widesearch("compare", "run", "mine")
    assert refused.exit_code == 2
    commands = [
        shlex.split(line)[1:] for line in refused.output.splitlines() if line.startswith("  widesearch")
    ]
    outputs = [widesearch(*command).output for command in commands]
    assert "NEW minus BASE: +100.0" in outputs[-1]
