"""Files as the first release of each format wrote them. They must always open, so never rewrite them."""

import json
import shutil
from pathlib import Path

import pytest
from inspect_ai import score
from inspect_ai.log import read_eval_log, recompute_metrics, write_eval_log

from inspect_widesearch import table_scorer
from inspect_widesearch._util.paths import cache_dir
from inspect_widesearch.analysis import read_results
from inspect_widesearch.catalog import load_dataset
from inspect_widesearch.grading.tracing import Trace
from inspect_widesearch.judge import DecisionLog
from inspect_widesearch.report.data import as_json
from inspect_widesearch.scoring.errata import read_errata
from support.models import grader
from support.reports import widesearch
from support.runs import figures, record_of, score_of

V1, V2, V3, V4 = (Path(__file__).parent / name for name in ("v1", "v2", "v3", "v4"))


def test_a_version_1_log_opens_down_to_its_cells():
    results = read_results(V1 / "run.eval")
    assert results.summary.query("scope == 'all' and metric == 'item_f1'").value.tolist() == [1 / 3, 1 / 3]
    assert results.cells.query("verdict == 'wrong'")[["answer", "gold"]].to_numpy().tolist() == [["14", "41"]]
    log = read_eval_log(V1 / "run.eval")
    recompute_metrics(log)
    assert figures(log)["en/item_f1/avg"] == 1 / 3


def test_a_version_1_cache_grades_that_log_again_without_the_judge():
    shutil.copy(V1 / "verdicts-v1.sqlite3", cache_dir())
    roles = {"grader": grader(lambda prompt: "I am not to be asked.")}
    log = read_eval_log(V1 / "run.eval")
    again = score(log, table_scorer(prompts="builtin"), model="none", model_roles=roles, action="overwrite")
    assert score_of(again.samples[0]).value == score_of(log.samples[0]).value


def test_a_version_1_sealed_set_loads_with_its_fingerprint():
    dataset = load_dataset(V1 / "sealed")
    assert dataset.fingerprint == "b91315d391c8"
    assert dataset.problems["demo_ko_regatta"].gold[1] == ("2022", "장거리", "다솜 바람", "11", "/")


def test_a_version_2_log_opens_with_its_questions_and_corrections():
    log = read_eval_log(V2 / "run.eval")
    record = record_of(log.samples[0])
    assert record.benchmark == "wide_search"
    assert [(d.kind, d.verdict) for d in DecisionLog.from_json(record.questions).decisions] == [
        ("cells", True)
    ]
    assert record.signature.errata == read_errata(V2 / "errata.csv").digest
    cells = read_results(V2 / "run.eval").cells.query("verdict == 'wrong'")
    assert cells[["answer", "gold"]].to_numpy().tolist() == [["14", "41"]]
    recompute_metrics(log)
    assert figures(log)["en/item_f1/avg"] == pytest.approx(5 / 6)


def test_a_cache_keyed_by_the_judges_settings_grades_that_log_again_without_the_judge():
    shutil.copy(V2 / "verdicts-v1.sqlite3", cache_dir())
    roles = {"grader": grader(lambda prompt: "I am not to be asked.")}
    log, scorer = (
        read_eval_log(V2 / "run.eval"),
        table_scorer(prompts="builtin", errata=str(V2 / "errata.csv")),
    )
    again = score(log, scorer, model="none", model_roles=roles, action="overwrite")
    assert score_of(again.samples[0]).value == score_of(log.samples[0]).value


def test_version_1_trials_that_a_retry_took_over_are_warned_of(tmp_path):
    log = read_eval_log(V1 / "run.eval")
    log.eval.task_version = 2
    write_eval_log(log, tmp_path / "retried.eval")
    warning = "holds trials from version 1 of the task (1)"
    assert warning in " ".join(read_results(tmp_path).warnings)
    assert warning not in " ".join(read_results(V1 / "run.eval").warnings)


def test_a_version_3_log_opens_with_its_trace_and_its_flag():
    log = read_eval_log(V3 / "run.eval")
    found = Trace.from_json(record_of(log.samples[0]).trace)
    assert found.gold[0][2] == ("with_row", "bash", "| Arle | Port Verrin harbour | 41 |")
    assert log.samples[0].scores["flag"].value == "leak"
    recompute_metrics(log)
    names = ("not_shown", "shown_item_f1", "lost_other_value_written")
    assert [figures(log)[f"all/{name}/avg"] for name in names] == pytest.approx([0.6, 1 / 3, 1 / 6])
    assert read_results(V3 / "run.eval").runs["leak_share"].tolist() == [1]


@pytest.mark.parametrize(
    ("folder", "options", "cause"),
    [(V1, (), "old_log"), (V2, ("--errata", V2 / "errata.csv"), "old_log"), (V3, (), "other_value_written")],
    ids=["v1", "v2", "v3"],
)
def test_an_old_logs_losses_add_up_and_regrading_gives_them_causes(folder, options, cause, tmp_path):
    def causes(logs):
        results = read_results(logs)
        assert results.lost_points["points"].sum() == pytest.approx(1 - results.losses["score"][0])
        return set(results.lost_points["cause"])

    assert cause in causes(folder / "run.eval")
    shutil.copy(V1 / "verdicts-v1.sqlite3", cache_dir())
    widesearch("score", folder / "run.eval", *options, "--log-dir", tmp_path / "new")
    assert "old_log" not in causes(tmp_path / "new")
    assert record_of(read_eval_log(next((tmp_path / "new").iterdir())).samples[0]).format == 4


def test_an_old_log_is_traced_without_a_judge_and_keeps_its_score(tmp_path):
    result = widesearch("score", V2 / "run.eval", "--errata", V2 / "errata.csv", "--log-dir", tmp_path)
    assert result.exit_code == 0, result.output
    new = figures(read_eval_log(next(tmp_path.iterdir())))
    assert (new["all/item_f1/avg"], new["all/not_shown/avg"]) == (pytest.approx(5 / 6), 1)


@pytest.mark.parametrize(
    ("folder", "options"),
    [(V1, ()), (V2, ("--errata", V2 / "errata.csv")), (V3, ()), (V4, ())],
    ids=["v1", "v2", "v3", "v4"],
)
def test_a_log_of_each_format_passes_its_check(folder, options, tmp_path):
    # Version 1 logs record no verdicts, so theirs come from the cache.
    shutil.copy(V1 / "verdicts-v1.sqlite3", cache_dir())
    result = widesearch("score", folder / "run.eval", *options, "--log-dir", tmp_path)
    assert result.exit_code == 0, result.output
    assert "Stored scores reproduced: 1 of 1." in result.stderr
    assert "dataset:b9570b527923" in result.stdout


def test_a_version_4_log_opens_with_its_budget_its_losses_and_its_curve():
    results = read_results(V4 / "run.eval")
    assert results.settings["call_budget"].tolist() == ["2"]
    assert results.trials[["stop", "calls"]].to_numpy().tolist() == [["max_calls", 2]]
    assert results.lost_points[["kind", "cause"]].to_numpy().tolist() == [
        ["wrong_cells", "other_value_written"]
    ]
    assert results.discovery_curves["shown"].tolist() == pytest.approx([0, 3 / 6, 5 / 6])


SYNTHETIC_V1 = Path(__file__).parent / "synthetic-v1/run.eval"


def test_a_log_of_the_first_generator_opens_regrades_and_reports(tmp_path):
    assert read_results(SYNTHETIC_V1).trials["item_f1"].tolist() == pytest.approx([10 / 13])
    result = widesearch("score", SYNTHETIC_V1, "--log-dir", tmp_path / "new")
    assert result.exit_code == 0, result.output
    assert "another version of the generator made these tasks" in " ".join(result.stderr.split())
    assert "Warning" not in result.stderr
    (new,) = map(read_eval_log, (tmp_path / "new").iterdir())
    assert figures(new)["all/item_f1/avg"] == pytest.approx(10 / 13)
    assert record_of(new.samples[0]).signature.web == "synthetic:0 v1"
    assert widesearch("report", SYNTHETIC_V1, "-o", tmp_path / "report.html").exit_code == 0
    assert "syn0_en_060" in (tmp_path / "report.html").read_text("utf-8")


def test_an_answer_to_the_first_generators_task_is_never_graded_against_new_gold(tmp_path):
    (tmp_path / "old.jsonl").write_text(json.dumps({"instance_id": "syn0_en_060", "response": "| a |"}))
    for answers in (tmp_path / "old.jsonl", SYNTHETIC_V1):
        result = widesearch("score", answers, "--data", "synthetic:0", "--log-dir", tmp_path / "new")
        assert result.exit_code != 0 and "syn0_en_060" in result.stderr
        assert not list(tmp_path.glob("new/*"))


def test_the_reports_json_keeps_every_field_of_its_format_2():
    stored = json.loads((V4 / "report.json").read_text("utf-8"))
    today = json.loads(as_json(read_results(V4 / "run.eval")))
    assert (stored.pop("format"), stored.pop("warnings")) == (today["format"], today["warnings"])
    for name, rows in stored.items():
        assert not rows or rows[0].keys() <= today[name][0].keys(), name
