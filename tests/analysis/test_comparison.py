"""`widesearch compare`, on one real evaluation whose scores are dealt out again to more tasks."""

import re
import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from inspect_ai.log import read_eval_log, write_eval_log

from inspect_widesearch.analysis import read_results
from inspect_widesearch.analysis.statistics import detectable, interval
from inspect_widesearch.cli.compare import compare
from support.reports import TOWERS, run, table

TASKS = 20


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    """A perfect run, and runs in which half of the tasks lose a row or some have no score."""
    folder = tmp_path_factory.mktemp("compare")
    log = read_eval_log(run(folder, lambda p, n: table(p, p.gold[: 5 - n]), [TOWERS], epochs=2).location)
    right, short = sorted(log.samples, key=lambda sample: sample.epoch)
    ids = [f"t{n:02}" for n in range(TASKS)]
    log.eval.config.epochs, log.eval.metadata = 1, {"problems": ids}
    other_judge = right.model_copy(deep=True)
    other_judge.scores["table_scorer"].metadata["signature"]["judge"] = "judge/other"
    lost = right.model_copy(update={"scores": None})
    dealt = {
        "good": [right] * TASKS,
        "bad": [right, short] * (TASKS // 2),
        "one_lost": [lost, *[right] * (TASKS - 1)],
        "two_lost": [lost, lost, *[right] * (TASKS - 2)],
        "half": [right] * (TASKS // 2),
        "other_judge": [other_judge] * TASKS,
    }
    for name, samples in dealt.items():
        log.eval.task_id, log.eval.dataset.sample_ids = name, ids[: len(samples)]
        log.plan.config.temperature = 0.9 if name == "bad" else None
        log.samples = [
            sample.model_copy(update={"id": task, "epoch": 1, "events": []})
            for task, sample in zip(ids, samples, strict=False)
        ]
        write_eval_log(log, folder / f"{name}.eval")
    return folder


def compared(logs, base, new, *options):
    paths = [str(logs / f"{name}.eval") for name in (base, new)]
    return CliRunner().invoke(compare, [*paths, *options], catch_exceptions=False)


def test_a_drop_is_negative_with_the_reports_interval_and_exits_with_1(logs):
    result = compared(logs, "good", "bad")
    (lead,) = read_results([logs / "good.eval", logs / "bad.eval"]).differences.itertuples()
    # Half of the tasks fall from 1 to 6/7.
    assert result.stdout.splitlines()[:2] == [
        f"Item F1, NEW minus BASE: -7.1 (95% interval {-100 * lead.high:+.1f} to {-100 * lead.low:+.1f})",
        "BASE 100.0, NEW 92.9, on 20 tasks: 0 better, 10 worse.",
    ]
    assert re.search(r"t01 +100.0 +85.7 +-14.3\n", result.stdout)
    assert re.search(
        r"by kind .*\n  Missing rows +0.0 +7.1 +-7.1\n    Row never met +0.0 +7.1 +-7.1\n\n", result.stdout
    )
    assert "Generation: the provider's defaults → temperature=0.9" in result.stdout
    assert "Smallest drop that runs of this size can show: 3.2 points" in result.stdout
    assert (result.exit_code, result.stdout.splitlines()[-1][:10]) == (1, "Regression")


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        ("bad good", 0, "NEW minus BASE: +7.1"),
        ("good good", 0, "NEW minus BASE: +0.0"),
        ("good bad --margin 2", 1, "the whole interval lies under -2."),
        ("good bad --margin 6", 0, "does not lie wholly under -6."),
        ("good one_lost", 0, "on 19 tasks"),
        ("good two_lost", 2, "NEW has no score for 2 of 20 trials"),
        ("two_lost good", 2, "BASE has no score for 2 of 20 trials"),
        ("good two_lost --max-missing 10", 0, "NEW is partial"),
        ("good half", 2, "NEW has no score for 10 of 20 trials"),
        ("half half", 0, "on 10 tasks"),
        ("good other_judge", 2, "The signatures differ (judge: judge/lenient vs judge/other)"),
        ("good absent", 2, "is missing"),
        ("good bad --margin nan", 2, "from 0 to 100"),
        ("good bad --margin -2", 2, "from 0 to 100"),
    ],
)
def test_the_exit_status_tells_a_regression_from_runs_that_do_not_compare(logs, arguments, status, text):
    result = compared(logs, *arguments.split())
    assert (result.exit_code, text in result.output) == (status, True), result.output


def test_a_folder_must_hold_one_run(logs, tmp_path):
    arguments = [str(logs / "good.eval"), str(tmp_path)]
    shutil.copy(logs / "bad.eval", tmp_path)
    assert CliRunner().invoke(compare, arguments).exit_code == 1
    shutil.copy(logs / "good.eval", tmp_path)
    result = CliRunner().invoke(compare, arguments)
    assert (result.exit_code, "holds 2 runs" in result.output) == (2, True)


def test_the_detectable_drops_are_found_half_of_the_time_and_four_times_in_five():
    nights = np.random.default_rng(0).normal(0, 0.2, (200, 30))
    drops = np.mean([detectable(night) for night in nights], axis=0)
    highs = np.array([interval(night)[1] for night in nights])
    assert [np.mean(highs < drop) for drop in drops] == pytest.approx([0.5, 0.8], abs=0.07)
