"""What the agent was shown, in the frames, the text and the list of stale gold."""

import pytest
from inspect_ai.log import read_eval_log, write_eval_log

from inspect_widesearch.analysis import read_results
from inspect_widesearch.analysis.comparison import compare_runs
from inspect_widesearch.analysis.gate.choosing import Side
from inspect_widesearch.analysis.gate.decision import decide
from inspect_widesearch.analysis.results import disputes_of
from inspect_widesearch.report.comparison import comparison_text
from inspect_widesearch.report.text import as_markdown, as_text
from support.reports import PAGE_ADDRESS, PROBLEMS, SOURCED_ROWS, read_page, run, table


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    """Two runs that read one page, and one that recites the gold."""
    folder, problems = tmp_path_factory.mktemp("sources"), [PROBLEMS[0], PROBLEMS[2]]
    reading = {"problems": problems, "prepare": [read_page()]}
    return [
        run(folder, lambda p, n: table(p, SOURCED_ROWS), epochs=2, temperature=0.1, **reading),
        run(folder, lambda p, n: "So: " + table(p, SOURCED_ROWS), temperature=0.2, **reading),
        run(folder, lambda p, n: table(p), problems, temperature=0.3),
    ]


def test_a_run_that_recites_the_gold_is_shown_to(logs):
    results = read_results(logs[2])
    assert results.shown.drop(columns="run").to_numpy().tolist() == [[2, 1, 0, 1, 1]]
    assert as_text(results).splitlines()[5].endswith("100.0%")
    assert "| 2 of 2 | 100.0 | 0.0 | 100.0 | 100.0% |" in as_markdown(results)


def test_the_score_and_the_causes_add_up_to_one(logs):
    row = read_results(logs[0]).causes.iloc[0].drop(["run", "trials"])
    assert row[row > 0].to_dict() == pytest.approx(
        {"score": 4 / 7, "row_never_met": 1 / 7}
        | dict.fromkeys(("other_value_written", "source_disagrees", "from_nowhere"), 2 / 21)
    )


def test_a_cell_has_its_cause_and_its_passage(logs):
    cells = read_results(logs[1]).cells.query("task == 'towers' and verdict == 'wrong'").set_index("answer")
    assert cells["cause"].to_dict() == {
        "77": "other_value_written",
        "99": "source_disagrees",
        "Zoe Quill": "from_nowhere",
    }
    assert cells.loc["99", ["where", "address"]].tolist() == ["with_row", PAGE_ADDRESS]
    assert "Brora | 99" in cells.loc["99", "passage"]


def test_redaction_removes_the_passages_and_changes_no_figure_or_cause(logs):
    hidden, shown = read_results(logs, redact=True), read_results(logs)
    for frame in ("causes", "shown"):
        assert getattr(hidden, frame).drop(columns="run").equals(getattr(shown, frame).drop(columns="run"))
    assert hidden.cells[["where", "cause"]].equals(shown.cells[["where", "cause"]])
    assert set(hidden.cells["passage"]) == set(hidden.cells["address"]) == {""}


def test_stale_gold_that_a_source_supports_comes_first_with_its_passage(logs):
    results = read_results(logs[:2])
    stale = results.stale_gold.query("task == 'towers'")
    assert stale["answer"].tolist() == ["99", "Zoe Quill", "77"]
    assert "Brora | 99" in stale["passage"].iloc[0]
    assert disputes_of(results)[0].erratum().reason.endswith(f"Source: {PAGE_ADDRESS}")


@pytest.mark.parametrize("untraced", [0, 1])
def test_a_comparison_gives_the_causes_that_moved_even_if_a_trial_has_no_trace(logs, tmp_path, untraced):
    new = read_eval_log(logs[1].location)
    for sample in new.samples[:untraced]:
        sample.scores["table_scorer"].metadata |= {"trace": None, "traced": None, "lost": None}
    write_eval_log(new, tmp_path / "new.eval")
    comparison = compare_runs(Side(logs[2].location), Side(str(tmp_path)), 0)
    assert (("missing_rows", "old_log") in comparison.losses.index) == untraced
    assert comparison.losses["difference"].sum() == pytest.approx(comparison.difference)
    assert "\n    Row never met " in comparison_text(comparison, decide(comparison, None, {}, 0))
