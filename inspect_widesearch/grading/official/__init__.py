"""Repeats the reference scorer's rules, faults included.

The package is frozen, because a change here would stop our scores from comparing with published ones.
"""
