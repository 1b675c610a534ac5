"""Finds where each value of a grade stood in what the agent was shown. It uses no model."""

from inspect_widesearch.grading.tracing.not_shown import right_cells, shown_only
from inspect_widesearch.grading.tracing.result import TRACER_VERSION, Sighting, Trace, Where
from inspect_widesearch.grading.tracing.tracer import trace

__all__ = ["TRACER_VERSION", "Sighting", "Trace", "Where", "right_cells", "shown_only", "trace"]
