"""A second scorer, which marks the few trials that a reader of the log should look at.

The list in `inspect view` can show and filter only scores. A flag among `table_scorer`'s numbers would be
averaged as one of them, and an unscored trial has no numbers.
"""

from inspect_ai.scorer import Score, Scorer, Target, scorer
from inspect_ai.solver import TaskState

from inspect_widesearch.scoring.outcome import outcome_of

FLAG = "flag"
LEAK = "leak"
JUDGE_FAILED = "judge failed"
UNSCORED = "unscored"
ABOVE_ONE = "above 1"


def flag_for(score: Score) -> Score | None:
    """Return the flag that goes with one of our scores, or None if the trial needs no look."""
    metrics, record = outcome_of(score)
    if not record:
        return None
    if not metrics:
        return Score(value=JUDGE_FAILED if score.reason == "grader_failed" else UNSCORED)
    if record.leaks:
        return Score(value=LEAK)
    # The reference's join can count a row twice, which may give a precision or a recall above 1.
    if max(metrics.values()) > 1:
        return Score(value=ABOVE_ONE)
    return None


@scorer(metrics=[])
def flag() -> Scorer:
    """Flag a trial as `leak`, `above 1`, `judge failed` or `unscored`, and give any other trial no score.

    This scorer must come after `table_scorer`. It has no metric.
    """

    async def score(state: TaskState, target: Target) -> Score | None:
        for earlier in (state.scores or {}).values():
            if found := flag_for(earlier):
                return found
        return None

    return score
