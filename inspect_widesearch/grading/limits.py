"""How large an answer may be. Each limit is far above any real answer."""

from inspect_widesearch.problem import Problem

MAX_CHARACTERS = 2_000_000
MAX_ROWS = 5_000
MAX_COLUMNS = 200
MAX_JUDGED_CHARACTERS = 5_000
"""A longer cell is not shown to the judge, so it is right only if a rule finds it so."""

_MAX_ROWS_PER_GOLD_ROW = 10


class UnreadableError(Exception):
    """The answer scores zero without being compared. The arguments are the notes that say why."""


def check_size(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise UnreadableError(
            f"The answer is too large to grade: {count:,} {what}, over the limit of {limit:,}."
        )


def max_rows(problem: Problem) -> int:
    return max(MAX_ROWS, _MAX_ROWS_PER_GOLD_ROW * len(problem.gold))


def max_joined_rows(problem: Problem) -> int:
    """Under `official`, where any number of spellings of one key join its row and each is compared."""
    return 500 + 3 * len(problem.gold)


def excerpt(text: str, length: int = 120) -> str:
    """Text from the answer, quoted and short enough for a note."""
    return repr(text if len(text) <= length else text[:length] + "…")
