"""The gate's two statistical tests: one proves a drop, and the other rules one out.

Both are seeded, so the same scores always get the same verdict.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

FALSE_ALARM_RATE = 0.025
"""At most this share of equal runs is called a regression."""
FALSE_PASS_RATE = 0.05
"""At most this share of the runs that dropped by more than the margin passes."""

DRAWS = 10_000
SEED = 0
_TIE = 1e-9
"""Sums that differ by less than this are equal, and were only added up in another order."""


@dataclass(frozen=True)
class PairedScores:
    """The scores of two runs, from 0 to 1. Each list has one array for each task, with its trials' scores."""

    base: list[Floats]
    new: list[Floats]

    @cached_property
    def differences(self) -> Floats:
        """Each task's mean score in NEW minus its mean score in BASE."""
        means = [fmean(new) - fmean(base) for base, new in zip(self.base, self.new, strict=True)]
        return np.round(means, 12)


def drop_p_value(scores: PairedScores, tolerated: float) -> float:
    """Return how often chance alone would make NEW look this much worse than BASE minus `tolerated`.

    If the runs are equal, each task's difference could as well have had the other sign. That fails if the
    runs have different numbers of trials: one trial is usually above the mean of four, and rarely far below
    it. Such runs must also pass a test that deals each task's trials out again.
    """
    p_value = _sign_flip_p_value(scores.differences + tolerated)
    if all(len(base) == len(new) for base, new in zip(scores.base, scores.new, strict=True)):
        return p_value
    return max(p_value, _shuffle_p_value(scores, tolerated))


def _sign_flip_p_value(differences: Floats) -> float:
    # Sorting makes the result independent of the tasks' order.
    ordered = np.sort(differences)
    moved = ordered[np.abs(ordered) > _TIE]
    if 2 ** len(moved) <= DRAWS:
        totals = _all_signs(len(moved)) @ moved
    else:
        totals = _random_signs(len(ordered)) @ ordered
    return _share_as_low(totals)


def _share_as_low(totals: Floats) -> float:
    """Return the share of the totals that are at most the first, which is the one that was observed."""
    return float(np.mean(totals <= totals[0] + _TIE))


def _all_signs(tasks: int) -> Floats:
    """Return a row for each way to give signs to the tasks. The first row flips none."""
    bits = (np.arange(2**tasks)[:, None] >> np.arange(tasks)) & 1
    return np.where(bits, -1.0, 1.0)


@lru_cache(maxsize=1)
def _random_signs(tasks: int) -> Floats:
    """Return `DRAWS` rows of random signs. The first row flips none."""
    signs = np.random.default_rng(SEED).choice([-1.0, 1.0], (DRAWS, tasks))
    signs[0] = 1
    return signs


def _shuffle_p_value(scores: PairedScores, tolerated: float) -> float:
    generator = np.random.default_rng(SEED)
    totals = np.zeros(DRAWS)
    for base, new in zip(scores.base, scores.new, strict=True):
        trials = np.concatenate([base, new + tolerated])
        differences = _shuffled_weights(len(base), len(new)) @ trials
        # Tasks share the cached deals, so each takes them in an order of its own.
        totals += generator.permutation(differences)
    totals[0] = np.sum(scores.differences + tolerated)
    return _share_as_low(totals)


@lru_cache(maxsize=16)
def _shuffled_weights(in_base: int, in_new: int) -> Floats:
    """Return `DRAWS` random deals of one task's trials, as each trial's weight in the task's difference."""
    weights = np.concatenate([np.full(in_base, -1 / in_base), np.full(in_new, 1 / in_new)])
    return np.random.default_rng(SEED).permuted(np.tile(weights, (DRAWS, 1)), axis=1)


def lower_bound(differences: Floats) -> float:
    """Return the 95% lower confidence bound of the mean difference, by Gaffke's method.

    A t interval or a bootstrap knows only the tasks that it saw, and so misses collapses that are too rare
    to have shown up. This bound adds one imaginary task that fell from 1 to 0, weights all tasks at random,
    and takes the 5th percentile of the weighted means.
    """
    means = _task_weights(len(differences)) @ np.sort(differences)
    return bound_of_means(means, len(differences))


def bound_of_means(means: Floats, tasks: int) -> float:
    """Return the lower bound, given `DRAWS` randomly weighted means of the real tasks."""
    # The imaginary task's weight has the distribution Beta(1, tasks). Even steps through it add no noise.
    steps = (np.arange(DRAWS) + 0.5) / DRAWS
    imaginary = 1 - steps ** (1 / tasks)
    return float(np.quantile((1 - imaginary) * means - imaginary, FALSE_PASS_RATE))


@lru_cache(maxsize=2)
def _task_weights(tasks: int) -> Floats:
    return np.random.default_rng(SEED).dirichlet(np.ones(tasks), DRAWS)
