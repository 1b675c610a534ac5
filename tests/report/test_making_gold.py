"""The button "Make it the gold", from the click to the regraded cell."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from inspect_widesearch.analysis import read_results
from inspect_widesearch.grading.problem import Column
from inspect_widesearch.report import write_report
from inspect_widesearch.scoring.errata import as_gold, write_draft
from support.reports import TOWERS, copied, open_trial, run, table, widesearch

NEW_GOLD = {
    "（上海）": "（上海）",
    "ＡＢＣ，１２３！": "ＡＢＣ，１２３！",
    "Ⅻ ㎡ ½ km²…": "Ⅻ ㎡ ½ km²…",
    "**东方（上海）**[1]": "东方（上海）",
    "[甲（乙）](https://example.org/a)": "甲（乙）",
    "Arle<br>Verin": "Arle Verin",
    "Arle¹ 1": "Arle 1",
    "Arle™": "Arle",
    "R&amp;D": "R&D",
    "東京\u3000駅": "東京 駅",
    "Cafe\u0301": "Café",
    "007": "007",
    "'007": "'007",
    "1.50": "1.50",
    "TRUE": "TRUE",
    "=1+1": "=1+1",
    "2018-11-07": "2018-11-07",
    'Ann, "B"': 'Ann, "B"',
}
"""Each answer, with the gold that it becomes."""


@pytest.mark.parametrize(("answer", "gold"), NEW_GOLD.items())
def test_the_new_gold_has_the_answers_characters_without_its_markup(answer, gold):
    assert as_gold(answer) == gold


# Each answer has a column to itself. So the official rules read `007` as a number, beside a gold with a word.
COLUMNS = [Column(f"c{n}", f"C{n}", "exact_match", ("norm_str",)) for n in range(len(NEW_GOLD))]
MARKS = replace(
    TOWERS,
    id="marks",
    columns=(TOWERS.columns[0], *COLUMNS, TOWERS.columns[1]),
    gold=(("Aske", *["old"] * len(COLUMNS), "31"), ("Brora", *["other"] * len(COLUMNS), "12")),
)
ROW = ("Aske", *NEW_GOLD, "0099")


@pytest.fixture(scope="module")
def log(pages):
    log = run(pages / "marks", lambda p, n: table(p, [ROW]), [MARKS])
    write_report(log, pages / "marks.html")
    return log.location


@pytest.mark.browser
def test_a_cell_that_is_made_the_gold_is_right_under_every_rule_set(log, visit, tmp_path):
    page = visit("marks")
    wrong = open_trial(page, "marks", "scripted").locator("td.wrong").all()
    assert len(wrong) == len(ROW) - 1
    errata = tmp_path / "errata.csv"
    write_draft(errata, [])
    with errata.open("a", encoding="utf-8") as file:
        for cell in wrong[:-1]:
            cell.click()
            print(copied(page.get_by_role("button", name="Make it the gold")), file=file)
        # A page that is served over plain HTTP has no clipboard, and saves the lines as a file.
        page.evaluate("Object.defineProperty(navigator, 'clipboard', { value: undefined })")
        wrong[-1].click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Make it the gold").click()
        print(download.value.path().read_text("utf-8"), file=file)
    actions = [line.split(",")[0] for line in errata.read_text("utf-8").splitlines() if "（上海）," in line]
    assert actions == ["replace", "replace"]

    def regrade(rules):
        options = ["--errata", errata, "--rules", rules, "--log-dir", tmp_path / rules]
        result = widesearch("score", log, *options, "--grader", "judge/lenient")
        assert result.exit_code == 0, result.output
        return read_results(tmp_path / rules).cells.query("answer.notna() and gold.notna()")

    # Playwright keeps an event loop running in this thread. `deep` compares cells as `official` does.
    with ThreadPoolExecutor(1) as pool:
        for cells in pool.map(regrade, ["official", "corrected", "ko"]):
            cells = cells[cells["verdict"] != "missing"]
            assert cells["gold"].tolist() == ["Aske", *NEW_GOLD.values(), "0099"]
            assert cells.query("verdict != 'right'")["answer"].tolist() == []
