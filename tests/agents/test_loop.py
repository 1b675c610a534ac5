import pytest
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model
from inspect_ai.scorer import match
from inspect_ai.solver import use_tools
from inspect_ai.tool import ToolDef
from inspect_ai.util import message_limit, token_limit, turn_limit

from inspect_widesearch import multi_agent, single_agent
from support.model_server import PROVIDERS, in_turn, messages_of, question_of
from support.models import call, model, say, script
from support.runs import HALF, RIGHT, RIVERS

WORK = call("read", page="found")
SOURCES = "See above.\n\n| Source | Address |\n|---|---|\n| Almanac | almanac.example |"
RENAMED = RIGHT.replace("River | Mouth | Km", "River name | Mouth at | Length in km")


def submit(answer):
    return call("submit", answer=answer)


def outcome(ended):
    return *ended.outcome, ended.effort.steps


@pytest.mark.parametrize(
    ("outputs", "expected"),
    [
        pytest.param([submit(RIGHT)], (1, "submitted", 1), id="submitted"),
        pytest.param([say(RIGHT)], (1, "plain_text", 2), id="plain text, again and again"),
        pytest.param([say(RIGHT), say("That is all.")], (1, "plain_text", 2), id="plain text, then chatter"),
        pytest.param([say(RIGHT), submit("see above")], (1, "submitted", 2), id="see above"),
        pytest.param([say(RIGHT), submit("")], (1, "submitted", 2), id="empty submission"),
        pytest.param([say(HALF), WORK, submit(RIGHT)], (1, "submitted", 3), id="draft first"),
        pytest.param([say(RIGHT), submit(HALF)], (0.5, "submitted", 2), id="the later table"),
        pytest.param([say(RIGHT), submit(SOURCES)], (1, "submitted", 2), id="sources after"),
        pytest.param([say("Thinking | planning.")], (0, "plain_text", 3), id="never a table"),
        pytest.param([say("I can't help.", "content_filter")], (0, "refused", 1), id="refusal"),
    ],
)
def test_single_agent_is_graded_on_its_last_table_however_it_ends(trial, outputs, expected):
    assert outcome(trial(script(*outputs))) == expected


def test_a_later_table_with_other_headers_is_the_answer(trial):
    assert trial(script(say(HALF), submit(RENAMED))).answer == RENAMED


def test_a_table_beside_a_submit_call_is_graded(trial):
    reply = submit("Done, see the table.")
    reply.message.content = RIGHT
    assert outcome(trial(script(reply))) == (1, "submitted", 1)


def test_the_default_is_fifty_steps_and_then_one_request_without_tools(trial):
    offered = []

    def respond(messages, tools):
        offered.append([tool.name for tool in tools])
        return call("no_such_tool") if tools else RIGHT

    assert outcome(trial(model(respond))) == (1, "max_steps", 51)
    assert offered == [["read", "submit"]] * 50 + [[]]


def test_an_earlier_table_is_graded_if_the_last_request_brings_none(trial):
    agent = script(say(HALF), WORK, say("Sorry, I ran out of time."))
    assert outcome(trial(agent, max_steps=2)) == (0.5, "max_steps", 3)


def test_an_overflow_is_followed_by_a_request_that_fits_and_keeps_some_findings(trial):
    def respond(messages, tools):
        if sum(len(message.text) for message in messages) > 2000:
            return say("Too long.", "model_length")
        if tools:
            return call("read", page="first")
        assert "Arle" in messages[-2].text
        return RIGHT

    assert outcome(trial(model(respond))) == (1, "context_overflow", 2)


def test_the_providers_error_is_never_the_answer(trial):
    ended = trial(script(WORK, say("a | b | c | d | too long", "model_length")), on_overflow="stop")
    assert (outcome(ended), ended.answer) == ((0, "context_overflow", 1), "")


@pytest.mark.parametrize(("limit", "size"), [(token_limit, 25), (message_limit, 6), (turn_limit, 2)])
def test_a_samples_limit_scores_the_table_so_far(trial, limit, size):
    ended = trial(script(say(HALF), WORK), limit=limit(size))
    assert ended.outcome == (0.5, limit.__name__)
    assert HALF in [message.text for message in ended.state.messages]


@pytest.mark.parametrize("agent", ["single", "closed_book"])
def test_a_refusal_scores_even_when_inspect_is_told_to_raise_on_it(trial, agent):
    ended = trial(script(say("No.", "content_filter")), agent=agent, settings={"fail_on_refusal": True})
    assert ended.outcome == (0, "refused")


@pytest.mark.parametrize("agent", ["single", "closed_book"])
def test_the_reply_that_crosses_a_token_limit_is_graded(trial, agent):
    reply = submit(RIGHT) if agent == "single" else say(RIGHT)
    assert trial(script(reply), agent=agent, limit=token_limit(5)).outcome == (1, "token_limit")


def test_a_refused_last_request_scores(trial):
    agent = script(say(HALF), say("No.", "content_filter"))
    assert trial(agent, max_steps=1, settings={"fail_on_refusal": True}).outcome == (0.5, "refused")


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_hosted_agent_is_asked_once_and_offered_no_tool(trial, provider):
    ended = trial(provider, in_turn(RIGHT), agent="hosted")
    (request,) = ended.requests
    assert (question_of(request), messages_of(request)[-1]["role"]) == (RIVERS.question, "user")
    assert ended.outcome == (1, "plain_text") and not any(map(request.get, ("tools", "toolConfig")))


def test_a_call_that_fits_no_schema_counts_as_failed_unless_there_is_no_such_tool(trial):
    effort = trial(script(call("read"), call("no_such_tool"), WORK, submit(RIGHT))).effort
    assert (effort.tool_calls["read"], effort.failed_calls) == (2, {"read": {"bad_arguments": 1}})


def test_a_tools_own_request_to_the_model_is_no_step_of_the_agents(trial):
    async def sift():
        return (await get_model().generate("Sift this.")).completion

    def respond(messages, tools):
        return "Sifted." if messages[-1].text == "Sift this." else call("sift") if tools else RIGHT

    steps = [use_tools(ToolDef(sift, "sift", "Sifts.").as_tool()), single_agent(max_steps=1)]
    ended = trial(model(respond), solver=steps)
    assert (ended.results, outcome(ended)) == (["Sifted."], (1, "max_steps", 2))


def test_our_agent_leaves_the_states_tools_as_it_found_them(trial):
    ended = trial(script(submit(RIGHT)), solver=[multi_agent(prompts="builtin"), single_agent()])
    offered = [[tool.name for tool in event.tools] for event in ended.events if event.event == "model"]
    assert offered == [["read", "create_sub_agents", "submit"], ["read", "submit"]]


def test_in_another_task_the_answer_is_what_the_agent_gave_last_and_not_a_table_from_its_notes():
    replies = {
        "submitted": [say(HALF), submit("Paris")],
        "pointed to": [say("Paris"), submit("See above.")],
        "after the last step": [say(HALF), call("no_such_tool"), say("Paris")],
    }
    agent = model(lambda messages, _: replies[messages[0].text][sum(m.role == "assistant" for m in messages)])
    samples = [Sample(question, target="Paris") for question in replies]
    (log,) = eval(Task(samples, solver=single_agent(max_steps=2), scorer=match()), agent)
    assert [sample.output.completion for sample in log.samples] == ["Paris"] * 3
