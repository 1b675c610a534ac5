"""Accounts for the points that a grade lost: what kind of loss each was, and what caused it."""

from inspect_widesearch.grading.losses.account import Account, lost_points, points_by_cell
from inspect_widesearch.grading.losses.causes import Causes, find_causes
from inspect_widesearch.grading.losses.terms import CAUSES, KINDS, PARTS, Cause, Kind, Term

__all__ = [
    "CAUSES",
    "KINDS",
    "PARTS",
    "Account",
    "Cause",
    "Causes",
    "Kind",
    "Term",
    "find_causes",
    "lost_points",
    "points_by_cell",
]
