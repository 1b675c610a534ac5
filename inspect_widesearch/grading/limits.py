"""Limits on the size of an answer, each far above the size of any real one."""

from collections.abc import Sequence

from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.grading.result import ZeroCause

MAX_CHARACTERS = 2_000_000
MAX_ROWS = 5_000
MAX_COLUMNS = 200
MAX_JUDGED_CHARACTERS = 5_000
"""A longer cell is not shown to the judge, so it is right only if a rule finds it so."""

_MAX_ROWS_PER_GOLD_ROW = 10
_MAX_NAME_LENGTH = 200


class UnreadableError(Exception):
    """Raised for an answer that scores zero without being compared. The arguments are notes that say why."""

    def __init__(self, *notes: str, cause: ZeroCause = "unreadable", header: Sequence[str] = ()) -> None:
        super().__init__(*notes)
        self.cause = cause
        self.header = [name[:_MAX_NAME_LENGTH] for name in header]
        self.earned: dict[str, float] = {}
        """These metrics keep a value although the table was not read, as `entity_accuracy` does."""


def check_size(count: int, limit: int, what: str) -> None:
    """Raise UnreadableError if the answer has more than `limit` of `what`, such as `rows`."""
    if count > limit:
        raise UnreadableError(
            f"The answer is too large to grade: {count:,} {what}, over the limit of {limit:,}.",
            cause="too_large",
        )


def max_rows(problem: Problem) -> int:
    return max(MAX_ROWS, _MAX_ROWS_PER_GOLD_ROW * len(problem.gold))


def max_joined_rows(problem: Problem) -> int:
    """Return how many rows may join under `official`, where `a`, `a*` and `a**` all join one gold row."""
    return 500 + 3 * len(problem.gold)


def excerpt(text: str, length: int = 120) -> str:
    """Return text from the answer, quoted and short enough for a note."""
    return repr(text if len(text) <= length else text[:length] + "…")
