"""The straight lines on a page that may be a table's rules."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from inspect_widesearch.web.reader.pdf.pages import THICKEST_RULE, Box

NEAR = 3.0
"""Rules that come within so many points of each other meet, and a double rule is one."""


class Rule(NamedTuple):
    at: float
    start: float
    end: float


def rules_of(boxes: list[Box]) -> tuple[list[Rule], list[Rule]]:
    """The horizontal and the vertical rules, each made whole from the pieces in which it was drawn."""
    flat = [box for box in boxes if box.bottom - box.top <= THICKEST_RULE]
    upright = [box for box in boxes if box.right - box.left <= THICKEST_RULE]
    return (
        list(_whole(Rule((top + bottom) / 2, left, right) for left, top, right, bottom in flat)),
        list(_whole(Rule((left + right) / 2, top, bottom) for left, top, right, bottom in upright)),
    )


def _whole(pieces: Iterable[Rule]) -> Iterator[Rule]:
    in_line: list[list[Rule]] = []
    for piece in sorted(piece for piece in pieces if piece.end - piece.start > 0.2):
        if not in_line or piece.at - in_line[-1][0].at > NEAR:
            in_line.append([])
        in_line[-1].append(piece)
    for group in in_line:
        rules: list[Rule] = []
        for _, start, end in sorted(group, key=lambda piece: piece.start):
            if rules and start <= rules[-1].end + NEAR:
                rules[-1] = rules[-1]._replace(end=max(end, rules[-1].end))
            else:
                rules.append(Rule(group[len(group) // 2].at, start, end))
        yield from (rule for rule in rules if rule.end - rule.start > 2 * NEAR)
