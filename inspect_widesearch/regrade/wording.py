"""Wording that several of the command's messages share."""

from collections.abc import Collection

NAMES_SHOWN = 5


def first_few(names: Collection[str]) -> str:
    """Return a sorted list of names such as `a, b, c, d, e and 7 more`."""
    shown = ", ".join(sorted(names)[:NAMES_SHOWN])
    hidden = len(names) - NAMES_SHOWN
    return f"{shown} and {hidden} more" if hidden > 0 else shown
