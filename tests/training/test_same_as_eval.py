"""An episode against a real eval: the model's server must receive what the episode gives, to the letter."""

import json

import pytest
from inspect_ai import eval

from inspect_widesearch import Episode, InputError, synthetic_wide_search, training_tasks
from inspect_widesearch.analysis import read_results
from support.model_server import AGENT, COMPATIBLE, Reply, model_server, question_of, step_of
from support.runs import score_of
from support.synthetic import as_table


def step(*made):
    return Reply(calls=made, finish="tool_calls")


def solving(episode):
    replies = [message["tool_calls"] for message in episode.demonstration() if "tool_calls" in message]
    return [
        step(*((call["function"]["name"], json.loads(call["function"]["arguments"])) for call in calls))
        for calls in replies
    ]


def half_of_the_gold(episode):
    return as_table(episode.problem, episode.problem.gold[::2])


def blundering(episode):
    search, fetch, *_ = (reply.calls[0] for reply in solving(episode))
    return [
        step(("web_search", {"query": "register", "count": "5"}), ("web_search", {"q": "register"})),
        step(("browse", {"url": "x"}), ("web_search", {"query": " "}), ("fetch", {"url": "nowhere"})),
        Reply("Let me think."),
        step(("web_search", {"query": search[1]["query"], "count": 2.0, "page": 2})),
        step(("web_search", {"query": "register", "count": None}), ("fetch", {"url": "https://a.example/"})),
        step(("fetch", {"url": fetch[1]["url"], "find": "a", "max_length": 300}), fetch),
        step(("submit", {"answer": 5})),
        step(("submit", {"answer": half_of_the_gold(episode).replace("\n", "\\n")})),
    ]


def writing_plain_text(episode):
    return [solving(episode)[0], Reply(half_of_the_gold(episode)), Reply("That is all.")]


def overspending(episode):
    searches = [("web_search", {"query": f"list {number}"}) for number in range(episode.calls_left + 2)]
    return [step(*searches), Reply(half_of_the_gold(episode))]


def chatting(episode):
    return [Reply("Hello."), Reply("Nice weather."), Reply("Goodbye.")]


SCRIPTS = [solving, blundering, writing_plain_text, overspending, chatting, solving]


def as_openai_gives_it(reply):
    calls = [
        {"id": "", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for name, arguments in reply.calls
    ]
    return {"role": "assistant", "content": reply.text, "tool_calls": calls}


def told(messages):
    return [(message["role"], message["content"]) for message in messages if message["role"] != "assistant"]


@pytest.mark.parametrize(("tier", "split"), [("starter", "test"), ("easy", "train")])
def test_an_episode_has_the_evals_prompt_tools_texts_ending_and_score(monkeypatch, tier, split):
    episodes = [Episode(row["task"]) for row in training_tasks(len(SCRIPTS), tier=tier, split=split, seed=3)]
    replies = {
        episode.prompt[1]["content"]: script(episode)
        for episode, script in zip(episodes, SCRIPTS, strict=True)
    }
    with model_server(lambda request: replies[question_of(request)][step_of(request)]) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        task = synthetic_wide_search(split=split, tier=tier, count=len(SCRIPTS), seed=3)
        (log,) = eval(task, model=COMPATIBLE)
    scores = {sample.id: score_of(sample).value["item_f1"] for sample in log.samples}

    for episode in episodes:
        question = episode.prompt[1]["content"]
        requests = [request for request in server.requests[AGENT] if question_of(request) == question]
        assert [tool["function"] for tool in requests[0]["tools"]] == [
            tool["function"] | {"strict": True} for tool in episode.tools
        ]
        messages = episode.prompt
        for request, reply in zip(requests, replies[question], strict=True):
            assert not episode.done
            assert told(messages) == told(request["messages"])
            messages += [as_openai_gives_it(reply), *episode.step(as_openai_gives_it(reply))]
        assert episode.done
        assert episode.reward() == episode.reward(messages) == scores[episode.problem.id]
    assert [0 < scores[episode.problem.id] < 1 for episode in episodes] == [0, 1, 1, 1, 0, 0]
    (signature,) = read_results([log.location]).runs["signature"]
    assert f"synthetic:3:{tier},split={split},count=6 v2" in signature and "unverified" not in signature


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": "dev"}, "Choose `train` or `test`"),
        ({"count": 5}, "Add `split`"),
        ({"split": "test", "count": 0}, "count must be a whole number of at least 1"),
        ({"split": "test", "count": 10**6}, "at most 2,000"),
        ({"split": "test", "tier": ["easy", "hard"]}, "has one tier"),
        ({"split": "test", "language": "fr"}, "Choose from: en, zh, ko"),
        ({"split": "test", "difficulty": "easy,tasks=3"}, "has no setting 'tasks'"),
    ],
)
def test_a_split_with_bad_options_is_refused_with_the_fix(options, message):
    with pytest.raises(InputError, match=message):
        synthetic_wide_search(**options)
