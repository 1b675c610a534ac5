import json

import pytest
from inspect_ai.event import SpanBeginEvent
from inspect_ai.model import (
    ChatMessageAssistant,
    ChatMessageTool,
    ChatMessageUser,
    ContentImage,
    ContentText,
    ContentToolUse,
)
from inspect_ai.tool import ToolCallError

from support.transcripts import reply, shown_in, step


def text_of(events, messages=()):
    return "\n".join(text for _, text in shown_in(events, messages).pages)


def test_a_page_has_the_url_that_it_came_from():
    events = [
        *step("fetch", "Contents of https://b.example/:\nArle 41", url="https://a.example/"),
        *step("bash", "Brenn 17", command="curl -s 'https://c.example/x' | head"),
        *step("lookup", "Dun 9", name="rivers"),
    ]
    assert [(url, text.strip()) for url, text in shown_in(events, []).pages] == [
        ("https://b.example/", "Arle 41"),
        ("https://c.example/x", "Brenn 17"),
        ("lookup", "Dun 9"),
    ]


@pytest.mark.parametrize(
    "own",
    [
        step("bash", "Arle 41\n", command="echo Arle 41"),
        step("bash", "| Arle | 41 |\n", command="""python -c 'print("| %s | %d |" % ("Arle", 41))'"""),
        [
            *step("bash", "", command="printf 'Arle\\t41' > notes"),
            *step("bash", "Arle\t41", command="cat notes"),
        ],
        step("search", json.dumps({"query": "Arle 41 km", "results": []}), query="Arle 41 km"),
        step("submit", "| Arle | 41 |", answer="| Arle | 41 |"),
        step("submit", "| Arle | 41 |\\n| Dun | 9 |", answer=["unread"]),
        step("search", "Showing results for Arle 41 km:", query="Arle 41 km"),
        step("fetch", "# Arle 41 km at Finder", url="https://finder.example/?q=Arle+41+km"),
        step("fetch", "", ToolCallError("unknown", "No Arle 41 here"), url="https://a.example/Arle_41"),
    ],
)
def test_what_the_agent_wrote_itself_was_not_shown(own):
    text = text_of([*own, *step("bash", "Brenn 17", command="grep Brenn page")])
    assert "41" not in text and "Brenn 17" in text


@pytest.mark.parametrize(("tool", "span"), [("create_sub_agents", None), ("researcher", "its agent")])
def test_a_sub_agents_pages_count_and_its_report_does_not(tool, span):
    asked, report = step(tool, json.dumps([{"index": 1, "response": "| Arle | 41 |"}]), prompt="Go")
    report.agent_span_id = span
    inner = [
        *step("fetch", "Brenn 17", url="https://a.example"),
        reply(ChatMessageAssistant(content="| Arle | 41 |")),
    ]
    report.completed = reply(ChatMessageAssistant(content="")).timestamp
    text = text_of([asked, report, *inner])
    assert "41" not in text and "Brenn 17" in text


def test_a_result_that_only_a_request_holds_counts_once():
    result = ChatMessageTool(content="Arle 41", tool_call_id="1", function="lookup")
    assert text_of([reply(ChatMessageAssistant(content="Next."), result)] * 2) == "Arle 41"


SEARCH = ContentToolUse(tool_type="web_search", id="1", name="search", arguments="rivers", result="Arle")


@pytest.mark.parametrize(
    ("events", "complete"),
    [
        ([], True),
        ([SpanBeginEvent(id="1", name="inspect_widesearch/hosted", type="solver")], False),
        ([reply(ChatMessageAssistant(content=[SEARCH, ContentText(text="Done.")]))], False),
        (step("screenshot", [ContentImage(image="data:image/png;base64,AA==")]), False),
    ],
)
def test_text_that_is_hidden_from_us_makes_the_record_incomplete(events, complete):
    assert shown_in([*events, reply(ChatMessageAssistant(content="Table."))], []).complete == complete


def test_an_imported_answer_is_traced_only_if_it_has_results():
    question, answer = ChatMessageUser(content="Rivers?"), ChatMessageAssistant(content="Table.")
    assert shown_in([], [question, answer]) is None
    result = ChatMessageUser(content="<tool_response>Arle 41</tool_response>")
    assert text_of([], [question, ChatMessageAssistant(content="I search."), result, answer]) == result.text
