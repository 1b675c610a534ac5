"""Answers that carry their harness's `messages` are traced."""

import json
from itertools import takewhile

import pytest
from inspect_ai.log import read_eval_log
from inspect_ai.model import ChatMessageAssistant, ChatMessageTool
from inspect_ai.tool import ToolCall

from inspect_widesearch.transcript.imported import as_messages
from inspect_widesearch.transcript.pairing import pair_results_with_calls
from support.reports import TOWERS, table, widesearch, write_answers, write_data
from support.runs import figures, record_of, score_of
from support.transcripts import shown_in

ADDRESS = "https://towers.example/list"
PAGE = "| Name | Height | Keeper |\n|---|---|---|\n| Aske | 31 | Ida Marr |\n| Calf | 48 | Ann Bell |"
ARGUMENTS = {"url": ADDRESS}
QUESTION = {"role": "user", "content": "List the towers."}

SHAPES = {
    "OpenAI's chat": [
        {"role": "system", "content": "Be brief."},
        QUESTION,
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [
                {
                    "id": "1",
                    "type": "function",
                    "function": {"name": "open", "arguments": json.dumps(ARGUMENTS)},
                }
            ],
        },
        {"role": "tool", "tool_call_id": "1", "content": [{"type": "text", "text": PAGE}]},
    ],
    "OpenAI's responses": [
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "List the towers."}]},
        {"type": "reasoning", "summary": []},
        {"type": "function_call", "call_id": "1", "name": "open", "arguments": json.dumps(ARGUMENTS)},
        {"type": "function_call_output", "call_id": "1", "output": PAGE},
    ],
    "Anthropic's": [
        QUESTION,
        {
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "Brora is 12.", "signature": "x"},
                {"type": "tool_use", "id": "1", "name": "open", "input": ARGUMENTS},
            ],
        },
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": PAGE}]},
    ],
    "the reference harness's": [
        QUESTION,
        {
            "role": "assistant",
            "content": {
                "step_status": "CONTINUE",
                "content": "Looking.",
                "tool_calls": [{"tool_name": "open", "arguments": ARGUMENTS, "tool_call_id": "1"}],
                "tool_call_results": [{"tool_call_id": "1", "content": PAGE, "error_marker": None}],
            },
        },
    ],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_format_gives_the_page_with_its_address(shape):
    shown = shown_in([], as_messages(SHAPES[shape]))
    assert (shown.pages, shown.complete) == ([(ADDRESS, PAGE)], True)


@pytest.mark.parametrize(
    "record",
    [
        {"role": "assistant", "content": [{"type": "web_search_tool_result", "content": []}]},
        {"type": "web_search_call", "status": "completed"},
        {"role": "tool", "content": [{"type": "image_url", "image_url": {"url": "/etc/hostname"}}]},
        {"role": "assistant", "tool_calls": [{"id": "2", "function": {"name": "create_sub_agents"}}]},
        {"from": "gpt", "value": "Another harness's turn"},
        7,
    ],
)
def test_what_is_not_there_to_read_makes_the_rest_unknown(record):
    messages = as_messages([*SHAPES["Anthropic's"], record])
    assert not shown_in([], messages).complete
    assert "hostname" not in str(messages)


def calling(call_id):
    return ChatMessageAssistant(
        content="", tool_calls=[ToolCall(call_id, "open", {"url": ADDRESS + call_id})]
    )


def result(call_id, text):
    return ChatMessageTool(content=text, tool_call_id=call_id)


def drawn(messages):
    """Pair each call's arguments with its result as `inspect view` does, which test_viewer.py confirms."""
    pairs = []
    for n, message in enumerate(messages):
        following = list(takewhile(lambda later: later.role == "tool", messages[n + 1 :]))
        for call in getattr(message, "tool_calls", None) or ():
            text = next(later.text for later in following if later.tool_call_id == call.id)
            pairs.append((call.arguments.get("url", "").removeprefix(ADDRESS), text))
    return pairs


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ([result(None, "Aske"), result(None, "Calf")], [("", "Aske"), ("", "Calf")]),
        ([result("9", "Aske"), result("9", "Aske"), result("9", "Calf")], [("", "Aske"), ("", "Calf")]),
        (
            [calling("1"), calling("2"), result("1", "Aske"), result("2", "Calf")],
            [("1", "Aske"), ("2", "Calf")],
        ),
        (
            [calling("1"), calling("1"), result("1", "Aske"), result("1", "Calf")],
            [("1", "Aske"), ("1", "Calf")],
        ),
        ([calling("1"), ChatMessageAssistant(content="Wait."), result("1", "Aske")], [("1", "Aske")]),
        ([calling("1"), result("1", "Aske"), result("1", "Calf")], [("1", "Aske"), ("1", "Calf")]),
    ],
)
def test_every_result_stands_under_a_call_and_the_agent_was_shown_the_same(messages, expected):
    paired = pair_results_with_calls(messages)
    assert drawn(paired) == expected
    assert shown_in([], paired).pages == shown_in([], messages).pages
    assert drawn(pair_results_with_calls(paired)) == expected


def test_an_imported_run_is_traced_and_its_scores_are_those_of_its_responses(tmp_path):
    answer = table(TOWERS, [TOWERS.gold[0], TOWERS.gold[1], ("Calf", "84", "Ann Bell")])
    messages = [*SHAPES["OpenAI's chat"], {"role": "assistant", "content": f"\ud83d {table(TOWERS)}"}]
    file = tmp_path / "a.jsonl"
    write_answers(file, {"instance_id": "spires", "response": answer, "messages": "no list"})
    with file.open("a") as more:
        for task, response in {"towers": answer, "masts": "I give up."}.items():
            print(json.dumps({"instance_id": task, "response": response, "messages": messages}), file=more)
    widesearch("score", file, "--data", write_data(tmp_path / "data"), "--rules", "ko", "--log-dir", tmp_path)
    log = read_eval_log(next(tmp_path.glob("*.eval")))
    samples = {sample.id: sample for sample in log.samples}
    assert score_of(samples["towers"]).value == score_of(samples["spires"]).value
    assert (score_of(samples["masts"]).value["row_f1"], record_of(samples["spires"]).trace) == (0, None)

    found = figures(log)
    assert (found["all/trials/traced"], found["all/not_shown/avg"]) == (2, 3 / 8)
    assert found["all/shown_row_f1/avg"] == pytest.approx(2 / 7 / 2)
    lost = {name: value for name, value in found.items() if "/lost_" in name and value}
    assert sum(lost.values()) == pytest.approx(1 - found["all/row_f1/avg"])
    assert lost.keys() == {
        f"all/lost_{c}/avg" for c in ("row_never_met", "other_value_written", "no_table", "no_messages")
    }
    explanation = score_of(samples["towers"]).explanation
    assert f"+ 84\n  Right value shown, another written. {ADDRESS}: “" in explanation
    assert "- Dubh | 20 | Eli Gow\n  Row never met." in explanation
