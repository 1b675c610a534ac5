"""Works out the errata that the page offers for a cell. It offers only what an errata file would accept."""

import re
from functools import lru_cache

from inspect_widesearch.grading.problem import Column
from inspect_widesearch.scoring.errata import as_gold, guarded, value_fault

Entry = tuple[str, ...]
"""An entry is `(action, value)`, or just `(action,)` if the value is the answer as it was written."""
Offers = tuple[tuple[Entry, ...], ...]
"""Each offer is one button, which copies its entries. The first entry's action names the button."""

_PLAIN_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_RETYPED = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|true|false", re.I)


@lru_cache(maxsize=65_536)
def offers(answer: str, gold: str, right: bool, column: Column) -> Offers:
    written = " ".join(answer.split())
    if not written:
        return ()
    if right:
        is_refused = value_fault("reject", written, gold, column)
        return () if is_refused else ((_entry("reject", written, written),),)
    accept = _entry("accept", written, written)
    new_gold = as_gold(answer, column.metric == "url_match")
    if new_gold in ("", gold) or value_fault("replace", new_gold, gold, column):
        return ((accept,),)
    replace = _entry("replace", new_gold, written)
    if new_gold == answer and not _may_be_retyped(answer, column):
        return ((accept,), (replace,))
    # The new gold alone may leave this very cell wrong under the `official` rules.
    return ((accept,), (replace, accept))


def _may_be_retyped(answer: str, column: Column) -> bool:
    """Return whether the `official` rules may compare another text than the one that was written.

    They read each table with pandas. So `007` becomes `7` or `7.0` in a column of numbers, and stays `007` in
    a column that also holds a word. That does no harm where plain numbers are compared as numbers.
    """
    if column.metric == "number_near" and _PLAIN_NUMBER.fullmatch(answer):
        return False
    return bool(_RETYPED.fullmatch(answer))


def _entry(action: str, value: str, written: str) -> Entry:
    return (action,) if guarded(value) == written else (action, guarded(value))
