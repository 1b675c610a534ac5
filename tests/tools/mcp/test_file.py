import json
import sys

import pytest

from inspect_widesearch import InputError
from inspect_widesearch._util import credentials
from inspect_widesearch.tools.mcp.file import read_mcp_file
from inspect_widesearch.tools.output import MAX_CHARACTERS
from support import tool_server
from support.commands import free_port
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


@pytest.mark.program
def test_servers_get_their_keys_and_the_log_does_not_and_a_call_that_kills_one_costs_one_call(
    data, write, monkeypatch
):
    monkeypatch.setenv("SEARCH_COUNTRY", "United States")
    steps = [call("search", query="tea"), call("far_search", query="tea"), call("refuse"), call("flood")]
    steps += [call("crash"), call("search", query="tea"), call("bash", command="env"), SUBMIT]
    with tool_server.serve_http(tool_server.server) as address:
        file = write(
            near=STDIO | {"env": {"ALMANAC_KEY": "${MY_KEY}", "SITE": "${SEARCH_COUNTRY}${UNSET_HERE:-!}"}},
            far={
                "type": "http",
                "url": address + "?k=${MY_KEY}",
                "headers": {"Authorization": "Bearer ${MY_KEY}"},
            },
            basic={"url": address.replace("//", "//me:pass%20word@")},
            off={"command": "not-installed", "disabled": True},
        )
        log = run(data, script(call("basic_refuse"), *steps), options={"mcp": file})
    basic, near, far, refused, flood, crashed, after, _, _ = tool_results(log.samples[0])
    assert near.text == after.text == f"tea is at United States! (key of {len(KEY)} characters: [hidden])"
    assert far.text.endswith(f"(key of {len(KEY) + 7} characters: Bearer [hidden])")
    assert "No such shelf for [hidden]" in refused.error.message
    assert "No such shelf for Basic [hidden]" in basic.error.message
    assert len(flood.text) < MAX_CHARACTERS + 100
    assert "stopped twice" in crashed.error.message
    assert score_of(log.samples[0]).value["success_rate"] == 1
    assert not [text for text in (KEY, "pass%20word", "bWU6cGFzcyB3b3Jk") if text in whole_text(log)]


@pytest.mark.parametrize(
    ("variable", "value", "entry", "hidden"),
    [
        ("SEARCH_COUNTRY", "United States", {"env": {"COUNTRY": "${%s}"}}, False),
        ("KEYWORDS", "lighthouses", {"env": {"KEYWORDS": "${%s}"}}, False),
        ("AUTHOR", "Shakespeare", {"args": ["--author", "${%s}"]}, False),
        ("MODEL", "gpt-4o-mini-2024-07-18", {"env": {"MODEL": "${%s}"}}, False),
        ("SITE", "https://en.wikipedia.org", {"args": ["${%s}"]}, False),
        ("ZONE", "America/Los_Angeles", {"env": {"TZ": "${%s}"}}, False),
        ("SEARCH_KEY", "plainword", {"args": ["${%s}"]}, True),
        ("TAVILY", "tvly-dev-a1B2c3D4e5F6g7H8", {"args": ["${%s}"]}, True),
        ("EXA", "0b1c2d3e-aaaa-bbbb-cccc-1234567890ab", {"env": {"EXA": "${%s}"}}, True),
        ("MINE", "plainword", {"env": {"DB_PASSWORD": "${%s}"}}, True),
        ("MINE", "plainword", {"args": ["--api-key", "${%s}"]}, True),
        ("MINE", "plainword", {"args": ["--api-key=${%s}"]}, True),
        ("MINE", "plainword", {"args": ["--header", "Authorization: Bearer ${%s}"]}, True),
        ("MINE", "plainword", {"args": ["https://mcp.example/?tavilyApiKey=${%s}"]}, True),
        ("MINE", "plainword", {"env": {"HTTPS_PROXY": "http://me:${%s}@proxy.example"}}, True),
    ],
)
def test_a_key_is_hidden_and_a_setting_is_not(write, monkeypatch, variable, value, entry, hidden):
    monkeypatch.setenv(variable, value)
    credentials._secrets.discard(value)
    read_mcp_file(write(mine=STDIO | json.loads(json.dumps(entry) % variable)))
    assert credentials.hide_secrets(value) == ("[hidden]" if hidden else value)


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
