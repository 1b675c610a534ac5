"""Finds the tables in a reply. Shared by `corrected` and `ko`."""

from inspect_widesearch.grading.tables.find import find_tables, has_table, looks_like_answer
from inspect_widesearch.grading.tables.table import Table

__all__ = ["Table", "find_tables", "has_table", "looks_like_answer"]
