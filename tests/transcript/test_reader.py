from inspect_ai import eval
from inspect_ai.event import ToolEvent
from inspect_ai.model import ChatMessageAssistant, ChatMessageTool
from inspect_ai.tool import ToolCall
from inspect_ai.util import Store

from inspect_widesearch import synthetic_wide_search
from inspect_widesearch.transcript import read_transcript
from inspect_widesearch.transcript.shown import read_shown
from inspect_widesearch.web import session
from inspect_widesearch.web.results import Excerpt, WebResult
from support.models import call, model, script
from support.runs import RIGHT, run
from support.transcripts import reply, transcript_of


def read(sample):
    return read_transcript(sample.events, sample.messages, Store(sample.store))


def asking(*calls):
    return ChatMessageAssistant(content="", tool_calls=[ToolCall(*each) for each in calls])


def summary(transcript):
    return [(c.tool, dict(c.arguments), c.result and c.result.text) for c in transcript.calls]


def test_each_call_has_its_author_its_result_and_its_error(data):
    def respond(messages, tools):
        if messages[1].text == "Count.":
            return call("bash", command="echo 7") if len(messages) == 2 else call("submit", answer="7")
        steps = [
            call("bash", nonsense=1),
            call("create_sub_agents", sub_agents=[{"prompt": "Count.", "index": 1}]),
            call("submit", answer=RIGHT),
        ]
        return steps[len(messages) // 2 - 1]

    trial = read(run(data, model(respond), options={"agent": "multi"}).samples[0])
    assert [(each.tool, each.kind, each.sub_agent is None) for each in trial.calls] == [
        ("bash", "tool", True),
        ("create_sub_agents", "delegation", True),
        ("bash", "tool", False),
        ("submit", "submit", False),
        ("submit", "submit", True),
    ]
    assert trial.calls[0].result.error.type == "parsing" and trial.calls[2].result.text.strip() == "7"
    assert (len(trial.lead_replies), len(trial.replies), trial.sub_agents) == (3, 5, 1)
    assert trial.reached_scoring and not trial.hidden


def test_a_hit_keeps_its_url_however_the_tool_words_it(monkeypatch):
    hits = []

    def reworded(found, first_rank):
        hits.extend(found)
        text = f"Best match, at <{found[0].url}>\n{found[0].snippet}"
        return WebResult(text, [Excerpt(found[0].url, found[0].title, text.index("\n"), len(text))])

    monkeypatch.setattr(session, "format_hits", reworded)
    agent = script(call("web_search", query="lighthouses"), call("submit", answer=RIGHT))
    (log,) = eval(synthetic_wide_search(tier="starter"), model=agent, limit=1, epochs=1)
    assert read_shown(read(log.samples[0])).pages == [(hits[0].url, f"# {hits[0].title}\n{hits[0].snippet}")]


def test_calls_that_share_an_id_keep_their_own_results():
    first, second = ("0", "look", {"at": "Arle"}), ("0", "look", {"at": "Brenn"})
    events = [
        reply(asking(first, second)),
        ToolEvent(id="0", function="look", arguments={"at": "Brenn"}, result="17"),
        ToolEvent(id="0", function="look", arguments={"at": "Arle"}, result="41"),
        reply(asking(first)),
    ]
    assert summary(transcript_of(events)) == [(*first[1:], "41"), (*second[1:], "17"), (*first[1:], None)]


def test_a_bridged_agents_call_is_read_once_though_every_request_repeats_it():
    def history():
        return asking(("1", "look", {})), ChatMessageTool(content="41", tool_call_id="1")

    events = [reply(history()[0]), reply(asking(("2", "look", {})), *history())]
    assert summary(transcript_of(events, history())) == [("look", {}, "41"), ("look", {}, None)]


def test_a_result_that_compaction_cleared_stays_whole():
    asked = asking(("1", "look", {}))
    cleared = ChatMessageTool(content="(removed)", tool_call_id="1")
    events = [reply(asked), ToolEvent(id="1", function="look", arguments={}, result="41")]
    assert summary(transcript_of(events, [asked, cleared])) == [("look", {}, "41")]
