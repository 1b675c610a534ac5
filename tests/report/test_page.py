"""The page's tables and charts, what is copied, saved and printed from them, and the page on a phone."""

import csv
import io
import re
from urllib.request import urlopen
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import expect
from pypdf import PdfReader

from support.reports import copied, open_trial, run_name

pytestmark = pytest.mark.browser


def test_the_leaderboard_ranks_runs_and_marks_a_partial_one(visit):
    rows = visit().locator("#widesearch .leaderboard tbody tr")
    expect(rows.locator(".headline")).to_have_text(["100.0", "76.6", "70.8"])
    expect(rows.nth(2)).to_contain_text("partial")


def test_published_figures_stand_under_their_own_n(visit):
    page = visit("troubled")
    expect(page.locator(".leaderboard thead small", has_text="@")).to_have_text(["Avg@1"] * 3)
    expect(page.locator(".published thead")).not_to_contain_text("@1")
    expect(page.locator(".published tr", has_text="agent swarm").locator("td")).to_contain_text(["79.0", "4"])


def test_a_frozen_run_is_set_apart_from_live_and_published_ones(visit):
    page = visit("troubled")
    expect(page.locator(".warnings")).to_contain_text("ran on a frozen web (atlas_2025)")
    expect(page.locator(".leaderboard .tag")).to_have_text(
        ["partial", "edited", "frozen web", "other signature"]
    )
    expect(page.locator(".reading")).to_have_text("Does not compare")
    expect(page.locator(".pair .tag")).to_contain_text("web: none vs atlas_2025")
    expect(page.get_by_text("A run on a frozen web does not compare with them")).to_be_visible()


def test_an_edited_score_is_warned_of_and_the_losses_still_add_up(visit):
    page = visit("troubled")
    expect(page.locator(".warnings")).to_contain_text("edited after grading (1): edited (trial 1)")
    parts = page.locator(".account .kind td:last-child").all_inner_texts()
    assert sum(map(float, parts)) == pytest.approx(100, abs=0.25)


def test_the_headline_is_given_without_leak_flagged_trials_too(visit):
    page = visit("troubled")
    expect(page.locator(".leaderboard thead")).to_contain_text("Leak flaggedItem F1 without flagged")
    # Flagged 7/12, edited 1, rebuilt 8/12, and two zeros.
    cells = page.locator(".leaderboard tbody tr").last.locator("td")
    expect(cells).to_contain_text(["45.0", "5 of 7", "20.0%", "41.7"])


def test_points_lost_are_given_by_cell_type(visit):
    lost = visit().locator("#widesearch").get_by_role("table", name="Points lost by cell type")
    expect(lost.locator("thead th")).to_have_text(["Run", "Number", "Text"])
    expect(lost.locator("tr", has_text="0.1").locator("td")).to_have_text(["5.0", "0.0"])


def test_each_run_says_how_it_was_made(visit):
    settings = visit().locator("#widesearch .settings")
    expect(settings.locator("tr", has_text="Judge").first).to_contain_text("judge/lenient")
    expect(settings.locator("tbody tr").first.locator("> *")).to_have_text(
        ["Model", "mockllm/scripted", "all"]
    )
    expect(settings.locator("tr", has_text="Generation")).to_have_count(3)


def test_tasks_are_sorted_and_found_by_label_or_by_the_questions_words(visit):
    tasks = visit().locator("#widesearch-tasks")
    ids = tasks.locator("tbody th:visible")
    tasks.locator("thead th", has_text="temperature=0.1").click()
    expect(ids).to_have_text(["spires", "towers", "pagodas", "posts", "masts"])
    tasks.get_by_role("button", name="Rows").dblclick()
    expect(ids.first).to_have_text("posts")
    for words in ("ZH", "所有 青溪县"):
        tasks.get_by_role("searchbox").fill(words)
        expect(ids).to_have_text(["pagodas"])


def test_the_table_of_tasks_is_one_tab_stop_and_arrows_move_within_it(visit):
    page = visit()
    page.locator("#widesearch-tasks").get_by_role("searchbox").focus()
    for key in ("Tab", *["ArrowRight"] * 6, "ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator(":focus")).to_have_text("75.0")
    page.keyboard.press("Tab")
    expect(page.locator(":focus")).to_have_text("Markdown")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#viewer-title")).to_have_text("pagodas")


def test_stale_gold_is_filtered(visit):
    stale = visit().locator("#widesearch-stale")
    expect(stale.locator("tbody th:visible")).to_have_text(["posts", "towers"])
    stale.get_by_role("searchbox").fill("brora height")
    expect(stale.locator("tbody th:visible")).to_have_text(["towers"])


def test_a_table_is_copied_as_it_is_shown_and_text_stays_text(visit):
    stale = visit(fragment="#widesearch.stale=brora").locator("#widesearch-stale")
    markdown, values, latex = (
        copied(stale.get_by_role("button", name=n)) for n in ("Markdown", "CSV", "LaTeX")
    )
    assert list(csv.reader(io.StringIO(values))) == [
        ["Task", "Row", "Column", "Gold", "The runs say", "Runs", "Trials", "Trials out of"],
        ["towers", "Brora", "Height", "12", "</script>", "2", "4", "6"],
    ]
    assert ">&lt;/script&gt;</td>" in MarkdownIt().enable("table").render(markdown)
    assert r"\textless{}/script\textgreater{}" in latex.replace(r"\allowbreak{}", "")


def test_every_table_is_copied_whole_and_no_cell_is_a_formula(visit):
    page = visit()
    assert page.locator("table").count() == page.locator('[data-copy="CSV"]').count()
    tables = [
        list(csv.reader(io.StringIO(copied(b))))
        for b in page.locator('#widesearch [data-copy="CSV"]:visible').all()
    ]
    assert all(len({len(row) for row in rows}) == 1 < len(rows) for rows in tables)
    assert tables[0][0][1:4] == ["Item F1 Avg@2", "Item F1 95% interval low", "Item F1 95% interval high"]
    assert tables[0][3][:2] == [f"{run_name(0.2)} (partial, only 4 tasks)", "70.8"]
    assert tables[2][1][1:4] == ["23.3", "5.0", "41.7"]


def test_a_partial_run_and_few_tasks_are_stated_in_every_table_and_chart_that_is_taken_away(visit):
    page = visit()
    board = page.locator("#widesearch")
    for summary in board.locator("summary:visible", has_text=re.compile("Each scope|moved most")).all():
        summary.click()
    tables = [copied(button) for button in board.locator('[data-copy="Markdown"]:visible').all()]
    tables = [text for text in tables if run_name(0.2) in text]
    charts = [urlopen(link.get_attribute("href")).read().decode() for link in board.locator(".save").all()]
    charts = [text for text in charts if run_name(0.2) in text]
    assert len(tables) > 5 and len(charts) > 10
    for text in tables + charts:
        assert f"{run_name(0.2)} (partial, only 4 tasks)" in text
        assert "fewer than 20 tasks are too narrow" in text


def test_an_effort_chart_says_how_many_trials_its_points_hold(visit):
    caption = visit().locator("#widesearch figcaption", has_text="against tokens")
    expect(caption).to_contain_text("the mean of 8 to 10 trials")


def test_the_top_of_the_page_gives_the_cause_of_lost_trials(visit):
    expect(visit("troubled").locator(".warnings")).to_contain_text(re.compile("To be fixed first.*fell over"))


def test_sorting_goes_back_to_the_top_of_the_list(visit):
    page = visit()
    page.add_style_tag(content=".tall { max-height: 140px }")
    tasks = page.locator("#widesearch-tasks")
    tasks.locator("tbody th").last.scroll_into_view_if_needed()
    tasks.get_by_role("button", name="Rows").click()
    assert tasks.locator(".scroll").evaluate("box => box.scrollTop") == 0


def test_a_section_link_takes_the_focus_along(visit):
    page = visit()
    page.locator("nav").get_by_role("link", name="Tasks").first.press("Enter")
    page.keyboard.press("Tab")
    expect(page.locator("#widesearch-tasks").get_by_role("searchbox")).to_be_focused()


def test_on_a_phone_each_table_with_hidden_columns_says_so_and_leads_to_them(visit):
    page = visit(width=390)
    for box in page.locator(".scroll:visible").all():
        hides = box.evaluate("box => box.scrollWidth > box.clientWidth + 2")
        expect(box.locator("+ .tools").get_by_role("button", name="More columns")).to_have_count(int(hides))
    losses = page.locator("#widesearch-losses")
    more = losses.locator(".more").first
    for _ in range(5):
        if losses.locator(".scroll").first.evaluate("b => b.scrollWidth - b.clientWidth - b.scrollLeft > 2"):
            more.click()
    expect(more).to_have_text("← First columns")
    last = losses.locator(".account thead th").last.bounding_box()
    assert 155 < last["x"] < last["x"] + last["width"] <= 390


def test_each_chart_is_saved_as_an_svg_with_its_title_and_legend(visit):
    page = visit()
    assert page.locator("figure").count() == page.locator("figure .save").count()
    saved = {}
    for link in page.locator(".save").all():
        svg = ElementTree.parse(urlopen(link.get_attribute("href"))).getroot()
        used = {use.get("href")[1:] for use in svg.iterfind(".//{*}use")}
        assert used <= {part.get("id") for part in svg.iter()}
        texts = [text.text for text in svg.iterfind(".//{*}text")]
        assert "mockllm/scripted" in " ".join(texts)
        saved.setdefault(texts[0], texts)
    assert saved["WideSearch: Where the points went"].count("Wrong cells") == 1
    assert saved["WideSearch: By set size"][-3].startswith(run_name(0.2))
    titles = "Item F1|The lead|Membership|cell type|table width|key width|language|tool calls|tokens|Pass@k"
    titles += "|tier|category|sourcing|Strict against judged|Errors that remain"
    assert [title for title in titles.split("|") if title not in " ".join(saved)] == []
    with page.expect_download() as download:
        page.get_by_label("Save as SVG: By set size").first.click()
    assert download.value.suggested_filename == "widesearch-by-set-size.svg"
    names = [link.get_attribute("download") for link in page.locator(".save").all()]
    assert len(set(names)) == len(names)
    assert "By set size" in download.value.path().read_text("utf-8")


def test_a_print_on_a4_has_every_column_row_and_bar(visit):
    page = visit()
    page.add_style_tag(content="@media screen { .tall { max-height: 60px } }")
    text = " ".join(sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf(format="A4"))).pages)
    assert [
        word for word in ("spires", "Columns", "Tokens", "agent swarm", "Signature") if word not in text
    ] == []
    page.set_viewport_size({"width": 703, "height": 1000})
    page.emulate_media(media="print")
    clipped = "box => box.scrollWidth > box.clientWidth + 1 || box.scrollHeight > box.clientHeight + 1"
    try:
        assert page.evaluate(f"[...document.querySelectorAll('.scroll')].filter({clipped}).length") == 0
        for bar in (".stack rect", ".whisker use"):
            expect(page.locator(bar).first).to_be_visible()
    finally:
        page.emulate_media(media="screen")


def test_on_a_phone_the_page_fits_and_row_names_stay_in_view(visit):
    page = visit(width=390)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    open_trial(page, "towers")
    for box in page.locator(".scroll:visible").all():
        box.evaluate("box => box.scrollTo(1000, 0)")
        name = box.locator("tbody th").first.bounding_box()
        assert name["x"] > 0
        assert name["width"] < 200 or not box.evaluate("box => box.scrollLeft")
    assert page.locator("#viewer-rows").evaluate("box => box.scrollLeft") > 0


def test_the_page_follows_a_dark_theme(visit):
    page = visit()
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
