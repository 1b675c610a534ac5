from dataclasses import replace
from pathlib import Path

import pytest
from inspect_ai import eval
from inspect_ai.log import read_eval_log, write_eval_log

from inspect_widesearch import wide_search
from inspect_widesearch.analysis import read_results
from support import models, reports
from support.reports import FLAWED_ROWS, PROBLEMS, SEALED, TOWERS, mixed, run, table, widesearch, write_data
from support.runs import OFFLINE, figures, record_of

SAME_JUDGE = ("--grader", "judge/lenient")


def regrade(log, folder, *options):
    result = widesearch("score", log.location, "--log-dir", folder / "new", *options)
    paths = list((folder / "new").glob("*.eval"))
    return result, read_eval_log(paths[0]) if paths else None


@pytest.fixture(scope="module")
def agent_log(tmp_path_factory):
    """A run of the real task, whose agent runs a command that names the dataset."""
    folder = tmp_path_factory.mktemp("agent")
    agent = models.script(
        models.call("bash", command=f"echo {'padding ' * 50} ByteDance-Seed/WideSearch widesearch_gold/"),
        models.call("submit", answer=table(TOWERS, FLAWED_ROWS)),
    )
    task = wide_search(data=str(write_data(folder / "data", [TOWERS])), judge_cache=False, **OFFLINE)
    return eval(task, agent, epochs=2, model_roles={"grader": "judge/lenient"}, log_dir=str(folder))[0]


@pytest.fixture
def outage(tmp_path, monkeypatch):
    """Only `towers` needs the judge."""
    with monkeypatch.context() as patch:
        patch.setattr(reports.Judge, "down", True)
        return run(tmp_path, limit=3)


def test_regrading_keeps_the_trial_and_names_the_new_grader(agent_log, tmp_path):
    before = Path(agent_log.location).read_bytes()
    result, new = regrade(agent_log, tmp_path, "--rules", "corrected", "--grader", "judge/other")
    assert result.exit_code == 0
    assert Path(agent_log.location).read_bytes() == before
    assert (new.eval.model, new.eval.task_args["rules"]) == ("mockllm/scripted", "corrected")
    assert new.eval.model_roles["grader"].model == "judge/other"
    for was, now in zip(read_eval_log(agent_log.location).samples, new.samples, strict=True):
        old, record = record_of(was), record_of(now)
        assert (record.signature.rules, record.signature.judge) == ("corrected", "judge/other")
        assert old.leaks
        assert (record.stop, record.leaks) == (old.stop, old.leaks)
        assert record.effort.model_dump(exclude={"judge_tokens"}) == old.effort.model_dump(
            exclude={"judge_tokens"}
        )
        assert now.messages == was.messages
        assert [e.result for e in now.events if e.event == "tool"] == [
            e.result for e in was.events if e.event == "tool"
        ]
        assert now.model_usage["mockllm/scripted"] == was.model_usage["mockllm/scripted"]
    assert read_results(new).runs["leak_share"].tolist() == [1]


def test_a_regraded_log_is_a_run_of_its_own_and_no_second_witness(agent_log, tmp_path):
    _, new = regrade(agent_log, tmp_path)
    results = read_results([agent_log, new])
    assert set(results.runs["run"]) == {"mockllm/scripted", "mockllm/scripted (regraded)"}
    assert figures(new) == pytest.approx(figures(agent_log), nan_ok=True)
    assert results.stale_gold.empty


def test_a_log_is_regraded_against_fixed_gold(agent_log, tmp_path):
    fixed = write_data(tmp_path / "fixed", [replace(TOWERS, gold=tuple(FLAWED_ROWS[:2]))])
    _, new = regrade(agent_log, tmp_path, "--data", fixed, *SAME_JUDGE)
    assert figures(new)["all/row_recall/avg"] == 1
    assert "The signatures differ (dataset: " in " ".join(read_results([agent_log, new]).warnings)


def test_only_the_unscored_are_graded_after_an_outage(outage, tmp_path):
    result, new = regrade(outage, tmp_path, "--only-unscored", *SAME_JUDGE)
    assert result.exit_code == 0
    assert ": 1 of 3 trials" in result.stderr
    assert (figures(outage)["all/trials/scored"], figures(new)["all/trials/scored"]) == (2, 3)
    old = {sample.id: sample for sample in read_eval_log(outage.location).samples}
    assert [sample.id for sample in new.samples if sample.events != old[sample.id].events] == ["towers"]
    assert new.stats.model_usage["mockllm/scripted"] == outage.stats.model_usage["mockllm/scripted"]


def test_a_completed_part_replaces_its_original_and_joins_the_other_parts(outage, tmp_path):
    rest = run(tmp_path, sample_id="spires")
    _, new = regrade(outage, tmp_path, "--only-unscored", "--data", tmp_path / "data", *SAME_JUDGE)
    assert read_results([outage, rest, new]).runs[["scored_trials", "coverage"]].to_numpy().tolist() == [
        [4, 1]
    ]


def test_completing_a_log_with_another_judge_is_refused(outage, tmp_path):
    reports.REQUESTS.clear()
    result, new = regrade(outage, tmp_path, "--only-unscored", "--grader", "judge/other")
    assert (result.exit_code, new, reports.REQUESTS) == (1, None, [])
    assert "judge: judge/lenient vs judge/other" in result.stderr


def test_a_complete_log_needs_no_completing(agent_log, tmp_path):
    result, new = regrade(agent_log, tmp_path, "--only-unscored")
    assert (result.exit_code, new) == (0, None)
    assert "no answer left to grade" in result.stderr


def test_a_run_that_was_never_scored_is_reported_and_can_be_completed(tmp_path):
    log = run(tmp_path, score=False)
    assert "0 of 4 trials" in widesearch("report", log.location, "-o", tmp_path / "page.html").stdout
    _, new = regrade(log, tmp_path, "--only-unscored", *SAME_JUDGE)
    assert figures(new)["all/trials/scored"] == 4


def test_a_trial_that_errored_is_not_graded_as_a_wrong_answer(tmp_path):
    log = run(tmp_path, lambda problem, epoch: 1 / 0 if problem.id == "masts" else mixed(problem, epoch))
    result, new = regrade(log, tmp_path, "--rules", "corrected", *SAME_JUDGE)
    assert result.exit_code == 1
    assert {sample.id: bool(sample.scores) for sample in new.samples} == {
        p.id: p.id != "masts" for p in PROBLEMS
    }


def test_a_log_in_json_is_regraded_like_any_other(agent_log, tmp_path):
    write_eval_log(read_eval_log(agent_log.location), tmp_path / "old.json")
    _, new = regrade(read_eval_log(tmp_path / "old.json"), tmp_path)
    assert figures(new) == pytest.approx(figures(agent_log), nan_ok=True)


def test_the_second_pass_runs_on_a_finished_log_and_leaves_the_strict_figures(tmp_path):
    strict = run(tmp_path, problems=SEALED, model_roles=None)
    _, new = regrade(strict, tmp_path, "--semantic", "--grader", "judge/lenient")
    assert {name: figures(new)[name] for name in figures(strict)} == pytest.approx(
        figures(strict), nan_ok=True
    )
    assert figures(new)["all/judged_column_f1/avg"] > figures(new)["all/column_f1/avg"]
    assert figures(new)["all/rescued_share/avg"] == 0.5
