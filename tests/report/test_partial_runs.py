"""What the report says of trials that have no score, and of gold that could not be verified."""

import pytest
from inspect_ai.log import read_eval_log, write_eval_log
from playwright.sync_api import expect

from inspect_widesearch.analysis import read_results
from inspect_widesearch.report import write_report
from inspect_widesearch.transcript.ending import FAILED_SUB_AGENTS
from support.reports import MARKUP, mixed, run, widesearch


def failing(errors):
    def reply(problem, epoch):
        if error := errors.get((problem.id, epoch)):
            raise RuntimeError(error)
        return mixed(problem, epoch)

    return reply


@pytest.fixture(scope="module")
def partial(tmp_path_factory):
    """Two runs that lack the same trials for different reasons."""
    folder = tmp_path_factory.mktemp("partial")
    lost = [("masts", 2), ("spires", 2)]
    run(folder, failing(dict.fromkeys(lost, "402 no credit")), epochs=2, temperature=0.1)
    errors = dict(zip(lost, ["401 wrong key", f"500 {MARKUP}"], strict=True))
    run(folder, failing(errors), epochs=2, temperature=0.2)
    return folder / "logs"


def test_each_partial_run_has_its_own_causes_with_their_trials(partial):
    (warning,) = [warning for warning in read_results(partial).warnings if "partial" in warning]
    sentences = warning.split("To be fixed first in ")[1:]
    first, second = sorted(sentences)
    assert first.startswith("mockllm/scripted (temperature=0.1): ")
    assert "402 no credit')” in masts (trial 2), spires (trial 2)." in first and "401" not in first
    assert "401 wrong key')” in masts (trial 2); " in second and "402" not in second
    assert "500 " in second
    assert "eval-retry" in warning and "--only-unscored" not in warning


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return run(tmp_path_factory.mktemp("whole")).location


def regraded(log, folder):
    write_eval_log(log, folder / "old.eval")
    widesearch("score", folder / "old.eval", "--grader", "judge/lenient", "--log-dir", folder / "new")
    return folder / "new"


@pytest.mark.parametrize("redact", [False, True])
def test_grading_again_is_not_advised_for_an_old_trial_that_lost_a_sub_agent(whole, tmp_path, redact):
    log = read_eval_log(whole)
    log.samples[0].store[FAILED_SUB_AGENTS] = 1
    warnings = read_results(regraded(log, tmp_path), redact=redact).warnings
    (warning,) = [warning for warning in warnings if "partial" in warning]
    assert "3 of 4 trials" in warning and "a new run" in warning
    assert "--only-unscored" not in warning


@pytest.mark.parametrize("redact", [False, True])
def test_gold_that_could_not_be_verified_is_warned_of(whole, tmp_path, redact):
    assert "verified" not in " ".join(read_results(whole, redact=redact).warnings)
    part = run(tmp_path, limit=2)
    warnings = read_results(regraded(read_eval_log(part.location), tmp_path), redact=redact).warnings
    assert "own gold, which could not be verified" in " ".join(warnings)


@pytest.fixture(scope="module")
def page_of_partial(partial, pages):
    write_report(partial, pages / "partial.html")


@pytest.mark.browser
def test_the_warning_leads_to_each_runs_causes_and_from_there_to_the_trial(page_of_partial, visit):
    page = visit("partial", width=390)
    page.locator(".warnings").get_by_role("link", name="See the trials without a score").click()
    expect(page.get_by_role("heading", name="Trials without a score")).to_be_in_viewport()
    expect(page.locator('.gap[data-run*="0.1"]')).to_contain_text(["402 no credit"])
    expect(page.locator('.gap[data-run*="0.2"]')).to_contain_text(["401 wrong key", MARKUP])
    page.locator(".gap", has_text="401").get_by_role("link", name="masts, trial 2").click()
    expect(page.locator("#viewer-trial")).to_have_value("2")
    expect(page.locator(".notes")).to_contain_text("401 wrong key")
