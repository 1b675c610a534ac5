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

# Lengths are measured in units of the font's size.
_PROSE_WIDTH = 11
"""A phrase that is wider than this may be a line of running text."""
_TABLE_GAP = 4
"""A larger step than this, from one baseline to the next, ends a table."""
_PARAGRAPH_LINES = 3
_LABEL_LINES = 4
"""A table may have this many lines in a row with only one phrase, such as subheadings or wrapped labels."""


@dataclass(slots=True)
class _Table(Span):
    """This span holds a whole ruled table as Markdown, and stands at the table's top edge."""


def text_of(page: Page) -> str:
    """Return the page as Markdown.

    Text that runs in another direction than most of the page comes last, unless it is in a ruled table.
    """
    words = words_by_turn(page.glyphs)
    slanted = words.pop(SLANTED, [])
    blocks: list[str] = []
    while words:
        turn = max(words, key=lambda turn: len(words[turn]))
        upright = words.pop(turn)
        if not upright:
            continue
        horizontal, vertical = rules_of([box.turned(turn) for box in page.rules])
        tables: list[Line] = []
        grids = grids_of(horizontal, vertical)
        outside = [word for word in upright if not any(grid.holds(word) for grid in grids)]
        for grid in grids:
            inside = [word for word in upright if grid.holds(word)]
            if not inside or _rows_continue_outside(inside, outside):
                continue
            rows = grid.rows(inside + _sideways_phrases(words, turn, grid))
            if not rows:
                continue
            tables.append([_Table(_table(rows), grid.xs[0], grid.xs[-1], grid.ys[0], 1, inside[0].order)])
            # The table's words and rules are used up.
            upright = [word for word in upright if not grid.holds(word)]
            for other in words:
                words[other] = [word for word in words[other] if not grid.holds(_turned(word, turn - other))]
            horizontal = [rule for rule in horizontal if rule not in grid.horizontal]
        word_lines = lines_of(upright)
        mark_tight_cells(word_lines)
        lines = [*map(phrases_of, word_lines), *tables]
        for column in _text_columns(sorted(lines, key=lambda line: line[0].middle)):
            blocks += _blocks(column, horizontal)
    blocks += (markdown.prose(word.text) for word in slanted)
    return "\n".join(blocks).replace("\n\n\n", "\n\n").strip("\n")


def _rows_continue_outside(inside: list[Span], outside: list[Span]) -> bool:
    """Return whether a grid is only part of a table, as when numbers are ruled and their labels are not.

    That shows in words outside the grid that share their baselines with the words inside it.
    """
    heights = {round(word.baseline) for word in inside}
    top, bottom = min(heights), max(heights)
    beside = {round(word.baseline) for word in outside if top <= round(word.baseline) <= bottom}
    return len(heights & beside) > max(2, 0.6 * len(heights), 0.7 * len(beside))


def _sideways_phrases(words: dict[int, list[Span]], turn: int, grid: Grid) -> list[Span]:
    """Return the phrases in the grid that run in another direction, as narrow columns' headings do."""
    return [
        _turned(phrase, turn - other)
        for other, turned in words.items()
        for line in lines_of(word for word in turned if grid.holds(_turned(word, turn - other)))
        for phrase in phrases_of(line)
    ]


def _turned(span: Span, turn: int) -> Span:
    """Return a narrow span with the same text, centred where this one lies after the page is turned."""
    x, y, _, _ = Box(span.centre, span.middle, span.centre, span.middle).turned(turn)
    return Span(span.text, x - span.size / 4, x + span.size / 4, y + span.size / 3, span.size, span.order)


def _is_prose(phrase: Span) -> bool:
    return phrase.right - phrase.left > _PROSE_WIDTH * phrase.size and not isinstance(phrase, _Table)


def _text_columns(lines: list[Line]) -> Iterator[list[Line]]:
    """Split the lines into the page's columns of text, as in a journal, and yield those in reading order.

    A table with long cells looks the same. But a table is drawn row by row, so its drawing changes sides
    often, while columns of text are drawn one after the other.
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
        changes_of_side = sum(side != next_side for (_, side), (_, next_side) in pairwise(drawn))
        if changes_of_side <= 2 + len(beside) / 12:
            left = [[phrase for phrase in line if phrase.left < gutter] for line in beside]
            right = [[phrase for phrase in line if phrase.left >= gutter] for line in beside]
            for part in (lines[:first], left, right, lines[last + 1 :]):
                yield from _text_columns([line for line in part if line])
            return
    yield lines


def _crosses(line: Line, x: float) -> bool:
    return any(phrase.left < x < phrase.right for phrase in line)


def _gutters(lines: list[Line]) -> Iterator[tuple[int, int, float]]:
    """Yield each gutter, which is an empty strip between a paragraph and the text beside it.

    A gutter is given as the indexes of the paragraph's first and last line, and the x of the strip's middle.
    """
    for run in _runs_of_prose(lines):
        if not _is_paragraph(run, lines):
            continue
        first, last = run[0][0], run[-1][0]
        left = min(phrase.left for _, phrase in run)
        right = max(phrase.right for _, phrase in run)
        near = [phrase for line in lines[first : last + 1] for phrase in line]
        on_the_right = sorted(phrase.left for phrase in near if phrase.left > right)
        on_the_left = sorted((phrase.right for phrase in near if phrase.right < left), reverse=True)
        for edge, other_edges in ((right, on_the_right), (left, on_the_left)):
            if len(other_edges) > 1:
                gutter = (edge + other_edges[0]) / 2
                if not _crosses(near, gutter):
                    yield first, last, gutter


def _runs_of_prose(lines: list[Line]) -> list[list[tuple[int, Span]]]:
    """Return the runs of wide phrases that are drawn one after another, each a little below the last.

    Each phrase comes with the index of its line.
    """
    phrases = [(number, phrase) for number, line in enumerate(lines) for phrase in line]
    runs = []
    last_line = None
    for number, phrase in sorted(phrases, key=lambda each: each[1].order):
        if not _is_prose(phrase):
            last_line = None
            continue
        if last_line is None or not 0 < number - last_line <= 3:
            runs.append([(number, phrase)])
        else:
            runs[-1].append((number, phrase))
        last_line = number
    return runs


def _is_paragraph(phrases: list[tuple[int, Span]], lines: list[Line]) -> bool:
    """Return whether a run of wide phrases is a paragraph.

    A table that is drawn column by column has such a run of long labels too, but with numbers beside them.
    """
    if len(phrases) < _PARAGRAPH_LINES:
        return False
    rights = [phrase.right for _, phrase in phrases[:-1]]
    is_running = 2 * sum(phrase.text[0].islower() for _, phrase in phrases[1:]) >= len(rights)
    is_justified = max(rights) - min(rights) < phrases[0][1].size
    with_numbers = sum(any(is_number(each.text) for each in lines[number]) for number, _ in phrases)
    return (is_running or is_justified) and with_numbers < 0.8 * len(phrases)


def _blocks(lines: list[Line], rules: list[Rule]) -> Iterator[str]:
    """Yield the paragraphs and tables of one column of text, as Markdown."""
    written = 0  # The lines before this index have been yielded.
    start = 0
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
    """Yield the lines as text, joining those of one sentence so that `find` sees its words together."""
    right = max((line[-1].right for line in lines), default=0)
    paragraphs: list[list[Line]] = []
    for line in lines:
        if paragraphs and _continues_sentence(paragraphs[-1][-1], line, right):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    for paragraph in paragraphs:
        text = unwrapped("  ".join(phrase.text for phrase in line) for line in paragraph)
        yield text if isinstance(paragraph[0][0], _Table) else markdown.prose(text)


def _continues_sentence(above: Line, line: Line, right: float) -> bool:
    last, first = above[-1], line[0]
    is_next_line = first.baseline - last.baseline < 2.2 * last.size
    return _is_prose(last) and is_next_line and not isinstance(first, _Table) and runs_on(last, first, right)


def _table_start(lines: list[Line], earliest: int, start: int, end: int, rules: list[Rule]) -> int:
    """Return the index of a table's first line, given that `lines[start:end]` are its lines with columns.

    The top lines of a header may have only one phrase each. They belong to the table if they stand under its
    top rule, or directly over a column's heading. No line before `earliest` is taken.
    """
    left = min(line[0].left for line in lines[start:end])
    right = max(line[-1].right for line in lines[start:end])
    tops = [rule.at for rule in rules if min(rule.end, right) - max(rule.start, left) > 0.9 * (right - left)]
    for number in range(start, max(earliest, start - _LABEL_LINES) - 1, -1):
        first = lines[number][0]
        is_wide = first.right - first.left > (right - left) / 2
        if number < start and (is_wide or _stands_apart(lines[number], lines[start])):
            break
        above = max(lines[number - 1][0].baseline if number else -math.inf, first.baseline - 3 * first.size)
        if any(above < top < first.baseline for top in tops):
            return number
    while start > earliest and _starts_a_heading(lines[start - 1], lines[start]):
        start -= 1
    return start


def _starts_a_heading(above: Line, line: Line) -> bool:
    """Return whether `above` is the first line of a wrapped heading that continues in `line`."""
    phrase = above[0]
    size = line[0].size
    is_close = len(above) == 1 and line[0].baseline - phrase.baseline < 1.4 * size
    return is_close and any(
        each.left - 2 * size < phrase.left and phrase.right < each.right + 2 * size for each in line[1:]
    )


def _table_end(lines: list[Line], start: int) -> int:
    """Return the index after the last line of the table at `start`, or `start + 1` if there is no table."""
    end = start + 1
    if not _has_columns(lines[start]):
        return end
    for number in range(start + 1, len(lines)):
        line = lines[number]
        first = line[0]
        last_row = lines[end - 1]
        step = (first.baseline - lines[number - 1][0].baseline) / first.size
        if _stands_apart(line, last_row) or step > _TABLE_GAP or number - end > _LABEL_LINES:
            break
        if _has_columns(line):
            end = number + 1
        elif _is_prose(first) and first.left < last_row[0].right and first.right > last_row[-1].left:
            break  # Running text crosses all the columns.
        elif number == end and step < 1.6 and (step < HALF_LINE or first.text[0].islower()):
            end = number + 1  # This line continues a wrapped cell of the last row.
    return end


def _stands_apart(line: Line, row: Line) -> bool:
    """Return whether the line is another table, or a heading in larger letters than the row."""
    return isinstance(line[0], _Table) or (len(line) == 1 and line[0].size > 1.25 * row[0].size)


def _has_columns(line: Line) -> bool:
    """Return whether the line's phrases look like a table's cells.

    Justified prose has wide gaps too, but none much wider than a letter.
    """
    return any(
        b.left - a.right > 1.3 * b.size or b.starts_cell or (is_number(a.text) and is_number(b.text))
        for a, b in pairwise(line)
    )


def _table(rows: list[list[str]]) -> str:
    cells = [[text.replace("|", "\\|") for text in row] for row in rows if any(row)]
    return f"\n{markdown.table(cells, markdown.header_rows(cells))}\n"
