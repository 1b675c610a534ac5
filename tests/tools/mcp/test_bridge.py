"""Our tools, served over MCP by `sandbox_agent_bridge` to an agent that runs in the sandbox.

For the test with Codex CLI, install inspect-swe, and set WIDESEARCH_TEST_CODEX to the `codex` binary for
Linux, which npm's @openai/codex has under `vendor`.
"""

import json
import os
import shutil
import subprocess

import pytest
from inspect_ai.agent import BridgedToolsSpec, agent, sandbox_agent_bridge
from inspect_ai.model import get_model
from inspect_ai.util import sandbox

from inspect_widesearch import task_tools
from inspect_widesearch.web.guard import ALLOW_PRIVATE
from support.almanac import serve
from support.engine import host_address, running_engine, sandbox_image
from support.models import call, model, say
from support.runs import RIGHT, figures, record_of, run, score_of

pytestmark = [pytest.mark.docker, pytest.mark.timeout(900)]

QUERY = "Ferry routes of the Verrin Isles"


@pytest.fixture
def site():
    running_engine()
    with serve(host=host_address()) as address:
        os.environ[ALLOW_PRIVATE] = host_address()
        yield address


def options(image):
    return {"sandbox": "docker", "image": image, "fetch": True, "search": "searxng"}


def test_short_calls_work_a_page_is_plain_text_and_failures_are_counted(data, site):
    calls = [
        ("web_search", {"query": QUERY}),
        ("fetch", {"url": site}),
        ("fetch", {"url": f"{site}/none"}),
    ]
    replies = []

    @agent
    def client():
        async def execute(state):
            tools = BridgedToolsSpec("web", await task_tools().tools(), require_proposal=False)
            async with sandbox_agent_bridge(state, bridged_tools=[tools]) as bridge:
                for name, arguments in calls:
                    params = {"name": name, "arguments": arguments}
                    request = json.dumps(
                        {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
                    )
                    curl = ["curl", "-sS", "--retry", "8", "--retry-connrefused", "--json", request]
                    result = await sandbox().exec([*curl, bridge.mcp_server_configs[0].url])
                    replies.append(result.stdout or result.stderr)
            state.output = await get_model().generate(state.messages)
            return state

        return execute

    log = run(data, model(lambda *_: RIGHT), options=options(sandbox_image()), solver=client())
    hits, page = (json.loads(reply)["result"]["content"][0]["text"] for reply in replies[:2])
    assert hits.startswith("1. ") and "\n" in page and "\\n" not in page and f"({site}/tea/)" in page
    assert "404" in replies[2]
    assert figures(log)["all/failed_calls/fetch:http_404"] == 0.5


@pytest.fixture
def codex_image(tmp_path):
    if not (binary := os.environ.get("WIDESEARCH_TEST_CODEX")):
        pytest.skip("WIDESEARCH_TEST_CODEX names no Codex binary")
    folder, image = tmp_path / "image", "inspect-widesearch-sandbox:codex"
    folder.mkdir()
    shutil.copy(binary, folder / "codex")
    (folder / "Dockerfile").write_text(f"FROM {sandbox_image()}\nCOPY codex /usr/local/bin/\n")
    subprocess.run(["docker", "build", "--quiet", "--tag", image, folder], check=True)
    return image


@pytest.fixture
def neighbour():
    """Yield the URL of a server in another container."""
    command = ["python", "-m", "http.server", "8000"]
    container = running_engine().containers.run(sandbox_image(), command, detach=True)
    try:
        container.reload()
        address = f"http://{container.attrs['NetworkSettings']['Networks']['bridge']['IPAddress']}:8000/"
        assert not container.exec_run(f"curl --retry 30 --retry-all-errors {address}").exit_code
        yield address
    finally:
        container.remove(force=True)


def test_codex_cli_searches_and_fetches_from_behind_the_firewall(data, site, neighbour, codex_image):
    codex_cli = pytest.importorskip("inspect_swe").codex_cli
    seen = {}

    @agent
    def codex():
        async def execute(state):
            tools = BridgedToolsSpec("web", await task_tools().tools())
            return await codex_cli(bridged_tools=[tools], web_search="disabled", version="sandbox")(state)

        return execute

    def respond(messages, tools):
        seen["results"] = results = [m.text or m.error.message for m in messages if m.role == "tool"]
        steps = [
            call("web_search", query=QUERY),
            call("fetch", url=site),
            call("fetch", url=f"{site}/none"),
            call("exec_command", cmd=f"curl -sS -m 5 {neighbour}", yield_time_ms=30000),
            say(RIGHT),
        ]
        return steps[len(results)]

    log = run(data, model(respond), options=options(codex_image), solver=codex())
    (sample,) = log.samples
    assert not sample.error, sample.error.traceback
    hits, page, missing, curl = seen["results"]
    assert f"\n{site}/ferries/" in hits and "404" in missing and "curl: (7)" in curl
    assert f"({site}/tea/)" in page and "\\n" not in page
    assert record_of(sample).effort.failed_calls == {"fetch": {"http_404": 1}}
    assert score_of(sample).value["success_rate"] == 1
