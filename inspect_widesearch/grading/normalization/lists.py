"""Finds the other values in a cell that lists several where the gold has one: `Alder; Birch` for `Alder`.

A judge tends to accept such a cell, since the gold is in it. An answer could then earn a cell by guessing
many times. But `Los Angeles, CA` and `Arrested; held in custody` only say more about one value.
"""

import re
from collections.abc import Collection

from inspect_widesearch.grading.normalization.markup import clean, lines_of
from inspect_widesearch.grading.normalization.numbers import ALTERNATIVE
from inspect_widesearch.grading.normalization.text import is_absent, letters, without_asides

MAX_RIVALS = 3
"""A cell with more other values than this is not giving other names of one entity, so no judge is asked."""

_LIST = re.compile(rf"[;|、•]|{ALTERNATIVE}")
_LIST_OR_SLASH = re.compile(rf"{_LIST.pattern}|(?<![:/])/(?!/)")
# These also join the parts of one value: `Perth and Kinross`, `Zoom, Inc.`
_JOINED = re.compile(
    rf"{_LIST_OR_SLASH.pattern}|(?<!\d),|,(?!\d{{3}}(?!\d))|[&+]| and | - |和|以及|(?<=\w\w)\. "
)
_LIST_OR_SPACED = re.compile(rf"{_LIST.pattern}| / ")
_MAX_PARTS = 3
"""One value may have this many parts, as `Cambridge, Massachusetts, USA` has. More parts make a list."""
_REMARK = re.compile(r"[a-z]\S*+(?: \S++){2,}")


def rivals(answer: str, gold: str, column: Collection[str], label: str, is_key: bool) -> list[str]:
    """Return the values that the answer lists beside the gold's, or nothing if it is no such list.

    The cells are as they were written. `column` holds the `letters` of each gold cell under the header
    `label`.
    """
    # Under `Owner / Operator`, and where the gold is `AC/DC` or a URL, a slash is part of the value.
    marks = _LIST if "/" in label or "/" in gold else _LIST_OR_SLASH
    listed = _items(answer, marks)
    joined = _items(answer, _JOINED)
    theirs = _items(gold, marks)
    whole = letters("".join(theirs))
    words = _words(clean(gold))

    def others(items: list[str]) -> list[str]:
        """Drop the items that are the gold, or only repeat its words, as `England` does for
        `Wales (and England)`.
        """
        return [item for item in items if letters(item) != whole and not _words(item) <= words]

    def holds_gold(items: list[str]) -> bool:
        return whole in map(letters, items)

    if len(theirs) > 1 and not holds_gold(listed):
        # The gold is a list too. Only a copy of it with more items added counts.
        longer = len(listed) > len(theirs) and marks.search(clean(answer))
        return others(listed) if longer and whole in letters("".join(listed)) else []
    values = [item for item in listed if not _is_remark(item, listed[0], column)]
    # The judge of a cell is told to refuse guesses that reword the gold. The judge of a key cannot be.
    if len(values) > 1 and (holds_gold(values) or (is_key and len(_items(answer, _LIST_OR_SPACED)) > 1)):
        return others(values)
    if not holds_gold(joined) or len(_items(gold, _JOINED)) > 1:
        return []
    return [item for item in others(joined) if len(joined) > _MAX_PARTS or letters(item) in column]


def may_list(answer: str, gold: str) -> bool:
    """Return whether the gold has one part, while the answer has several or adds to it: `Birch (Alder)`.

    Only a judge can tell whether those are guesses.
    """
    ours = letters(clean(answer))
    theirs = letters(clean(gold))
    adds = theirs in ours and ours != theirs
    return len(_items(gold, _JOINED)) == 1 and (len(_items(answer, _JOINED)) > 1 or adds)


def may_be_absent(answer: str) -> bool:
    """Return whether a cleaned cell offers both a value and none, as `150 or N/A` does."""
    return any(is_absent(item.strip()) for item in _LIST_OR_SPACED.split(answer) if item.strip())


def _items(cell: str, marks: re.Pattern[str]) -> list[str]:
    pieces = (piece for line in lines_of(cell) for piece in marks.split(without_asides(line)))
    return list({letters(piece): piece.strip(" ,") for piece in pieces if letters(piece)}.values())


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+(?:\.\d\w*)*", text.casefold()))


def _is_remark(item: str, first: str, column: Collection[str]) -> bool:
    """Return whether an item is a remark on the first item rather than a value of its own.

    A remark has three words or more and begins in lower case, while the first item does not:
    `Arrested; held in custody`. A value of another gold row is never a remark.
    """
    return bool(_REMARK.fullmatch(item)) and not first[0].islower() and letters(item) not in column
