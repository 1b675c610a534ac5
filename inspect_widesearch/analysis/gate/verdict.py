"""Turns the two tests' results into one of three verdicts on the score."""

from dataclasses import dataclass
from typing import Literal

from inspect_widesearch.analysis.gate.evidence import (
    FALSE_ALARM_RATE,
    PairedScores,
    drop_p_value,
    lower_bound,
)

Verdict = Literal["pass", "regression", "inconclusive"]

DEFAULT_MARGIN = 0.05


@dataclass(frozen=True)
class ScoreTest:
    """What the scores show. All figures are fractions, so 5 points are 0.05."""

    margin: float
    """A run passes only if a drop of more than this is ruled out."""
    tolerated: float
    """A run is a regression if a drop of more than this is proved."""
    p_value: float
    lower_bound: float

    @property
    def verdict(self) -> Verdict:
        if self.p_value <= FALSE_ALARM_RATE:
            return "regression"
        if self.lower_bound >= -self.margin:
            return "pass"
        return "inconclusive"


def judge_scores(scores: PairedScores, margin: float | None) -> ScoreTest:
    """Test the scores. `margin` is the drop that the user accepts, or None if the user named none.

    Without a margin, any proved drop is a regression. No run could ever rule out every drop, so a pass then
    needs to rule out only `DEFAULT_MARGIN`.
    """
    tolerated = 0.0 if margin is None else margin
    return ScoreTest(
        margin=DEFAULT_MARGIN if margin is None else margin,
        tolerated=tolerated,
        p_value=drop_p_value(scores, tolerated),
        lower_bound=lower_bound(scores.differences),
    )
