import json
import os
from collections import defaultdict
from statistics import fmean

import pytest
from inspect_ai.analysis import evals_df
from inspect_ai.log import read_eval_log

from support import reports
from support.model_server import GRADER, model_server
from support.reports import (
    KOREAN_ROWS,
    LIBRARIES,
    PROBLEMS,
    SEALED,
    mixed,
    table,
    widesearch,
    write_answers,
    write_data,
)
from support.runs import record_of, score_of, whole_text
from support.shared import DATASET, needs_shared, real_answers

JUDGED = ("--grader", "judge/lenient", "--prompts", "builtin")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("INSPECT_LOG_DIR")
    write_data(tmp_path / "data")


def answers(folder, problems=PROBLEMS, trials=(0, 1)):
    records = [
        {"instance_id": p.id, "trial_idx": t, "response": mixed(p, t + 1)} for p in problems for t in trials
    ]
    return write_answers(folder / "mine.jsonl", *records)


def written(folder):
    (path,) = (folder / "logs").iterdir()
    return read_eval_log(path)


def test_answers_become_an_ordinary_log(tmp_path):
    result = widesearch("score", answers(tmp_path), "--data", "data", *JUDGED)
    assert result.exit_code == 0
    assert "  all        4   37.5    50.0" in result.stdout
    log = written(tmp_path)
    assert (log.status, log.eval.model, log.eval.config.epochs) == ("success", "imported/mine", 2)
    assert log.eval.model_roles["grader"].model == "judge/lenient"
    assert log.results.headline.metric == "all/item_f1/avg"
    assert log.results.scores[0].metrics["all/item_f1/avg"].value == pytest.approx(
        (7 / 12 + 3 / 4 + 1 + 1 / 2) / 4
    )
    assert log.stats.role_usage["grader"].total_tokens == sum(
        sample.role_usage["grader"].total_tokens for sample in log.samples if sample.role_usage
    )


def test_inspects_table_of_evals_has_the_headlines_standard_error(tmp_path):
    pytest.importorskip("pyarrow")
    widesearch("score", answers(tmp_path), "--data", "data", "--rules", "ko")
    metrics = written(tmp_path).results.scores[0].metrics
    (row,) = evals_df(tmp_path / "logs").to_dict("records")
    assert row["score_headline_metric"] == "all/row_f1/avg"
    assert row["score_headline_stderr"] == metrics["all/row_f1/stderr"].value > 0


def test_tasks_without_an_answer_are_counted_and_named(tmp_path):
    result = widesearch("score", answers(tmp_path, PROBLEMS[:2]), "--data", "data", *JUDGED)
    assert result.exit_code == 0
    assert "mine [partial]" in result.stdout
    assert "Tasks without a score (2): masts, spires." in result.stdout


def test_an_empty_answer_scores_zero_and_is_counted(tmp_path):
    file = write_answers(tmp_path / "a.jsonl", {"instance_id": "masts", "response": None})
    assert (
        "Empty answers, which score zero: 1." in widesearch("score", file, "--data", "data", *JUDGED).stderr
    )
    assert written(tmp_path).results.scores[0].metrics["all/item_f1/avg"].value == 0


def test_a_judge_that_is_down_leaves_trials_unscored_and_fails_the_command(tmp_path, monkeypatch):
    monkeypatch.setattr(reports.Judge, "down", True)
    result = widesearch("score", answers(tmp_path, trials=[0]), "--data", "data", *JUDGED)
    assert result.exit_code == 1
    assert "the judge is down" in result.stderr
    assert "--only-unscored" in result.stdout
    assert written(tmp_path).results.scores[0].metrics["all/trials/unscored"].value == 1


def test_grading_gives_up_on_a_judge_that_fails_throughout(tmp_path, monkeypatch):
    monkeypatch.setattr(reports.Judge, "down", True)
    result = widesearch("score", answers(tmp_path, PROBLEMS[:1], range(60)), "--data", "data", *JUDGED)
    assert "Trials left without a score: 60." in result.stderr
    samples = written(tmp_path).samples
    assert len(samples) == 60
    assert 20 <= sum("table_scorer" in sample.scores for sample in samples) < 40
    assert {sample.scores["flag"].value for sample in samples} == {"judge failed", "unscored"}


def test_a_sealed_dataset_is_graded_by_its_own_rules_without_a_judge(tmp_path):
    file = write_answers(
        tmp_path / "a.jsonl", {"instance_id": "libraries", "response": table(LIBRARIES, KOREAN_ROWS)}
    )
    result = widesearch("score", file, "--data", write_data(tmp_path / "sealed", SEALED))
    assert "Do not publish it" in result.stderr
    assert written(tmp_path).results.scores[0].metrics["easy/membership_f1/avg"].value == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--prompts", "builtin"), "Add --grader MODEL"),
        (("--prompts", "builtin", "--grader", "nobody/knows"), "The grader nobody/knows cannot be used"),
        ((*JUDGED, "--semantic"), "have no second pass"),
        ((*JUDGED, "--only-unscored"), "completes a log"),
        ((*JUDGED, "--log-dir", "mine.jsonl/logs"), "cannot be written to"),
    ],
)
def test_bad_options_stop_the_command_before_the_judge_is_asked(tmp_path, options, message):
    reports.REQUESTS.clear()
    result = widesearch("score", answers(tmp_path), "--data", "data", *options)
    assert result.exit_code == 1
    assert message in result.stderr
    assert not reports.REQUESTS


def test_an_escape_code_in_a_file_does_not_reach_the_terminal(tmp_path):
    file = write_answers(
        tmp_path / "a.jsonl", {"instance_id": "masts", "response": "", "run": "[red]\x1b]0;x\x07"}
    )
    output = widesearch("score", file, "--data", "data", *JUDGED).output
    assert "[red]\\x1b]0;x\\x07" in output
    assert "\x1b" not in output


@needs_shared
@pytest.mark.slow
def test_six_real_runs_come_out_of_the_report_with_the_expected_figures(tmp_path):
    records = [r for r in real_answers() if r["instance_id"] in ("ws_en_001", "ws_en_020", "ws_en_057")]
    file = write_answers(tmp_path / "real.jsonl", *records)
    assert (
        widesearch(
            "score", file, "--data", DATASET, "--grader", "judge/parity", "--prompts", "builtin"
        ).exit_code
        == 0
    )
    expected = defaultdict(list)
    for record in records:
        for metric, value in record["official"].items():
            expected[record["run"], metric].append(value)
    summary = json.loads(widesearch("report", "logs", "--format", "json").stdout)["summary"]
    found = {
        (r["run"], r["metric"]): r["value"] for r in summary if (r["scope"], r["statistic"]) == ("all", "avg")
    }
    # The lost points are given as `KIND:CAUSE`, and once more added up by cause, as `lost_CAUSE`.
    by_part = {(run, name): value for (run, name), value in found.items() if ":" in name}
    by_cause = {(run, name): value for (run, name), value in found.items() if name.startswith("lost_")}
    scores = {key: value for key, value in found.items() if key not in by_part and key not in by_cause}
    assert len(scores) == 6 * 7
    assert scores == pytest.approx({key: fmean(values) for key, values in expected.items()})
    for run in {record["run"] for record in records}:
        for account in (by_part, by_cause):
            lost = sum(value for (owner, _), value in account.items() if owner == run)
            assert lost == pytest.approx(1 - fmean(expected[run, "item_f1"]))


def test_the_graders_key_is_read_from_dotenv_and_stays_out_of_the_log(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {k: v for k, v in os.environ.items() if not k.startswith("OPENAI_")})
    with model_server() as server:
        (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in server.env.items()))
        options = ("--data", "data", "--prompts", "builtin", "--grader", f"openai/{GRADER}")
        assert widesearch("score", answers(tmp_path), *options).exit_code == 0
    assert {request["temperature"] for request in server.requests[GRADER]} == {0}
    assert server.env["OPENAI_API_KEY"] not in whole_text(written(tmp_path))


def test_the_grader_takes_inspects_settings_and_they_reach_the_server(tmp_path, monkeypatch):
    with model_server() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        grader = f"{{model: openai/{GRADER}, temperature: 0.6}}"
        result = widesearch("score", answers(tmp_path), "--data", "data", *JUDGED, "--grader", grader)
    assert {request["temperature"] for request in server.requests[GRADER]} == {0.6}
    assert "temperature=0.6" in result.stdout


@pytest.mark.parametrize(("switch", "asks_again"), [("--judge-cache", False), ("--no-judge-cache", True)])
def test_the_cache_has_a_switch(tmp_path, switch, asks_again):
    widesearch("score", answers(tmp_path), "--data", "data", *JUDGED)
    reports.REQUESTS.clear()
    assert widesearch("score", answers(tmp_path), "--data", "data", *JUDGED, switch).exit_code == 0
    assert bool(reports.REQUESTS) == asks_again


def test_other_rules_do_not_change_the_benchmark(tmp_path):
    write_data(tmp_path / "sealed", SEALED)
    result = widesearch(
        "score", answers(tmp_path, SEALED), "--data", "sealed", "--rules", "corrected", *JUDGED
    )
    assert "\nKo-WideSearch\n" in result.stdout
    assert written(tmp_path).eval.task == "inspect_widesearch/ko_wide_search"


def test_the_benchmark_is_named_for_a_folder_of_another_layout(tmp_path):
    write_data(tmp_path / "sealed", SEALED)
    widesearch("score", answers(tmp_path, SEALED), "--data", "sealed", "--benchmark", "wide_search", *JUDGED)
    assert record_of(written(tmp_path).samples[0]).benchmark == "wide_search"
    assert record_of(written(tmp_path).samples[0]).signature.rules == "official"


def test_errata_fix_a_cell_and_drop_a_task(tmp_path):
    (tmp_path / "errata.csv").write_text(
        "action,task,key,column,gold,value,reason\n"
        "replace,towers,Brora,Height,12,99,Measured again\n"
        "drop_task,spires,,,,,Pulled down\n"
    )
    file = answers(tmp_path, trials=(0,))
    assert widesearch("score", file, "--data", "data", *JUDGED, "--errata", "errata.csv").exit_code == 0
    samples = {sample.id: sample for sample in written(tmp_path).samples}
    assert samples.keys() == {"towers", "pagodas", "masts"}
    assert score_of(samples["towers"]).value["row_recall"] == 0.5
    assert record_of(samples["towers"]).signature.errata
