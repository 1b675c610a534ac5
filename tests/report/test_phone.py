"""The page at the width of a phone, where tables scroll and text may be cut."""

import pytest
from playwright.sync_api import expect

from support.reports import open_trial

pytestmark = pytest.mark.browser

READ = """box => {
  const start = box.querySelector("th").getBoundingClientRect().right;
  const { right: end, top, bottom } = box.getBoundingClientRect();
  const found = { whole: [], cut: [], blank: [] };
  box.querySelectorAll("tbody td").forEach((cell, number) => {
    const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const text = texts.currentNode;
      const range = new Range();
      range.selectNode(text);
      const place = range.getBoundingClientRect();
      if (!/\\d/.test(text.data) || !text.parentElement.checkVisibility()) continue;
      if (place.bottom < top || place.top > bottom) continue;
      let kind = place.left < start - 1 || place.right > end + 1 ? "cut" : "whole";
      if (getComputedStyle(text.parentElement).color === "rgba(0, 0, 0, 0)") kind = "blank";
      if (place.right < start + 1 || place.left > end - 1) kind = "blank";
      found[kind].push(`${number}: ${text.data}`);
    }
  });
  return found;
}"""
"""This sorts a table's numbers into those that are whole, those that are cut, and those out of sight."""


def settle(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def page_through(box):
    """Press "More columns" to the end. No number may be cut on the way, and each must be seen once."""
    more = box.locator("+ .tools").get_by_role("button", name="More columns")
    seen = set()
    for _ in range(20):
        settle(box.page)
        found = box.evaluate(READ)
        assert found["cut"] == []
        seen.update(found["whole"])
        if not more.count():
            break
        more.click()
    assert not more.count()
    assert set(found["blank"]) - seen == set()


@pytest.mark.parametrize("name", ["troubled", "crowded", "sources"])
def test_more_columns_shows_every_number_and_never_a_part_of_one(visit, name):
    page = visit(name, width=390)
    page.locator("summary", has_text="Each scope").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    for box in page.locator(".scroll:visible").all():
        page_through(box)


def test_more_columns_shows_every_number_of_an_answer(visit):
    page = visit("crowded", width=390)
    open_trial(page, "task_00", "Model0")
    page_through(page.locator("#viewer-rows"))


def test_a_swipe_that_stops_anywhere_leaves_no_part_of_a_number(visit):
    page = visit("crowded", width=390)
    box = page.locator(".scroll", has=page.locator(".leaderboard"))
    box.hover()
    for _ in range(15):
        page.mouse.wheel(23, 0)
        settle(page)
        found = box.evaluate(READ)
        assert found["cut"] == [] and found["whole"]
    assert box.evaluate("box => box.scrollLeft") > 200


def test_a_score_that_the_arrow_keys_reach_is_wholly_in_view(visit):
    page = visit("crowded", width=390)
    tasks = page.locator(".tasks")
    tasks.locator("tbody a").first.focus()
    for key in ["ArrowRight"] * 5 + ["ArrowLeft"] * 5:
        page.keyboard.press(key)
        settle(page)
        number = page.evaluate("`${document.activeElement.closest('td').cellIndex - 1}: ⚑`")
        assert any(text.startswith(number) for text in tasks.locator(".scroll").evaluate(READ)["whole"])


def test_a_row_name_that_is_clipped_ends_in_an_ellipsis_and_is_whole_in_its_cells_panel(visit):
    page = visit("crowded", width=390)
    row = open_trial(page, "task_00", "Model0").locator("tbody tr").first
    name = row.locator("th div")
    assert name.evaluate("name => name.scrollHeight > name.clientHeight")
    expect(name).to_have_css("-webkit-line-clamp", "3")
    expect(page.locator("#viewer-run")).to_have_css("text-overflow", "ellipsis")
    row.locator("td").first.click()
    expect(page.locator("#viewer-cell h4")).to_contain_text("rebuilt twice after storms")


@pytest.mark.parametrize("width", [390, 1400])
def test_the_notice_of_an_unknown_cell_is_whole_above_a_long_table(visit, width):
    page = visit(fragment="#task=posts&cell=matched.999.0", width=width)
    expect(page.get_by_text("does not have the cell")).to_be_in_viewport(ratio=1)
