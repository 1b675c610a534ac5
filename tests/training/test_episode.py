import asyncio
import inspect
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openai.types.chat import ChatCompletionMessage

from inspect_widesearch import Episode, InputError, training_tasks, trl_environment
from inspect_widesearch.synthetic import web as synthetic_web
from inspect_widesearch.synthetic import world_named
from support.policies import replay

(STARTER,) = (row["task"] for row in training_tasks(1))
(EASY,) = (row["task"] for row in training_tasks(1, tier="easy"))


def calls_in(messages):
    return [call["function"] for message in messages for call in message.get("tool_calls", ())]


@pytest.mark.parametrize(
    ("tier", "count"),
    [
        ("starter", 9),
        ("easy", 3),
        ("medium", 1),
        ("hard,rows=8,large=0", 2),
        ("easy,rows=60,page_rows=60,joins=3", 1),
    ],
)
@pytest.mark.parametrize("split", ["train", "test"])
def test_a_demonstration_earns_the_whole_reward_with_only_what_it_has_seen(tier, count, split):
    for row in training_tasks(count, tier=tier, split=split):
        episode = Episode(row["task"])
        messages = episode.demonstration()
        schemas = {tool["function"]["name"]: tool["function"]["parameters"] for tool in episode.tools}
        assert messages[:2] == episode.prompt and episode.reward() == 0
        for position, reply in enumerate(messages):
            seen = "\n".join(message["content"] for message in messages[:position])
            for call in calls_in([reply]):
                arguments = json.loads(call["arguments"])
                jsonschema.validate(arguments, schemas[call["name"]])
                words = arguments.get("query", "").replace('"', " ").split()
                assert all(word in seen for word in words)
                assert "url" not in arguments or re.search(rf"[\n(]{re.escape(arguments['url'])}[\n)]", seen)
            if reply["role"] == "assistant":
                results = episode.step(ChatCompletionMessage.model_validate(reply))
                assert results == messages[position + 1 : position + 1 + len(results)] or episode.done
        assert episode.done
        assert episode.reward() == episode.reward(grounded=True) == episode.reward("", discovery=1) == 1


def test_no_demonstration_runs_into_the_budget():
    (row,) = training_tasks(1, seed=54321)
    episode = Episode(row["task"])
    (task,) = world_named(row["task"]).tasks.values()
    vars(task)["max_calls"] = 1
    with pytest.raises(InputError, match="takes 2 of its 1 calls"):
        episode.demonstration()


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=3,
)
NAMES = st.sampled_from(
    ["query", "count", "page", "url", "max_length", "start_index", "raw", "find", "answer"]
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.sampled_from(["web_search", "fetch", "submit"]) | JSON, st.dictionaries(NAMES, JSON, max_size=3) | JSON
)
def test_any_call_is_answered_in_words(name, arguments):
    episode = Episode(EASY)
    episode.call(name, arguments).encode()
    episode.call(name, json.dumps(arguments)[:-1]).encode()
    assert episode.reward() == 0


@pytest.mark.parametrize(
    ("arguments", "text", "cost"),
    [
        ({"query": "register", "count": "5"}, "- '5' is not of type 'integer'", 0),
        ('{"query": "regis', "Error details: Unterminated string", 0),
        ('{"query": ' + "[" * 100_000, "Error parsing the following tool call arguments", 0),
        ('{"query": "register", "page": 1' + "0" * 5000 + "}", "Error parsing the following", 0),
        ({"query": "register", "page": 10**30}, "This query has no more pages", 1),
        ({"query": "register", "count": 1, "page": 2}, "2. ", 1),
        ("register", "1. ", 1),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_call_that_does_not_fit_its_tool_costs_nothing(arguments, text, cost):
    episode = Episode(STARTER)
    before = episode.calls_left
    assert text in episode.call("web_search", arguments)
    assert episode.calls_left == before - cost


def test_the_first_submission_ends_the_episode():
    episode = Episode(STARTER)
    answer = replay(Episode(STARTER))
    episode.call("submit", {"answer": "I give up."})
    episode.call("submit", {"answer": answer})
    assert (episode.done, episode.reward(), episode.reward(answer)) == (True, 0, 1)


@pytest.mark.anyio
async def test_plain_and_async_forms_agree_inside_an_event_loop():
    (row,) = training_tasks(1, tier="medium")
    plain, waiting = Episode(row["task"]), Episode(row["task"])
    calls = [(call["name"], call["arguments"]) for call in calls_in(plain.demonstration())]
    assert await asyncio.gather(*(waiting.acall(*call) for call in calls)) == [
        plain.call(*call) for call in calls
    ]
    assert await waiting.areward(grounded=True) == plain.reward() == 1
    assert await Episode(STARTER).astep({"content": "Hm."}) == Episode(STARTER).step({"content": "Hm."})


def test_threads_cannot_overspend_the_budget():
    episode = Episode(STARTER)
    budget = episode.calls_left
    with ThreadPoolExecutor(8) as pool:
        texts = list(pool.map(lambda _: episode.call("web_search", {"query": "register"}), range(40)))
    assert sum(not text.startswith("Error: ") for text in texts) == budget


def test_a_batch_of_many_worlds_writes_each_web_once(monkeypatch):
    written = []
    write = synthetic_web.LanguageWeb.__init__
    monkeypatch.setattr(
        synthetic_web.LanguageWeb, "__init__", lambda *arguments: written.append(write(*arguments))
    )
    episodes = [Episode(row["task"]) for row in training_tasks(12, seed=12345) * 3]
    for episode in episodes * 2:
        episode.call("web_search", {"query": "register"})
    assert len(written) == 12


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ({"task": STARTER}, r'takes the row\["task"\]'),
        ("synthetic:7", r'takes the row\["task"\]'),
        ("synthetic:0:starter,split=test,count=5", "names many worlds"),
        (STARTER.replace(" v2", " v1"), "from version 1 of the generator"),
    ],
)
def test_a_bad_task_is_refused_with_the_fix(task, message):
    with pytest.raises(InputError, match=message):
        Episode(task)


def test_an_environment_for_trl_has_the_tools_as_its_only_public_methods():
    environment = trl_environment(STARTER, max_completion_length=50)()
    assert [name for name in dir(environment) if name[0] != "_"] == ["fetch", "reset", "submit", "web_search"]
    assert list(inspect.signature(environment.web_search).parameters) == ["query", "count", "page"]
    environment.reset(**training_tasks(1)[0], prompt=[])
    assert environment.web_search(query="register") == Episode(STARTER).call("web_search", "register")
    assert environment.submit(self=1).startswith("Error: ")
    assert len(environment.submit(answer="none").split()) == 50
    with pytest.raises(InputError, match="an environment for each tier"):
        environment.reset(task=EASY)


@pytest.mark.program
def test_an_episode_loads_no_inspect():
    program = """
import sys
from inspect_widesearch import Episode, training_tasks
episode = Episode(training_tasks(1, tier="medium")[0]["task"])
assert episode.reward(episode.demonstration()) == 1
assert "inspect_ai" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
