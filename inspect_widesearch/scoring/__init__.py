"""The Inspect side of grading: the scorer, the reducer and the metrics."""

from inspect_widesearch.judge import MAX_RETRIES
from inspect_widesearch.scoring.flag import flag
from inspect_widesearch.scoring.metrics import headline, over_trials, summary
from inspect_widesearch.scoring.scorer import ScorerOptions, require_grader, table_scorer, uses_judge
from inspect_widesearch.scoring.viewer import viewer

__all__ = [
    "MAX_RETRIES",
    "ScorerOptions",
    "flag",
    "headline",
    "over_trials",
    "require_grader",
    "summary",
    "table_scorer",
    "uses_judge",
    "viewer",
]
