"""Writes a document's table as HTML, with each cell in the columns under which the page shows it."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass

_SLIVER = 1 / 3
"""A column is a sliver if it is less than this share of each cell that covers it."""


@dataclass(slots=True)
class Cell:
    """A cell lies between two distances from the table's left edge, which may be in any unit."""

    html: str
    row: int
    left: float
    right: float
    down: int = 1
    is_header: bool = False


def table_html(cells: list[Cell]) -> str:
    """Return the table's HTML. A place that no cell covers, as in a row that starts late, is left empty."""
    columns = _columns(cells)
    rows: dict[int, list[Cell]] = defaultdict(list)
    for cell in cells:
        rows[cell.row].append(cell)
    numbers = sorted(rows)
    # Each column is covered from above until this row.
    free_from = [0] * len(columns)
    html = ["<table>"]
    for index, number in enumerate(numbers):
        written: dict[int, str] = {}
        for cell in rows[number]:
            first = bisect_left(columns, cell.left)
            end = bisect_left(columns, cell.right)
            down = bisect_left(numbers, number + cell.down) - index
            free_from[first:end] = [index + down] * (end - first)
            # Few authors mark a header. Without one, a short table could be taken for the page's layout.
            tag = "th" if cell.is_header or (index == 0 and len(rows[number]) > 1) else "td"
            element = f'<{tag} colspan="{end - first}" rowspan="{down}">{cell.html}</{tag}>'
            written[first] = written.get(first, "") + element
        html.append("<tr>")
        for column, row in enumerate(free_from):
            html.append("<td></td>" if row <= index else written.get(column, ""))
        html.append("</tr>")
    return "".join(html) + "</table>"


def _columns(cells: list[Cell]) -> list[float]:
    """Return the left edge of each column.

    Where the borders of two rows do not quite meet, the file has a sliver of a column between them. It is
    left out, or a value would also stand under its neighbour's heading.
    """
    spans = {(cell.left, cell.right) for cell in cells}
    edges = sorted({edge for span in spans for edge in span})
    kept: set[float] = set()
    for left, right in spans:
        covered = range(bisect_left(edges, left), bisect_left(edges, right))
        widths = {edges[column]: edges[column + 1] - edges[column] for column in covered}
        enough = min(_SLIVER * (right - left), max(widths.values()))
        kept.update(edge for edge, width in widths.items() if width >= enough)
    return sorted(kept)
