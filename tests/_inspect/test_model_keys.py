"""A provider's error may quote the key that it refused."""

import pytest

from support.model_server import AGENT, BEDROCK, CLAUDE, GEMINI, GRADER, Failure, calls, model_server
from support.runs import REWORDED, record_of, rivers, run, whole_text

KEY = "sk-loopback/0123456789abcdef"
VARIABLES = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY", "AWS_SECRET_ACCESS_KEY")


def run_against(server, model, tmp_path, monkeypatch):
    for name, value in (server.env | dict.fromkeys(VARIABLES, KEY)).items():
        monkeypatch.setenv(name, value)
    roles = {"grader": f"openai/{GRADER}"}
    return run(rivers(tmp_path / "data"), model, model_roles=roles, max_retries=0, display="plain")


@pytest.mark.parametrize(
    ("model", "status"),
    [(f"openai/{AGENT}", 401), ("openai/gpt-5", 400), (CLAUDE, 401), (GEMINI, 400), (BEDROCK, 401)],
)
def test_a_key_that_the_agents_provider_echoes_reaches_neither_log_nor_terminal(
    model, status, tmp_path, monkeypatch, capfd
):
    with model_server(lambda _: Failure(status, f"Incorrect API key provided: {KEY}.")) as server:
        log = run_against(server, model, tmp_path, monkeypatch)
    assert "Incorrect API key provided: [hidden]" in whole_text(log)
    assert "0123456789abcdef" not in whole_text(log) + "".join(capfd.readouterr())


def test_nor_does_one_that_the_judges_provider_echoes(tmp_path, monkeypatch, capfd):
    refusal = Failure(401, f"Incorrect API key provided: {KEY}.")
    with model_server(lambda _: calls("submit", answer=REWORDED), lambda _: refusal) as server:
        log = run_against(server, f"openai/{AGENT}", tmp_path, monkeypatch)
    assert "provided: [hidden]" in record_of(log.samples[0]).cause
    assert "0123456789abcdef" not in whole_text(log) + "".join(capfd.readouterr())
