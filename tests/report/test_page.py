import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from inspect_widesearch.report import write_report
from support.reports import PROBLEMS, SEALED, TOWERS, mixed, run, table

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [pytest.mark.browser, pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")]

MARKUP = "</script><img src=x onerror=alert(1)>"
LONG = replace(TOWERS, id="posts", gold=tuple((f"Post {n}", "5", "Una") for n in range(400)))


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    problems = [*PROBLEMS, LONG]

    def hostile(problem, epoch):
        return mixed(problem, epoch).replace("| 99 |", f"| {MARKUP} |")

    logs = [
        run(folder, hostile, problems, epochs=2, temperature=0.1),
        run(
            folder, lambda p, epoch: "So: " + hostile(p, epoch), problems, epochs=2, temperature=0.2, limit=4
        ),
        run(folder, lambda p, epoch: table(p), problems, epochs=2, temperature=0.3),
        run(folder / "ko", problems=SEALED, scoring={"semantic": True}),
    ]
    return write_report(logs, folder / "open.html", redact=False), write_report(logs, folder / "default.html")


@pytest.fixture(scope="module")
def browser(pages):
    # After the evaluations, since Playwright keeps an event loop running.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])


@pytest.fixture
def page(browser, pages):
    """Fails the test on any script error, blocked resource or request beyond the page itself."""
    page, trouble = browser.new_page(offline=True), []
    page.on("pageerror", trouble.append)
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request.url))
    page.goto(pages[0].as_uri())
    yield page
    page.close()
    assert trouble == []


def open_trial(page, task, run="temperature=0.1"):
    page.locator(f'.tasks button[data-task="{task}"][data-run*="{run}"]').click()
    expect(page.locator("#viewer")).to_be_visible()
    return page.locator("#viewer-grid")


def test_the_leaderboard_ranks_runs_and_marks_partial_and_published_rows(page):
    rows = page.locator("#widesearch .leaderboard tbody").first.locator("tr")
    expect(rows.locator(".headline")).to_have_text(["100.0", "76.7", "70.8"])
    expect(rows.nth(2)).to_contain_text("partial")
    expect(page.locator("#widesearch .published tr", has_text="One person")).to_contain_text("published")


def test_each_chart_is_drawn(page):
    expect(page.locator("#widesearch figure h4")).to_contain_text(
        [
            "Membership",
            "cell type",
            "set size",
            "table width",
            "key width",
            "language",
            "tool calls",
            "tokens",
            "Pass@k",
        ]
    )
    expect(page.locator("#ko-widesearch figure h4")).to_contain_text(
        ["Membership", "tier", "category", "sourcing", "Strict against judged", "Errors that remain"]
    )


def test_tasks_are_sorted_and_filtered(page):
    tasks = page.locator("#widesearch-tasks")
    ids = tasks.locator("tbody th:visible")
    tasks.locator("thead th", has_text="temperature=0.1").click()
    expect(ids).to_have_text(["spires", "towers", "pagodas", "masts", "posts"])
    tasks.get_by_role("button", name="Rows").dblclick()
    expect(ids.first).to_have_text("posts")
    tasks.get_by_role("searchbox").fill("ZH")
    expect(ids).to_have_text(["pagodas"])


def test_the_grid_gives_each_cell_a_sign_and_a_reason_and_keeps_markup_as_text(page):
    grid = open_trial(page, "towers")
    assert "".join(grid.locator(".sign").all_inner_texts()) == "✓✓✓✓✗✓✓○✓−−−+++"
    expect(grid.locator("td", has_text="Ida Marr")).to_contain_text("judge: ")
    expect(grid.locator("td.wrong .answer")).to_have_text(MARKUP)
    expect(grid.locator("td.wrong .gold")).to_have_text("12")
    expect(page.locator(".stale")).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)
    page.get_by_label("Only rows with errors").check()
    expect(grid.locator("tbody tr")).to_have_count(4)


def test_any_run_and_trial_of_a_task_can_be_chosen(page):
    grid = open_trial(page, "pagodas")
    expect(grid.locator("td.missing").first).to_contain_text("听松塔")
    page.locator("#viewer-epoch").select_option(label="Trial 2")
    expect(grid.locator("td.wrong .answer")).to_have_text("82")
    page.locator("#viewer-run").select_option(index=0)
    expect(grid.locator("td.right")).to_have_count(6)


def test_a_long_table_is_drawn_in_full_on_request(page):
    rows = open_trial(page, "posts").locator("tbody tr")
    expect(rows).to_have_count(150)
    page.get_by_role("button", name="Show all 400 rows").click()
    expect(rows).to_have_count(400)


def test_a_difference_opens_on_the_tasks_that_moved(page):
    pairs = page.locator(".pair:visible")
    expect(pairs).to_have_count(2)
    pairs.first.locator("summary").click()
    expect(pairs.first.locator("tbody th")).to_have_text(["spires", "towers", "pagodas"])
    page.locator(".differences select").select_option(index=1)
    expect(pairs).to_have_count(1)


def test_a_sealed_task_shows_its_verdicts_without_its_text(page, pages):
    expect(open_trial(page, "libraries", "scripted")).to_contain_text("second pass: rescued")
    expect(page.locator("#viewer-grid")).to_contain_text("솔빛도서관")
    page.goto(pages[1].as_uri())
    grid = open_trial(page, "libraries", "scripted")
    expect(grid.locator("td.wrong")).to_have_count(3)
    expect(page.locator("#viewer")).not_to_contain_text("도서관")


def test_the_page_fits_a_phone_and_follows_a_dark_theme(page):
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.set_viewport_size({"width": 375, "height": 700})
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
