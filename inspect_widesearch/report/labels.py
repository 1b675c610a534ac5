"""Puts a label beside each point of a chart, so that no label covers another label or a point."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len

CHARACTER_WIDTH = 6.6
"""This is a generous mean width, in pixels, of a character in the charts' 11-pixel font."""
LINE_HEIGHT = 13
POINT_RADIUS = 9
LEFT_AXIS = 0.09
"""The axis's own labels take this share of the chart's width."""


class Point(NamedTuple):
    series: str
    x: float
    """This is a percentage of the chart's width, while `y` is in pixels."""
    y: float
    texts: Sequence[str]
    """These are the texts to try, the most wanted first."""


class Label(NamedTuple):
    point: Point
    text: str
    dx: float
    """The text starts this many pixels right of its point. If this is negative, it ends left of it."""
    dy: float

    def box(self, width: float) -> "_Box":
        near = self.point.x * width / 100 + self.dx
        length = CHARACTER_WIDTH * cell_len(self.text)
        left = near if self.dx > 0 else near - length
        middle = self.point.y + self.dy
        return _Box(left, middle - LINE_HEIGHT / 2, left + length, middle + LINE_HEIGHT / 2)


class _Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: "_Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom


def place_labels(points: Sequence[Point], widths: Sequence[float], bottom: float) -> list[Label]:
    """Return labels that fit at each of these widths of the chart, and above `bottom`.

    Earlier points choose first. A point with no room gets no label, and is known by its shape and colour.
    """
    taken = {width: [_around(point, width) for point in points] for width in widths}

    def fits(label: Label, width: float) -> bool:
        box = label.box(width)
        inside = box.left >= LEFT_AXIS * width and box.right <= width and box.top >= 0
        return inside and box.bottom <= bottom and not any(map(box.overlaps, taken[width]))

    placed = []
    for point in points:
        for label in _candidates(point):
            if all(fits(label, width) for width in widths):
                placed.append(label)
                for width in widths:
                    taken[width].append(label.box(width))
                break
    return placed


def _around(point: Point, width: float) -> _Box:
    x = point.x * width / 100
    return _Box(x - POINT_RADIUS, point.y - POINT_RADIUS, x + POINT_RADIUS, point.y + POINT_RADIUS)


def _candidates(point: Point) -> Iterator[Label]:
    for text in point.texts:
        # Scores tend to rise with cost, so the joining lines leave the lower right and upper left free.
        for dy in (12, -12, 0, 26, -26, 40, -40):
            yield Label(point, text, 13, dy)
            yield Label(point, text, -13, -dy)
