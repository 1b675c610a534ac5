"""The parts that a training loop uses. None of them loads Inspect."""

from inspect_widesearch.training.tools import open_web

__all__ = ["open_web"]
