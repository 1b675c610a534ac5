"""A reply is cut at every character, and continued in each way that a model may."""

import json
import re
from functools import cache
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from inspect_ai.model import ModelOutput

from inspect_widesearch.grading.official.parsing import parse_table
from inspect_widesearch.grading.tables.find import find_tables
from inspect_widesearch.transcript.replies import graded_texts, sendable
from support.runs import RIVERS

NAMES = ["River", "Mouth", "Km"]
CELLS = [
    ["Arle", "Port Verrin", "41"],
    ["Brenn", "Bora Bora", "2020"],
    ["科尔", "-", "9"],
    ["Dun", "Reef", "11"],
]
HEADER = "| River | Mouth | Km |\n|---|---|---|\n"
ROWS = [f"| {' | '.join(row)} |\n" for row in CELLS]
TABLE = HEADER + "".join(ROWS)
RECORDS = [json.dumps(dict(zip(NAMES, row, strict=True)), ensure_ascii=False) for row in CELLS]
FORMS = {
    "fenced": f"Here is the table:\n\n```markdown\n{TABLE}```\n\nThat is all.",
    "bare": TABLE,
    "with sources": f"```markdown\n{TABLE}```\n\n| Source | Address |\n|---|---|\n| Atlas | atlas.example |",
    "no outer pipes": "River | Mouth | Km\n---|---|---\n" + "".join(" | ".join(row) + "\n" for row in CELLS),
    "json": "```json\n[\n" + ",\n".join(RECORDS) + "\n]\n```",
    "csv": "```csv\n" + "".join(",".join(row) + "\n" for row in [NAMES, *CELLS]) + "```",
}


@cache
def reply(text, reason):
    return sendable(ModelOutput.from_content("m", text, reason)).message


def joined(*parts):
    reasons = ["max_tokens"] * (len(parts) - 1) + ["stop"]
    return graded_texts(list(map(reply, parts, reasons)))[0]


# Most ways of cutting and going on are joined to the same text.
@cache
def is_right(text):
    """As the corrected rules read it and, if it has outer pipes, as the reference does."""
    if "| River" in text:
        columns = parse_table(text, RIVERS, last=False).columns
        if [list(row) for row in zip(*(column.written for column in columns), strict=True)] != CELLS:
            return False
    return [(table.header, table.rows) for table in find_tables(text)][:1] == [(NAMES, CELLS)]


@pytest.mark.parametrize("form", FORMS)
def test_a_reply_that_resumes_at_the_very_character(form):
    text = FORMS[form]
    assert [text[:n] for n in range(1, len(text)) if not is_right(joined(text[:n], text[n:]))] == []


@pytest.mark.parametrize("form", FORMS)
def test_a_reply_that_writes_the_broken_line_again(form):
    text = FORMS[form]
    again = {n: text[text.rfind("\n", 0, n) + 1 :] for n in range(1, len(text))}
    assert [text[:n] for n, tail in again.items() if not is_right(joined(text[:n], tail))] == []


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("words_back", [1, 2])
def test_a_reply_that_starts_the_cut_word_again(form, words_back):
    text, wrong = FORMS[form], []
    words = list(re.finditer(r"[^\W\d]+", text))
    for earlier, word in zip(words, words[words_back - 1 :], strict=False):
        for n in (
            range(word.start() + 2, word.end() + 1) if "\n" not in text[earlier.start() : word.end()] else ()
        ):
            if not is_right(joined(text[:n], text[earlier.start() :])):
                wrong.append(text[:n])
    assert wrong == []


YEARS, POSTCODES = ["1984", "1990", "2001", "2005", "2011"], ["10115", "20095", "50667", "80331", "70173"]


@pytest.mark.parametrize(
    ("begun", "rest", "others", "cell"),
    [
        ("Now Clo", "Closed", [], "Now Closed"),
        ("Now Clo", " Closed", [], "Now Closed"),
        ("Now Clo", "…Closed", [], "Now Closed"),
        ("Now C", "Closed", [], "Now Closed"),
        ("Now ", "Now Closed", [], "Now Closed"),
        ("중앙 도서", "도서관", [], "중앙 도서관"),
        ("中国人民银", "人民银行", [], "中国人民银行"),
        ("北京大学", "学报", [], "北京大学学报"),
        ("Henry VI", "II", [], "Henry VIII"),
        ("Paul I", "II", [], "Paul III"),
        ("May 19", "1984", [], "May 1984"),
        ("1,23", "1,234", [], "1,234"),
        ("20", "20-01-05", [], "2020-01-05"),
        ("2", "2019", YEARS, "2019"),
        ("2", "2019", POSTCODES, "22019"),
        ("1", "15", [], "115"),
    ],
)
def test_a_word_that_is_written_again_is_told_from_one_that_goes_on(begun, rest, others, cell):
    rows = "".join(f"| R{n} | {other} | 1 |\n" for n, other in enumerate(others))
    assert joined(f"{HEADER}{rows}| Arle | {begun}", f"{rest} | 41 |").endswith(f"| Arle | {cell} | 41 |")


@pytest.mark.parametrize("form", FORMS)
def test_a_reply_that_loses_the_line_break_at_which_it_was_cut(form):
    text = FORMS[form]
    breaks = re.finditer(r"\n+(?=.)", text)
    assert [
        text[: b.start()] for b in breaks if not is_right(joined(text[: b.start()], text[b.end() :]))
    ] == []


@pytest.mark.parametrize("form", FORMS)
def test_a_reply_that_starts_afresh(form):
    text = FORMS[form]
    assert [text[:n] for n in range(1, len(text) - 25) if not is_right(joined(text[:n], text))] == []


@pytest.mark.parametrize("form", ["fenced", "bare"])
@pytest.mark.parametrize("repeated", [0, 1])
@pytest.mark.parametrize(
    "wrapping",
    [
        "{}",
        "{}```",
        "Here is the rest:\n\n{}",
        f"{HEADER}{{}}",
        f"Continuing from `| Arle |`:\n\n```markdown\n{HEADER}{{}}```\nDone.",
        "```markdown\n| **river** | **mouth** | **km** |\n| :-- | :-- | --: |\n{}```",
        "```\n{}```",
    ],
)
def test_a_reply_that_goes_on_with_whole_rows(form, wrapping, repeated):
    text, wrong = FORMS[form], []
    for n in range(text.index(ROWS[0]), text.index(ROWS[-1]) + 5):
        finished = sum(row.strip() in text[:n] for row in ROWS)
        if not is_right(joined(text[:n], wrapping.format("".join(ROWS[max(0, finished - repeated) :])))):
            wrong.append(text[:n])
    assert wrong == []


@given(st.sampled_from(list(FORMS.values())), st.lists(st.integers(12, 60), min_size=2, max_size=12))
def test_a_reply_that_is_cut_again_and_again(text, lengths):
    ends = [end for n in range(len(lengths)) if (end := sum(lengths[: n + 1])) < len(text)]
    assert is_right(joined(*(text[start:end] for start, end in pairwise([0, *ends, len(text)]))))


def test_a_continuation_that_is_cut_inside_its_repeated_header():
    parts = [HEADER + ROWS[0] + "| Bre", "```markdown\n| River | Mo", "uth | Km |\n|---|---|---|\n" + ROWS[1]]
    assert joined(*parts, "".join(ROWS[2:]) + "```").strip() == TABLE.strip()


@pytest.mark.parametrize(
    "rest", ["rin | 41 |", "...rin | 41 |", "Port Verrin | 41 |", "| Port Verrin | 41 |"]
)
@pytest.mark.parametrize("lead_in", ["", "Going on:\n\n"])
def test_a_reply_that_goes_on_inside_a_row(lead_in, rest):
    assert is_right(joined(HEADER + "| Arle | Port Ver", f"{lead_in}{rest}\n{''.join(ROWS[1:])}"))


def test_a_table_that_starts_afresh_keeps_its_corrections():
    assert is_right(joined(HEADER + ROWS[0] + "| Brenn | Wrong | 1 |\n| 科", TABLE))


@pytest.mark.parametrize("wrapping", ["{}]", "The rest:\n```json\n[\n{}\n]\n```"])
def test_a_json_list_that_goes_on_with_whole_records(wrapping):
    text = FORMS["json"]
    for n in range(text.index(RECORDS[1]) - 2, text.index(RECORDS[-1])):
        rest = ",\n".join(record for record in RECORDS if record not in text[:n])
        assert is_right(joined(text[:n], wrapping.format(rest))), text[:n]


def written_call(answer, **more):
    return json.dumps({"name": "submit", "arguments": {"answer": answer}, **more})


@pytest.mark.parametrize(
    "wrap",
    [
        lambda text: text.replace("\n", "\\n"),
        lambda text: text.replace("\n", "\\r\\n"),
        lambda text: text.replace("\n", "\\\\n"),
        lambda text: json.dumps(text)[1:-1],
        lambda text: f"<tool_call>\n{written_call(text)}\n</tool_call>",
        lambda text: f"I am done.\n<tool_call>{written_call(text)}",
        lambda text: f"```json\n{written_call(text, id='call_1')}\n```",
        lambda text: written_call(text).replace("\\n", "\n"),
        lambda text: written_call(text.replace("\n", "\\n")),
        lambda text: json.dumps({"parameters": {"answer": text}, "name": "submit"}),
        lambda text: json.dumps({"name": "submit", "arguments": json.dumps({"answer": text})}),
        lambda text: f"{text}\n<tool_call>{written_call('see above')}</tool_call>",
    ],
)
@pytest.mark.parametrize("form", ["fenced", "bare", "no outer pipes", "json"])
def test_an_escaped_answer_is_recovered(wrap, form):
    assert is_right(joined(wrap(FORMS[form])))


def test_a_written_call_that_is_cut_anywhere_in_its_table():
    text = f"<tool_call>{written_call(FORMS['fenced'])}</tool_call>"
    cuts = range(text.index("Here"), text.index("That is"))
    assert [text[:n] for n in cuts if not is_right(joined(text[:n], text[n:]))] == []


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "| Arle | C:\\new\\table | 41 |\n| Brenn | two\\nlines | 17 |",
        'I submit this:\n```json\n[{"q": "Longest?", "answer": "Arle"}, {"q": "b", "answer": "c"}]\n```',
        "No table, and a \\n in passing.",
    ],
)
def test_an_answer_that_needs_no_recovery_stays_as_it_is(text):
    assert joined(text) == text
