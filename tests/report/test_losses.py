"""A reader finds out where a run's points went, in Chromium."""

from dataclasses import replace
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from inspect_widesearch.report import write_report
from support import runs
from support.models import model, say
from support.reports import GOLD, TOWERS, copied, read_page, run, table

pytestmark = pytest.mark.browser

RANKS = replace(TOWERS, id="ranks", gold=tuple((f"No.{n}", str(n + 20), "Una") for n in range(1, 6)))
SHARES = replace(TOWERS, id="shares", gold=(("Aske", "43.0%", "Ida Marr"),))
REPLIES = {
    "refused": table(TOWERS).replace(" |\n", " | --- |\n"),
    "ranks": table(RANKS, [(name.removeprefix("No."), *rest) for name, *rest in RANKS.gold[:4]]),
    "shares": table(SHARES, [("Aske", "43", "Ida Marr")]),
    "blank": table(TOWERS, [("Aske", "", "Ida Marr"), *GOLD[1:]]),
    "twice": table(TOWERS, [*GOLD, ("Aske*", "31", "Ida Marr")]),
}


@pytest.fixture(scope="session")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("losses")
    problems = [RANKS, SHARES, *(replace(TOWERS, id=name) for name in ("refused", "blank", "twice"))]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WIDESEARCH_CACHE_DIR", str(folder / "cache"))
        options = {"prepare": [read_page()], "model_roles": {"grader": "judge/parity"}}
        log = run(folder, lambda problem, epoch: REPLIES[problem.id], problems, **options)
        agent = model(lambda *_: say(runs.HALF))
        options = {"agent": "hosted", "language": "en"}
        hosted = runs.run(
            runs.rivers(folder / "rivers"), agent, options=options, log_dir=str(folder / "logs")
        )
    write_report(log, folder / "losses.html")
    write_report(log, folder / "redacted.html", redact=True)
    write_report(hosted, folder / "hosted.html")
    return folder


def account_on(page):
    page.get_by_role("link", name="Where the points went", exact=True).click()
    return page.get_by_role("table", name="Where the points went")


def test_one_account_adds_up_marks_its_largest_cause_and_defines_each(visit):
    page = visit("losses")
    account = account_on(page)
    score = float(page.locator(".leaderboard .headline").inner_text())
    for figures in (".kind td", ".cause a"):
        lost = [
            float(text) for text in account.locator("tbody:has(.cause)").locator(figures).all_inner_texts()
        ]
        assert score + sum(lost) == pytest.approx(100, abs=0.3)
    largest = account.locator("tr", has_text="largest")
    expect(largest).to_contain_text("Columns differ The table's columns are not the required ones")
    expect(page.locator(".stacks")).to_contain_text("Largest: Refused table: Columns differ, 20.0")
    expect(account.locator("tr", has_text="Row joined more than once").locator("a")).to_have_text("-2.2")
    csv = copied(page.locator("#widesearch-losses").get_by_role("button", name="CSV").first)
    assert "\nRefused table: Columns differ,20.0\n" in csv


@pytest.mark.parametrize(("name", "width"), [("losses", 1400), ("losses", 390), ("redacted", 1400)])
@pytest.mark.parametrize(
    ("cause", "task", "cell"),
    [("Right value, refused form", "shares", ".wrong"), ("Value shown, cell left blank", "blank", ".blank")],
)
def test_a_cause_leads_to_a_cell_that_has_it(visit, name, width, cause, task, cell):
    page = visit(name, width=width)
    account_on(page).locator("tr", has_text=cause).get_by_role("link").click()
    expect(page.locator("#viewer-title")).to_contain_text(task)
    page.locator(f"#viewer-grid td{cell}").click()
    expect(page.locator("#viewer-cell")).to_contain_text(cause)


def test_a_row_whose_key_was_not_matched_says_so(visit):
    page = visit("losses")
    account_on(page).locator("tr", has_text="Row written, key not matched").get_by_role("link").click()
    page.locator("#viewer-grid td.near").first.click()
    expect(page.locator("#viewer-cell")).to_contain_text("Row written, key not matched")


def test_a_trial_with_a_metric_above_one_needs_a_look(visit):
    page = visit("losses")
    expect(page.locator(".tasks tr", has_text="twice").locator(".score")).to_have_text("⚠ 111.1")
    page.get_by_text("1 trial with a metric above 100 needs a look").click()
    page.get_by_role("link", name="twice, trial 1").click()
    expect(page.get_by_text("A metric exceeds 1 because rows joined more than once")).to_be_visible()


def test_a_hosted_run_says_what_could_not_be_checked(visit):
    page = visit("hosted")
    expect(page.locator(".leaderboard tbody")).to_contain_text("not checked")
    expect(account_on(page).locator(".cause")).to_contain_text("Not traced: hosted agent")


def test_the_saved_leaderboard_keeps_what_does_not_compare(visit):
    page = visit("hosted")
    reason = page.get_by_text("does not compare with them").inner_text()
    with page.expect_download() as download:
        page.get_by_label("Save as SVG: Item F1").first.click()
    assert reason in [text.text for text in ElementTree.parse(download.value.path()).iterfind(".//{*}text")]
