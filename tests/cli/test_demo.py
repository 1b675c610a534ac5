import re

from click.testing import CliRunner
from inspect_ai.log import list_eval_logs, read_eval_log

from inspect_widesearch.cli import main
from inspect_widesearch.cli.demo.agent import rule_based_agent
from inspect_widesearch.cli.demo.problems import write_datasets
from support.runs import figures, record_of, run


def test_the_demo_runs_both_benchmarks_and_ends_with_a_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, ["demo"])
    assert result.exit_code == 0, result.output
    assert "rule-based stand-ins" in result.output
    assert re.search(r"report.html\nBrowse the logs: .*inspect view --log-dir logs\n$", result.output)
    assert "demo_ko_regatta" in (tmp_path / "logs/report.html").read_text("utf-8")
    logs = {log.eval.task.split("/")[1]: log for log in map(read_eval_log, list_eval_logs("logs"))}
    assert logs.keys() == {"wide_search", "ko_wide_search"}
    for log in logs.values():
        assert 0.5 < figures(log)["all/row_f1/avg"] < 1
        assert figures(log)["all/leak_rate/avg"] == figures(log)["all/trials/unscored"] == 0
        used = {tool for s in log.samples for tool in record_of(s).effort.tool_calls}
        assert used == {"bash", "fetch", "web_search"}
        assert not any("http" in s.input for s in log.samples)
    assert figures(logs["wide_search"])["all/success_rate/pass"] > 0
    assert figures(logs["ko_wide_search"])["all/rescued_share/avg"] > 0


def test_the_stand_in_knows_no_fact_without_its_tools(tmp_path, site):
    log = run(write_datasets(tmp_path, site)[0], rule_based_agent(), options={"agent": "closed_book"})
    assert figures(log)["all/item_recall/max"] == 0
