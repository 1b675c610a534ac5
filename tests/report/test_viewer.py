"""An open answer, and the URL that leads to it."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from inspect_widesearch.analysis import read_results
from inspect_widesearch.scoring.errata import write_draft
from support.reports import INSTITUTIONS, MARKUP, PAGE_ADDRESS, copied, open_trial, run_name, widesearch

pytestmark = pytest.mark.browser


def test_back_from_another_site_shows_the_leads_of_the_run_that_the_picker_names(visit):
    page = visit()
    picker, shown = page.locator(".differences select"), page.locator(".lead:visible")
    picker.select_option(index=1)
    page.goto("about:blank")
    page.go_back()
    expect(picker).to_have_value(run_name(0.1))
    expect(shown).to_have_attribute("data-run", picker.input_value())
    page.go_back()
    expect(picker).to_have_value(run_name(0.3))
    expect(shown.locator(".pair")).to_have_count(2)


@pytest.mark.parametrize("width", [390, 1400])
def test_the_url_holds_the_controls_and_the_open_cell(visit, width):
    page = visit(width=width)
    tasks = page.locator("#widesearch-tasks")
    tasks.get_by_role("searchbox").press_sequentially("pag")
    tasks.get_by_role("button", name="Task").click()
    page.locator("#widesearch summary", has_text="Each scope").click()
    grid = open_trial(page, "pagodas")
    page.get_by_label("Trial", exact=True).select_option("2")
    page.get_by_label("Only rows with errors").check()
    grid.locator("td.wrong").click()

    page.reload()
    expect(grid.locator("td.selected .answer")).to_have_text("82")
    expect(grid.locator("tbody tr")).to_have_count(1)
    expect(tasks.locator("tbody tr:not([hidden])")).to_have_count(1)
    expect(tasks.locator("[aria-sort]")).to_have_text("Task")
    expect(page.locator("#widesearch details[open]")).to_have_count(1)
    for _ in range(3):
        page.go_back()
    expect(page.get_by_label("Trial", exact=True)).to_have_value("1")
    page.go_back()
    expect(page.locator("#viewer")).to_be_hidden()
    page.go_forward()
    expect(page.locator("#viewer")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("task="))
    expect(tasks.get_by_role("searchbox")).to_have_value("pag")


@pytest.mark.parametrize(
    ("change", "text"),
    [
        (("0.1", "0.9"), f"no answer of a run “{run_name(0.9)}” for towers"),
        (("&run=", "&trial=9&run="), f"no trial 9 of “{run_name(0.1)}” for towers"),
        (("&run=", "&beside=gone&run="), "no answer of a run “gone”"),
    ],
)
def test_a_url_with_an_unknown_run_or_trial_says_so_and_offers_the_answers(visit, change, text):
    page = visit()
    grid = open_trial(page, "towers")
    page.goto(page.url.replace(*change))
    expect(page.get_by_role("alert")).to_contain_text(text)
    expect(grid).to_be_hidden()
    page.get_by_role("alert").get_by_role("link", name=f"{run_name(0.3)}, trial 2").click()
    expect(grid.locator("td.right")).to_have_count(12)
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_url_with_an_unknown_task_or_cell_says_so(visit):
    page = visit(fragment="#task=towers&cell=%22]&widesearch.sort=99&widesearch.lead=gone")
    expect(page.get_by_role("alert")).to_have_text("This answer does not have the cell that the URL names.")
    expect(page.locator("#viewer-grid td.right")).not_to_have_count(0)
    page = visit(fragment="#task=gone&board=%22")
    expect(page.get_by_role("alert")).to_have_text("This report has no task “gone”.")
    page.get_by_role("button", name="Close").click()
    expect(page.locator("#viewer")).to_be_hidden()


@pytest.mark.parametrize("width", [390, 1400])
def test_the_selected_cell_stays_in_another_run_and_beside_one_and_the_panel_says_whose_it_is(visit, width):
    page = visit("troubled", width=width)
    grid, panel = open_trial(page, "flagged", "atlas"), page.locator("#viewer-cell")
    # In the first run this row is the fourth, and missing.
    grid.locator("td", has_text="Eli Gow").click()
    page.get_by_label("Run", exact=True).focus()
    page.keyboard.press("ArrowUp")
    expect(grid.locator("td.selected.right div")).to_have_text("Eli Gow")
    expect(page.get_by_label("Run", exact=True)).to_be_focused()
    page.get_by_label("Beside").select_option(index=2)
    expect(panel.locator("h4")).to_have_text("Dubh › Keeper")
    expect(panel.locator("dd").first).to_have_text("A: mockllm/scripted, trial 1")
    grid.locator("td.missing", has_text="Eli Gow").click()
    expect(panel.locator("dd").first).to_have_text(re.compile("^B: .*atlas"))
    page.get_by_label("Beside").select_option(label="One answer alone")
    expect(grid.locator("td.selected.right div")).to_have_text("Eli Gow")


@pytest.mark.parametrize("width", [390, 1400])
def test_a_linked_cell_in_a_tall_row_opens_with_its_text_in_view(visit, width):
    page = visit(width=width)
    page.locator("#widesearch-stale").get_by_role("link", name="posts").click()
    text = page.locator("td.selected .answer")
    assert page.locator("td.selected").bounding_box()["height"] > 800
    # The grid's header and its first column lie over the cells that scroll beneath them.
    on_top = "e => (b => document.elementFromPoint(b.x + 5, b.y + 5))(e.getBoundingClientRect()) === e"
    assert text.evaluate(on_top)


def test_hide_and_show_all_keep_the_focus_in_the_grid(visit):
    page = visit()
    open_trial(page, "posts").locator("td").first.click()
    page.get_by_role("button", name="Hide").press("Enter")
    expect(page.locator("#viewer-cell")).to_be_hidden()
    expect(page.locator("td:focus div")).to_have_text("Post 0")
    page.get_by_role("button", name="Show all").press("Enter")
    expect(page.locator("td:focus div")).to_have_text("Post 150")
    page.keyboard.press("ArrowDown")
    expect(page.locator("td:focus div")).to_have_text("Post 151")


def test_the_grid_gives_each_cell_a_sign_and_a_reason_and_keeps_markup_as_text(visit):
    page = visit()
    grid = open_trial(page, "towers")
    assert "".join(grid.locator(".sign").all_inner_texts()) == "✓✓✓✓✗✓✓○✓−−−+++"
    expect(grid.locator("tbody th small")).to_have_text([*["Matched"] * 3, "Gold only", "Answer only"])
    expect(grid.locator("td", has_text="Ida Marr")).to_contain_text("judge: ")
    expect(grid.locator("td.wrong .answer")).to_have_text(MARKUP)
    expect(grid.locator("td.wrong .gold")).to_have_text("12")
    expect(page.locator("img")).to_have_count(0)
    page.get_by_label("Only rows with errors").check()
    expect(grid.locator("tbody tr")).to_have_count(4)


def test_the_pickers_give_each_runs_and_each_trials_score(visit):
    page = visit()
    grid = open_trial(page, "pagodas")
    expect(page.locator("#viewer-trial option")).to_have_text(["Trial 1: 66.7", "Trial 2: 83.3"])
    page.locator("#viewer-run").select_option(label=f"{run_name(0.3)}: 100.0")
    expect(grid.locator("td.right")).to_have_count(6)


def test_two_answers_stand_side_by_side_on_their_gold_rows(visit):
    page = visit()
    grid = open_trial(page, "pagodas")
    page.get_by_label("Beside").select_option(label=f"Beside {run_name(0.1)}, trial 2: 83.3")
    page.reload()
    expect(grid.locator("tbody tr")).to_have_count(2)
    expect(grid.locator("tbody tr").last.locator(".sign")).to_have_text(list("−✓−✗−✓"))


def test_a_difference_opens_on_the_tasks_that_moved(visit):
    page = visit()
    moves = page.locator(".moves:visible").first
    moves.locator("summary").click()
    expect(moves.locator("tbody th")).to_have_text(["spires", "towers", "pagodas", "posts"])
    moves.get_by_role("link", name="+41.7").click()
    expect(page.locator("#viewer-trials .facts")).to_contain_text(["A: ", "B: "])


def test_a_long_table_is_copied_whole_and_drawn_in_full_on_request(visit):
    page = visit()
    rows = open_trial(page, "posts").locator("tbody tr")
    expect(rows).to_have_count(150)
    assert len(copied(page.locator("#viewer").get_by_role("button", name="CSV")).splitlines()) == 401
    page.get_by_role("button", name="Show all 400 rows").click()
    expect(rows).to_have_count(400)


def test_a_copied_answer_names_its_task_and_its_run_with_that_runs_warnings(visit):
    page = visit()
    open_trial(page, "towers", "0.2")
    text = copied(page.locator("#viewer").get_by_role("button", name="Markdown"))
    assert text.endswith(f"Answer to towers, from trial 1 of {run_name(0.2)} (partial, only 4 tasks).\n")


def test_a_task_opens_at_its_top_and_without_the_last_tasks_filter(visit):
    page = visit(fragment="#task=posts")
    page.locator("#viewer-more").scroll_into_view_if_needed()
    page.get_by_role("button", name="Close").click()
    open_trial(page, "posts")
    assert page.locator("#viewer-rows").evaluate("box => box.scrollTop") == 0
    page.get_by_label("Only rows with errors").check()
    page.get_by_role("button", name="Close").click()
    expect(open_trial(page, "towers").locator("tbody tr")).to_have_count(5)


@pytest.mark.parametrize("width", [390, 1400])
def test_stale_gold_opens_on_its_cell_in_an_answer_that_contradicts_it(visit, width):
    page = visit(width=width)
    page.locator("#widesearch-stale").get_by_role("link", name="posts").click()
    expect(page.locator("td.selected .gold")).to_be_in_viewport(ratio=0.9)
    expect(page.locator("td.selected div")).to_have_text(["9", "5"])
    expect(page.locator("#viewer-cell h4")).to_have_text("Post 390 › Height")


def test_a_stale_entry_lists_every_answer_and_each_leads_to_its_cell(visit):
    page = visit()
    entry = page.locator("#widesearch-stale tr", has_text="Brora")
    entry.get_by_text("All 6").click()
    expect(entry.locator("li b")).to_have_text(["For this value: ", "For the gold: "])
    expect(entry.locator("li a")).to_have_count(6)
    for key in ["ArrowDown"] * 6 + ["Enter"]:
        page.keyboard.press(key)
    expect(page.locator("td.selected.right div")).to_have_text("12")
    expect(page.locator("#viewer-run")).to_have_value(run_name(0.3))
    expect(page.locator("#viewer-trial")).to_have_value("2")


def test_a_cell_says_where_its_verdict_was_asked_and_leads_there(visit, pages):
    page = visit()
    open_trial(page, "towers").locator("td", has_text="Ida Marr").click()
    panel = page.locator("#viewer-cell")
    expect(panel).to_contain_text(re.compile("The same person.*It said yes.*In this trial"))
    request = panel.get_by_role("link").get_attribute("href")
    log, event = re.search(r"/#/logs/(.+)/samples/sample/towers/1/transcript\?event=(\w+)$", request).groups()
    with ZipFile(pages / "logs" / log) as archive:
        events = json.loads(archive.read("samples/towers_epoch_1.json"))["events"]
    assert [e["role"] for e in events if e["uuid"] == event and "idx_0" in str(e["output"])] == ["grader"]
    page.locator("#viewer-trial").select_option("2")
    page.locator("#viewer-grid td", has_text="Ida Marr").click()
    expect(panel).to_contain_text(
        "Not in this trial: the verdict came from the cache. It was asked in trial 1"
    )
    expect(panel.get_by_role("link")).to_have_attribute("href", request)


def test_each_erratum_that_is_copied_into_a_draft_regrades_the_log(visit, pages, tmp_path):
    page, errata = visit("links"), tmp_path / "errata.csv"
    grid = open_trial(page, "links", "scripted")
    # Its text is the gold, so there is nothing to reject.
    grid.locator("td", has_text="[Ida Marr]").click()
    expect(page.locator("#viewer-cell h4")).to_have_text("Aske › Keeper")
    expect(page.get_by_role("button", name="Reject this answer")).to_have_count(0)
    write_draft(errata, [])
    for text, button in {
        "[49]": "Reject this answer",
        "[99]": "Make it the gold",
        '=Ann, "B"': "Accept this answer",
        "Dubh–Mor": "Accept this answer",
    }.items():
        grid.locator("td", has_text=text).click()
        with errata.open("a", encoding="utf-8") as file:
            print(copied(page.get_by_role("button", name=button)), file=file)
    assert "\nreplace,links,Brora,Height,12,99," in errata.read_text("utf-8")

    def regrade():
        options = "--errata", errata, "--grader", "judge/lenient", "--log-dir", tmp_path / "logs"
        result = widesearch("score", pages / "links/logs", *options)
        assert result.exit_code == 0, result.output
        return read_results(tmp_path / "logs").cells.query("task == 'links'")

    # Playwright keeps an event loop running in this thread.
    with ThreadPoolExecutor() as pool:
        cells = pool.submit(regrade).result()
    assert len(cells) == 12
    assert cells.query("verdict != 'right'")["answer"].str[:4].tolist() == ["[49]"]


def test_a_row_that_the_judge_joined_to_another_thing_offers_no_erratum_for_its_values(visit):
    page = visit("links")
    grid, panel = open_trial(page, "joined", "scripted"), page.locator("#viewer-cell")
    grid.locator("td.wrong").click()
    expect(panel).to_contain_text(re.compile("Aske II.*may be about another entity"))
    expect(panel.get_by_role("button")).to_have_text(["Hide"])
    grid.locator("td", has_text="Aske II").click()
    expect(panel.get_by_role("button")).to_have_text(["Hide", "Reject this answer"])


def test_rows_that_only_look_alike_are_not_paired(visit):
    grid = open_trial(visit("links"), "libraries", "scripted")
    pairs = [
        row.locator("td").nth(1).locator("div").all_inner_texts()
        for row in grid.locator("tr:has(.near)").all()
    ]
    assert pairs == [[f"{name} University"] for name in INSTITUTIONS]


@pytest.mark.parametrize("width", [390, 1400])
def test_a_cell_gives_its_cause_and_its_passage_as_text_unless_the_page_is_redacted(visit, width):
    page = visit("sources", width=width)
    page.get_by_role("link", name="How much was search").click()
    expect(page.get_by_role("table", name="How much was search")).to_be_in_viewport()
    expect(page.locator("#widesearch-stale tbody tr").first.locator("blockquote")).to_contain_text(
        "Brora | 99"
    )
    open_trial(page, "towers", "scripted").locator("td.wrong").nth(1).click()
    panel = page.locator("#viewer-cell")
    expect(panel).to_contain_text(f"Shown with its row at {PAGE_ADDRESS}")
    expect(panel.locator("blockquote")).to_contain_text("Brora | 99 | Tom Reid </script>")
    expect(page.locator("img")).to_have_count(0)
    open_trial(visit("sources-redacted", width=width), "towers", "scripted").locator("td.wrong").nth(
        1
    ).click()
    expect(panel).to_contain_text("A source disagrees with the gold")
    expect(panel).not_to_contain_text(re.compile("Brora|example"))


def test_a_cell_with_an_erratum_is_marked_with_its_reason(visit):
    page = visit("troubled")
    open_trial(page, "rebuilt", "atlas").locator("td", has_text="✎ erratum").click()
    expect(page.locator("#viewer-cell dd")).to_contain_text(["atlas", "99", "99", "right", "Rebuilt"])


def test_an_unmatched_row_stands_with_the_gold_row_that_is_the_same_thing(visit):
    page = visit("troubled")
    keys = open_trial(page, "seasons", "atlas").locator("td.near")
    expect(keys).to_have_count(30)
    answers, golds = (keys.locator(whose).all_inner_texts() for whose in (".answer", ".gold"))
    assert [answer.replace("–", "-") for answer in answers] == golds != answers
    expect(page.locator(".notes")).to_contain_text("30. In the key column “Name”, the judge did not match")
    keys.first.click()
    expect(page.locator("#viewer-cell")).to_contain_text("Which gold key is “2010–11”? It said none.")


@pytest.mark.parametrize(
    ("task", "score", "texts"),
    [
        (
            "rejected",
            "0.0",
            ["Columns written: Name | Height | Warden", MARKUP, "| Aske | 31 |", "Gold only"],
        ),
        ("unscored", "unscored", ["was not graded", "the judge is down", "| Aske | 31 | Ida |"]),
        ("errored", "errored", ["ended in an error", "the provider fell over"]),
        ("flagged", "58.3 ⚑", [f"Leak flag: a known copy, in fetch: {MARKUP}"]),
        ("edited", "100.0", ["edited after grading"]),
    ],
)
def test_a_trial_that_went_wrong_shows_why(visit, task, score, texts):
    page = visit("troubled", width=390)
    open_trial(page, task, "atlas")
    expect(page.locator("#viewer-trial")).to_have_text(f"Trial 1: {score}")
    shown = page.locator("#viewer").inner_text()
    assert [text for text in texts if text not in shown] == []


def test_a_sealed_task_shows_its_verdicts_without_its_text(visit):
    grid = open_trial(visit(), "libraries", "scripted")
    expect(grid).to_contain_text(re.compile("솔빛도서관.*second pass: rescued"))
    page = visit("sealed")
    grid = open_trial(page, "libraries", "scripted")
    expect(grid.locator("td.wrong")).to_have_count(3)
    grid.locator("td.wrong").first.click()
    expect(page.locator("#viewer-cell")).to_contain_text("wrong, by a rule")
    expect(page.locator("body")).not_to_contain_text(re.compile("[가-힣]"))
