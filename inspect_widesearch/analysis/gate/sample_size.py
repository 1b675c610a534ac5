"""Estimates how many tasks or epochs would settle an inconclusive comparison.

The estimates suppose that the observed mean and spread of the differences are the true ones, and aim at a
verdict four times in five.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist, harmonic_mean

import numpy as np

from inspect_widesearch.analysis.gate.evidence import (
    DRAWS,
    FALSE_ALARM_RATE,
    SEED,
    Floats,
    PairedScores,
    bound_of_means,
)
from inspect_widesearch.analysis.gate.verdict import ScoreTest

MAX_TASKS = 10_000
MAX_EPOCHS = 100

_Z_POWER = NormalDist().inv_cdf(0.8)
_Z_ALARM = NormalDist().inv_cdf(1 - FALSE_ALARM_RATE)


@dataclass(frozen=True)
class SampleSize:
    """Two ways to get a verdict. Either is None if no number up to its maximum would do."""

    tasks: int | None
    """The number of tasks in all, with the present epochs."""
    epochs: int | None
    """The number of epochs in each run, on the present tasks."""
    noise_measured: bool
    """Whether both runs repeat tasks. If not, `epochs` is the best case, in which all spread is noise."""


def sample_size(scores: PairedScores, test: ScoreTest) -> SampleSize:
    tasks = len(scores.differences)
    mean = float(scores.differences.mean())
    variance = float(scores.differences.var(ddof=1))
    measured_noise = _noise(scores)
    noise = variance if measured_noise is None else min(measured_noise, variance)
    epochs = harmonic_mean([len(trials) for trials in (*scores.base, *scores.new)])

    def enough_tasks(count: int) -> bool:
        return _would_tell(mean, variance, count, test)

    def enough_epochs(count: int) -> bool:
        # Epochs average out the noise between trials, but not the real differences between tasks.
        return _would_tell(mean, variance - noise + noise * epochs / count, tasks, test)

    return SampleSize(
        tasks=_first(range(tasks + 1, MAX_TASKS + 1), enough_tasks),
        epochs=_first(range(math.floor(epochs) + 1, MAX_EPOCHS + 1), enough_epochs),
        noise_measured=measured_noise is not None,
    )


def _noise(scores: PairedScores) -> float | None:
    """Return the variance that trials add to a task's difference, or None if a run repeats no task."""
    total = 0.0
    for run in (scores.base, scores.new):
        variances = [trials.var(ddof=1) / len(trials) for trials in run if len(trials) > 1]
        if not variances:
            return None
        total += float(np.mean(variances))
    return total


def _would_tell(mean: float, variance: float, tasks: int, test: ScoreTest) -> bool:
    """Return whether so many tasks, with differences of this mean and variance, would likely tell."""
    excess_drop = -mean - test.tolerated
    # Under flipped signs, the differences spread around zero and not around their mean.
    flipped_error = math.sqrt((variance + excess_drop**2) / tasks)
    if excess_drop > (_Z_ALARM + _Z_POWER) * flipped_error:
        return True
    error = math.sqrt(variance / tasks)
    unlucky_mean = mean - _Z_POWER * error
    return bound_of_means(unlucky_mean + error * _normal_draws(), tasks) >= -test.margin


@cache
def _normal_draws() -> Floats:
    return np.random.default_rng(SEED).standard_normal(DRAWS)


def _first(counts: range, is_enough: Callable[[int], bool]) -> int | None:
    index = bisect_left(counts, True, key=is_enough)
    return counts[index] if index < len(counts) else None
