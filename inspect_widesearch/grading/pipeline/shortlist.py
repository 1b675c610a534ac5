"""Bounds what an answer can cost in alignment, so that thousands of junk rows are not sent to the judge."""

from collections.abc import Collection

from inspect_widesearch.grading.normalization.text import letters

_PER_COUNTERPART = 3
_SPARE_CHARACTERS = 300


def shortlist(values: Collection[str], reference: Collection[str], spare: int) -> list[str]:
    """Return the values that are worth sending to the judge, in their order.

    Values far longer than any in the reference are dropped. Of the rest, `spare` are kept, plus three for
    each entry of the reference. If there are more, those that are spelled most like the reference are kept.
    """
    longest = _SPARE_CHARACTERS + 2 * max(map(len, reference), default=0)
    kept = [value for value in values if len(value) <= longest]
    most = spare + _PER_COUNTERPART * len(reference)
    if len(kept) <= most:
        return kept
    known = set().union(*map(_triples, reference))

    def likeness(value: str) -> float:
        triples = _triples(value)
        return len(triples & known) / len(triples)

    best = set(sorted(kept, key=lambda value: (-likeness(value), value))[:most])
    return [value for value in kept if value in best]


def _triples(text: str) -> set[str]:
    spelled = letters(text)
    return {spelled[start : start + 3] for start in range(max(1, len(spelled) - 2))}
