import pytest
from inspect_ai.model import ModelInfo, get_model, set_model_info

from inspect_widesearch import InputError
from inspect_widesearch.tools import native_search_tool, require_native_search
from support.model_server import AGENT, CLAUDE, model_server
from support.models import grader, script
from support.runs import RIGHT, run, score_of

pytestmark = pytest.mark.anyio


@pytest.fixture
def server(monkeypatch):
    with model_server(lambda request: "Done.") as server:
        for variable, value in server.env.items():
            monkeypatch.setenv(variable, value)
        yield server


def passes(model, **options):
    try:
        require_native_search(model, **options)
    except InputError:
        return False
    return True


async def sent(server, name, tool):
    """The search tool as the model's server receives it."""
    await get_model(name).generate("Search.", [tool])
    (requests,) = [each for each in server.requests.values() if each]
    return requests[-1]["tools"][-1]


def test_a_run_is_refused_if_a_model_that_would_search_cannot(data, server):
    roles = {"grader": grader(), "sub_agent": script()}
    log = run(data, CLAUDE, options={"search": "native", "agent": "multi"}, model_roles=roles)
    assert "mockllm/scripted has no search of its own" in log.error.message and not log.samples


def test_perplexity_answers_as_a_hosted_agent_and_is_told_the_country(data, server, monkeypatch):
    monkeypatch.setenv("PERPLEXITY_BASE_URL", server.env["OPENAI_BASE_URL"])
    monkeypatch.setenv("PERPLEXITY_API_KEY", "loopback-key")
    server.agent = lambda request: RIGHT
    log = run(data, "perplexity/sonar", options={"search": "native", "agent": "hosted", "fetch": True})
    (request,) = server.requests[AGENT]
    assert request["tools"] == [{"type": "web_search", "user_location": {"country": "US"}}]
    assert score_of(log.samples[0]).value["success_rate"] == 1


@pytest.mark.parametrize(
    "name",
    [
        *(
            f"openai/{name}"
            for name in ("gpt-4-turbo", "gpt-3.5-turbo", "o1", "gpt-4.1", "gpt-4o", "gpt-5.2")
        ),
        *(f"anthropic/claude-{name}" for name in ("3-5-haiku-latest", "3-7-sonnet-latest", "sonnet-4-5")),
    ],
)
async def test_the_check_passes_just_the_models_for_which_inspect_asks_for_a_search(server, name):
    tool = await sent(server, name, native_search_tool())
    assert passes(name) == tool.get("type", "").startswith("web_search")


@pytest.mark.parametrize(
    ("model", "alone", "beside_tools"),
    [
        ("perplexity/sonar", True, False),
        ("anthropic/bedrock/us.anthropic.claude-sonnet-4-5-20250929-v1:0", False, False),
        ("anthropic/vertex/claude-sonnet-4-5@20250929", True, True),
        ("openai/azure/gpt-35-turbo", False, False),
        ("openai/azure/gpt-5", True, True),
        ("google/gemini-1.5-flash", False, False),
        ("google/gemma-3-27b-it", False, False),
        ("google/vertex/gemini-2.0-flash", True, False),
        ("google/gemini-3-pro-preview", True, True),
        ("google/gemini-10", True, True),
        ("grok/grok-3-mini", False, False),
        ("grok/grok-4", True, True),
        ("openrouter/google/gemini-2.5-pro", True, True),
        ("together/any", False, False),
    ],
)
def test_some_models_search_only_without_other_tools(model, alone, beside_tools):
    assert (passes(model, beside_tools=False), passes(model)) == (alone, beside_tools)


def test_a_deployment_is_judged_by_its_registered_family():
    set_model_info("openai/azure/our-deployment", ModelInfo(family="gpt-5"))
    assert passes("openai/azure/our-deployment") and not passes("openai/azure/other-deployment")


async def test_openai_is_told_the_country(server):
    tool = await sent(server, "openai/gpt-5.2", native_search_tool("ko"))
    assert tool["user_location"] == {"type": "approximate", "country": "KR"}


async def test_anthropic_is_told_the_country_and_the_copies_of_the_gold(server):
    tool = await sent(server, CLAUDE, native_search_tool("zh"))
    assert tool["user_location"] == {"type": "approximate", "country": "CN"}
    assert "huggingface.co/datasets/ByteDance-Seed/WideSearch" in tool["blocked_domains"]
    plain = await sent(server, CLAUDE, native_search_tool("none", block_leaks=False))
    assert not {"user_location", "blocked_domains"} & set(plain)
