"""Reads HTML tables. A cell keeps its inner markup, which is removed later like that of a Markdown cell."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from inspect_widesearch.grading.limits import MAX_COLUMNS, check_size
from inspect_widesearch.grading.tables.written import WrittenTable

_TAG = re.compile(
    r"<(?P<closes>/?)(?P<name>table|thead|tbody|tfoot|tr|td|th)"
    r"""(?P<attributes>\s(?:"[^"<]*+"|[^<>])*+)?/?>""",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_SPAN = re.compile(r"""\b(row|col)span\s*+=\s*+["']?([0-9]{1,4})""", re.IGNORECASE)


class _HtmlCell(NamedTuple):
    text: str
    is_heading: bool
    height: int
    width: int
    in_footer: bool


@dataclass
class _HtmlTable:
    start: int
    rows: list[list[_HtmlCell]] = field(default_factory=lambda: [[]])
    cell: re.Match[str] | None = None
    """This is the opening tag of the cell that is being read. HTML lets `</td>` and `</tr>` be left out."""
    in_footer: bool = False


def html_tables(reply: str, max_rows: int) -> Iterator[WrittenTable]:
    if not _TAG.search(reply):
        return
    text = _COMMENT.sub(lambda comment: " " * len(comment[0]), reply)
    nested: list[_HtmlTable] = []
    for tag in _TAG.finditer(text):
        name = tag["name"].lower()
        if name == "table" and not tag["closes"]:
            nested.append(_HtmlTable(tag.start()))
        elif nested:
            table = nested[-1]
            if table.cell:
                table.rows[-1].append(
                    _cell(table.cell, text[table.cell.end() : tag.start()], table.in_footer)
                )
            if name in ("thead", "tbody", "tfoot"):
                table.in_footer = name == "tfoot" and not tag["closes"]
            table.cell = tag if name in ("td", "th") and not tag["closes"] else None
            if name == "table":
                yield from _written(nested.pop())
            elif name not in ("td", "th") and table.rows[-1]:
                table.rows.append([])
                check_size(len(table.rows) - 2, max_rows, "rows")
    for table in nested:  # The reply was cut off.
        yield from _written(table)


def _cell(tag: re.Match[str], text: str, in_footer: bool) -> _HtmlCell:
    spans = {side.lower(): max(1, int(count)) for side, count in _SPAN.findall(tag["attributes"] or "")}
    return _HtmlCell(
        " ".join(text.split()),
        tag["name"].lower() == "th",
        spans.get("row", 1),
        spans.get("col", 1),
        in_footer,
    )


def _written(table: _HtmlTable) -> Iterator[WrittenTable]:
    # One cell across the whole table is a title, the heading of a group or a footnote.
    wide = any(len(row) > 1 for row in table.rows)
    rows = [row for row in table.rows if len(row) > 1 or (row and _is_short_row(row[0], wide))]
    if not rows:
        return
    grid = list(_filled(rows))
    # In a header of two levels, as `Size` over `Depth` and `Area`, the lower one names the columns.
    grouped = len(rows) > 1 and any(cell.width > 1 for cell in rows[0]) and all(c.is_heading for c in rows[1])
    header, *body = grid[1:] if grouped else grid
    yield WrittenTable(table.start, header, [row for row in body if row != header])


def _is_short_row(cell: _HtmlCell, wide: bool) -> bool:
    """Return whether a cell that is alone in its row is data.

    `wide` says that other rows have several cells. In such a table, a lone heading or footer is not data.
    """
    return cell.height > 1 or (cell.width == 1 and not (wide and (cell.is_heading or cell.in_footer)))


def _filled(rows: list[list[_HtmlCell]]) -> Iterator[list[str]]:
    """Yield the rows as text, with a merged cell repeated in each place that it covers."""
    # This maps a column to the text that covers it, and to the first row that the text no longer covers.
    above: dict[int, tuple[str, int]] = {}
    for r, row in enumerate(rows):
        places = {c: covering for c, covering in above.items() if covering[1] > r}
        c = 0
        for cell in row:
            while c in places:
                c += 1
            check_size(c + cell.width, MAX_COLUMNS, "columns")
            places |= dict.fromkeys(range(c, c + cell.width), (cell.text, r + cell.height))
        above = places
        yield [places[c][0] if c in places else "" for c in range(max(places) + 1)]
