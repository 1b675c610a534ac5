"""Passes to our metric the number of trials that ended without any score, which Inspect does not tell it."""

from contextvars import ContextVar

_count: ContextVar[int] = ContextVar("widesearch_scoreless", default=0)


def count_scoreless(trials: int) -> None:
    """Set the number of trials without a score. Call this before a run's metrics are computed."""
    _count.set(trials)


def scoreless_trials() -> int:
    return _count.get()
