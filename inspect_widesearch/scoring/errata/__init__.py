"""Handles errata: a user's fixes to the gold, kept in a small CSV file beside the dataset and never in it."""

from inspect_widesearch.scoring.errata.entries import (
    COLUMNS,
    Erratum,
    draft_text,
    guarded,
    key_text,
    write_draft,
)
from inspect_widesearch.scoring.errata.file import Errata, read_errata
from inspect_widesearch.scoring.errata.gold import grade_with_errata, value_fault
from inspect_widesearch.scoring.errata.values import as_gold

__all__ = [
    "COLUMNS",
    "Errata",
    "Erratum",
    "as_gold",
    "draft_text",
    "grade_with_errata",
    "guarded",
    "key_text",
    "read_errata",
    "value_fault",
    "write_draft",
]
