"""The example for verifiers, run as docs/train.md says, in an environment that has both packages."""

import json
import os
import re
import subprocess
import threading

import pytest
from inspect_ai.log import list_eval_logs, read_eval_log

from inspect_widesearch import Episode, training_tasks
from support.commands import eval_command, finish
from support.environments import new_environment
from support.model_server import AGENT, OVERFLOW, Reply, calls, model_server, question_of, step_of
from support.runs import RIGHT, figures
from support.shared import ROOT
from support.synthetic import as_table

pytestmark = [pytest.mark.install, pytest.mark.timeout(1800)]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """Install with the very arguments that the guide gives."""
    guide = (ROOT / "docs/train.md").read_text("utf-8")
    (arguments,) = re.findall(r"^uv pip install (.*verifiers.*)$", guide, re.MULTILINE)
    return new_environment(tmp_path_factory.mktemp("env"), *arguments.split())


def solving(episode):
    steps = [message["tool_calls"] for message in episode.demonstration() if "tool_calls" in message]
    made = [
        tuple((call["function"]["name"], json.loads(call["function"]["arguments"])) for call in step)
        for step in steps
    ]
    return [Reply(calls=step, finish="tool_calls") for step in made]


def overspending_and_guessing(episode):
    """Return replies that use up the budget on a page that does not exist, and then write one right row."""
    fetches = [("fetch", {"url": f"https://a.example/{number}"}) for number in range(episode.calls_left + 1)]
    return [
        calls("web_search", query="register", count="5"),
        Reply(calls=tuple(fetches), finish="tool_calls"),
        Reply(as_table(episode.problem, episode.problem.gold[:1])),
    ]


def overflowing(episode):
    return [*solving(episode)[:-1], OVERFLOW]


def told(messages):
    return [(message["role"], message["content"]) for message in messages if message["role"] != "assistant"]


def test_each_rollout_plays_an_episode_of_its_own(programs, tmp_path):
    scripts = [solving, overspending_and_guessing, overflowing]
    options = {"count": len(scripts), "tier": "starter,rows=6", "language": "ko", "split": "test", "seed": 7}
    episodes = [Episode(row["task"]) for row in training_tasks(**options)]
    replies = {
        episode.prompt[1]["content"]: script(episode)
        for episode, script in zip(episodes, scripts, strict=True)
    }
    all_have_begun = threading.Barrier(2 * len(episodes), timeout=300)

    def respond(request):
        if step_of(request) == 0:
            all_have_begun.wait()
        return replies[question_of(request)][step_of(request)]

    with model_server(respond) as server:
        command = [
            *(programs / "vf-eval", "widesearch-tables", "-r", "2", "--no-push", "--no-rich"),
            *(word for name, value in options.items() for word in (f"--env.taskset.{name}", str(value))),
            *("--env.taskset.task.rewards.grounded.weight", "0.5", "--env.agent.runtime.type", "subprocess"),
            *("--model", AGENT, "--client.base-url", server.env["OPENAI_BASE_URL"]),
            *("--client.api-key-var", "OPENAI_API_KEY"),
        ]
        env = os.environ | server.env | {"PYTHONPATH": str(ROOT / "examples")}
        subprocess.run(command, env=env, cwd=tmp_path, check=True)

    for episode in episodes:
        question = episode.prompt[1]["content"]
        requests = [request for request in server.requests[AGENT] if question_of(request) == question]
        assert len(requests) == 2 * len(replies[question])
        for request in requests:
            assert request["tools"] == episode.tools
            alone = Episode(episode.task)
            expected = alone.prompt
            for message in request["messages"]:
                if message["role"] == "assistant":
                    expected += alone.step(message)
            assert told(request["messages"]) == told(expected)

    (file,) = tmp_path.rglob("traces.jsonl")
    traces = [trace for line in file.read_bytes().splitlines() for trace in json.loads(line)["traces"]]
    scores = {episode.task: [] for episode in episodes}
    for trace in traces:
        assert trace["ok"]
        weights = {name: reward["weight"] for name, reward in trace["rewards"].items()}
        assert weights == {"item_f1": 1, "grounded": 0.5, "discovery": 0}
        scores[trace["task"]["data"]["id"]].append(
            {name: reward["score"] for name, reward in trace["rewards"].items()}
        )
    solved, guessed, overflowed = scores.values()
    assert solved == 2 * [{"item_f1": 1, "grounded": 1, "discovery": 1}]
    f1_of_one_row = 2 / (1 + len(episodes[1].problem.gold))
    assert guessed == 2 * [{"item_f1": pytest.approx(f1_of_one_row), "grounded": 0, "discovery": 0}]
    assert overflowed == 2 * [{"item_f1": 0, "grounded": 0, "discovery": 1}]


def test_the_command_and_the_tasks_work_in_the_same_environment(programs, tmp_path, data):
    with model_server(lambda request: calls("submit", answer=RIGHT)) as server:
        assert "serve" in finish([programs / "widesearch", "--help"], server, tmp_path)
        finish([programs / "inspect", *eval_command(data, "--epochs", "1")[1:]], server, tmp_path)
    (log,) = map(read_eval_log, list_eval_logs())
    assert figures(log)["all/success_rate/avg"] == 1
