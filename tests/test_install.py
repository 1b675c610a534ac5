"""The package as a user installs it: into a new environment, and used from outside the checkout."""

import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from inspect_ai.log import list_eval_logs, read_eval_log

from support.commands import eval_command, finish
from support.environments import new_environment
from support.model_server import AGENT, GRADER, calls, model_server, question_of
from support.runs import HALF, REWORDED, RIVERS, figures
from support.shared import ROOT

pytestmark = [pytest.mark.install, pytest.mark.timeout(1800)]


def wheel(folder):
    # The wheel is built from the source distribution, so that must be complete too.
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


EVAL_SET = """
import sys

from inspect_ai import eval_set
from inspect_evals.writingbench import writingbench

from inspect_widesearch import wide_search

data, agent, grader = sys.argv[1:]
ours = wide_search(data=data, sandbox="local", prompts="builtin")
tasks = [ours, writingbench(judge_model=agent)]
success, _ = eval_set(tasks, "logs", model=agent, model_roles={"grader": grader}, limit=1, epochs=1)
sys.exit(not success)
"""


def test_an_eval_set_runs_our_task_beside_one_of_inspect_evals(tmp_path, data):
    """WritingBench is the other task, because its data ships inside inspect-evals."""

    def respond(request):
        if question_of(request) == RIVERS.question:
            return calls("submit", answer=HALF)
        # This one reply serves as WritingBench's essay and as its judge's verdict.
        return '{"score": 7}'

    programs = new_environment(tmp_path / "env", "inspect-evals==0.26.0", ROOT)
    with model_server(respond) as server:
        models = (f"openai/{AGENT}", f"openai/{GRADER}")
        finish([programs / "python", "-c", EVAL_SET, data, *models], server, tmp_path)
        report = finish([programs / "widesearch", "report", "logs"], server, tmp_path)
    logs = {log.eval.task: log for log in map(read_eval_log, list_eval_logs(str(tmp_path / "logs")))}
    ours = logs["inspect_widesearch/wide_search"]
    assert figures(ours)["all/item_f1/avg"] == pytest.approx(5 / 6)
    assert figures(logs["inspect_evals/writingbench"])["mean"] == 7
    assert "83.3" in report
