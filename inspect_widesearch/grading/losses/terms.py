"""Names and defines the kinds of loss and their causes. The keys are stored in logs."""

from typing import Literal, NamedTuple

Kind = Literal[
    "no_table",
    "refused_table",
    "wrong_entity",
    "unmatched_keys",
    "missing_rows",
    "extra_rows",
    "blank_cells",
    "wrong_cells",
    "counted_twice",
    "edited",
]

Cause = Literal[
    "no_table",
    "columns_differ",
    "unreadable",
    "too_large",
    "wrong_entity",
    "key_not_matched",
    "row_never_met",
    "row_left_out",
    "row_outside_gold",
    "other_form",
    "left_blank",
    "value_never_found",
    "other_value_written",
    "source_disagrees",
    "from_nowhere",
    "counted_twice",
    "edited",
    "unsettled",
    "hosted_agent",
    "providers_search",
    "unknown",
    "no_messages",
    "trace_timed_out",
    "trace_failed",
    "old_log",
]


class Term(NamedTuple):
    title: str
    meaning: str


KINDS: dict[Kind, str] = {
    "no_table": "No table",
    "refused_table": "Refused table",
    "wrong_entity": "Wrong entity",
    "unmatched_keys": "Unmatched keys",
    "missing_rows": "Missing rows",
    "extra_rows": "Extra rows",
    "blank_cells": "Blank cells",
    "wrong_cells": "Wrong cells",
    "counted_twice": "Counted twice",
    "edited": "Edited",
}

CAUSES: dict[Cause, Term] = {
    "no_table": Term("No table in the reply", "The rules found no table in the final reply."),
    "columns_differ": Term(
        "Columns differ", "The table's columns are not the required ones, so none of its rows was compared."
    ),
    "unreadable": Term("Table unreadable", "The rules could not read the table, so it was not compared."),
    "too_large": Term("Table too large", "The reply is past a size limit, so it was not compared."),
    "wrong_entity": Term(
        "Subject not identified", "The judge did not find the task's subject in the reply, which scores 0."
    ),
    "key_not_matched": Term(
        "Row written, key not matched",
        "The answer has the gold's row under another key, such as 1 for No.1. Its cells were not compared.",
    ),
    "row_never_met": Term("Row never met", "No tool result showed the row's key."),
    "row_left_out": Term(
        "Row met and left out", "A tool result showed the row's key, but the answer lacks it."
    ),
    "row_outside_gold": Term(
        "Row met, but not in the gold",
        "A tool result showed the row's key, but no gold row was joined to it.",
    ),
    "other_form": Term(
        "Right value, refused form", "The cell has the gold's value in a form that was refused: 43 for 43.0%."
    ),
    "left_blank": Term(
        "Value shown, cell left blank", "The gold's value was shown with its row, but the cell gives none."
    ),
    "value_never_found": Term("Value never found", "No tool result showed the gold's value with its row."),
    "other_value_written": Term(
        "Right value shown, another written", "The gold's value was shown with its row, but the cell differs."
    ),
    "source_disagrees": Term(
        "A source disagrees with the gold",
        "The answer's value was shown with its row, and the gold's was not.",
    ),
    "from_nowhere": Term(
        "Value from nowhere", "No tool result showed the wrong value, or the extra row's whole key."
    ),
    "counted_twice": Term(
        "Row joined more than once",
        "The reference's join counts a row once for each row that it joins. This gives points back.",
    ),
    "edited": Term("Score edited", "The score was changed after grading, so the verdicts do not explain it."),
    "unsettled": Term(
        "Not settled", "The same digits stood near the row, but nothing shows that they are this value."
    ),
    "hosted_agent": Term("Not traced: hosted agent", "The agent ran elsewhere, so what it read is hidden."),
    "providers_search": Term(
        "Not traced: provider's search", "The model's provider searched, and keeps the pages to itself."
    ),
    "unknown": Term(
        "Not traced: sources hidden", "The log lacks some of what the agent read, such as an image's text."
    ),
    "no_messages": Term("Not traced: no messages", "The answer was imported without its tools' results."),
    "trace_timed_out": Term(
        "Not traced: out of time", "The time limit left no time to trace. “widesearch score LOG” does it."
    ),
    "trace_failed": Term("Not traced: tracing failed", "Tracing raised an error. The score is not affected."),
    "old_log": Term(
        "Not traced: old log", "An earlier release recorded no cause. “widesearch score LOG” adds it."
    ),
}

PARTS: list[tuple[Kind, Cause]] = [(kind, cause) for kind in KINDS for cause in CAUSES]
"""This lists every pair of a kind and a cause, in the order in which an account is shown."""
