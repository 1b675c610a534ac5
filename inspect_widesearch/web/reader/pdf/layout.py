"""Writes a page's words in reading order, with its tables as tables."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from inspect_widesearch.web.reader import markdown
from inspect_widesearch.web.reader.pdf.columns import HALF_LINE, aligned_rows
from inspect_widesearch.web.reader.pdf.grids import Grid, grids_of
from inspect_widesearch.web.reader.pdf.pages import SLANTED, Box, Page
from inspect_widesearch.web.reader.pdf.rules import Rule, rules_of
from inspect_widesearch.web.reader.pdf.words import (
    Line,
    Span,
    is_number,
    lines_of,
    mark_tight_cells,
    phrases_of,
    runs_on,
    unwrapped,
    words_by_turn,
)

# Lengths are in units of the font's size.
_PROSE_WIDTH = 11
_TABLE_GAP = 4
"""From baseline to baseline, the step that ends a table."""
_PARAGRAPH_LINES = 3
_LABEL_LINES = 4
"""The most lines of one phrase, such as subheadings and wrapped labels, that follow each other in a table."""


@dataclass(slots=True)
class _Table(Span):
    """A ruled table as Markdown, at the place of its top edge."""


def text_of(page: Page) -> str:
    """Text that runs another way than most of the page's comes last, unless it stands in a ruled table."""
    words = words_by_turn(page.glyphs)
    slanted = words.pop(SLANTED, [])
    blocks: list[str] = []
    while words:
        turn = max(words, key=lambda turn: len(words[turn]))
        own = words.pop(turn)
        horizontal, vertical = rules_of([box.turned(turn) for box in page.rules] if own else [])
        tables: list[Line] = []
        grids = grids_of(horizontal, vertical)
        outside = [word for word in own if not any(grid.holds(word) for grid in grids)]
        for grid in grids:
            inside = [word for word in own if grid.holds(word)]
            if not inside or _rows_go_on(inside, outside):
                continue
            if rows := grid.rows(inside + _sideways(words, turn, grid)):
                own = [word for word in own if not grid.holds(word)]
                for other in words:
                    words[other] = [w for w in words[other] if not grid.holds(_placed(w, turn - other))]
                horizontal = [rule for rule in horizontal if rule not in grid.horizontal]
                tables.append([_Table(_table(rows), grid.xs[0], grid.xs[-1], grid.ys[0], 1, inside[0].order)])
        mark_tight_cells(lines := lines_of(own))
        lines = list(map(phrases_of, lines))
        for column in _text_columns(sorted(lines + tables, key=lambda line: line[0].middle)):
            blocks += _blocks(column, horizontal)
    blocks += (markdown.prose(word.text) for word in slanted)
    return "\n".join(blocks).replace("\n\n\n", "\n\n").strip("\n")


def _rows_go_on(inside: list[Span], outside: list[Span]) -> bool:
    """Whether a grid is only part of a table, as when the numbers are ruled and their labels are not."""
    heights = {round(word.baseline) for word in inside}
    top, bottom = min(heights), max(heights)
    beside = {round(word.baseline) for word in outside if top <= round(word.baseline) <= bottom}
    return len(heights & beside) > max(2, 0.6 * len(heights), 0.7 * len(beside))


def _sideways(words: dict[int, list[Span]], turn: int, grid: Grid) -> list[Span]:
    """The phrases in the grid that run another way, as the headings of narrow columns do."""
    return [
        _placed(phrase, turn - other)
        for other, turned in words.items()
        for line in lines_of(word for word in turned if grid.holds(_placed(word, turn - other)))
        for phrase in phrases_of(line)
    ]


def _placed(span: Span, turn: int) -> Span:
    x, y, _, _ = Box(span.centre, span.middle, span.centre, span.middle).turned(turn)
    return Span(span.text, x - span.size / 4, x + span.size / 4, y + span.size / 3, span.size, span.order)


def _is_prose(phrase: Span) -> bool:
    return phrase.right - phrase.left > _PROSE_WIDTH * phrase.size and not isinstance(phrase, _Table)


def _text_columns(lines: list[Line]) -> Iterator[list[Line]]:
    """Where prose stands beside something else, as in a journal, the left side and then the right.

    The order of drawing tells that from a table with long cells, which is drawn row by row.
    """
    for first, last, gutter in _gutters(lines):
        while first > 0 and not _crosses(lines[first - 1], gutter):
            first -= 1
        while last + 1 < len(lines) and not _crosses(lines[last + 1], gutter):
            last += 1
        while lines[first][-1].left < gutter:
            first += 1
        beside = lines[first : last + 1]
        drawn = sorted((phrase.order, phrase.left < gutter) for line in beside for phrase in line)
        if sum(a[1] != b[1] for a, b in pairwise(drawn)) <= 2 + len(beside) / 12:
            left = [kept for line in beside if (kept := [each for each in line if each.left < gutter])]
            right = [kept for line in beside if (kept := [each for each in line if each.left >= gutter])]
            for part in (lines[:first], left, right, lines[last + 1 :]):
                yield from _text_columns(part)
            return
    yield lines


def _crosses(line: Line, x: float) -> bool:
    return any(phrase.left < x < phrase.right for phrase in line)


def _gutters(lines: list[Line]) -> Iterator[tuple[int, int, float]]:
    """For each paragraph with something beside it, its first and last line and the middle of the gap."""
    paragraphs: list[list[tuple[int, Span]]] = [[]]
    for number, phrase in sorted(
        ((number, phrase) for number, line in enumerate(lines) for phrase in line),
        key=lambda each: each[1].order,
    ):
        if paragraphs[-1] and not (_is_prose(phrase) and 0 < number - paragraphs[-1][-1][0] <= 3):
            paragraphs.append([])
        paragraphs[-1] += [(number, phrase)] if _is_prose(phrase) else []
    for paragraph in (each for each in paragraphs if _is_paragraph(each, lines)):
        first, last = paragraph[0][0], paragraph[-1][0]
        left, right = min(each.left for _, each in paragraph), max(each.right for _, each in paragraph)
        near = [phrase for line in lines[first : last + 1] for phrase in line]
        after, before = [p.left for p in near if p.left > right], [p.right for p in near if p.right < left]
        for edge, others in ((right, sorted(after)), (left, sorted(before, reverse=True))):
            if len(others) > 1 and not _crosses(near, gutter := (edge + others[0]) / 2):
                yield first, last, gutter


def _is_paragraph(phrases: list[tuple[int, Span]], lines: list[Line]) -> bool:
    """A table that is drawn column by column has long labels in a row too, but with numbers beside them."""
    if len(phrases) < _PARAGRAPH_LINES:
        return False
    rights = [phrase.right for _, phrase in phrases[:-1]]
    is_running = 2 * sum(phrase.text[0].islower() for _, phrase in phrases[1:]) >= len(rights)
    is_justified = max(rights) - min(rights) < phrases[0][1].size
    with_numbers = sum(any(is_number(each.text) for each in lines[number]) for number, _ in phrases)
    return (is_running or is_justified) and with_numbers < 0.8 * len(phrases)


def _blocks(lines: list[Line], rules: list[Rule]) -> Iterator[str]:
    written = start = 0
    while start < len(lines):
        end = _table_end(lines, start)
        if end > start + 1:
            first = _table_start(lines, written, start, end, rules)
            if rows := aligned_rows(lines[first:end], rules):
                yield from _paragraphs(lines[written:first])
                yield _table(rows)
                written = end
        start = end
    yield from _paragraphs(lines[written:])


def _paragraphs(lines: list[Line]) -> Iterator[str]:
    """A sentence's lines are joined, so that `find` sees its words together."""
    right = max((line[-1].right for line in lines), default=0)
    paragraphs: list[list[Line]] = []
    for line in lines:
        last = paragraphs[-1][-1][-1] if paragraphs else None
        is_next = last and _is_prose(last) and line[0].baseline - last.baseline < 2.2 * last.size
        if not (last and is_next and not isinstance(line[0], _Table) and runs_on(last, line[0], right)):
            paragraphs.append([])
        paragraphs[-1].append(line)
    for paragraph in paragraphs:
        text = unwrapped("  ".join(phrase.text for phrase in line) for line in paragraph)
        yield text if isinstance(paragraph[0][0], _Table) else markdown.prose(text)


def _table_start(lines: list[Line], earliest: int, start: int, end: int, rules: list[Rule]) -> int:
    """A table's top rule takes in the lines of its header that have only one phrase."""
    left, right = (
        min(line[0].left for line in lines[start:end]),
        max(line[-1].right for line in lines[start:end]),
    )
    tops = [rule.at for rule in rules if min(rule.end, right) - max(rule.start, left) > 0.9 * (right - left)]
    for number in range(start, max(earliest, start - _LABEL_LINES) - 1, -1):
        first = lines[number][0]
        if number < start and (
            _stands_apart(lines[number], lines[start]) or first.right - first.left > (right - left) / 2
        ):
            break
        above = max(lines[number - 1][0].baseline if number else -math.inf, first.baseline - 3 * first.size)
        if any(above < top < first.baseline for top in tops):
            return number
    while start > earliest and _tops_a_heading(lines[start - 1], lines[start]):
        start -= 1
    return start


def _tops_a_heading(above: Line, line: Line) -> bool:
    """Whether it is the first line of one column's heading, where no rule tells."""
    phrase, size = above[0], line[0].size
    is_close = len(above) == 1 and line[0].baseline - phrase.baseline < 1.4 * size
    return is_close and any(
        each.left - 2 * size < phrase.left and phrase.right < each.right + 2 * size for each in line[1:]
    )


def _table_end(lines: list[Line], start: int) -> int:
    """The line after the last of the table that starts at `start`, or just the next if none does."""
    end = start + 1
    if not _has_columns(lines[start]):
        return end
    for number in range(start + 1, len(lines)):
        line, first = lines[number], lines[number][0]
        step = (first.baseline - lines[number - 1][0].baseline) / first.size
        if _stands_apart(line, lines[end - 1]) or step > _TABLE_GAP or number - end > _LABEL_LINES:
            break
        if _has_columns(line):
            end = number + 1
        elif (
            _is_prose(first)
            and first.left < lines[end - 1][0].right
            and first.right > lines[end - 1][-1].left
        ):
            break
        elif number == end and step < 1.6 and (step < HALF_LINE or first.text[0].islower()):
            end = number + 1  # The last row's wrapped cell.
    return end


def _stands_apart(line: Line, row: Line) -> bool:
    """Whether the line is another table, or a heading in larger letters than the row."""
    return isinstance(line[0], _Table) or (len(line) == 1 and line[0].size > 1.25 * row[0].size)


def _has_columns(line: Line) -> bool:
    """Justified prose has wide gaps too, but none much wider than a letter."""
    return any(
        b.left - a.right > 1.3 * b.size or b.starts_cell or (is_number(a.text) and is_number(b.text))
        for a, b in pairwise(line)
    )


def _table(rows: list[list[str]]) -> str:
    cells = [[text.replace("|", "\\|") for text in row] for row in rows if any(row)]
    return f"\n{markdown.table(cells, markdown.header_rows(cells))}\n"
