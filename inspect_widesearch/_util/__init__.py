"""Holds plumbing that several packages share: options, checks before a run, keys, text and paths."""
