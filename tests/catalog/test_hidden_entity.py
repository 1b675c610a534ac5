"""A DeepWideSearch id names the entity that the agent is to find, so nothing that it can see may hold one."""

import json
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import docker
import pytest

from inspect_widesearch import deep_wide_search
from inspect_widesearch.web.guard import ALLOW_PRIVATE
from support.model_server import AGENT, Handler, calls, model_server, question_of, step_of
from support.models import grader
from support.own_tasks import HIDDEN, write_deep
from support.runs import run, score_of, tool_results

TASK = next(iter(HIDDEN))
# The id's parts, also as they would stand in a slug, in JSON or in an address.
TELLTALE = re.compile(r"deep2wide|ardmuir|航线|u822a|%E8%88%AA", re.IGNORECASE)
ANSWER = "| Ferry | Length m | Year |\n|---|---|---|\n| Petrel | 41 | 1998 |\n| Skua | 38 | 2003 |\n"
LOOK_AROUND = "env; hostname; pwd; ls -AR . ; cat /proc/$$/cmdline; echo looked"


def explore(tmp_path, monkeypatch, options, first_steps, observe=lambda: None):
    """The log, and all that the model's server was sent, when a lead and its sub-agent both look around."""
    seen = []

    class Recording(Handler):
        def send(self, *reply):
            seen.append(f"{self.path} {self.headers}")
            super().send(*reply)

    def agent(request):
        seen.append(json.dumps([request, observe()], ensure_ascii=False))
        steps = list(first_steps)
        if question_of(request) != "Look around.":
            steps.append(calls("create_sub_agents", sub_agents=[{"index": 0, "prompt": "Look around."}]))
        return [*steps, calls("submit", answer=ANSWER)][step_of(request)]

    with model_server(agent) as server:
        server.RequestHandlerClass = Recording
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        data = write_deep(tmp_path / "data")
        arguments = {"sample_id": TASK, "model_roles": {"grader": grader(lambda prompt: "Yes")}}
        log = run(data, f"openai/{AGENT}", deep_wide_search, options | {"agent": "multi"}, **arguments)
    (sample,) = log.samples
    assert (sample.id, sample.error) == (TASK, None)
    assert score_of(sample).value["success_rate"] == 1
    assert len(server.requests[AGENT]) == 2 * len(first_steps) + 3
    return sample, "\n".join(seen)


@pytest.mark.program
def test_the_id_is_in_no_request_to_the_model_or_to_a_site_and_not_in_the_shell(tmp_path, monkeypatch):
    class Echo(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(f"{self.path}\n{self.headers}".encode())

        def log_message(self, *_):
            pass

    monkeypatch.setenv(ALLOW_PRIVATE, "1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        steps = [
            calls("bash", command=LOOK_AROUND),
            calls("fetch", url=f"http://127.0.0.1:{site.server_port}/"),
        ]
        _, seen = explore(tmp_path, monkeypatch, {"fetch": True}, steps)
        site.shutdown()
    assert "PATH=" in seen and f"Host: 127.0.0.1:{site.server_port}" in seen and "Bearer loopback" in seen
    assert not TELLTALE.findall(seen)


@pytest.mark.docker
@pytest.mark.skipif("WIDESEARCH_TEST_IMAGE" not in os.environ, reason="WIDESEARCH_TEST_IMAGE names no image")
def test_the_id_is_in_no_name_label_variable_or_file_of_the_container(tmp_path, monkeypatch):
    image, engine = os.environ["WIDESEARCH_TEST_IMAGE"], docker.from_env()

    def containers():
        return [[c.attrs, c.diff()] for c in engine.containers.list(filters={"ancestor": image})]

    command = f"cat /proc/1/environ /etc/hosts /proc/self/mountinfo; ls -AR /tmp; {LOOK_AROUND}"
    options = {"sandbox": "docker", "image": image}
    sample, seen = explore(tmp_path, monkeypatch, options, [calls("bash", command=command)], containers)
    assert "looked" in tool_results(sample, "bash")[0].text and "com.docker.compose.project" in seen
    assert not TELLTALE.findall(seen)
