"""Plumbing that several rooms share: options, checks before a run, keys, the cache folder."""
