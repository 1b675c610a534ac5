"""Ko-WideSearch's deterministic scorer, and its optional second pass."""

from inspect_widesearch.grading.ko.cells import CELL_RULES
from inspect_widesearch.grading.ko.scores import JUDGED_METRICS, METRICS, grade_ko

__all__ = ["CELL_RULES", "JUDGED_METRICS", "METRICS", "grade_ko"]
