import json
import os
import socket
import subprocess
import sys

import pytest

from inspect_widesearch import InputError
from inspect_widesearch.tools.mcp import connection
from inspect_widesearch.tools.mcp.file import read_mcp_file
from inspect_widesearch.tools.output import MAX_CHARACTERS
from support import tool_server
from support.commands import wait_until
from support.models import call, script
from support.runs import RIGHT, run, score_of, tool_results, whole_text

KEY = "almanac-key-0123456789"
SUBMIT = call("submit", answer=RIGHT)
STDIO = {"command": sys.executable, "args": [tool_server.__file__]}


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)

    def write(**servers):
        (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": servers}), "utf-8-sig")
        return str(tmp_path / "mcp.json")

    return write


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def http_server(site):
    port = free_port()

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(
        [sys.executable, tool_server.__file__, str(port)], env=os.environ | {"SITE": site}
    ) as process:
        wait_until(listening, "the server listens")
        yield f"http://127.0.0.1:{port}/mcp"
        process.kill()


def test_stdio_and_http_servers_get_their_keys_and_the_log_and_the_shell_do_not(
    data, write, site, http_server
):
    file = write(
        near=STDIO | {"env": {"ALMANAC_KEY": "${MY_KEY}", "SITE": site}},
        far={
            "type": "http",
            "url": http_server + "?k=${MY_KEY}",
            "headers": {"Authorization": "Bearer ${MY_KEY}"},
        },
        off={"command": "not-installed", "disabled": True},
    )
    steps = [call("search", query="tea"), call("far_search", query="tea"), call("refuse"), call("flood")]
    log = run(data, script(*steps, call("bash", command="env"), SUBMIT), options={"mcp": file})
    near, far, refused, flood, _, _ = tool_results(log.samples[0])
    assert near.text == f"tea is at {site} (key of {len(KEY)} characters: [hidden])"
    assert far.text == f"tea is at {site} (key of {len(KEY) + 7} characters: Bearer [hidden])"
    assert "Quota used up for [hidden]" in refused.error.message
    assert len(flood.text) < MAX_CHARACTERS + 100
    assert KEY not in whole_text(log)


def test_http_errors_are_waited_out_and_then_leave_the_trial_unscored(data, write, http_server, monkeypatch):
    monkeypatch.setattr(connection, "PAUSES", (0, 0))
    reasons = []
    for failures in (2, 99):
        file = write(far={"url": http_server, "headers": {"x-fail": failures, "Authorization": "none"}})
        (sample,) = run(data, script(call("search", query="tea"), SUBMIT), options={"mcp": file}).samples
        assert not any(result.error for result in tool_results(sample))
        reasons.append(score_of(sample).reason)
    assert reasons == [None, "trial_failed"]


def test_a_call_that_kills_its_server_costs_one_call(data, write):
    file = write(near=STDIO | {"env": {"ALMANAC_KEY": "${UNSET_HERE:-none}"}})
    (sample,) = run(
        data, script(call("crash"), call("search", query="tea"), SUBMIT), options={"mcp": file}
    ).samples
    crashed, after, _ = tool_results(sample)
    assert "stopped twice" in crashed.error.message
    assert after.text.endswith("none)")
    assert score_of(sample).value["success_rate"] == 1


def test_a_server_that_does_not_start_fails_the_trial_before_the_model_is_called(data, write):
    log = run(
        data,
        script(SUBMIT),
        options={"mcp": write(far={"url": f"http://127.0.0.1:{free_port()}/${{MY_KEY}}"})},
    )
    assert "The far MCP server could not be started" in log.samples[0].error.message
    assert not log.stats.model_usage
    assert KEY not in whole_text(log)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (STDIO | {"env": {"A": "${NOT_SET_1}", "B": "${NOT_SET_2}"}}, "needs NOT_SET_1, NOT_SET_2"),
        ({"command": "not-installed"}, "'not-installed', which is not installed"),
        ({"args": []}, 'either a "command" or a "url"'),
        (STDIO | {"args": "${MY_KEY}"}, "bad args"),
        ("npx server", "bad entry"),
    ],
)
def test_a_bad_entry_is_named_without_its_key(write, entry, message):
    with pytest.raises(InputError, match=message) as raised:
        read_mcp_file(write(mine=entry))
    assert "'mine'" in str(raised.value) and KEY not in str(raised.value)


@pytest.mark.parametrize(("text", "message"), [("{ // mine", "without comments"), ("[]", "names no servers")])
def test_a_file_of_another_shape_is_refused(tmp_path, text, message):
    (tmp_path / "mcp.json").write_text(text)
    with pytest.raises(InputError, match=message):
        read_mcp_file(str(tmp_path / "mcp.json"))
