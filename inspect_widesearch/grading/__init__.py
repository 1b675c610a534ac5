"""Grades the table in a reply against a problem's gold.

This package does not use Inspect, the network, the disk or the clock. Only the judge that a caller passes
may.
"""

from inspect_widesearch.grading.errata import CellErratum, answer_form
from inspect_widesearch.grading.gold_summary import GoldSummary
from inspect_widesearch.grading.judge import ErrorClassifier, Judge, JudgeTopic, current_topic
from inspect_widesearch.grading.normalization.text import gives_no_value
from inspect_widesearch.grading.result import (
    Cell,
    CellType,
    CorrectedCell,
    ErrorClass,
    Grade,
    Verdict,
    ZeroCause,
)
from inspect_widesearch.grading.rules import RULES, RuleSet, grade, grade_by_rule, rule_set_named
from inspect_widesearch.grading.tables.find import best_table, has_table, looks_like_answer
from inspect_widesearch.grading.tables.lines import is_table_rule

__all__ = [
    "RULES",
    "Cell",
    "CellErratum",
    "CellType",
    "CorrectedCell",
    "ErrorClass",
    "ErrorClassifier",
    "GoldSummary",
    "Grade",
    "Judge",
    "JudgeTopic",
    "RuleSet",
    "Verdict",
    "ZeroCause",
    "answer_form",
    "best_table",
    "current_topic",
    "gives_no_value",
    "grade",
    "grade_by_rule",
    "has_table",
    "is_table_rule",
    "looks_like_answer",
    "rule_set_named",
]
