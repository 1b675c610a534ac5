import math
from dataclasses import replace
from itertools import combinations
from statistics import fmean

import pytest
from inspect_ai.log import read_eval_log, write_eval_log

from inspect_widesearch.analysis import Results, read_results
from inspect_widesearch.analysis.gathering import gather
from inspect_widesearch.analysis.runs import read_run_logs
from inspect_widesearch.analysis.statistics import best_of, interval
from support.reports import PROBLEMS, SEALED, TOWERS, mixed, run, table


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("figures")


@pytest.fixture(scope="module")
def log(folder):
    return run(folder / "mixed", epochs=2)


@pytest.fixture(scope="module")
def korean(folder):
    return run(folder / "korean", problems=SEALED, epochs=2, scoring={"semantic": True})


@pytest.fixture(scope="module")
def results(log):
    return read_results(log)


@pytest.mark.parametrize("which", ["log", "korean"])
def test_every_aggregate_equals_the_logs_own(which, request):
    log = request.getfixturevalue(which)
    ours = {f"{r.scope}/{r.metric}/{r.statistic}": r.value for r in read_results(log).summary.itertuples()}
    theirs = {
        name: metric.value
        for name, metric in log.results.scores[0].metrics.items()
        if name.endswith(("/avg", "/max", "/pass")) and "leak" not in name and not name.startswith("medium")
    }
    assert ours == pytest.approx(theirs, nan_ok=True)


def test_losses_say_where_item_f1_went(tmp_path):
    (row,) = read_results(run(tmp_path, problems=[TOWERS])).losses.drop(columns="run").to_dict("records")
    # Three of four rows matched, and 7 of their 9 cells are right.
    assert row == pytest.approx(
        {
            "score": 7 / 12,
            "no_table": 0,
            "missing_rows": 1 / 8,
            "extra_rows": 1 / 8,
            "blank_cells": 1 / 12,
            "wrong_cells": 1 / 12,
            "membership_f1": 3 / 4,
            "row_f1": 1 / 4,
        }
    )


@pytest.mark.parametrize(("which", "no_table"), [("log", 1 / 8), ("korean", 0)])
def test_score_and_losses_add_up_to_one(which, no_table, request):
    row = read_results(request.getfixturevalue(which)).losses.iloc[0]
    assert row["score":"wrong_cells"].sum() == pytest.approx(1)
    assert row["no_table"] == no_table


def test_cells_hold_each_verdict_and_who_gave_it(results):
    cells = results.cells.query("task == 'towers' and epoch == 1")
    assert cells["verdict"].value_counts().to_dict() == {
        "right": 7,
        "wrong": 1,
        "blank": 1,
        "missing": 3,
        "extra": 3,
    }
    judged = cells.query("by == 'judge'")
    assert judged[["column", "answer", "gold"]].to_numpy().tolist() == [["Keeper", "Ida", "Ida Marr"]]


def test_breakdowns_average_over_the_tasks_of_each_group(results):
    groups = results.breakdowns.set_index(["by", "group"])
    assert groups.loc["language", "zh"]["value"] == pytest.approx((2 / 3 + 5 / 6) / 2)
    assert groups.loc["set_size", "1–15"]["tasks"] == 4
    assert groups.loc["cell_type", "number"]["value"] == pytest.approx((1 / 3 + 3 / 4 + 1 + 1) / 4)


def test_a_label_named_like_a_column_of_the_trials_replaces_nothing(log):
    (read,), _ = read_run_logs([log])
    towers = next(trial for trial in read.trials if trial.task.id == "towers")
    labelled = replace(towers, task=towers.task._replace(labels={"status": "draft", "task": "survey"}))
    results = Results(gather([read._replace(trials=[labelled])]))
    (row,) = results.trials[["task", "status", "label_task", "label_status"]].to_numpy().tolist()
    assert row == ["towers", "scored", "survey", "draft"]
    assert results.breakdowns.query("by == 'label_status'")["group"].tolist() == ["draft"]


def test_sealed_tasks_are_broken_down_by_tier_category_and_sourcing(korean):
    groups = read_results(korean).breakdowns.groupby("by")["group"].agg(list)
    assert groups["tier"] == ["easy", "hard"]
    assert groups["category"] == ["culture", "history"]
    assert groups["sourcing"] == ["cross_source", "exhaustive_only"]


def test_the_second_pass_counts_rescued_cells_and_classes_of_error(korean):
    row = read_results(korean).second_pass.iloc[0]
    assert (row["rescued"], row["wrong_value"], row["wrong_region"]) == (2, 2, 0)


def test_the_curve_over_k_runs_from_the_mean_to_the_best(results):
    curve = results.at_k.query("metric == 'success_rate'")["value"].tolist()
    assert curve == pytest.approx([3 / 8, 2 / 4])


def test_trials_of_equal_effort_are_one_group(results):
    assert results.effort[["measure", "median", "trials"]].to_numpy().tolist() == [
        ["tool_calls", 0, 8],
        ["tokens", 10, 8],
    ]


def test_a_difference_is_paired_over_common_tasks(log, tmp_path):
    perfect = run(tmp_path, lambda problem, epoch: table(problem), limit=3)
    results = read_results([log, perfect])
    (row,) = results.differences.to_dict("records")
    assert row["difference"] == pytest.approx((5 / 12 + 1 / 4 + 0) / 3)
    assert (row["tasks"], row["better"], row["worse"]) == (3, 2, 0)
    assert 0 <= row["low"] < row["difference"] < row["high"] <= 5 / 12 + 1e-9
    assert results.moves["task"].tolist() == ["towers", "pagodas"]


def test_runs_of_different_benchmarks_are_not_compared(log, korean):
    results = read_results([korean, log])
    assert results.runs["benchmark"].tolist() == ["WideSearch", "Ko-WideSearch"]
    assert results.differences.empty
    assert not any("signature" in warning for warning in results.warnings)


def test_a_trial_that_could_not_be_checked_for_leaks_stays_in_the_score_without_them(log, results, tmp_path):
    unchecked = read_eval_log(log.location)
    unchecked.samples[0].scores["table_scorer"].metadata["leaks"] = None
    write_eval_log(unchecked, tmp_path / "unchecked.eval")
    score = read_results(tmp_path).runs["score_without_leaks"][0]
    assert score == pytest.approx(results.losses["score"][0])


def test_gold_that_several_runs_contradict_alike_is_listed(log, results, tmp_path):
    def differently(problem, epoch):
        return "So: " + mixed(problem, epoch).replace("82", "83")

    assert results.stale_gold.empty
    both = read_results([log, run(tmp_path, differently, PROBLEMS, epochs=2)])
    assert both.stale_gold.loc[:, :"out_of"].to_numpy().tolist() == [
        ["towers", "Brora", "Height", "12", "99", 2, 4, 4]
    ]


@pytest.mark.parametrize("k", [1, 2, 3, 4])
def test_best_of_k_is_the_mean_over_every_choice(k):
    values = [0.2, 0.9, 0.0, 0.2]
    assert best_of(values, k) == pytest.approx(fmean(map(max, combinations(values, k))))


def test_an_interval_is_seeded_and_as_wide_as_theory_says():
    values = [0, 1] * 100
    assert interval(values) == interval(values)
    assert interval(values) == pytest.approx(
        (0.5 - 1.96 * 0.5 / 200**0.5, 0.5 + 1.96 * 0.5 / 200**0.5), abs=0.006
    )


def test_one_task_has_no_interval():
    assert all(map(math.isnan, interval([0.5])))
