import re
import subprocess
import sys
from pathlib import Path

import pytest
from inspect_ai.log import list_eval_logs, read_eval_log

from support.runs import figures, record_of


@pytest.mark.program
def test_the_demo_runs_two_stand_ins_with_a_judge_and_ends_with_a_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = subprocess.run(
        [Path(sys.executable).with_name("widesearch"), "demo"], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert "scripted stand-ins" in result.stdout
    assert re.search(r"report.html\nBrowse the logs: .*inspect view --log-dir logs\n$", result.stdout)
    careful, hasty = sorted(map(read_eval_log, list_eval_logs("logs")), key=lambda log: log.eval.model)
    assert hasty.samples[0].id in (tmp_path / "logs/report.html").read_text("utf-8")
    assert figures(careful)["all/success_rate/avg"] == 1
    assert 0.3 < figures(hasty)["all/item_f1/avg"] < 0.9
    assert figures(hasty)["all/leak_rate/avg"] == figures(hasty)["all/trials/unscored"] == 0
    assert any(record_of(sample).effort.judge_tokens for sample in hasty.samples)
