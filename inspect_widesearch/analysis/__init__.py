"""Logs as pandas frames, from the leaderboard down to single cells."""

from inspect_widesearch.analysis.results import Results, read_results

__all__ = ["Results", "read_results"]
