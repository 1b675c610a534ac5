from support.models import call, script
from support.runs import RIGHT, record_of, run, score_of, tool_results, whole_text


def test_a_local_command_runs_as_typed_without_the_hosts_keys_and_a_bad_one_costs_one_call(data, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "hunter-0123456789")
    monkeypatch.setenv("HTTPS_PROXY", "http://me:proxy-0123456789@127.0.0.1:9")
    commands = [
        'env; x=\'a  "b"\'; echo "$x" > f; cat f',
        "echo " + "x " * 70_000,
        "echo hi\ud83d",
    ]
    agent = script(*(call("bash", command=command) for command in commands), call("submit", answer=RIGHT))
    log = run(data, agent)
    (sample,) = log.samples
    typed, too_long, half_an_emoji = tool_results(sample, "bash")
    assert "HTTPS_PROXY=http://" in typed.text and typed.text.endswith('a  "b"\n')
    assert "hunter-0123456789" not in whole_text(log) and "proxy-0123456789" not in typed.text
    assert "too long" in too_long.error.message
    assert record_of(sample).effort.failed_calls["bash"]["bad_arguments"] == 1
    assert (half_an_emoji.error, half_an_emoji.text.strip()) == (None, "hi")
    assert score_of(sample).value["success_rate"] == 1


def test_a_command_that_hangs_or_prints_without_end_costs_one_call(data):
    both = call("bash", command="sleep 600")
    both.message.tool_calls += call("bash", command="yes").message.tool_calls
    agent = script(both, call("submit", answer=RIGHT))
    (sample,) = run(data, agent, options={"command_timeout": 1}).samples
    hung, endless = tool_results(sample, "bash")
    assert hung.error.type == "timeout"
    assert endless.error.type in ("timeout", "limit") and len(endless.text) < 20_000
    assert score_of(sample).value["success_rate"] == 1
