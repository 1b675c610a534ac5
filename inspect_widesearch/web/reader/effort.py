"""Tells from a file's size and type how much work its reading may be."""

MOST_SECONDS = 60
CUT_SHORT = "(This file is too long to read whole."
"""A text that is only the start of its file begins with a line that begins so."""

_LEAST_SECONDS = 15
_BYTES_A_SECOND = 10_000
_ORDINARY_BYTES = 2_000_000


def cpu_seconds_for(size: int) -> int:
    """Return the CPU time in which a file of this many bytes must be read.

    A small file that takes long is no real document, so it is given up sooner.
    """
    return min(_LEAST_SECONDS + size // _BYTES_A_SECOND, MOST_SECONDS)


def is_ordinary_page(size: int, content_type: str) -> bool:
    """Return whether a file should take under a second to read, as far as can be told without parsing it."""
    return size <= _ORDINARY_BYTES and content_type.lower().startswith(("text/", "application/json"))
