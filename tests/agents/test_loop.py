import anyio
import pytest

from support.model_server import PROVIDERS, in_turn, messages_of, question_of
from support.models import call, model, say, script
from support.runs import HALF, RIGHT, RIVERS, record_of, run, score_of

WORK = call("bash", command="echo found")
SOURCES = "See above.\n\n| Source | Address |\n|---|---|\n| Almanac | almanac.example |"
RENAMED = RIGHT.replace("River | Mouth | Km", "River name | Mouth at | Length in km")


def outcome(log):
    (sample,) = log.samples
    assert sample.error is None
    return score_of(sample).value["row_f1"], record_of(sample).stop, record_of(sample).effort.steps


@pytest.mark.parametrize(
    ("outputs", "expected"),
    [
        pytest.param([call("submit", answer=RIGHT)], (1, "submitted", 1), id="submitted"),
        pytest.param([say(RIGHT)], (1, "plain_text", 2), id="plain text, again and again"),
        pytest.param([say(RIGHT), say("That is all.")], (1, "plain_text", 2), id="plain text, then chatter"),
        pytest.param([say(RIGHT), call("submit", answer="see above")], (1, "submitted", 2), id="see above"),
        pytest.param([say(RIGHT), call("submit", answer="")], (1, "submitted", 2), id="empty submission"),
        pytest.param([say(HALF), WORK, call("submit", answer=RIGHT)], (1, "submitted", 3), id="draft first"),
        pytest.param([say(RIGHT), call("submit", answer=HALF)], (0.5, "submitted", 2), id="the later table"),
        pytest.param([say(RIGHT), call("submit", answer=SOURCES)], (1, "submitted", 2), id="sources after"),
        pytest.param([say(HALF), call("submit", answer=RENAMED)], (1, "submitted", 2), id="other headers"),
        pytest.param([say("Thinking | planning.")], (0, "plain_text", 3), id="never a table"),
        pytest.param([say("I can't help.", "content_filter")], (0, "refused", 1), id="refusal"),
    ],
)
def test_single_agent_is_graded_on_its_last_table_however_it_ends(data, outputs, expected):
    assert outcome(run(data, script(*outputs))) == expected


def test_a_table_beside_a_submit_call_is_graded(data):
    reply = call("submit", answer="Done, see the table.")
    reply.message.content = RIGHT
    assert outcome(run(data, script(reply))) == (1, "submitted", 1)


def test_the_default_is_fifty_steps_and_then_one_request_without_tools(data):
    offered = []

    def respond(messages, tools):
        offered.append([tool.name for tool in tools])
        return call("no_such_tool") if tools else RIGHT

    assert outcome(run(data, model(respond))) == (1, "max_steps", 51)
    assert offered == [["bash", "submit"]] * 50 + [[]]


def test_an_earlier_table_is_graded_if_the_last_request_brings_none(data):
    agent = script(say(HALF), WORK, say("Sorry, I ran out of time."))
    assert outcome(run(data, agent, options={"max_steps": 2})) == (0.5, "max_steps", 3)


def test_an_overflow_is_followed_by_a_request_that_fits_and_keeps_some_findings(data):
    def respond(messages, tools):
        if sum(len(message.text) for message in messages) > 4000:
            return say("Too long.", "model_length")
        if tools:
            return call("bash", command="echo Arle; seq 3000")
        assert "Arle" in messages[-2].text
        return RIGHT

    assert outcome(run(data, model(respond))) == (1, "context_overflow", 2)


def test_the_providers_error_is_never_the_answer(data):
    agent = script(WORK, say("a | b | c | d | too long", "model_length"))
    log = run(data, agent, options={"on_overflow": "stop"})
    assert outcome(log) == (0, "context_overflow", 1)
    assert score_of(log.samples[0]).answer == ""


@pytest.mark.parametrize(
    ("limit", "stop"),
    [
        ({"token_limit": 25}, "token_limit"),
        ({"message_limit": 6}, "message_limit"),
        ({"turn_limit": 2}, "turn_limit"),
    ],
)
def test_a_samples_limit_scores_the_table_so_far(data, limit, stop):
    log = run(data, script(say(HALF), WORK), **limit)
    assert outcome(log)[:2] == (0.5, stop)
    assert HALF in [message.text for message in log.samples[0].messages]


def test_a_time_limit_scores_the_table_so_far(data):
    async def respond(messages, tools):
        return RIGHT if len(messages) == 2 else await anyio.sleep_forever()

    log = run(data, model(respond), time_limit=6)
    assert outcome(log)[:2] == (1, "interrupted")
    assert log.samples[0].limit.type == "time"


@pytest.mark.parametrize("agent", ["single", "closed_book"])
def test_a_refusal_scores_even_when_inspect_is_told_to_raise_on_it(data, agent):
    log = run(data, script(say("No.", "content_filter")), options={"agent": agent}, fail_on_refusal=True)
    assert outcome(log)[:2] == (0, "refused")


def test_closed_book_has_no_tools_and_needs_no_sandbox(data):
    def respond(messages, tools):
        assert tools == [] and "no tools" in messages[0].text
        return HALF

    log = run(data, model(respond), options={"agent": "closed_book", "sandbox": "docker"})
    assert outcome(log) == (0.5, "plain_text", 1)
    assert log.eval.sandbox is None


@pytest.mark.parametrize("agent", ["single", "closed_book"])
def test_the_reply_that_crosses_a_token_limit_is_graded(data, agent):
    reply = call("submit", answer=RIGHT) if agent == "single" else say(RIGHT)
    assert outcome(run(data, script(reply), options={"agent": agent}, token_limit=5))[0] == 1


def test_a_refused_last_request_scores(data):
    agent = script(say(HALF), say("No.", "content_filter"))
    assert outcome(run(data, agent, options={"max_steps": 1}, fail_on_refusal=True))[:2] == (0.5, "refused")


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_hosted_agent_gets_the_question_alone_and_no_sandbox(trial, provider):
    sample, (request,) = trial(provider, in_turn(RIGHT), {"agent": "hosted", "sandbox": "docker"})
    assert (len(messages_of(request)), question_of(request)) == (1, RIVERS.question)
    assert not any(map(request.get, ("system", "systemInstruction", "tools", "toolConfig")))
    assert (score_of(sample).value["success_rate"], record_of(sample).stop, sample.sandbox) == (
        1,
        "plain_text",
        None,
    )


def test_a_hosted_agent_can_be_told_of_its_providers_own_search(trial):
    options = {"agent": "hosted", "search": "native"}
    sample, (*_, request) = trial("openai/o3-deep-research", in_turn(RIGHT), options)
    assert [tool["type"] for tool in request["tools"]] == ["web_search"]
    assert (len(request["input"]), score_of(sample).value["success_rate"], sample.sandbox) == (1, 1, None)
