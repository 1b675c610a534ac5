"""(problem, answer, judge) → `Grade`. Pure: no Inspect, network, disk or clock."""

from inspect_widesearch.grading.judge import ErrorClassifier, Judge
from inspect_widesearch.grading.result import Cell, CellType, ErrorClass, Grade, Verdict
from inspect_widesearch.grading.rules import RULES, RuleSet, grade, rule_set_named
from inspect_widesearch.grading.survey import Survey
from inspect_widesearch.grading.tables import has_table, looks_like_answer

__all__ = [
    "RULES",
    "Cell",
    "CellType",
    "ErrorClass",
    "ErrorClassifier",
    "Grade",
    "Judge",
    "RuleSet",
    "Survey",
    "Verdict",
    "grade",
    "has_table",
    "looks_like_answer",
    "rule_set_named",
]
