"""Confidence intervals, and the best of k trials."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 10_000
SEED = 0


def interval(per_task: ArrayLike) -> tuple[float, float]:
    """Return the mean's 95% percentile bootstrap interval. Tasks are resampled, each with all its trials."""
    values = np.asarray(per_task, dtype=float)
    if len(values) < 2:
        return math.nan, math.nan
    low, high = np.percentile(_draws(len(values)) @ values / len(values), [2.5, 97.5])
    return float(low), float(high)


@lru_cache(maxsize=4)
def _draws(tasks: int) -> NDArray[np.float64]:
    """Return how often each resample holds each task.

    The draws depend only on the number of tasks, so a run's interval is the same whatever else is reported.
    """
    return np.random.default_rng(SEED).multinomial(tasks, [1 / tasks] * tasks, RESAMPLES).astype(float)


def best_of(values: Sequence[float], k: int) -> float:
    """Return the best of k trials, averaged over every choice of k. For values of 0 and 1 this is Pass@k."""
    k = min(k, len(values))
    # A value is the best in every choice that takes the other k - 1 trials from those below it.
    total = sum(value * math.comb(below, k - 1) for below, value in enumerate(sorted(values)))
    return total / math.comb(len(values), k)
