import csv
import io
import json
import re
import shutil
from contextlib import chdir

import pytest
from inspect_ai.log import read_eval_log, write_eval_log
from markdown_it import MarkdownIt

from inspect_widesearch.analysis import read_results
from inspect_widesearch.report import write_report
from inspect_widesearch.report.data import as_json
from inspect_widesearch.report.page import as_page
from inspect_widesearch.report.text import as_text
from inspect_widesearch.scoring.errata import read_errata
from support.reports import (
    KOREAN_ROWS,
    LIBRARIES,
    SEALED,
    TOWERS,
    mixed,
    run,
    table,
    unpacked,
    widesearch,
    write_answers,
    write_data,
)

HOSTILE = "=1+1 | <b>*x*</b> [y](z)\n_end_"


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return run(tmp_path_factory.mktemp("plain"), epochs=2).location


@pytest.fixture(scope="module")
def sealed(tmp_path_factory):
    """Two runs that agree on a wrong value, with a draft and an answer that cannot be read."""
    folder = tmp_path_factory.mktemp("sealed")
    for prefix in ("초안입니다.\n", table(LIBRARIES, KOREAN_ROWS[:1]) + "\n\n"):
        replies = {
            "libraries": prefix + table(LIBRARIES, KOREAN_ROWS),
            "archives": "| 비밀 | 열 |\n|---|---|\n| 가 | 나 |",
        }
        run(
            folder,
            lambda p, epoch, replies=replies: replies[p.id],
            SEALED,
            epochs=2,
            scoring={"semantic": True},
        )
    return folder / "logs"


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    answers = [
        {"instance_id": p.id, "trial_idx": n, "response": "", "run": HOSTILE} for n, p in enumerate(SEALED)
    ]
    file = write_answers(folder / "a.jsonl", *answers)
    widesearch("score", file, "--data", write_data(folder / "data", SEALED), "--log-dir", folder / "logs")
    return folder / "logs"


@pytest.fixture(scope="module")
def printed(log, tmp_path_factory):
    """What `widesearch report` prints without any option, and the page that it writes."""
    with chdir(folder := tmp_path_factory.mktemp("printed")):
        return widesearch("report", log).stdout, folder / "report.html"


@pytest.fixture(scope="module")
def hidden(sealed):
    return read_results(sealed)


@pytest.fixture(scope="module")
def shown(sealed):
    return read_results(sealed, redact=False)


@pytest.fixture(scope="module")
def scoreless(log, tmp_path_factory):
    bare, folder = read_eval_log(log), tmp_path_factory.mktemp("scoreless")
    for sample in bare.samples:
        sample.scores = None
    write_eval_log(bare, folder / "bare.eval")
    return folder


def all_text(page):
    return unpacked(page.read_text("utf-8"))


def secrets(text):
    return re.findall(r"[가-힣]+|120345|45678\b|987654|canary-of", text)


def test_the_leaderboard_and_the_warnings_are_printed_and_the_page_written(printed):
    text, page = printed
    lines = text.splitlines()
    assert lines[:8] == [
        "WideSearch",
        "                   Success        Row F1       Item F1       Item F1 Avg    Not shown",
        "  Scope  Tasks  Avg@2  Pass@2  Avg@2  Max@2  Avg@2  Max@2   95% interval  points   cells",
        "─" * 88,
        "mockllm/scripted",
        "  all        4   37.5    50.0   58.3   72.9   70.8   85.4   54.2 to 89.6    70.8  100.0%",
        "  en         3   50.0    66.7   58.3   75.0   69.4   86.1  50.0 to 100.0    69.4  100.0%",
        "  zh         1    0.0     0.0   58.3   66.7   75.0   83.3              –    75.0  100.0%",
    ]
    assert [line.split()[0] for line in lines[8:] if line] == ["Signature:", "Warning:", "Wrote"]
    assert "望江塔" in all_text(page)


def test_json_and_csv_hold_the_same_figures_as_the_frames(log):
    summary = read_results(log).summary
    document = json.loads(widesearch("report", log, "--format", "json").stdout)
    rows = list(csv.DictReader(io.StringIO(widesearch("report", log, "--format", "csv").stdout)))
    assert document["format"] == 2
    assert [row["value"] for row in document["summary"]] == summary["value"].tolist()
    assert [float(row["value"]) for row in rows] == summary["value"].tolist()
    assert {(row["coverage"], row["signature"]) for row in rows} == {
        ("1.0", document["runs"][0]["signature"])
    }
    assert document["runs"][0]["cost_per_trial"] is None


def test_a_name_stays_text_in_markdown(hostile):
    text = widesearch("report", hostile, "--no-redact", "--format", "markdown").stdout
    html = MarkdownIt().enable("table").render(text)
    assert r"=1+1 | &lt;b&gt;*x*&lt;/b&gt; [y](z)\n_end_ [partial]</td>" in html
    assert not re.search("<(b|em|a)[ >]", html)


def test_a_name_is_no_formula_in_csv_and_warnings_go_beside_it(hostile):
    result = widesearch("report", hostile, "--no-redact", "--format", "csv")
    assert {row["run"][:5] for row in csv.DictReader(io.StringIO(result.stdout))} == {"'=1+1"}
    assert "is partial" in result.stderr


def test_a_sealed_datasets_text_is_nowhere_in_the_page(hidden, shown):
    assert secrets(unpacked(as_page(hidden))) == []
    assert {"가람시의", "솔빛도서관", "헛것도서관", "장서", "987654"} <= set(
        secrets(unpacked(as_page(shown)))
    )


def test_a_sealed_datasets_text_is_in_no_frame_and_the_figures_are_unchanged(hidden, shown):
    assert not shown.stale_gold.empty
    assert secrets(hidden.cells.to_csv() + hidden.stale_gold.to_csv()) == []
    assert not re.search(r"\\u[a-d]", as_json(hidden))
    for frame in ("summary", "losses", "breakdowns", "second_pass", "trials"):
        assert getattr(hidden, frame).equals(getattr(shown, frame))


def test_any_dataset_can_be_redacted(log, tmp_path):
    widesearch("report", log, "--redact", "-o", tmp_path / "page.html")
    assert not re.search(r"望江塔|Brora|Keeper|List the towers|No One", all_text(tmp_path / "page.html"))


def test_the_same_logs_give_the_same_page(log, printed, tmp_path):
    assert write_report(log, tmp_path / "again.html").read_bytes() == printed[1].read_bytes()


@pytest.mark.parametrize(
    ("name", "message"), [("run.eval", "would overwrite a log"), ("a.csv", "--format csv")]
)
def test_an_output_that_is_surely_a_slip_is_refused(log, tmp_path, name, message):
    result = widesearch("report", log, "-o", tmp_path / name)
    assert message in result.stderr
    assert not (tmp_path / name).exists()


def test_stale_gold_becomes_a_draft_that_changes_nothing_until_an_entry_is_switched_on(log, tmp_path):
    logs = [log, run(tmp_path, lambda p, epoch: "So: " + mixed(p, epoch), epochs=2).location]
    draft = tmp_path / "errata.csv"
    widesearch("report", *logs, "--format", "csv", "--draft-errata", draft)
    assert draft.read_text("utf-8-sig").splitlines()[1:] == [
        ',towers,Brora,Height,12,99,"4 of 4 trials, from 2 runs, give this value.",replace'
    ]
    assert read_errata(draft).entries == {}
    draft.write_text(draft.read_text("utf-8").replace(",towers", "replace,towers"), "utf-8")
    assert (
        "may hold your edits"
        in widesearch("report", *logs, "--format", "csv", "--draft-errata", draft).stderr
    )
    widesearch("score", log, "--errata", draft, "--grader", "judge/lenient", "--log-dir", tmp_path / "fixed")
    cells = read_results(tmp_path / "fixed").cells
    assert set(cells.query("task == 'towers' and answer == '99'")["verdict"]) == {"right"}


def test_a_sealed_datasets_errata_are_drafted_only_on_request(sealed, tmp_path):
    arguments = "report", sealed, "--format", "csv", "--draft-errata", tmp_path / "errata.csv"
    assert "Add --no-redact" in widesearch(*arguments).stderr
    widesearch(*arguments, "--no-redact")
    assert "987654" in (tmp_path / "errata.csv").read_text("utf-8")


def test_a_report_beside_the_logs_does_not_hide_them(log, tmp_path):
    shutil.copy(log, tmp_path)
    widesearch("report", tmp_path, "--format", "json", "-o", tmp_path / "report.json")
    # Inspect takes a file with such a name for a log.
    shutil.copy(tmp_path / "report.json", tmp_path / "2026-01-01T00-00-00_report.json")
    assert read_results(tmp_path).runs["scored_trials"].tolist() == [8]


def test_a_run_in_one_language_does_not_repeat_all_as_that_language(log, tmp_path):
    def scopes(*logs):
        return re.findall(r"^  ((?:all|en|zh)(?: \(\w+\))?) ", as_text(read_results(logs)), re.M)

    english = run(tmp_path, problems=[TOWERS])
    assert scopes(english) == ["all"]
    assert scopes(log, english) == ["all", "en", "zh", "all (en)"]


def test_the_second_pass_shows_the_rule_sets_own_metrics(tmp_path):
    text = as_text(
        read_results(run(tmp_path, problems=[TOWERS], scoring={"rules": "corrected", "semantic": True}))
    )
    assert re.search(r"Second pass\n +Success +Row F1 +Item F1 +Cells\n", text)


@pytest.mark.parametrize("form", ["html", "markdown", "csv", "json"])
def test_a_run_without_any_score_is_reported_as_such(scoreless, tmp_path, form):
    result = widesearch("report", scoreless, "--format", form, "-o", tmp_path / "out")
    assert (result.exit_code, "cover 0 of 8 trials" in result.output) == (0, True)
    assert "mockllm/scripted" in (tmp_path / "out").read_text("utf-8")
