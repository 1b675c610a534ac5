"""Defines the `ko` rules, which follow Ko-WideSearch's deterministic scorer."""

from inspect_widesearch.grading.ko.cells import column_types, compare_cell, form, is_uncounted
from inspect_widesearch.grading.ko.keys import alike_keys
from inspect_widesearch.grading.pipeline.gold import CellRules

_SECOND_CRITERION = (
    "The cells are from the column {label!r}. The answer is right if it says what the gold says in another "
    "transliteration, or at a finer or coarser granularity. It is wrong if it names another entity or "
    "another value, or if it adds detail that is invented."
)

CELL_RULES = CellRules(column_types, is_uncounted, form, compare_cell, _SECOND_CRITERION, alike_keys)
