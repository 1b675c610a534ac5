"""The errata that the page offers for a cell. It offers only entries that an errata file would accept."""

from functools import lru_cache

from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.problem import Column
from inspect_widesearch.scoring.errata import guarded, value_fault

Offers = tuple[tuple[str, ...], ...]
"""Each offer is `(action, value)`, or just `(action,)` if the value is the answer as it was written."""


@lru_cache(maxsize=65_536)
def offers(answer: str, gold: str, right: bool, column: Column) -> Offers:
    written = " ".join(answer.split())
    # A link or a citation mark in the answer must not become a part of the gold.
    bare = clean(answer, column.metric == "url_match")
    values = {"reject": written} if right else {"accept": written, "replace": bare}
    return tuple(
        (action,) if guarded(value) == written else (action, guarded(value))
        for action, value in values.items()
        if value and not value_fault(action, value, gold, column)
    )
