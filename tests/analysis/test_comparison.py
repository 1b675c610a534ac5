"""`widesearch compare`, on one real evaluation whose scores are dealt out again to more tasks."""

import json
import re
import shlex
import shutil

import pytest
from click.testing import CliRunner
from inspect_ai.log import read_eval_log, write_eval_log

from inspect_widesearch.cli.compare import compare
from support.reports import PROBLEMS, TOWERS, run, table, widesearch
from support.shared import ROOT

TASKS = 20


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    """A perfect run, and runs in which half of the tasks lose a row or some have no score."""
    folder = tmp_path_factory.mktemp("compare")
    log = read_eval_log(run(folder, lambda p, n: table(p, p.gold[: 5 - n]), [TOWERS], epochs=2).location)
    right, short = sorted(log.samples, key=lambda sample: sample.epoch)
    ids = [f"t{n:02}" for n in range(60)]
    log.eval.config.epochs = 1
    other_judge = right.model_copy(deep=True)
    other_judge.scores["table_scorer"].metadata["signature"]["judge"] = "judge/other"
    lost = right.model_copy(update={"scores": None})

    def scoring(score):
        sample = right.model_copy(deep=True)
        sample.scores["table_scorer"].value["item_f1"] = score
        return sample

    def costing(calls, tokens, dollars):
        sample = right.model_copy(deep=True)
        record = sample.scores["table_scorer"].metadata
        record["calls"] = calls
        record["effort"]["agent_tokens"] = tokens
        for usage in (*sample.model_usage.values(), *sample.role_usage.values()):
            usage.total_cost = 0
        sample.model_usage[log.eval.model].total_cost = dollars
        return sample

    dealt = {
        "five": [right] * 5,
        "five_with_two_empty": [scoring(0)] * 2 + [right] * 3,
        "24": [right] * 24,
        "24_with_three_empty": [scoring(0)] * 3 + [right] * 21,
        "60": [right] * 60,
        "cheap": [costing(10, 2000, 0.5)] * 3,
        "dear": [costing(12, 3000, 0.4)] * 3,
        "three": [right] * 3,
        "good": [right] * TASKS,
        "bad": [right, short] * (TASKS // 2),
        "one_lost": [lost, *[right] * (TASKS - 1)],
        "two_lost": [lost, lost, *[right] * (TASKS - 2)],
        "half": [right] * (TASKS // 2),
        "other_judge": [other_judge] * TASKS,
    }
    for name, samples in dealt.items():
        log.eval.task_id, log.eval.dataset.sample_ids = name, ids[: len(samples)]
        log.eval.metadata = {"problems": ids[: TASKS if name == "half" else len(samples)]}
        log.plan.config.temperature = 0.9 if name in ("bad", "dear") else None
        log.samples = [
            sample.model_copy(update={"id": task, "epoch": 1, "events": []})
            for task, sample in zip(ids, samples, strict=False)
        ]
        write_eval_log(log, folder / f"{name}.eval")
    return folder


def compared(logs, base, new, *options):
    paths = [str(logs / f"{name}.eval") for name in (base, new)]
    return CliRunner().invoke(compare, [*paths, *options], catch_exceptions=False)


def test_a_drop_is_negative_and_exits_with_1(logs):
    result = compared(logs, "good", "bad")
    # Half of the tasks fall from 1 to 6/7.
    assert result.stdout.startswith("Item F1, NEW minus BASE: -7.1 (at least -20.")
    assert "\nBASE 100.0, NEW 92.9, on 20 tasks: 0 better, 10 worse.\n" in result.stdout
    assert re.search(r"t01 +100.0 +85.7 +-14.3\n", result.stdout)
    assert re.search(
        r"by kind .*\n  Missing rows +0.0 +7.1 +-7.1\n    Row never met +0.0 +7.1 +-7.1\n\n", result.stdout
    )
    assert "Generation: the provider's defaults → temperature=0.9" in result.stdout
    assert (result.exit_code, result.stdout.splitlines()[-1][:10]) == (1, "Regression")


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        ("bad good --margin 10", 0, "NEW minus BASE: +7.1"),
        ("60 60", 0, "Pass: a drop of more than 5 points is ruled out."),
        ("good good", 3, "about 59 tasks in all would tell. On these 20 tasks, even 100 epochs would not."),
        ("good good --margin 15", 0, "a drop of more than 15 points is ruled out."),
        ("good bad --margin 1", 1, "Regression: a drop of more than 1 point is proved"),
        ("good bad --margin 6", 3, "a drop of more than 6 points is not ruled out."),
        ("24 24_with_three_empty", 3, "a drop is not proved (p = 0.125"),
        ("five five_with_two_empty", 3, "a drop is not proved (p = 0.250"),
        ("cheap dear --margin 70 --max-calls-rise 20 --max-tokens-rise 50 --max-cost-rise 0", 0, "Pass"),
        ("cheap dear --margin 70 --max-calls-rise 19", 1, "tool calls (+20.0%) is over the limit of 19%."),
        ("cheap dear --max-tokens-rise 49", 1, "tokens (+50.0%) is over the limit of 49%."),
        ("dear cheap --max-cost-rise 10", 1, "cost (+25.0%) is over the limit of 10%."),
        ("three cheap --max-calls-rise 500", 1, "tool calls (from zero)"),
        ("three cheap --max-cost-rise 10", 2, "does not record the cost of 3 of 3 tasks"),
        ("cheap dear --max-cost-rise nan", 2, "from 0 up"),
        ("good one_lost", 3, "on 19 tasks"),
        ("good two_lost", 2, "NEW has no score for 2 of 20 trials"),
        ("two_lost good", 2, "BASE has no score for 2 of 20 trials"),
        ("good two_lost --max-missing 10", 3, "NEW is partial"),
        ("good half", 2, "NEW has no score for 10 of 20 trials"),
        ("half half", 3, "on 10 tasks"),
        ("good other_judge", 2, "The signatures differ (judge: judge/lenient vs judge/other)"),
        ("good absent", 2, "is missing"),
        ("good bad --margin nan", 2, "from 0 to 100"),
        ("good bad --margin -2", 2, "from 0 to 100"),
    ],
)
@pytest.mark.slow
def test_the_exit_status_tells_a_regression_from_runs_that_do_not_compare(logs, arguments, status, text):
    result = compared(logs, *arguments.split())
    assert (result.exit_code, text in result.output) == (status, True), result.output


def test_the_change_in_calls_tokens_and_money_is_shown(logs):
    rows = r"Tool calls +10 +12 +\+20.0%\n  Tokens +2k +3k +\+50.0%\n  Cost +\$0.50 +\$0.40 +-20.0%\n"
    assert re.search(rows, compared(logs, "cheap", "dear").stdout)


def keys_and_types(value):
    if isinstance(value, dict):
        return {key: keys_and_types(inner) for key, inner in value.items()}
    return [keys_and_types(inner) for inner in value[:1]] if isinstance(value, list) else type(value)


def test_the_json_has_the_verdict_and_the_keys_of_its_first_release(logs):
    result = compared(logs, "cheap", "dear", "--format", "json", "--max-tokens-rise", "25")
    document = json.loads(result.stdout)
    stored = json.loads((ROOT / "tests/formats/v4/compare.json").read_text("utf-8"))
    assert keys_and_types(document) == keys_and_types(stored)
    assert (document["format"], document["verdict"], document["exit_status"]) == (1, "regression", 1)
    assert (document["score"]["verdict"], document["per_trial"]) == ("inconclusive", stored["per_trial"])
    assert document["per_trial"]["tokens"] == {
        "base": 2000,
        "new": 3000,
        "rise": 0.5,
        "tasks": 3,
        "max_rise": 0.25,
        "exceeded": True,
    }


def test_the_json_has_null_for_what_was_not_recorded_or_rose_from_zero(logs):
    per_trial = json.loads(compared(logs, "three", "cheap", "--format", "json").stdout)["per_trial"]
    assert (per_trial["cost"]["new"], per_trial["calls"]["rise"], per_trial["calls"]["new"]) == (
        None,
        None,
        10,
    )


def test_a_run_is_picked_from_a_folder_with_the_options_that_the_error_lists(logs, tmp_path):
    for name in ("good", "bad"):
        shutil.copy(logs / f"{name}.eval", tmp_path)
    arguments = ["compare", logs / "good.eval", tmp_path]
    refused = widesearch(*arguments)
    assert (refused.exit_code, "holds 2 runs" in refused.output) == (2, True)
    choices = [shlex.split(line) for line in refused.output.splitlines()[1:]]
    assert sorted(widesearch(*arguments, *choice).exit_code for choice in choices) == [1, 3]
    both = ["compare", tmp_path, tmp_path, "--base-run", "mockllm/scripted", "--new-run"]
    assert widesearch(*both, "temperature=0.9").exit_code == 1
    assert "'gpt' matches none of the runs" in widesearch(*both, "gpt").output
    assert "'scripted' matches 2 of the runs" in widesearch(*both, "scripted").output


def spoil(source, path, how):
    """Write a log that cannot be judged."""
    if how == "cut short":
        path.write_bytes(source.read_bytes()[:500])
    elif how == "no bytes":
        path.touch()
    else:
        log = read_eval_log(source)
        if how == "of another eval":
            for sample in log.samples:
                sample.metadata = {}
        else:
            log.samples = []
            log.status = "error"
        if how == "of another model":
            log.eval.model = "mockllm/other"
        write_eval_log(log, path)


@pytest.mark.parametrize(
    ("name", "how", "options", "status"),
    [
        ("2026-05-03T01-00-00-00-00_tables_b", "cut short", "", 2),
        ("2026-05-03T01-00-00-00-00_tables_b", "cut short", "--new-run scripted", 2),
        ("2026-05-03T01-00-00-00-00_tables_b", "no bytes", "", 2),
        ("2026-05-03T01-00-00-00-00_tables_b", "no trial", "--new-run scripted", 2),
        ("2026-05-03T01-00-00-00-00_tables_b", "of another model", "", 2),
        ("2026-05-03T01-00-00-00-00_tables_b", "of another model", "--new-run scripted", 0),
        ("2026-05-03T01-00-00-00-00_tables_b", "of another eval", "", 0),
        ("2026-05-01T01-00-00-00-00_tables_b", "cut short", "", 0),
        ("renamed", "cut short", "", 2),
    ],
)
def test_a_folder_is_not_judged_on_an_older_log_if_its_newest_failed(
    logs, tmp_path, name, how, options, status
):
    sound = logs / "three.eval"
    shutil.copy(sound, tmp_path / "2026-05-02T01-00-00-00-00_tables_a.eval")
    spoil(sound, tmp_path / f"{name}.eval", how)
    result = widesearch("compare", sound, tmp_path, "--margin", "70", *options.split())
    assert (result.exit_code, name in result.output) == (status, True), result.output


def test_runs_under_other_rules_and_judges_compare_once_the_advice_is_followed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    base = run(tmp_path / "base", problems=PROBLEMS[:2])
    other_grading = {"scoring": {"rules": "corrected"}, "model_roles": {"grader": "judge/parity"}}
    new = run(tmp_path / "new", problems=PROBLEMS[:2], **other_grading)
    advice = widesearch("compare", base.location, new.location).output.splitlines()[1:]
    results = [widesearch(*shlex.split(line)[1:]) for line in advice]
    assert [result.exit_code for result in results] == [0, 0, 3], results[-1].output


def test_runs_on_different_webs_are_not_told_to_grade_again(logs, tmp_path):
    log = read_eval_log(logs / "three.eval")
    for sample in log.samples:
        sample.scores["table_scorer"].metadata["signature"]["web"] = "wikipedia 2026-01"
    write_eval_log(log, tmp_path / "frozen.eval")
    output = widesearch("compare", logs / "three.eval", tmp_path).output
    assert ("Make a new BASE" in output, "widesearch score" in output) == (True, False)
