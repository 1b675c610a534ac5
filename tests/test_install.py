"""The package as a user installs it: into a new environment, and used from outside the checkout."""

import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from inspect_ai.log import list_eval_logs, read_eval_log

from support.commands import eval_command, finish
from support.model_server import calls, model_server
from support.runs import REWORDED, figures
from support.shared import ROOT

pytestmark = [pytest.mark.install, pytest.mark.timeout(1800)]


def wheel(folder):
    # By way of the source distribution, so that it too must be complete.
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder / "dist", ROOT], check=True)
    return next((folder / "dist").glob("*.whl"))


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_demo_and_the_task_run_from_a_clean_install(tmp_path, data, source):
    programs = tmp_path / "env/bin"
    subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
    subprocess.run([programs / "pip", "install", "--quiet", source(tmp_path)], check=True)
    with model_server(lambda request: calls("submit", answer=REWORDED)) as server:
        assert "report.html" in finish([programs / "widesearch", "demo"], server, tmp_path)
        finish([programs / "inspect", *eval_command(data, "--epochs", "1")[1:]], server, tmp_path)
        where = "from inspect_widesearch.tools.sandbox import COMPOSE_FILE; print(COMPOSE_FILE)"
        compose = Path(finish([programs / "python", "-c", where], server, tmp_path).strip())
    (log,) = map(read_eval_log, list_eval_logs())
    assert figures(log)["all/success_rate/avg"] == 1
    context = compose.parent / yaml.safe_load(compose.read_text())["services"]["default"]["build"]
    assert compose.is_relative_to(programs.parent)
    assert {file.name for file in context.iterdir()} == {file.name for file in (ROOT / "image").iterdir()}
