import json

import pytest

from inspect_widesearch.authoring.draft import require_draft
from inspect_widesearch.authoring.gates import Accepted, Rejected, Thresholds, decide, nearest, shingles
from inspect_widesearch.authoring.tables import fenced_table
from inspect_widesearch.authoring.topics import Topic
from inspect_widesearch.errors import InputError

pytestmark = pytest.mark.anyio

TOPIC = Topic(topic="Mills", columns=3, key_columns=1, language="en")
HEADER = ["Mill", "Sails", "Output"]
NAMES = ["Ash", "Birch", "Cedar", "Damson", "Elm", "Fir", "Gorse", "Hazel", "Ivy", "Juniper"]
ROWS = [[name, "4", "100"] for name in NAMES]
LIST, DETAIL = "https://example.org/mills", "https://example.net/output"


def draft(**changes):
    formats, sources = ["name", "int", "int"], [LIST, LIST, DETAIL]
    columns = [
        {"name": n, "format": f, "sources": [s]} for n, f, s in zip(HEADER, formats, sources, strict=True)
    ]
    return json.dumps(
        {"question": "All mills?", "as_of": "2025-01-31", "columns": columns, "rows": ROWS} | changes
    )


async def outcome(recall=(), members=ROWS, cells=ROWS, gold=ROWS):
    tables = {"recall": recall, "members": members, "cells": cells}
    replies = {kind: fenced_table(HEADER, rows) for kind, rows in tables.items()}
    replies |= {"draft": draft(rows=gold), "rewrite": "All mills, more briefly?"}
    return await decide(TOPIC, lambda step: replies[step.kind], Thresholds())


def with_output(value, count):
    return [[name, "4", value if index < count else "100"] for index, name in enumerate(NAMES)]


async def test_half_of_the_cells_from_memory_is_too_many():
    assert isinstance(await outcome(recall=[*ROWS[:4], ["Elm", "4", "1"]]), Accepted)
    assert (await outcome(recall=ROWS[:5])).gate == "memory"


async def test_a_membership_f1_of_exactly_the_threshold_passes():
    others = [[name, "", ""] for name in ("Quince", "Rowan", "Spruce", "Teak")]
    assert isinstance(await outcome(members=ROWS[:7] + others[:3]), Accepted)
    assert (await outcome(members=ROWS[:7] + others)).gate == "complete"


async def test_a_column_stays_at_exactly_the_threshold_and_within_the_comparators_tolerance():
    assert (await outcome(cells=with_output("1", 4))).dropped == {}
    assert (await outcome(cells=with_output("104", 10))).dropped == {}
    assert (await outcome(cells=with_output("", 5))).dropped == {"Output": 0.5}


async def test_rows_that_the_verifier_leaves_out_are_not_confirmed():
    assert (await outcome(cells=ROWS[:5])).gate == "confirmed"


async def test_absent_cells_are_not_counted_and_a_column_of_them_is_dropped():
    assert (await outcome(gold=with_output("/", 8), cells=with_output("", 8))).dropped == {}
    assert (await outcome(gold=with_output("/", 10))).dropped == {"Output": 0}


async def test_a_dropped_column_takes_its_sources_and_its_place_in_the_question():
    assert (await outcome()).problem.labels["sourcing"] == "cross_source"
    task = await outcome(cells=with_output("1", 10))
    assert task.problem.question == "All mills, more briefly?\n\n" + fenced_table(["Mill", "Sails"])
    assert (task.problem.labels["sourcing"], task.details["sources"]) == ("exhaustive_only", [LIST])
    assert task.problem.gold[0] == ("Ash", "4")


async def test_what_is_left_after_dropping_a_column_must_also_be_beyond_memory():
    recall = with_output("1", 10)[:6]
    assert isinstance(await outcome(recall=recall), Accepted)
    assert await outcome(recall=recall, cells=with_output("1", 10)) == Rejected(
        "memory", "a closed-book answer had 60% of the confirmed columns' cells"
    )


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ("I found nothing.", "not valid JSON"),
        (draft(as_of="recently"), "field `as_of`"),
        (draft(rows=[*ROWS, ["Oak \ud83d", "4", "1"]]), "half a character"),
        (draft(columns=[]), "exactly 3 entries"),
        (draft().replace('"Output"', '"sails"'), "a name of its own"),
        (draft().replace('"int"', '"number"'), "field `columns.1.format`"),
        (draft().replace(DETAIL, "my memory"), "field `columns.2.sources.0`"),
        (draft(rows=[*ROWS, ["Kapok", "4"]]), "row 11 must have 3 cells"),
        (draft(rows=[*ROWS, ["ash", "6", "1"]]), "rows 1, 11 repeat the key"),
        (draft(rows=with_output("plenty", 1)), "`plenty` is not one number"),
    ],
)
async def test_a_faulty_draft_is_sent_back_with_its_fault(reply, message):
    with pytest.raises(InputError, match=message):
        await require_draft(TOPIC, reply)


async def test_a_draft_may_come_in_a_fence_with_bare_numbers():
    reply = f"Here it is:\n```json\n{draft(rows=[['Ash', 4, 1.5], ['Elm', 6, 2]])}\n```"
    await require_draft(TOPIC, reply)
    step = await decide(TOPIC, lambda step: reply if step.kind == "draft" else None, Thresholds())
    assert step.kind == "recall"


def test_overlap_is_found_in_a_language_without_spaces():
    question = "请列出云栖线在二〇二四年底以前启用的全部车站，并给出所在区、启用日期和站台数。"
    others = {
        "same": shingles(question.replace("请列出", "请整理")),
        "other": shingles("请列出雾岭的全部茶园。"),
    }
    overlap, name = nearest(question, others)
    assert name == "same"
    assert overlap > 0.8
    assert nearest(question, {"other": others["other"]})[0] == 0
