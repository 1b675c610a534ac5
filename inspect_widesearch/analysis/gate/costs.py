"""The change in what a trial takes: tool calls, tokens and money."""

import math
from dataclasses import dataclass

import pandas as pd

from inspect_widesearch.analysis.cost import MEASURES
from inspect_widesearch.analysis.diagnostics import per_task
from inspect_widesearch.analysis.frames import known_trials


@dataclass(frozen=True)
class CostChange:
    """One measure's mean for a trial in each run. The means are NaN if `tasks` is 0."""

    base: float
    new: float
    tasks: int
    """The number of tasks for which both runs recorded the measure."""

    @property
    def rise(self) -> float:
        """The rise as a share of BASE, so that 10 to 12 calls is 0.2. A rise from zero is infinite."""
        if self.base == 0:
            return math.inf if self.new else 0.0
        # Rounding keeps a rise of exactly the limit from exceeding it.
        return round(self.new / self.base - 1, 12)


def cost_changes(base: pd.DataFrame, new: pd.DataFrame) -> dict[str, CostChange]:
    """Return the change in each measure, given the two runs' scored trials."""
    changes = {}
    for measure in MEASURES:
        of_base = per_task(known_trials(base, measure), measure)
        of_new = per_task(known_trials(new, measure), measure)
        paired = pd.DataFrame({"base": of_base, "new": of_new}).dropna()
        changes[measure] = CostChange(float(paired["base"].mean()), float(paired["new"].mean()), len(paired))
    return changes
