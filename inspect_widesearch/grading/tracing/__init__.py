"""(grade, what the agent was shown) → where each value stood. Pure, and without a model."""

from inspect_widesearch.grading.tracing.causes import (
    CAUSES,
    Cause,
    cause_of_cell,
    cause_of_row,
    lost_points,
    right_cells,
    shown_only,
)
from inspect_widesearch.grading.tracing.result import Sighting, Trace, Where
from inspect_widesearch.grading.tracing.tracer import trace

__all__ = [
    "CAUSES",
    "Cause",
    "Sighting",
    "Trace",
    "Where",
    "cause_of_cell",
    "cause_of_row",
    "lost_points",
    "right_cells",
    "shown_only",
    "trace",
]
