"""Decides a comparison by the scores and by the user's limits on a rise in costs."""

from collections.abc import Mapping
from dataclasses import dataclass

from inspect_widesearch.analysis.comparison import Comparison
from inspect_widesearch.analysis.gate.sample_size import SampleSize, sample_size
from inspect_widesearch.analysis.gate.verdict import ScoreTest, Verdict, judge_scores
from inspect_widesearch.errors import InputError

EXIT_STATUS: dict[Verdict, int] = {"pass": 0, "regression": 1, "inconclusive": 3}


@dataclass(frozen=True)
class Decision:
    score: ScoreTest
    needed: SampleSize | None
    """What would settle the score's verdict, or None if that is not inconclusive."""
    max_rises: Mapping[str, float]
    """The largest rise that the user allows in each measure that has a limit, as a share of BASE."""
    exceeded: list[str]
    """The measures that rose by more than their limit."""

    @property
    def verdict(self) -> Verdict:
        return "regression" if self.exceeded else self.score.verdict


def decide(
    comparison: Comparison, margin: float | None, max_rises: Mapping[str, float], max_missing: float
) -> Decision:
    """Return the decision, or raise InputError if a measure with a limit was not recorded."""
    tasks = len(comparison.tasks)
    for measure in max_rises:
        lacking = tasks - comparison.costs[measure].tasks
        if lacking == tasks or lacking / tasks > max_missing:
            prices = ", and a cost needs the models' prices" if measure == "cost" else ""
            raise InputError(
                f"--max-{measure}-rise cannot be checked: BASE or NEW does not record the {measure} of "
                f"{lacking} of {tasks} tasks. Answers made elsewhere may have no such record{prices}. "
                "Drop the option, or compare runs that have the record."
            )
    score = judge_scores(comparison.scores, margin)
    return Decision(
        score=score,
        needed=sample_size(comparison.scores, score) if score.verdict == "inconclusive" else None,
        max_rises=max_rises,
        exceeded=[measure for measure, limit in max_rises.items() if comparison.costs[measure].rise > limit],
    )
