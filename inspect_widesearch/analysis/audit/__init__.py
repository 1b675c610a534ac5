"""Puts questions whose verdicts are known to a judge, and measures how far it agrees."""
