"""Tables that never end, and last rows that are never finished."""

import json
from dataclasses import replace
from itertools import count

import pytest
from inspect_ai.agent import react
from inspect_ai.model import ModelOutput
from inspect_ai.solver import generate
from inspect_ai.util import token_limit

from inspect_widesearch import task_tools
from inspect_widesearch.agents import continuation
from inspect_widesearch.catalog.datasets import write_plain
from inspect_widesearch.grading import limits
from inspect_widesearch.grading.limits import MAX_CHARACTERS
from inspect_widesearch.grading.tables.find import find_tables
from inspect_widesearch.transcript import answer
from inspect_widesearch.transcript.replies import graded_texts, sendable, within_limits
from support.model_server import COMPATIBLE, OVERFLOW, Reply, calls, in_turn, question_of
from support.models import model, say
from support.runs import RIGHT, RIVERS, run, score_of
from support.trials import reads

BOTH_ROWS = RIGHT.removesuffix("```")
BROKEN = f"{BOTH_ROWS}| Dun | Reef | 1"
CUT_CALL = Reply(calls=(("submit", '{"answer": "| Ri'),), finish="length")


def cut(text):
    return Reply(text, finish="length")


def endless(first, part):
    """A model that writes `first` and then `part(n)` for ever, and is cut off each time."""
    numbers = count()

    def respond(request):
        n = next(numbers)
        return cut(("" if n else first) + part(n))

    return respond


@pytest.fixture
def small_limit(monkeypatch):
    """Lowers the limit from 5,000 rows to 50, which is quicker to test."""
    for module in (limits, continuation, answer):
        monkeypatch.setattr(module, "MAX_ROWS", 50)


def rows(n, size=20):
    return "".join(f"| R{n}x{i}y | Sea | 1 |\n" for i in range(size)) + "| R"


def after(replies, respond):
    left = list(replies)
    return lambda request: left.pop(0) if left else respond(request)


@pytest.mark.parametrize(
    ("before", "options"),
    [
        pytest.param([], dict, id="lead"),
        pytest.param([reads("found")], lambda: {"max_steps": 1}, id="last call"),
        pytest.param([], lambda: {"agent": "closed_book"}, id="only reply"),
        pytest.param([], lambda: {"solver": react(tools=[task_tools()])}, id="react"),
        pytest.param([CUT_CALL], lambda: {"solver": react(tools=[task_tools()])}, id="react's cut call"),
    ],
)
def test_rows_without_end_stop_at_the_limit_and_those_within_it_are_graded(
    trial, small_limit, before, options
):
    ended = trial(COMPATIBLE, after(before, endless(BOTH_ROWS, rows)), **options())
    assert len(ended.requests) == len(before) + 3
    (table,) = find_tables(ended.answer)
    assert (len(table.rows), table.rows[-1]) == (50, ["R2x7y", "Sea", "1"])
    assert ended.outcome[0] == pytest.approx(2 * 2 / (2 + 50))


def test_a_sub_agents_rows_stop_at_the_limit_and_the_lead_goes_on(trial, small_limit):
    delegate = calls("create_sub_agents", sub_agents=[{"prompt": "part", "index": 0}])
    lead, sub_agent = in_turn(delegate, calls("submit", answer=RIGHT)), endless(BOTH_ROWS, rows)
    ended = trial(COMPATIBLE, lambda r: (sub_agent if question_of(r) == "part" else lead)(r), agent="multi")
    assert (ended.outcome, len(ended.requests)) == ((1, "submitted"), 2 + 3)


def test_a_large_gold_table_allows_more_rows(tmp_path, small_limit):
    gold = tuple((f"R0x{n}y", "Sea", "1") for n in range(7))
    write_plain(tmp_path, [replace(RIVERS, gold=gold)])
    respond = endless(BOTH_ROWS, rows)
    agent = model(lambda *_: say(respond(None).text, "max_tokens"))
    (sample,) = run(tmp_path, agent, options={"agent": "closed_book"}).samples
    assert len(find_tables(score_of(sample).answer)[0].rows) == 70
    assert score_of(sample).value["row_f1"] == pytest.approx(2 * 7 / (7 + 70))


@pytest.mark.parametrize(
    ("part", "requests"),
    [
        pytest.param(lambda n: "".join(f" {n}-{i} |" for i in range(150)), 2, id="columns"),
        pytest.param(lambda n: "".join(f" {n}-{i}" for i in range(1500)), 2, id="one cell"),
        pytest.param(lambda n: f"\n\n{n}{'.' * (MAX_CHARACTERS // 2)}", 2, id="characters"),
    ],
)
def test_the_other_limits_stop_a_reply_too(trial, part, requests):
    first = BOTH_ROWS if part(0).startswith("\n") else f"{BOTH_ROWS}| Dun | Reef"
    ended = trial(COMPATIBLE, endless(first, part), agent="closed_book")
    assert (ended.outcome, len(ended.requests)) == ((1, "plain_text"), requests)


FORMS = {
    "pipes": ("```markdown\n| River | Km |\n|---|---|\n", "| {} | {} |\n"),
    "wide pipes": ("｜ River ｜ Km ｜\n｜---｜---｜\n", "｜ {} ｜ {} ｜\n"),
    "no outer pipes": ("River | Km\n---|---\n", "{} | {}\n"),
    "no closing pipes": ("| River | Km\n|---|---\n", "| {} | {}\n"),
    "csv": ("```csv\nRiver,Km\n", "{},{}\n"),
    "json": ("```json\n[", '{{"River": "{}", "Km": "{}"}}, '),
    "html": ("<table><tr><th>River</th><th>Km</th></tr>", "<tr><td>{}</td><td>{}</td></tr>"),
}
CELLS = [["Arle", "41"], ["Brenn", "170"], ["Dun", "112"], ["Esk", "95"]]


def written(form, cells):
    header, row = FORMS[form]
    return header + "".join(row.format(*values) for values in cells)


def rows_in(*parts):
    messages = [sendable(ModelOutput.from_content("m", text, reason)).message for text, reason in parts]
    return find_tables(graded_texts(messages)[0])[0].rows


@pytest.mark.parametrize("form", FORMS)
def test_a_table_of_any_form_is_cut_to_the_limit(form):
    assert [table.rows for table in find_tables(within_limits(written(form, CELLS), 3))] == [CELLS[:3]]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("reason", ["max_tokens", "content_filter"])
def test_a_table_that_is_cut_anywhere_keeps_just_its_finished_rows(form, reason):
    text, start = written(form, CELLS), len(written(form, CELLS[:3]))
    finished = len(text.rstrip(", \n")) if text.rstrip(", \n")[-1] in "|｜}>" else len(text)
    for end in range(start, len(text) + 1):
        assert rows_in((text[:end], reason)) == (CELLS if end >= finished else CELLS[:3]), text[:end]


@pytest.mark.parametrize("form", ["pipes", "no outer pipes", "no closing pipes", "csv"])
def test_a_finished_last_row_without_a_closing_pipe_stays(form):
    text = written(form, CELLS).rstrip("| \n")
    assert rows_in((text, "stop")) == CELLS
    assert rows_in((text[:-7], "max_tokens"), (text[-7:], "stop")) == CELLS
    assert rows_in((text, "max_tokens"), ("\n```", "stop")) == CELLS
    # Some providers never say why a reply ended.
    assert rows_in((text, "unknown")) == (CELLS[:3] if form == "pipes" else CELLS)


@pytest.mark.parametrize("form", ["pipes", "no closing pipes", "csv"])
@pytest.mark.parametrize("rest", ["That is all I have.", "```"])
def test_a_row_that_the_continuation_does_not_finish_is_dropped(form, rest):
    text = written(form, CELLS).rpartition("sk")[0]
    assert rows_in((text, "max_tokens"), (rest, "stop")) == CELLS[:3]


ENDINGS = {
    "no further": ([cut(BROKEN)], dict),
    "other words": ([cut(BROKEN), "That is all."], dict),
    "see above": ([cut(BROKEN), calls("submit", answer="see above")], dict),
    "token limit": ([cut(BROKEN)], lambda: {"limit": token_limit(5)}),
    "overflow": ([cut(BROKEN), OVERFLOW], lambda: {"on_overflow": "stop"}),
    "refusal": ([cut(BROKEN), Reply(finish="content_filter")], dict),
    "filter in the row": ([Reply(BROKEN, finish="content_filter")], dict),
    "generate": ([cut(BROKEN)], lambda: {"solver": generate()}),
    "react": ([cut(BROKEN)], lambda: {"solver": react(tools=[task_tools()]), "max_steps": 2}),
    "cut submit": ([Reply(calls=(("submit", {"answer": BROKEN}),), finish="length"), Reply()], dict),
    "written submit": ([cut(json.dumps({"name": "submit", "arguments": {"answer": BROKEN}})[:-3])], dict),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_unfinished_last_row_is_dropped_however_the_trial_ends(trial, ending):
    replies, options = ENDINGS[ending]
    ended = trial(COMPATIBLE, in_turn(*replies), **options())
    assert ended.outcome[0] == 1 and "Dun" not in ended.answer


def test_an_unfinished_last_row_is_dropped_at_the_limit_of_parts(trial, monkeypatch):
    monkeypatch.setattr(continuation, "MOST_PARTS", 2)
    ended = trial(COMPATIBLE, in_turn(cut(BROKEN[:60]), cut(BROKEN[60:])), agent="closed_book")
    assert (ended.answer, len(ended.requests)) == (RIGHT, 2)


def test_an_unfinished_only_row_is_not_taken_from_the_completion(trial):
    ended = trial(COMPATIBLE, in_turn(cut(RIGHT.partition("1 |")[0])), solver=generate())
    assert "Arle" not in ended.answer
