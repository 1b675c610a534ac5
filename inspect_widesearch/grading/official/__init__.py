"""The reference scorer's rules, faults included. Frozen: a change here changes what published scores mean."""

from inspect_widesearch.grading.official.steps import grade_official, unanswered_official

__all__ = ["grade_official", "unanswered_official"]
