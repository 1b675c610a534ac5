"""A provider's error may quote the key or the password that it refused."""

import traceback
from base64 import b64encode

import pytest
from inspect_ai.model import GenerateConfig, get_model

from inspect_widesearch._inspect.model_keys import hide_key_in_errors
from support.model_server import (
    AGENT,
    BEDROCK,
    CLAUDE,
    GEMINI,
    GRADER,
    Failure,
    calls,
    model_server,
    question_of,
)
from support.runs import REWORDED, record_of, rivers, run, whole_text

KEY = "sk-loopback/0123456789abcdef"
VARIABLES = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY", "AWS_SECRET_ACCESS_KEY")
GATEWAY, PROXY = (b64encode(pair).decode() for pair in (b"me:p@ss", b"you:proxy-password"))
ECHO = f"Refused {KEY}, Basic {GATEWAY} and Basic {PROXY}."
HIDDEN = "Refused [hidden], Basic [hidden] and Basic [hidden]."


def use(server, monkeypatch):
    env = server.env | dict.fromkeys(VARIABLES, KEY)
    env["OPENAI_BASE_URL"] = env["OPENAI_BASE_URL"].replace("//", "//me:p%40ss@")
    # It is never used: the server's address is plain HTTP.
    env["HTTPS_PROXY"] = "http://you:proxy-password@127.0.0.1:9"
    for name, value in env.items():
        monkeypatch.setenv(name, value)


async def error_of(model):
    try:
        output = await model.generate("Hello", config=GenerateConfig(max_retries=0))
    except Exception as error:
        return "".join(traceback.format_exception(error)) + repr(error)
    return output.model_dump_json()


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("name", "status"), [("openai/gpt-5", 400), (CLAUDE, 401), (GEMINI, 400), (BEDROCK, 401)]
)
async def test_inspect_passes_an_echoed_key_on_and_we_hide_it(name, status, monkeypatch):
    with model_server(lambda _: Failure(status, ECHO)) as server:
        use(server, monkeypatch)
        async with get_model(name, memoize=False) as model:
            # If this fails, Inspect hides keys itself, and the patch can go.
            assert KEY in await error_of(model)
            hide_key_in_errors(model)
            error = await error_of(model)
    assert HIDDEN in error and "0123456789abcdef" not in error


def test_what_the_agents_or_the_judges_provider_echoes_reaches_neither_log_nor_terminal(
    tmp_path, monkeypatch, capfd
):
    def agent(request):
        return (
            Failure(401, ECHO) if question_of(request).startswith("0") else calls("submit", answer=REWORDED)
        )

    with model_server(agent, lambda _: Failure(401, ECHO)) as server:
        use(server, monkeypatch)
        roles = {"grader": f"openai/{GRADER}"}
        log = run(rivers(tmp_path, 2), f"openai/{AGENT}", model_roles=roles, max_retries=0, display="plain")
    assert HIDDEN in log.samples[0].error.message and HIDDEN in record_of(log.samples[1]).cause
    shown = whole_text(log) + "".join(capfd.readouterr())
    assert not [secret for secret in ("0123456789abcdef", GATEWAY, PROXY, "p%40ss") if secret in shown]
