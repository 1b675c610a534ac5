import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from inspect_ai import eval
from inspect_ai.agent import react
from inspect_ai.solver import system_message
from inspect_ai.tool import ToolError
from inspect_ai.util import Store

from inspect_widesearch import task_tools, wide_search
from inspect_widesearch.agents.tool_warnings import failure_warnings
from inspect_widesearch.catalog.webs import frozen_web
from inspect_widesearch.tasks import supervision
from inspect_widesearch.tools import toolbox
from inspect_widesearch.tools.failures import FailedCallError, cause_of
from inspect_widesearch.tools.search import search_tool
from inspect_widesearch.tools.toolbox import promises_missing_search
from inspect_widesearch.tools.use import ToolUse, added_up, read_tool_use
from inspect_widesearch.web import Session
from inspect_widesearch.web.guard import ALLOW_PRIVATE
from support import tool_server
from support.models import call, grader, model, script
from support.runs import OFFLINE, RIGHT, figures, rivers, run
from support.search_services import COPY, search_services

SUBMIT = call("submit", answer=RIGHT)
STEPS = [call("web_search", query=query) for query in ("rejected", "nothing")] + [call("bash", command="ls")]
COUNTED = {
    "web_search": ToolUse(web=True, calls=2, failures={"rejected_query": 1}, empty=1),
    "bash": ToolUse(web=False, calls=1),
}


@pytest.fixture
def searching(monkeypatch):
    with search_services() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield {"search": "serper"}


def test_a_sub_agents_calls_are_counted(data, searching):
    def team(messages, tools):
        step = sum(message.role == "assistant" for message in messages)
        if messages[1].text == "Look.":
            return [*STEPS, SUBMIT][step]
        return SUBMIT if step else call("create_sub_agents", sub_agents=[{"prompt": "Look.", "index": 0}])

    (sample,) = run(data, model(team), options=searching | {"agent": "multi"}).samples
    assert read_tool_use(Store(sample.store)) == COUNTED


def test_another_agents_calls_are_counted(data, searching):
    (sample,) = run(
        data, script(*STEPS, SUBMIT), options=searching, solver=react(tools=[task_tools()])
    ).samples
    assert read_tool_use(Store(sample.store)) == COUNTED


def fetched(calls, **failures):
    return {"fetch": ToolUse(web=True, calls=calls, failures=failures)}


def test_a_high_share_of_failures_gets_a_warning():
    (warning,) = failure_warnings(added_up([fetched(6, http_403=2), fetched(4, http_403=1, timeout=1)]))
    assert warning.startswith("40% of the calls to fetch failed (4 of 10; http_403: 3, timeout: 1).")
    assert failure_warnings(fetched(10, http_404=3, timeout=1)) == []


@pytest.mark.parametrize("words", ["Connecticut towns", "Private equity firms", "status code 403"])
def test_a_cause_is_data_and_is_never_read_from_words_that_may_be_the_agents(words):
    assert cause_of(ToolError(f"Nothing for {words}")) == "other"
    assert cause_of(FailedCallError(f"Nothing for {words}", "timeout")) == "timeout"


@pytest.fixture
def warnings(monkeypatch):
    said = []
    for module in (toolbox, supervision):
        monkeypatch.setattr(module.logger, "warning", said.append)
    return said


@pytest.fixture
def forbidding(monkeypatch):
    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(403)

        def log_message(self, *_):
            pass

    monkeypatch.setenv(ALLOW_PRIVATE, "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.mark.program
def test_an_mcp_tool_and_a_fetch_that_always_fail_are_in_the_summary_and_warned_of(
    data, tmp_path, forbidding, warnings
):
    server = {"command": sys.executable, "args": [tool_server.__file__]}
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"near": server}}))
    steps = [call("refuse"), call("search", query=COPY), call("fetch", url=forbidding)]
    options = {"mcp": str(tmp_path / "mcp.json"), "fetch": True, "block_leaks": True}
    log = run(data, script(*steps, SUBMIT), options=options)
    shares = {name: share for name, share in figures(log).items() if "failed_calls" in name and ":" in name}
    assert shares == {
        "all/failed_calls/refuse:other": 1,
        "all/failed_calls/search:blocked": 1,
        "all/failed_calls/fetch:http_403": 1,
    }
    for warning in (
        "100% of the calls to refuse failed",
        "100% of the calls to fetch failed",
    ):
        assert warning in " ".join(warnings)


def test_a_prompt_that_promises_a_search_tool_that_the_run_lacks_is_warned_of_once(tmp_path, warnings):
    task = wide_search(data=rivers(tmp_path, 2), **OFFLINE)
    eval(task, script(SUBMIT), model_roles={"grader": grader()}, epochs=1)
    assert "promises" not in " ".join(warnings)
    task.setup.insert(0, system_message("Use your online search tool."))
    eval(task, script(SUBMIT), model_roles={"grader": grader()}, epochs=1)
    assert " ".join(warnings).count("promises a search tool") == 1
    assert promises_missing_search("请联网搜索。", [])
    search = search_tool(Session(frozen_web("synthetic:0:starter")))
    assert not promises_missing_search("Use online search tools.", [search])
