"""The example for verifiers, run as docs/train.md says, in an environment that has both packages."""

import json
import os
import re
import socket
import subprocess
from contextlib import contextmanager

import pytest
from inspect_ai.log import list_eval_logs, read_eval_log

from inspect_widesearch.cli.demo.model import next_step
from inspect_widesearch.synthetic import world_named
from support.commands import eval_command, finish, free_port, wait_until
from support.environments import UV, new_environment
from support.model_server import AGENT, Reply, calls, model_server, question_of, text_of
from support.runs import RIGHT, figures
from support.shared import ROOT
from support.synthetic import way_of

pytestmark = [pytest.mark.install, pytest.mark.timeout(1800)]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """Install with the very arguments that the guide gives."""
    guide = (ROOT / "docs/train.md").read_text("utf-8")
    (arguments,) = re.findall(r"^uv pip install (.*verifiers.*)$", guide, re.MULTILINE)
    return new_environment(tmp_path_factory.mktemp("env"), *arguments.split())


@contextmanager
def served(programs, seed):
    port = free_port()
    with subprocess.Popen(
        [programs / "widesearch", "serve", "--web", f"synthetic:{seed}", "--port", str(port)]
    ) as server:
        try:
            wait_until(lambda: server.poll() is not None or is_listening(port), "the server listens")
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            server.kill()


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def reading(world, task):
    """Return a scripted model that takes the task's shortest way."""
    route = way_of(world, task)

    def respond(request):
        step = next_step(task, route, sum(message["role"] == "assistant" for message in request["messages"]))
        return Reply(step) if isinstance(step, str) else Reply(calls=tuple(step), finish="tool_calls")

    return respond


@pytest.mark.parametrize(("split", "seed"), [("train", 1), ("test", 0)])
def test_a_rollout_that_reads_its_splits_web_earns_the_whole_reward(programs, tmp_path, split, seed):
    world = world_named(f"synthetic:{seed}")
    index, problem = next((n, p) for n, p in enumerate(world.problems) if p.labels["tier"] == "easy")
    task = world.tasks[problem.id]
    with served(programs, seed) as url, model_server(reading(world, task)) as server:
        command = [
            *(programs / "vf-eval", "widesearch-tables"),
            *("--env.taskset.split", split, "--env.taskset.url", url),
            *("--env.agent.harness.id", "null", "--env.agent.runtime.type", "subprocess", "--no-push"),
            *("--model", AGENT, "--client.base-url", server.env["OPENAI_BASE_URL"]),
            *("--client.api-key-var", "OPENAI_API_KEY"),
            *("--select.include.idx", str(index), "-r", "2", "--no-rich"),
        ]
        path = f"{programs}{os.pathsep}{UV.parent}{os.pathsep}{os.environ['PATH']}"
        env = os.environ | server.env | {"PYTHONPATH": str(ROOT / "examples"), "PATH": path}
        subprocess.run(command, env=env, cwd=tmp_path, check=True)
    first = server.requests[AGENT][0]
    assert question_of(first) == problem.question
    last = server.requests[AGENT][-1]["messages"]
    results = " ".join(text_of(message) for message in last if message["role"] == "tool")
    assert all(row[0] in results for row in problem.gold)
    assert {tool["function"]["name"] for tool in first["tools"]} == {"web_search", "fetch"}
    (file,) = tmp_path.rglob("traces.jsonl")
    traces = [trace for line in file.read_text().splitlines() for trace in json.loads(line)["traces"]]
    assert [trace["rewards"]["item_f1"]["score"] for trace in traces] == [1, 1]


def test_the_command_and_the_tasks_work_in_the_same_environment(programs, tmp_path, data):
    with model_server(lambda request: calls("submit", answer=RIGHT)) as server:
        assert "serve" in finish([programs / "widesearch", "--help"], server, tmp_path)
        finish([programs / "inspect", *eval_command(data, "--epochs", "1")[1:]], server, tmp_path)
    (log,) = map(read_eval_log, list_eval_logs())
    assert figures(log)["all/success_rate/avg"] == 1
