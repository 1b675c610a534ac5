from support.models import call, script
from support.runs import RIGHT, run, score_of, tool_results, whole_text

SUBMIT = call("submit", answer=RIGHT)


def test_workspace_tools_run_a_local_command_as_typed_without_the_hosts_keys(data, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "hunter-0123456789")
    log = run(data, script(call("bash", command='env; x=\'a  "b"\'; echo "$x" > f; cat f'), SUBMIT))
    output = tool_results(log.samples[0])[0].text
    assert "PATH=" in output and output.endswith('a  "b"\n')
    assert "hunter-0123456789" not in whole_text(log)


def test_a_command_that_hangs_or_prints_without_end_costs_one_call(data):
    agent = script(call("bash", command="sleep 600"), call("bash", command="yes"), SUBMIT)
    (sample,) = run(data, agent, options={"command_timeout": 2}).samples
    hung, endless = tool_results(sample, "bash")
    assert hung.error.type == "timeout"
    assert endless.error.type in ("timeout", "limit") and len(endless.text) < 20_000
    assert score_of(sample).value["success_rate"] == 1


def test_a_command_that_cannot_be_started_is_the_models_problem(data):
    agent = script(
        call("bash", command="echo " + "x" * 3_000_000), call("bash", command="echo hi\ud83d"), SUBMIT
    )
    (sample,) = run(data, agent).samples
    too_long, mended = tool_results(sample, "bash")
    assert "too long" in too_long.error.message
    assert (mended.error, mended.text.strip()) == (None, "hi")
