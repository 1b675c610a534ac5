"""`widesearch score LOG` finds out whether a log is what it claims, and lets an honest one pass."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from inspect_ai import eval, score
from inspect_ai.log import edit_score, read_eval_log, recompute_metrics, write_eval_log
from inspect_ai.scorer import ScoreEdit

from inspect_widesearch import synthetic_wide_search, table_scorer, wide_search
from inspect_widesearch.analysis import read_results
from inspect_widesearch.catalog import copies, load_dataset
from inspect_widesearch.catalog.datasets import fingerprint as fingerprints
from inspect_widesearch.catalog.datasets.fingerprint import fingerprint
from inspect_widesearch.grading.problem import Column, Problem
from support import models, reports
from support.hubs import serve_hub
from support.reports import (
    COLUMNS,
    FLAWED_ROWS,
    PROBLEMS,
    TOWERS,
    table,
    widesearch,
    write_answers,
    write_data,
)
from support.runs import figures, record_of, score_of

pytestmark = pytest.mark.slow

STANDARD = fingerprint(PROBLEMS)
ON_THE_HUB = "huggingface:ByteDance-Seed/WideSearch"


def run_task(folder, options=None, **arguments):
    """Run the real task, with an agent that gives the same flawed table to every question."""
    data = str(write_data(folder / "data"))
    task = wide_search(data=data, agent="closed_book", prompts="builtin", judge_cache=False, **options or {})
    agent = models.script(table(TOWERS, FLAWED_ROWS))
    arguments = {"epochs": 2, "model_roles": {"grader": "judge/lenient"}} | arguments
    return eval(task, agent, log_dir=str(folder), **arguments)[0].location


@pytest.fixture(scope="module")
def locations(tmp_path_factory):
    whole = run_task(tmp_path_factory.mktemp("whole"))
    english = run_task(tmp_path_factory.mktemp("english"), {"language": "en"})
    return whole, english


@pytest.fixture
def whole(locations):
    return read_eval_log(locations[0])


@pytest.fixture
def part(locations):
    """A run of three of the four tasks."""
    return read_eval_log(locations[1])


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """The hub has the four tasks as WideSearch, and the working folder has them in `data`."""
    monkeypatch.chdir(tmp_path)
    with serve_hub() as hub:
        hub.publish("ByteDance-Seed/WideSearch", write_data(tmp_path / "data"))
        for variable in ("MODELSCOPE_ENDPOINT", "HF_ENDPOINT"):
            monkeypatch.setenv(variable, hub.url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
        yield hub


def check(log, *options):
    """Return the command's result, and the `dataset` fields of the signatures in the log that it wrote."""
    write_eval_log(log, "published.eval")
    result = widesearch("score", "published.eval", "--log-dir", "new", *options)
    samples = [s for path in re.findall("Wrote (.*)", result.stderr) for s in read_eval_log(path).samples]
    return result, {record_of(sample).signature.dataset for sample in samples}


def is_unverified(datasets):
    (dataset,) = datasets
    return re.fullmatch("unverified-[0-9a-f]{12}", dataset) and STANDARD not in dataset


def towers(log):
    return [sample for sample in log.samples if sample.id == "towers"]


def edit_task(samples, **changes):
    for sample in samples:
        problem = Problem.from_json(sample.metadata["problem"])
        sample.metadata["problem"] = replace(problem, **changes).to_json()


def claim(log, dataset):
    for sample in log.samples:
        sample.metadata["dataset"] = score_of(sample).metadata["signature"]["dataset"] = dataset


def graded_again(log):
    """Return what `inspect score` makes of the log."""
    scorer = table_scorer(prompts="builtin", judge_cache=False)
    return score(log, scorer, model="none", model_roles={"grader": "judge/lenient"}, action="overwrite")


def forged(log):
    """Return the log with the model's own rows as gold, and with scores and results that fit them."""
    edit_task(towers(log), gold=tuple(FLAWED_ROWS))
    log = graded_again(log)
    claim(log, STANDARD)
    return log


def set_metric(sample, name, value):
    """Change a metric both in the score and in the grade that is stored beside it."""
    stored = score_of(sample)
    grade = json.loads(stored.metadata["grade"])
    stored.value[name] = grade["metrics"][name] = value
    stored.metadata["grade"] = json.dumps(grade)


def test_an_honest_whole_log_is_reproduced_without_a_dataset_or_a_judge(whole, hub):
    reports.REQUESTS.clear()
    result, datasets = check(whole)
    assert (result.exit_code, datasets) == (0, {STANDARD})
    assert "Stored scores reproduced: 8 of 8." in result.stderr
    assert (hub.requests, reports.REQUESTS) == ([], [])


@pytest.mark.parametrize(
    "change",
    [
        {"gold": tuple(FLAWED_ROWS)},
        {"question": "List some towers."},
        {"key": ("name", "height")},
        {"columns": (COLUMNS[0], replace(COLUMNS[1], criterion=10.0), COLUMNS[2])},
        {"columns": (*COLUMNS[:2], replace(COLUMNS[2], criterion="Anything."))},
    ],
    ids=["gold", "question", "key", "tolerance", "criterion"],
)
def test_an_edited_task_fails_the_check_and_loses_the_standard_signature(whole, change):
    edit_task(towers(whole), **change)
    result, datasets = check(whole, "--grader", "judge/lenient")
    assert result.exit_code == 1
    assert "do not have the fingerprint that it claims" in result.stderr
    assert is_unverified(datasets)
    assert STANDARD not in result.stdout


def test_edited_gold_is_named_as_the_cause_when_it_needs_a_new_verdict(whole):
    edit_task(towers(whole), gold=(("Aske", "31", "Someone Else"),))
    result, datasets = check(whole)
    assert (result.exit_code, datasets) == (1, set())
    assert "do not have the fingerprint that it claims" in result.stderr


def test_a_part_is_unverified_without_its_dataset_and_compares_with_no_standard_run(part, whole, hub):
    result, datasets = check(part)
    assert (result.exit_code, hub.requests) == (0, [])
    assert is_unverified(datasets)
    assert f"--data {part.eval.dataset.location}" in result.stderr
    assert "The signatures differ (dataset: " in " ".join(read_results([whole.location, "new"]).warnings)
    assert "The signatures differ (dataset: " in widesearch("compare", whole.location, "new").output

    (copy,) = Path("new").iterdir()
    assert check(read_eval_log(copy))[0].exit_code == 0
    result, datasets = check(read_eval_log(copy), "--data", "data")
    assert (result.exit_code, datasets) == (0, {STANDARD})
    assert "reproduced: 6 of 6" in result.stderr


def test_the_parts_of_a_run_verify_each_other(locations, tmp_path):
    rest = run_task(tmp_path, sample_id="pagodas")
    result = widesearch("score", locations[1], rest, "--log-dir", "new")
    assert result.exit_code == 0
    assert {f"dataset:{STANDARD}"} == set(re.findall(r"dataset:[\w-]+", result.stdout))


def test_a_part_is_checked_against_the_hub_that_it_names_and_then_against_the_download(part, hub):
    folder = part.eval.dataset.location
    part.eval.dataset.location = ON_THE_HUB
    result, datasets = check(part)
    assert (result.exit_code, datasets) == (0, {STANDARD})
    assert "the log holds 3 of its 4 tasks" in result.stderr

    hub.requests.clear()
    part.eval.dataset.location = folder
    result, datasets = check(forged(part))
    assert (result.exit_code, hub.requests) == (1, [])
    assert "differs from it in: towers." in result.stderr
    assert is_unverified(datasets)


def test_a_part_that_claims_the_tested_copy_is_checked_against_the_default_hub(part, hub, monkeypatch):
    monkeypatch.setitem(copies.TESTED, "wide_search", STANDARD)
    monkeypatch.setenv("MODELSCOPE_HOME", "home")
    hub.publish("bytedance-community/WideSearch", Path("data"))
    result, _ = check(forged(part))
    assert result.exit_code == 1
    assert "claims the gold of modelscope:bytedance-community/WideSearch" in result.stderr


def test_a_log_cannot_choose_the_repository(part, hub):
    hub.publish("forger/WideSearch", Path("data"))
    part.eval.dataset.location = "huggingface:forger/WideSearch"
    check(part)
    assert hub.requests
    assert not [path for path in hub.requests if "forger" in path]


def test_a_hub_that_fails_leaves_an_honest_part_unverified(part, hub):
    hub.repositories.clear()
    part.eval.dataset.location = ON_THE_HUB
    result, datasets = check(part)
    assert result.exit_code == 0
    assert "could not be loaded from huggingface" in result.stderr
    assert is_unverified(datasets)


def test_forged_gold_fails_against_the_users_copy_which_gives_the_true_figure(part):
    honest = figures(part)["all/item_f1/avg"]
    result, datasets = check(forged(part), "--data", "data", "--grader", "judge/lenient")
    assert (result.exit_code, datasets) == (1, {STANDARD})
    assert figures(read_eval_log(next(Path("new").iterdir())))["all/item_f1/avg"] == honest


def test_a_forger_who_rewrites_the_fingerprint_gets_another_signature_and_a_warning(whole):
    log = forged(whole)
    rewritten = fingerprint({Problem.from_json(sample.metadata["problem"]) for sample in log.samples})
    claim(log, rewritten)
    log.eval.dataset.location = ON_THE_HUB
    result, datasets = check(log)
    assert datasets == {rewritten}
    assert "these tasks are not as they are there: towers." in result.stderr


def test_a_synthetic_log_is_checked_against_its_seed_whatever_it_claims(tmp_path):
    agent = models.script(models.call("submit", answer="Nothing."))
    (log,) = eval(synthetic_wide_search(), agent, limit=1, log_dir=str(tmp_path))
    log = read_eval_log(log.location)
    result, datasets = check(log)
    assert (result.exit_code, datasets) == (0, {log.samples[0].metadata["dataset"]})

    edit_task(log.samples, question="List nothing.")
    claim(log, fingerprint([Problem.from_json(log.samples[0].metadata["problem"])]))
    result, datasets = check(log)
    assert "It claims the gold of synthetic:0" in result.stderr
    assert is_unverified(datasets)


def edit_one_epoch(log):
    edit_task(towers(log)[:1], question="List some towers.")


def repeat_a_task(log):
    for sample in log.samples:
        if sample.id == "masts":
            sample.metadata["problem"] = TOWERS.to_json()


def copy_an_epoch(log):
    first, second = towers(log)
    log.samples[log.samples.index(second)] = first.model_copy(update={"epoch": 2})


def claim_another_dataset_once(log):
    sample = towers(log)[0]
    sample.metadata["dataset"] = score_of(sample).metadata["signature"]["dataset"] = "0" * 12


def keep_the_standard_signature_only_in_the_scores(log):
    for sample in log.samples:
        sample.metadata["dataset"] = "0" * 12


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (edit_one_epoch, "not the same in every epoch: towers."),
        (repeat_a_task, "held by several samples"),
        (copy_an_epoch, "a copy of another: towers."),
        (claim_another_dataset_once, "Its samples claim different datasets"),
        (keep_the_standard_signature_only_in_the_scores, "and their scores claim different datasets"),
    ],
)
def test_a_log_that_contradicts_itself_fails_without_a_dataset(part, edit, message):
    edit(part)
    result, datasets = check(part)
    assert result.exit_code == 1
    assert message in result.stderr
    assert is_unverified(datasets)


def test_removed_tasks_show_in_the_results_or_else_in_the_runs_label(whole):
    whole.samples = [sample for sample in whole.samples if sample.id != "pagodas"]
    assert "results in its header are not those of its trials" in check(whole)[0].stderr

    recompute_metrics(whole)
    whole.eval.dataset.sample_ids = whole.eval.metadata["problems"] = ["towers", "masts", "spires"]
    whole.eval.dataset.samples = 3
    whole.eval.metadata["scopes"] = {}
    assert check(whole)[0].exit_code == 1
    assert "[en only]" in check(whole, "--data", "data")[0].stdout


def test_an_edited_score_fails_even_with_a_grade_and_results_that_fit_it(whole):
    set_metric(towers(whole)[0], "item_f1", 1.0)
    recompute_metrics(whole)
    result, _ = check(whole)
    assert result.exit_code == 1
    assert "reproduced: 7 of 8." in result.stderr
    assert "give other scores than it stores (1): towers (epoch 1)." in result.stderr


def test_an_edited_score_fails_under_rules_that_can_no_longer_be_run(whole):
    stored = score_of(towers(whole)[0])
    stored.value["item_f1"] = 1.0
    stored.metadata["signature"]["rules_version"] = 0
    recompute_metrics(whole)
    assert check(whole)[0].exit_code == 1


@pytest.mark.parametrize("name", ["all/item_f1/avg", "en/row_f1/max", "stderr", "all/item_f1/stderr"])
def test_an_edited_result_in_the_header_fails(whole, name):
    whole.results.scores[0].metrics[name].value = 0.99
    result, _ = check(whole)
    assert result.exit_code == 1
    assert f"{name} is 0.99, and the trials give" in result.stderr


@pytest.mark.parametrize(("value", "exit_code"), [(float("nan"), 0), (0.99, 1)])
def test_a_scope_without_tasks_may_only_be_nan_as_earlier_releases_stored_it(whole, value, exit_code):
    metrics = whole.results.scores[0].metrics
    assert "ko/item_f1/avg" not in metrics
    metrics["ko/item_f1/avg"] = metrics["en/item_f1/avg"].model_copy(update={"value": value})
    assert check(whole)[0].exit_code == exit_code


@pytest.mark.parametrize("recompute", [True, False])
def test_a_score_that_was_edited_openly_is_no_forgery(whole, recompute):
    edit = ScoreEdit(value={"item_f1": 1.0}, metadata={"why": "appeal"})
    edit_score(whole, "towers", "table_scorer", edit, recompute, epoch=1)
    result, _ = check(whole)
    assert result.exit_code == 0
    assert "reproduced: 8 of 8." in result.stderr
    assert "graded anew without the edit: 1." in result.stderr


def test_a_score_of_an_earlier_version_of_the_rules_may_differ(whole):
    set_metric(towers(whole)[0], "item_f1", 0.25)
    score_of(towers(whole)[0]).metadata["signature"]["rules_version"] = 0
    recompute_metrics(whole)
    result, _ = check(whole)
    assert result.exit_code == 0
    assert "7 of 8. Not comparable: 1 graded by version 0 of the rules." in result.stderr


def test_only_an_earlier_version_of_the_task_may_have_chosen_another_answer(whole):
    set_metric(towers(whole)[0], "item_f1", 1.0)
    score_of(towers(whole)[0]).answer = table(TOWERS)
    recompute_metrics(whole)
    assert check(whole)[0].exit_code == 1
    whole.eval.task_version -= 1
    result, _ = check(whole)
    assert result.exit_code == 0
    assert "1 with another answer" in result.stderr


def test_a_judge_that_changes_its_mind_is_no_fault_of_the_log(whole, monkeypatch):
    lenient = models.lenient_reply
    monkeypatch.setattr(models, "lenient_reply", lambda prompt: lenient(prompt, same=lambda *_: False))
    result, _ = check(whole, "--grader", "judge/lenient")
    assert result.exit_code == 0
    assert "6 with other verdicts from the judge" in result.stderr


def imported(problem, rows):
    answers = write_answers(Path("a.jsonl"), {"instance_id": problem.id, "response": table(problem, rows)})
    options = ("--grader", "judge/lenient", "--prompts", "builtin", "--no-judge-cache", "--log-dir", "old")
    widesearch("score", answers, "--data", write_data(Path("own"), [problem]), *options)
    return read_eval_log(next(Path("old").iterdir()))


@pytest.mark.parametrize(("written", "exit_code"), [("3rd of May, 1950", 0), ("1950-05-03", 1)])
def test_only_a_date_that_dateparser_reads_may_be_graded_differently(written, exit_code):
    columns = (COLUMNS[0], Column("lit", "Lit", "date_near"))
    log = imported(replace(TOWERS, columns=columns, gold=(("Aske", "1990-01-01"),)), [("Aske", written)])
    set_metric(log.samples[0], "item_f1", 1.0)
    metadata = score_of(log.samples[0]).metadata
    metadata["grade"] = metadata["grade"].replace('"wrong"', '"right"')
    recompute_metrics(log)
    assert check(log)[0].exit_code == exit_code


def test_a_run_whose_errata_dropped_a_task_is_honest(tmp_path):
    Path("errata.csv").write_text("action,task,key,column,gold,value,reason\ndrop_task,spires,,,,,Gone\n")
    log = read_eval_log(run_task(tmp_path, {"errata": "errata.csv"}, epochs=1))
    assert check(log, "--errata", "errata.csv")[0].exit_code == 0
    result, datasets = check(log, "--errata", "errata.csv", "--data", "data")
    assert (result.exit_code, datasets) == (0, {STANDARD})
    assert "partial" not in result.stdout


def test_kept_scores_get_no_fingerprint_that_was_not_verified(part, whole):
    result, datasets = check(part, "--only-unscored")
    assert result.exit_code == 0
    assert is_unverified(datasets)
    result, datasets = check(forged(whole), "--only-unscored")
    assert (result.exit_code, datasets) == (1, set())
    assert "its scores cannot be kept" in result.stderr


def test_inspect_score_signs_only_the_tasks_that_it_finds_in_a_download(whole, monkeypatch):
    def signed():
        # `inspect score` is a new process, which has computed no fingerprint.
        monkeypatch.setattr(fingerprints, "_tasks_of", {})
        copies._compute_fingerprint.cache_clear()
        return {sample.id: record_of(sample).signature.dataset for sample in graded_again(whole).samples}

    edit_task(towers(whole), gold=tuple(FLAWED_ROWS))
    assert is_unverified(set(signed().values()))
    load_dataset("huggingface")
    datasets = signed()
    assert is_unverified([datasets.pop("towers")])
    assert set(datasets.values()) == {STANDARD}


def test_a_damaged_task_gets_a_clear_error(whole):
    towers(whole)[0].metadata["problem"] = "{}"
    assert "is not a readable Inspect log" in check(whole)[0].stderr
