"""Intervals, and the best of k trials."""

import math
from collections.abc import Sequence
from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 10_000
SEED = 0


def interval(per_task: ArrayLike) -> tuple[float, float]:
    """The 95% percentile bootstrap interval of the mean. Tasks are resampled, each with all its trials."""
    values = np.asarray(per_task, dtype=float)
    if len(values) < 2:
        return math.nan, math.nan
    low, high = np.percentile(_draws(len(values)) @ values / len(values), [2.5, 97.5])
    return float(low), float(high)


def detectable(differences: ArrayLike) -> tuple[float, float]:
    """The true differences whose interval would exclude zero half of the time, and four times in five."""
    values = np.asarray(differences, dtype=float)
    error = float(values.std(ddof=1)) / math.sqrt(len(values))
    bound, power = NormalDist().inv_cdf(0.975), NormalDist().inv_cdf(0.8)
    return bound * error, (bound + power) * error


@lru_cache(maxsize=4)
def _draws(tasks: int) -> NDArray[np.float64]:
    """How often each resample holds each task. Seeded by size alone: no run's interval depends on another."""
    return np.random.default_rng(SEED).multinomial(tasks, [1 / tasks] * tasks, RESAMPLES).astype(float)


def best_of(values: Sequence[float], k: int) -> float:
    """The mean, over every choice of k of the trials, of the best among them. Of 0s and 1s it is Pass@k."""
    k = min(k, len(values))
    total = sum(value * math.comb(below, k - 1) for below, value in enumerate(sorted(values)))
    return total / math.comb(len(values), k)
