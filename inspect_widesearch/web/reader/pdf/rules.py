"""Finds a page's rules: the horizontal and vertical lines that may be the borders of a table."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from inspect_widesearch.web.reader.pdf.pages import THICKEST_RULE, Box

NEAR = 3.0
"""Two rules within this many points of each other count as touching, so a double rule is one rule."""


class Rule(NamedTuple):
    """A horizontal rule lies at y = `at` and runs from x = `start` to `end`. A vertical one swaps x and y."""

    at: float
    start: float
    end: float


def rules_of(boxes: list[Box]) -> tuple[list[Rule], list[Rule]]:
    """Return the horizontal and the vertical rules, each joined from the pieces in which it was drawn."""
    flat = [box for box in boxes if box.bottom - box.top <= THICKEST_RULE]
    upright = [box for box in boxes if box.right - box.left <= THICKEST_RULE]
    return (
        list(_join_pieces(Rule((top + bottom) / 2, left, right) for left, top, right, bottom in flat)),
        list(_join_pieces(Rule((left + right) / 2, top, bottom) for left, top, right, bottom in upright)),
    )


def _join_pieces(pieces: Iterable[Rule]) -> Iterator[Rule]:
    """Join the pieces that lie on one line and touch, and drop results that are too short for a border."""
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
