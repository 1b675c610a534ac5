"""Who caused it decides the score: one table of cases, for our agent and for others."""

import json
from contextlib import suppress

import pytest
from inspect_ai.agent import react
from inspect_ai.model import execute_tools, get_model
from inspect_ai.solver import basic_agent, generate, solver
from inspect_ai.tool import ToolError

from inspect_widesearch import task_tools
from inspect_widesearch.tools.use import ToolUse
from inspect_widesearch.transcript.ending import Blame, Stop, web_worked
from support.model_apis import nines
from support.model_server import (
    BEDROCK,
    CLAUDE,
    COMPATIBLE,
    GEMINI,
    OPENROUTER,
    OVERFLOW,
    Failure,
    Reply,
    calls,
    last_words_of,
    messages_of,
    question_of,
    words_of,
)
from support.runs import HALF, RIGHT
from support.trials import reads

PROVIDER, SERVICE, SETUP, OTHER = Blame.PROVIDER, Blame.SERVICE, Blame.SETUP, Blame.OTHER

WORK, SUBMIT, SEE_ABOVE = reads("Arle"), calls("submit", answer=RIGHT), calls("submit", answer="see above")
HEAD, TAIL = RIGHT.partition("| Brenn")[0], "| Brenn | Kelp Sound | 17 |\n```"
NO_REASONING = Failure(
    400, "thinking is enabled but reasoning_content is missing in assistant tool call message"
)
HICCUP = Failure(400, "Provider returned error")
TOO_LONG = Failure(400, "Prompt exceeds max length")
UNREADABLE = Failure(400, "Failed to call a function.", "tool_use_failed")
MALFORMED = Reply(finish="MALFORMED_FUNCTION_CALL")
BROKEN, REASONING, LONG_PAGE = Reply(HEAD, finish="error"), Reply(finish="length"), reads("second")
SUBMITTED = (1, "submitted")
WRITTEN = '<tool_call>\n{"name": "read", "arguments": {"page": "Arle"}}\n</tool_call>'
QUOTED = f"{RIGHT}\nI know these, so I had no need of `read(page='Arle')`."
NO_CHOICES = {"id": "0", "object": "chat.completion", "created": 0, "model": "glm-4.6", "choices": []}
OLLAMA = Failure(500, "error parsing tool call: raw='{}]', err=invalid character ']' after top-level value")
LLAMA_CPP = Failure(500, "Failed to parse tool call arguments as JSON: [json.exception.parse_error.101]")
CUT_ARGUMENTS = (("read", '{"page": "Ar'),)
BROKEN_CALL = Reply(calls=CUT_ARGUMENTS, finish="error")
BROKEN_SUBMIT = Reply(calls=(("submit", '{"answer": "| Ri'),), finish="error")
OFF_SCHEMA = Reply(calls=(("read", {"page": "outage"}),), finish="schema_enforcement_failed")


def dropped(text=None, calls=(), native="network_error"):
    """OpenRouter reports a normal end, and the upstream provider's own reason beside it."""
    return Reply(text, calls, "tool_calls" if calls else "stop", native=native)


@solver
def catching():
    """A user's own loop, which goes on after a tool's exception and ends quietly on the model's."""

    async def solve(state, generate):
        with suppress(RuntimeError):
            for _ in range(4):
                state.output = await get_model().generate(state.messages, state.tools)
                state.messages.append(state.output.message)
                if state.output.stop_reason == "model_length" or "submit" in str(
                    state.output.message.tool_calls
                ):
                    break
                with suppress(Exception):
                    state.messages += (await execute_tools(state.messages, state.tools)).messages
        return state

    return solve


def raising(error, after):
    @solver
    def fails():
        async def solve(state, generate):
            raise error

        return solve

    return lambda: [*([generate()] if after else []), fails()]


AGENTS = {
    "ours": lambda: {},
    "multi": lambda: {"agent": "multi"},
    "closed_book": lambda: {"agent": "closed_book"},
    "react": lambda: {"solver": react(tools=[task_tools()])},
    "basic_agent": lambda: {"solver": basic_agent()},
    "catching": lambda: {"solver": catching()},
    "generate": lambda: {"solver": generate()},
    "gives_up": lambda: {"solver": raising(type("MaxTurnsExceeded", (Exception,), {})(), after=True)()},
    "trips": lambda: {"solver": raising(ToolError("No such page."), after=True)()},
    "never_starts": lambda: {"solver": raising(KeyError("MY_KEY"), after=False)()},
    "finds_no_file": lambda: {"solver": raising(FileNotFoundError("answer.md"), after=True)()},
    "loses_network": lambda: {"solver": raising(ConnectionError(), after=True)()},
}
LOOPS = "ours react basic_agent catching"
EVERY = f"{LOOPS} generate"


def script(*replies, refuses=lambda request: False, refusal=NO_REASONING):
    """Gives these replies in turn and then the last again, but refuses some requests whenever they come."""

    def begin():
        left = list(replies)

        def respond(request):
            if refuses(request):
                return refusal
            # A probe, whose reply is not used.
            if "[Not shown]" in last_words_of(request):
                return "OK."
            return left.pop(0) if left[1:] else left[0]

        return respond

    return begin


def holds_a_call(request):
    return any(word in words_of(request) for word in ("tool_call", "tool_use", "functionCall", "toolUse"))


def ends_in_a_result(request):
    return messages_of(request)[-1]["role"] == "tool"


def holds_an_empty_result(request):
    return any(message["role"] == "tool" and not message["content"] for message in messages_of(request))


def small(*replies, refusal=TOO_LONG):
    """A model with a small context window."""
    return script(*replies, refuses=lambda request: len(words_of(request)) > 9000, refusal=refusal)


def team(*replies, count=2):
    """A lead that delegates once and submits. Each sub-agent gets these replies."""

    def begin():
        parts = [{"prompt": f"part {n}", "index": n} for n in range(count)]
        lead = script(calls("create_sub_agents", sub_agents=parts), SUBMIT)()
        subs = {part["prompt"]: script(*replies)() for part in parts}
        return lambda request: subs.get(question_of(request), lead)(request)

    return begin


def one_of_four(failure):
    """A team in which three sub-agents do their work, and the last always gets `failure`."""

    def begin():
        others = team("Found it.", count=4)()
        return lambda request: failure if question_of(request) == "part 3" else others(request)

    return begin


def with_parser(*replies):
    """A server that does parse calls, though this model wrote its own wrongly."""
    return script(
        *replies, refuses=lambda r: "look_up" in words_of(r), refusal=calls("look_up", word="river")
    )


def huge(digits):
    return reads(nines(digits))


CASES = [
    # The case, the agents that meet it, the server, and the score with the stop or else who is to blame.
    ("a table is submitted", LOOPS, script(WORK, SUBMIT), SUBMITTED),
    # A provider's fault.
    ("any request with a call is refused", EVERY, script(WORK, RIGHT, refuses=holds_a_call), PROVIDER),
    ("... by Anthropic", "ours", script(WORK, RIGHT, refuses=holds_a_call), PROVIDER, CLAUDE),
    ("... by Gemini", "ours", script(WORK, RIGHT, refuses=holds_a_call), PROVIDER, GEMINI),
    ("... by Bedrock", "ours", script(WORK, RIGHT, refuses=holds_a_call), PROVIDER, BEDROCK),
    ("... as an overflow", EVERY, script(WORK, RIGHT, refuses=holds_a_call, refusal=OVERFLOW), PROVIDER),
    ("... only within a turn", EVERY, script(WORK, RIGHT, refuses=ends_in_a_result), PROVIDER),
    ("... after a draft", "ours react", script(HALF, WORK, RIGHT, refuses=holds_a_call), PROVIDER),
    (
        "an empty result is refused",
        "ours react",
        script(reads(""), RIGHT, refuses=holds_an_empty_result),
        PROVIDER,
    ),
    ("the first request is refused", f"{EVERY} closed_book", script(TOO_LONG), PROVIDER),
    ("... as an overflow", "ours closed_book", script(OVERFLOW), PROVIDER),
    ("the key is refused", EVERY, script(WORK, Failure(401), RIGHT), PROVIDER),
    ("the account is empty", "ours", script(WORK, Failure(402), RIGHT), PROVIDER),
    ("the model is gone", "ours", script(WORK, Failure(404), RIGHT), PROVIDER),
    ("a table keeps breaking off", "ours closed_book", script(BROKEN), PROVIDER),
    ("a table breaks off and ends the agent", "generate", script(BROKEN), PROVIDER),
    ("every reply is an empty error", f"{EVERY} closed_book", script(Reply(finish="error")), PROVIDER),
    ("every reply is empty, with no reason", "ours generate", script(Reply(finish=None)), PROVIDER),
    ("no reply has a choice", "ours closed_book react", script(NO_CHOICES), PROVIDER),
    ("... after the first", "ours generate", script(WORK, NO_CHOICES), PROVIDER),
    ("only the last call fails", "ours", script(*[WORK] * 4, Failure(404)), PROVIDER),
    ("all sub-agents are refused, however little they send", "multi", team(HICCUP), PROVIDER),
    ("all sub-agents meet an error", "multi", team(Failure(404)), PROVIDER),
    ("the only sub-agent meets an error", "multi", team(Failure(404), count=1), PROVIDER),
    ("a later sub-agent meets an error", "multi", one_of_four(Failure(401)), PROVIDER),
    ("... or gets only empty replies", "multi", one_of_four(Reply(finish=None)), PROVIDER),
    ("... or broken calls", "multi", one_of_four(BROKEN_CALL), PROVIDER),
    ("... or a hidden error", "multi", one_of_four(dropped()), PROVIDER, OPENROUTER),
    ("an error hides behind `stop`", f"{EVERY} closed_book", script(dropped()), PROVIDER, OPENROUTER),
    ("... in a table", "ours generate closed_book", script(dropped(HEAD)), PROVIDER, OPENROUTER),
    ("... or behind `tool_calls`", EVERY, script(dropped(calls=CUT_ARGUMENTS)), PROVIDER, OPENROUTER),
    ("every call breaks off", EVERY, script(BROKEN_CALL), PROVIDER),
    ("... though it can be read", "ours react", script(Reply(calls=WORK.calls, finish="error")), PROVIDER),
    ("... in unknown words", "ours", script(Reply(calls=CUT_ARGUMENTS, finish="gone")), PROVIDER),
    ("... on the Responses API", "ours", script(BROKEN_CALL), PROVIDER, "openai/gpt-5.1"),
    ("every submit breaks off", LOOPS, script(BROKEN_SUBMIT), PROVIDER),
    # A provider's fault that passes, and costs the model nothing.
    ("one 400", LOOPS, script(WORK, HICCUP, WORK, SUBMIT), SUBMITTED),
    ("two 400s", "ours react", script(WORK, HICCUP, HICCUP, WORK, SUBMIT), SUBMITTED),
    ("one reply without a choice", "ours", script(WORK, NO_CHOICES, SUBMIT), SUBMITTED),
    ("one 400, at the first request", LOOPS, script(HICCUP, WORK, SUBMIT), SUBMITTED),
    ("one 400, at the only request", "closed_book generate", script(HICCUP, RIGHT), (1, "plain_text")),
    ("one empty error", LOOPS, script(WORK, Reply(finish="error"), SUBMIT), SUBMITTED),
    ("two calls break off", LOOPS, script(WORK, BROKEN_CALL, BROKEN_CALL, WORK, WORK, SUBMIT), SUBMITTED),
    ("one submit breaks off", "ours", script(BROKEN_SUBMIT, RIGHT), (1, "plain_text")),
    ("one error hides behind `stop`", LOOPS, script(dropped(), SUBMIT), SUBMITTED, OPENROUTER),
    *(
        (
            f"... {word}",
            "closed_book",
            script(dropped(HEAD, native=word), TAIL),
            (1, "plain_text"),
            OPENROUTER,
        )
        for word in ("network_error", "timeout", "MAX_TOKENS")
    ),
    (
        "`stop` stands beside an unknown word",
        "closed_book",
        script(dropped(HALF, native="all_good"), RIGHT),
        (0.5, "plain_text"),
        OPENROUTER,
    ),
    (
        "whole calls end in an unknown word",
        "ours",
        script(Reply(calls=SUBMIT.calls, finish="act")),
        SUBMITTED,
    ),
    ("a table breaks off", LOOPS, script(BROKEN, TAIL, SEE_ABOVE), SUBMITTED),
    *(
        (
            f"... with {reason}",
            "closed_book",
            script(Reply(HEAD, finish=reason), TAIL),
            (1, "plain_text"),
            model,
        )
        for model, reason in [
            (COMPATIBLE, "insufficient_system_resource"),
            (COMPATIBLE, "abort"),
            (COMPATIBLE, "MAX_TOKENS"),
            (COMPATIBLE, None),
            (CLAUDE, "overloaded"),
            (GEMINI, "OTHER"),
            ("openai/gpt-5.1", "error"),
        ]
    ),
    (
        "a normal end has another name",
        "closed_book",
        script(Reply(HALF, finish="eos_token"), RIGHT),
        (0.5, "plain_text"),
    ),
    (
        "a finished table has no reason",
        "closed_book",
        script(Reply(HALF, finish=None), RIGHT),
        (0.5, "plain_text"),
    ),
    ("the only reply is all reasoning", "closed_book", script(REASONING, RIGHT), (1, "plain_text")),
    ("the last call is all reasoning", "ours", script(*[WORK] * 4, REASONING, RIGHT), (1, "max_steps")),
    ("three steps are all reasoning", "ours", script(*[REASONING] * 3, RIGHT), (1, "plain_text")),
    # A service's fault, the set-up's, and ours.
    ("a service is used up", EVERY, script(reads("outage"), SUBMIT), SERVICE),
    ("... for a sub-agent", "multi", team(reads("outage")), SERVICE),
    ("calls arrive as text", EVERY, script(WRITTEN), SETUP),
    ("... and then a table from memory", "ours", script(WRITTEN, RIGHT), SETUP),
    ("a tool has a bug", "ours react", script(reads("bug"), SUBMIT), OTHER),
    ("... for a sub-agent", "multi", team(reads("bug")), OTHER),
    ("the agent cannot start", "never_starts", script(RIGHT), OTHER),
    ("the agent's own connection drops", "loses_network", script(RIGHT), OTHER),
    # The model's own doing.
    ("it overflows", EVERY, small(LONG_PAGE, RIGHT, refusal=OVERFLOW), (1, "context_overflow")),
    ("... in unknown words", EVERY, small(LONG_PAGE, RIGHT), (1, "request_rejected")),
    ("... by its own argument", "ours react", small(reads("x" * 20_000), RIGHT), (1, "request_rejected")),
    ("... by its own draft", "ours", small(f"{HALF}\n{'x' * 20_000}"), (0.5, "request_rejected")),
    (
        "... by its only reply",
        "closed_book",
        small(Reply(f"{'x' * 20_000}\n{HALF}", finish="length")),
        (0.5, "plain_text"),
    ),
    ("it declines", "ours closed_book generate", script(Reply(finish="content_filter")), (0, "refused")),
    ("... as a gateway puts it", "ours", script(Reply(finish="sensitive")), (0, "refused")),
    ("... behind `stop`", "ours", script(dropped(native="SAFETY")), (0, "refused"), OPENROUTER),
    *(
        (f"it meets {word}", "ours react closed_book", script(Reply(finish=word)), (0, "refused"), GEMINI)
        for word in ("MODEL_ARMOR", "ESCALATION", "LANGUAGE")
    ),
    ("one call is off its schema, and does not run", LOOPS, script(OFF_SCHEMA, SUBMIT), SUBMITTED, CLAUDE),
    ("... every call", EVERY, script(OFF_SCHEMA), (0, "request_rejected"), CLAUDE),
    ("... a sub-agent's", "multi", team(OFF_SCHEMA), SUBMITTED, CLAUDE),
    (
        "... every submit",
        "ours react",
        script(Reply(calls=SUBMIT.calls, finish=OFF_SCHEMA.finish)),
        (0, "request_rejected"),
        CLAUDE,
    ),
    ("... with no call", "ours", script(Reply(finish=OFF_SCHEMA.finish)), (0, "plain_text"), CLAUDE),
    ("it only ever reasons", "ours closed_book", script(REASONING), (0, "plain_text")),
    ("its submit is malformed, after a table", "ours catching", script(RIGHT, MALFORMED), (1, "plain_text")),
    ("... again and again", "react basic_agent", script(RIGHT, MALFORMED), (1, "turn_limit")),
    ("... on Gemini", "ours", script(RIGHT, Reply(finish="malformed")), (1, "plain_text"), GEMINI),
    ("... on Bedrock", "ours", script(RIGHT, Reply(finish="malformed")), (1, "plain_text"), BEDROCK),
    ("... with no reason given", "ours", script(RIGHT, Reply(finish=None)), (1, "plain_text")),
    ("all its calls are malformed", "ours generate", script(MALFORMED), (0, "plain_text")),
    ("its first calls are unreadable", EVERY, script(*[UNREADABLE] * 3, RIGHT), (1, "request_rejected")),
    ("all its calls are unreadable", EVERY, script(UNREADABLE), (0, "request_rejected")),
    ("... on Ollama", "ours", script(OLLAMA), (0, "request_rejected")),
    ("... on llama.cpp", "react", script(LLAMA_CPP), (0, "request_rejected")),
    ("it repeats itself", "closed_book", script(Reply(HALF, finish="repetition")), (0.5, "plain_text")),
    ("it uses no tool", "ours generate", script(RIGHT), (1, "plain_text")),
    ("... and quotes a call", "ours generate", script(QUOTED), (1, "plain_text")),
    ("an argument has 5,000 digits", LOOPS, script(huge(5000), SUBMIT), SUBMITTED),
    ("... every time", "ours react", script(HALF, huge(5000)), (0.5, "request_rejected")),
    *(
        ("... on its own API", "ours", script(huge(5000), SUBMIT), SUBMITTED, model)
        for model in (CLAUDE, GEMINI)
    ),
    ("an argument has 4,000 digits", "ours", script(huge(4000), SUBMIT), SUBMITTED),
    ("an argument is no date", "ours", script(Reply(calls=(("read", "2024-13-45"),)), SUBMIT), SUBMITTED),
    ("all sub-agents garble their calls", "multi", team(UNREADABLE), SUBMITTED),
    ("all sub-agents overflow at once", "multi", team(OVERFLOW), SUBMITTED),
    ("... later, in unknown words", "multi", team(WORK, TOO_LONG), SUBMITTED),
    ("it writes a call as text, and then makes one", "ours react", script(WRITTEN, WORK, SUBMIT), SUBMITTED),
    (
        "it writes calls as text though they are parsed",
        "ours generate",
        with_parser(WRITTEN),
        (0, "plain_text"),
    ),
    ("it kills its container", "ours react", script(reads("sandbox_killed"), SUBMIT), SUBMITTED),
    ("its one page is refused", "ours", script(reads("http_403"), SUBMIT), SUBMITTED),
    ("the agent ends with its own exception", "gives_up", script(HALF), (0.5, "agent_error")),
    ("... or for want of the model's file", "finds_no_file", script(HALF), (0.5, "agent_error")),
    ("... or with a failed call's", "trips", script(HALF), (0.5, "agent_error")),
]


@pytest.mark.parametrize(
    ("agent", "server", "expected", "model"),
    [
        pytest.param(agent, server, expected, *model or [COMPATIBLE], id=f"{n} {case}: {agent}")
        for n, (case, agents, server, expected, *model) in enumerate(CASES)
        for agent in agents.split()
    ],
)
def test_who_caused_it_decides_the_score(trial, agent, server, expected, model):
    respond = server()
    # Inspect first asks the Responses API whether it may have summaries of the reasoning.
    asked = trial(
        model,
        lambda r: "Hello" if r.get("input") and "Verrin" not in str(r) else respond(r),
        max_steps=4,
        **AGENTS[agent](),
    )
    assert asked.outcome == expected


@pytest.mark.parametrize("agent", ["ours", "catching"])
@pytest.mark.parametrize(
    ("server", "words"),
    [
        (script(WORK, refuses=holds_a_call), "reasoning_content is missing"),
        (script(Reply(finish="insufficient_system_resource")), "insufficient_system_resource"),
        (script(reads("outage"), SUBMIT), "Not enough credits"),
        (script(WRITTEN), "--tool-call-parser"),
    ],
)
def test_a_fault_is_shown_in_the_words_of_its_source_or_with_its_cure(trial, agent, server, words):
    ended = trial(COMPATIBLE, server(), **AGENTS[agent]())
    assert words in ended.ending.cause and words in str(ended.error) and ended.ending.stop is Stop.ERROR


def test_a_passing_refusal_is_followed_by_the_same_request(trial):
    _, refused, again = trial(COMPATIBLE, script(WORK, HICCUP, SUBMIT)()).requests
    assert json.dumps(refused) == json.dumps(again)


@pytest.mark.parametrize(
    ("replies", "expected"),
    [([WORK, NO_REASONING], PROVIDER), ([WRITTEN], SETUP), ([OVERFLOW], SUBMITTED)],
)
def test_the_lead_does_not_vouch_for_the_provider_of_another_model(trial, replies, expected):
    respond = team(*replies)()
    roles = {"sub_agent": "openai-api/loopback/small"}

    def server(request):
        is_first = "part" in question_of(request) and not holds_a_call(request)
        return replies[-1] if request["model"] == "small" and not is_first else respond(request)

    assert trial(COMPATIBLE, server, agent="multi", roles=roles).outcome == expected


@pytest.mark.parametrize(
    ("refusal", "stop"), [(OVERFLOW, "context_overflow"), (TOO_LONG, "request_rejected")]
)
def test_a_prompt_too_long_for_another_models_sub_agent_is_the_leads_doing(trial, refusal, stop):
    lead = script(calls("create_sub_agents", sub_agents=[{"prompt": "x" * 20_000, "index": 0}]), SUBMIT)()
    sub_agent, roles = small("OK.", refusal=refusal)(), {"sub_agent": "openai-api/loopback/small"}
    ended = trial(
        COMPATIBLE, lambda r: (sub_agent if r["model"] == "small" else lead)(r), agent="multi", roles=roles
    )
    assert ended.outcome == SUBMITTED
    assert json.loads(ended.results[0])[0]["response"] == f"[Stopped early: {stop}]\n"


def test_the_last_call_after_the_last_step_is_never_the_bare_question(trial):
    assert trial(COMPATIBLE, script(WORK, RIGHT, refuses=holds_a_call)(), max_steps=1).outcome == PROVIDER


def fetched(calls, **failures):
    return {"fetch": ToolUse(web=True, calls=calls, failures=failures)}


def test_the_web_failed_a_trial_only_if_nothing_came_and_the_agent_was_not_the_only_cause():
    nothing = {"web_search": ToolUse(web=True, calls=2, failures={"rejected_query": 1}, empty=1)}
    assert web_worked(nothing) is web_worked(fetched(2, http_403=1, http_404=1)) is False
    assert web_worked(nothing | fetched(9, http_403=8)) is True
    assert web_worked(fetched(4, http_404=2, blocked=1, sandbox_killed=1)) is None
    assert web_worked({"bash": ToolUse(web=False, calls=1, failures={"timeout": 1})}) is None
    assert web_worked({"web_search": ToolUse(web=True, calls=1, failures={"http_404": 1})}) is False
