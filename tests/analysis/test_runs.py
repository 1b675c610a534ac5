import shutil
import zipfile
from dataclasses import replace

import pytest
from inspect_ai import Task, eval, eval_retry
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log, write_eval_log

from inspect_widesearch import wide_search
from inspect_widesearch.analysis import read_results
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.report.page import as_page
from inspect_widesearch.report.text import as_text
from support import models
from support.reports import PROBLEMS, SEALED, Agent, run, write_data
from support.runs import OFFLINE


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return run(tmp_path_factory.mktemp("whole"))


@pytest.fixture(scope="module")
def halves(tmp_path_factory):
    return [
        run(tmp_path_factory.mktemp("one"), limit=2),
        run(tmp_path_factory.mktemp("two"), sample_id=["masts", "spires"], max_connections=3),
    ]


def warned(results, text):
    return any(text in warning for warning in results.warnings)


def test_a_run_split_across_machines_is_one_run(whole, halves):
    results = read_results(halves)
    assert results.runs["coverage"].tolist() == [1]
    assert results.summary.equals(read_results(whole).summary)
    assert not warned(results, "partial")


def test_a_part_alone_says_what_it_lacks(halves):
    results = read_results(halves[0])
    assert warned(results, "2 of 4 trials (2 not in the logs). Tasks without a score (2): masts, spires.")
    assert warned(results, f"item_f1 would be {100 * (7 / 12 + 2 / 3) / 4:.1f}")


def test_all_the_tasks_of_one_scope_are_that_scopes_whole_run(whole, tmp_path):
    english = run(tmp_path, sample_id=["towers", "masts", "spires"], temperature=0.7)
    results = read_results(english)
    assert results.runs[["covers", "coverage"]].to_numpy().tolist() == [["en", 1]]
    text = as_text(results)
    assert "[en only]" in text and "partial" not in text
    assert warned(read_results([english, whole]), "The runs cover different scopes (all for")

    cut = read_eval_log(english.location)
    cut.samples = cut.samples[:2]
    write_eval_log(cut, tmp_path / "cut.eval")
    assert warned(read_results(tmp_path / "cut.eval"), "2 of 3 trials")


@pytest.mark.parametrize(
    ("filters", "covers"),
    [
        ({"language": "en", "category": "towers"}, "en towers"),
        ({"category": ["towers", "masts"]}, "towers/masts"),
        ({"language": ["zh", "en"]}, "all"),
    ],
)
def test_a_filtered_run_is_named_for_each_of_its_filters(whole, tmp_path, filters, covers):
    log = read_eval_log(whole.location)
    log.eval.task_args |= filters
    for sample in log.samples:
        problem = Problem.from_json(sample.metadata["problem"])
        sample.metadata["problem"] = replace(problem, labels={"category": "towers"}).to_json()
    write_eval_log(log, tmp_path / "filtered.eval")
    assert read_results(tmp_path).runs["covers"].tolist() == [covers]


def test_two_full_runs_of_one_model_stay_two(whole, halves):
    runs = read_results([whole, *halves]).runs
    assert runs["run"].tolist() == ["mockllm/scripted", "mockllm/scripted #2"]
    assert runs["scored_trials"].tolist() == [4, 4]


def test_parts_with_other_settings_are_other_runs_named_for_them(halves, tmp_path):
    hotter = run(tmp_path, sample_id=["masts", "spires"], temperature=0.7)
    names = read_results([halves[0], hotter]).runs["run"]
    assert set(names) == {"mockllm/scripted", "mockllm/scripted (temperature=0.7)"}


def test_parts_with_another_judge_are_not_joined_and_the_difference_is_named(halves, tmp_path):
    other = run(tmp_path, sample_id=["masts", "spires"], model_roles={"grader": "judge/other"})
    results = read_results([halves[0], other])
    assert len(results.runs) == 2
    assert warned(results, "The signatures differ (judge: judge/lenient vs judge/other)")


def test_parts_that_overlap_are_kept_apart_with_a_warning(halves, tmp_path):
    results = read_results([halves[0], run(tmp_path, limit=(1, 4))])
    assert sorted(results.runs["scored_trials"]) == [2, 3]
    assert warned(results, "share tasks, so they are two runs")


def test_a_log_and_its_copy_count_once(whole, tmp_path):
    copy = shutil.copy(whole.location, tmp_path)
    assert read_results([whole, whole.location, copy, tmp_path]).runs["scored_trials"].tolist() == [4]


def test_a_retried_run_counts_each_trial_once(tmp_path, monkeypatch):
    data = write_data(tmp_path / "data", [replace(p, question=f"List the {p.id}.") for p in PROBLEMS])
    monkeypatch.setattr(Agent, "fails_on", "masts")
    task = wide_search(data=str(data), agent="closed_book", **OFFLINE)
    options = {"epochs": 1, "model_roles": {"grader": "judge/lenient"}, "log_dir": str(tmp_path / "logs")}
    (first,) = eval(task, "agent/flaky", **options)
    assert warned(read_results(first), "3 of 4 trials (1 errored")
    assert warned(read_results(first), "the provider failed")

    monkeypatch.setattr(Agent, "fails_on", None)
    eval_retry(first, log_dir=str(tmp_path / "logs"))
    (row,) = read_results(tmp_path / "logs").runs.to_dict("records")
    assert (row["scored_trials"], row["coverage"], len(row["logs"])) == (4, 1, 2)


def test_the_log_of_a_killed_run_gives_the_trials_that_it_flushed(whole, tmp_path):
    with zipfile.ZipFile(whole.location) as source, zipfile.ZipFile(tmp_path / "killed.eval", "w") as killed:
        for name in ("_journal/start.json", "samples/towers_epoch_1.json"):
            killed.writestr(name, source.read(name))
    results = read_results(tmp_path)
    assert results.trials["task"].tolist() == ["towers"]
    assert warned(results, "1 of 4 trials")


def test_a_cancelled_log_in_json_is_read(whole, tmp_path):
    log = read_eval_log(whole.location)
    log.status, log.results, log.samples = "cancelled", None, log.samples[:3]
    write_eval_log(log, tmp_path / "cancelled.json")
    assert read_results(tmp_path / "cancelled.json").runs["coverage"].tolist() == [0.75]


def test_someone_elses_task_is_measured_against_its_own_size(halves, tmp_path):
    log = read_eval_log(halves[0].location)
    log.eval.metadata = None
    write_eval_log(log, tmp_path / "theirs.eval")
    assert read_results(tmp_path).runs["coverage"].tolist() == [0.5]


def test_a_folders_other_logs_are_left_out_with_a_warning(whole, tmp_path):
    shutil.copy(whole.location, tmp_path)
    (tmp_path / "torn.eval").write_bytes(b"PK")
    eval(Task([Sample("Hello")], name="greeting"), models.script("Hi"), log_dir=str(tmp_path))
    results = read_results(tmp_path)
    assert len(results.runs) == 1
    assert warned(results, "torn.eval is not a readable Inspect log")
    assert warned(results, "is a log of greeting")


@pytest.mark.parametrize(("name", "message"), [("none.eval", "is missing"), ("", "holds no Inspect log")])
def test_a_path_without_a_log_is_an_error(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        read_results(tmp_path / name)


def test_samples_that_another_task_renamed_are_counted_by_their_new_names(whole, tmp_path):
    log = read_eval_log(whole.location)
    log.eval.metadata, log.eval.dataset.sample_ids = None, [0, 1, 2, 3]
    for number, sample in enumerate(log.samples):
        sample.id = number
    write_eval_log(log, tmp_path / "renamed.eval")
    assert read_results(tmp_path).runs["coverage"].tolist() == [1]


def test_mixed_signatures_and_lost_sub_agents_within_a_run_are_warned_of(whole, tmp_path):
    log = read_eval_log(whole.location)
    record = log.samples[0].scores["table_scorer"].metadata
    record["signature"]["rules_version"] += 1
    record["effort"]["failed_sub_agents"] = 2
    write_eval_log(log, tmp_path / "mixed.eval")
    results = read_results(tmp_path)
    assert warned(results, "mixes scores that do not compare (rules_version: ")
    assert warned(results, "lost a sub-agent to an error in 1 of")


def test_runs_that_lack_the_same_tasks_share_one_warning(halves, tmp_path):
    results = read_results([halves[0], run(tmp_path, limit=2, temperature=0.7)])
    (warning,) = [warning for warning in results.warnings if "partial" in warning]
    assert warning.count("masts, spires") == 1 and "temperature=0.7" in warning


def test_a_trial_without_any_score_counts_as_unscored(whole, tmp_path):
    log = read_eval_log(whole.location)
    log.samples[0].scores = None
    write_eval_log(log, tmp_path / "scoreless.eval")
    assert read_results(tmp_path).runs[["scored_trials", "unscored_trials"]].to_numpy().tolist() == [[3, 1]]


def test_a_generated_benchmark_has_its_scores_and_no_word_of_frozen_webs_or_published_results(
    whole, tmp_path
):
    log = read_eval_log(whole.location)
    for sample in log.samples:
        sample.metadata["benchmark"] = "synthetic_wide_search"
        sample.scores["table_scorer"].metadata["signature"]["web"] = "synthetic:0 v1"
    write_eval_log(log, tmp_path / "synthetic.eval")
    results = read_results(tmp_path)
    assert f" {100 * results.losses['score'][0]:.1f} " in as_text(results)
    assert "frozen web" not in as_text(results) and "published result" not in as_page(results).lower()


def test_the_benchmark_is_the_recorded_one_whatever_the_rules(tmp_path):
    results = read_results(run(tmp_path, problems=SEALED, scoring={"rules": "corrected"}))
    assert set(results.runs["benchmark"]) == set(results.published["benchmark"]) == {"Ko-WideSearch"}
