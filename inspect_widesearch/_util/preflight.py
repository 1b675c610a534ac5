"""Finds everything that a run lacks, before a token is spent."""

from collections.abc import Callable
from typing import TypeVar

from inspect_widesearch.errors import InputError

T = TypeVar("T")


class Preflight:
    """Collects the errors of several checks, so that the user can fix them all at once."""

    def __init__(self) -> None:
        self.missing: list[str] = []

    def check(self, check: Callable[[], T]) -> T | None:
        """Return the check's result. If it raises InputError, record the message and return None."""
        try:
            return check()
        except InputError as error:
            self.missing.append(str(error))
            return None

    def finish(self) -> None:
        if self.missing:
            items = (text.replace("\n", "\n  ") for text in dict.fromkeys(self.missing))
            raise InputError("The run cannot start:\n" + "\n".join(f"- {item}" for item in items))


def preflight(*checks: Callable[[], object]) -> None:
    """Run every check, and raise one InputError that lists all their errors."""
    found = Preflight()
    for check in checks:
        found.check(check)
    found.finish()
