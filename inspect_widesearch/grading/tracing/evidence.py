"""Decides whether a number beside a row is the value of a cell, or only has the same digits.

Anything that speaks against it leaves the number `nearby`: another role, unit, sign, year, column or name. A
number of three or more digits needs no more than that. A smaller number or a year stands beside most rows by
chance, so something must also speak for it.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from inspect_widesearch.grading.tracing.columns import Label, read_label, topic_of
from inspect_widesearch.grading.tracing.figures import Figure, figures_in, years_in
from inspect_widesearch.grading.tracing.index import digits_of
from inspect_widesearch.grading.tracing.matches import (
    Match,
    counts_something,
    has_other_role,
    has_other_sign,
    has_other_unit,
    has_same_measure,
    is_common,
    topic_beside,
    years_beside,
)
from inspect_widesearch.grading.tracing.owners import Owners
from inspect_widesearch.grading.tracing.result import Where
from inspect_widesearch.grading.tracing.subjects import Part, Subjects
from inspect_widesearch.grading.tracing.values import Number

_TRIES_IN_A_PASSAGE = 12
"""This bounds the work on a passage that repeats one number over and over."""
_NAME_AFTER_NUMBER = re.compile(r"\d[%)]?[,;]? ((?:[A-Z][^\s\d]*+ (?:(?:and|of|the) )?){1,4})[-–(]? ?[$£€]?$")
_OPENS_ASIDE = re.compile(r"[\"'”’*_》]* ?\(")
_YEAR_COLUMN = re.compile(r"(?i)\s*+(?:(?:fiscal )?year|season|年份?|年度|연도|년도)\s*+")


class Evidence(NamedTuple):
    where: Where
    position: int
    figure: Figure | None = None
    """The number as the page wrote it, if the value is a number."""


class NumberEvidence:
    def __init__(
        self,
        subjects: Subjects,
        columns: Sequence[str],
        numbers_in: Callable[[int, int], list[Number]],
        checkpoint: Callable[[], None],
    ) -> None:
        """`numbers_in(row, column)` gives the numbers that the gold and the answer have in a cell."""
        self._subjects = subjects
        self._owners = Owners(subjects)
        self._labels = list(map(read_label, columns))
        self._has_one_rank = sum(label.is_rank for label in self._labels) == 1
        self._numbers_in = numbers_in
        self._checkpoint = checkpoint
        self._cells = cache(self._owners.cells)
        self._agreeing_places = cache(self._find_agreeing_places)
        self._key_years = cache(self._find_key_years)

    def weigh(self, number: Number, row: int, column: int, position: int) -> Evidence | None:
        """Return the best evidence for the number in one passage, or None if the row has no such number."""
        ours = self._labels[column]
        best = None
        tries = 0
        for part in self._cells(row, position):
            for figure in number.figures(part.shown, part.header, near=True):
                owner = self._owners.owner(row, position, figure, ours.is_rank)
                if owner == "other":
                    continue
                match = Match(number, row, column, position, part, figure, ours, self._label(position, part))
                if owner == "row" and self._is_settled(match):
                    return Evidence("with_row", position, figure)
                # A number that only rounds to the value does not have the same digits.
                if not best and digits_of(figure.amount.value) == digits_of(number.amount.value):
                    best = Evidence("nearby", position, figure)
                tries += 1
                if tries == _TRIES_IN_A_PASSAGE:
                    return best
        return best

    def _label(self, position: int, part: Part) -> Label:
        """Return what the page calls a cell or a line."""
        subjects = self._subjects
        passages = subjects.index.passages
        parts = subjects.parts(position)
        if subjects.names_in(position):
            return read_label(part.header)
        if passages[position].kind != "row":
            # A list of definitions has each term on the line above its value.
            above = subjects.index.texts[position - 1] if position else ""
            is_term = len(above) < 40 and not subjects.names_in(position - 1) and not figures_in(above)
            is_value = len(part.shown) < 20 and passages[position].kind != "heading"
            return read_label(above if is_term and is_value else "")
        # In a fact box, and under a header that is a key, the row's first cell says what the number is.
        in_header = subjects.names_in(passages[position].header)
        is_under_key = any(subjects.mentions.is_in(name, part.header) for name in in_header)
        if part.place > 0 and (len(parts) == 2 or is_under_key) and part.header != parts[0].text:
            return read_label(f"{parts[0].text} {part.header}")
        return read_label(part.header)

    def _is_settled(self, match: Match) -> bool:
        is_copied = match.part.shown == match.number.cell
        if not is_copied and (has_other_sign(match) or has_other_role(match)):
            return False
        if has_other_unit(match) or self._has_other_year(match) or self._has_other_header(match):
            return False
        if self._is_in_name(match) and not match.our_units & match.their_units:
            return False
        # A cell such as `AGP 8x` is more than digits.
        if is_copied and any(map(str.isalpha, match.number.cell)):
            return True
        if self._is_named(match) or self._is_in_agreeing_column(match):
            return True
        if self._follows_unknown_name(match):
            return False
        if not is_common(match):
            return True
        if match.ours.is_rank and self._is_marked_as_rank(match):
            return True
        if match.figure.role == "year" and self._dates_the_row(match):
            return True
        return has_same_measure(match) or self._is_beside_its_neighbour(match) or self._is_alone(match)

    def _names_row(self, match: Match, position: int) -> bool:
        return not self._subjects.names_in(position).isdisjoint(self._subjects.keys[match.row])

    def _is_marked_as_rank(self, match: Match) -> bool:
        """Return whether the figure is written as a rank, and our table has no other rank that it may be."""
        if not self._has_one_rank or not self._names_row(match, match.position):
            return False
        opens_row = match.part.place == 0 and match.figure.start == 0 and not match.theirs.topic
        return opens_row or match.figure.role == "rank"

    def _dates_the_row(self, match: Match) -> bool:
        """Return whether a year follows the row's name, as in `Arle (1911)`, or is the one in its heading."""
        figure = match.figure
        if self._subjects.index.passages[match.position].kind == "heading":
            return len(years_in(figure.text)) == 1
        spans = self._subjects.mentions.spans(match.position, figure.text)
        ours = (span for span in spans if span.name in self._subjects.keys[match.row])
        return any(_OPENS_ASIDE.fullmatch(figure.text, span.end, figure.start) for span in ours)

    def _has_other_year(self, match: Match) -> bool:
        """Return whether the column or the key asks for one year, and the figure is for another."""
        wanted = match.ours.years or self._key_years(match.row)
        if not wanted or match.figure.role == "year":
            return False
        given = match.theirs.years or years_beside(match.figure)
        if not given and len(self._subjects.parts(match.position)) > 2:
            for part in self._subjects.parts(match.position):
                years = years_in(part.shown) if len(part.shown) < 10 else set()
                if _YEAR_COLUMN.fullmatch(part.header):
                    given |= years
                elif not part.header.strip():
                    # Without a header, a distant year is more likely that of a founding than of the figures.
                    given |= {year for year in years if abs(year - max(wanted)) <= 15}
        return bool(given) and wanted.isdisjoint(given)

    def _find_key_years(self, row: int) -> set[int]:
        times = self._subjects.keys[row] & self._subjects.mentions.times
        return {year for name in times for year in years_in(name.phrase)}

    def _has_other_header(self, match: Match) -> bool:
        """Return whether the figure's header fits another of our columns, or our column another header."""
        if not match.theirs.topic or match.theirs.topic == match.ours.topic:
            return False
        if not match.ours.topic or match.theirs.topic > match.ours.topic:
            is_other_column = False
        else:
            is_other_column = any(label.topic == match.theirs.topic for label in self._labels)
        parts = self._subjects.parts(match.position)
        headers = (read_label(part.header) for part in parts if part != match.part)
        fitting = (header for header in headers if header.topic and header.topic == match.ours.topic)
        return is_other_column or any(header.years <= match.ours.years for header in fitting)

    def _is_in_name(self, match: Match) -> bool:
        """Return whether the figure is part of a key, as the 12 in `Pixel 12` is."""
        spans = self._subjects.mentions.spans(match.position, match.figure.text)
        if match.figure.role == "year" or match.part.shown == match.number.cell:
            return False
        return any(span.start <= match.figure.start < span.end for span in spans)

    def _is_named(self, match: Match) -> bool:
        """Return whether the figure's header, or the words around it, fit its column as well as any other."""
        if match.ours.is_rank and match.theirs.is_rank and self._has_one_rank:
            return True
        around = match.theirs.topic | topic_beside(match.figure)
        # The cell `8-core` itself says what it counts.
        own_words = topic_of(match.number.cell)
        if own_words and own_words <= topic_of(match.figure.after[: len(match.number.cell) + 1]):
            return True
        shared = len(around & match.ours.topic)
        return shared > 0 and all(len(around & label.topic) <= shared for label in self._labels)

    def _is_in_agreeing_column(self, match: Match) -> bool:
        passage = self._subjects.index.passages[match.position]
        return passage.kind == "row" and match.part.place in self._agreeing_places(
            passage.block, match.column
        )

    def _find_agreeing_places(self, table: int, column: int) -> set[int]:
        """Return the columns of a page's table that agree with ours in half of the rows, and at least two."""
        subjects = self._subjects
        agreeing: Counter[int] = Counter()
        compared = 0
        for position in self._owners.named_rows[table]:
            self._checkpoint()
            rows = subjects.rows_of(subjects.context[position])
            pairs = [(row, number) for row in rows for number in self._numbers_in(row, column)]
            compared += bool(pairs)
            agreeing.update(
                {
                    part.place
                    for row, number in pairs
                    for part in self._cells(row, position)
                    if number.figures(part.shown, part.header, near=True)
                }
            )
        return {place for place, count in agreeing.items() if count >= 2 and 2 * count >= compared}

    def _follows_unknown_name(self, match: Match) -> bool:
        """Return whether a list has gone on to an entity that is no key, as in `Gambia 5.1 Georgia 5.3`."""
        figure = match.figure
        found = _NAME_AFTER_NUMBER.search(figure.text, max(0, figure.start - 60), figure.start)
        if not found or not topic_of(found[1]):
            return False
        if found[1].isupper() and len(found[1]) < 5:  # This is a currency or a code, such as `USD`.
            return False
        spans = self._subjects.mentions.spans(match.position, figure.text)
        return not any(span.end > found.start() and span.start < figure.start for span in spans)

    def _is_beside_its_neighbour(self, match: Match) -> bool:
        """Return whether the next or the previous number is the value of our next or previous column."""
        figures = self._figures(match)
        place = figures.index((match.part, match.figure))
        for step in (-1, 1):
            if 0 <= place + step < len(figures) and 0 <= match.column + step < len(self._labels):
                part, figure = figures[place + step]
                for number in self._numbers_in(match.row, match.column + step):
                    if figure in number.figures(part.shown, part.header, near=True):
                        return True
        return False

    def _is_alone(self, match: Match) -> bool:
        """Return whether the figure is the row's only number of its kind here, and is called nothing else."""
        figure = match.figure
        subjects = self._subjects
        if match.ours.topic and figure.role != "year":
            if (
                counts_something(figure)
                or match.their_units
                or (match.their_scale and not match.ours.is_share)
            ):
                return False
            if self._header_topic(match):
                return False
        if match.ours.topic and not self._names_row(match, match.position):
            is_row = subjects.index.passages[match.position].kind == "row"
            is_under_name = self._names_row(match, match.position - 1)
            if figure.written != match.part.shown or not (is_row or is_under_name):
                return False
        if match.ours.topic and match.part.place == 0 and len(subjects.parts(match.position)) > 1:
            return figure.role == "year"
        for part, other in self._figures(match):
            # A rank before the name, as in `| 3 | Arle | 41 |`, is not one of the row's values.
            is_rank = part.place == 0 and match.part.place > 0
            if (part, other) != (match.part, figure) and other.role == figure.role and not is_rank:
                return False
        return not figure.is_fragment

    def _header_topic(self, match: Match) -> frozenset[str]:
        """Return the topic of the figure's header, without the words of the row's own name."""
        names = " ".join(name.phrase for name in self._subjects.keys[match.row])
        return match.theirs.topic - topic_of(names)

    def _figures(self, match: Match) -> list[tuple[Part, Figure]]:
        """Return the row's numbers around the figure, without those that are part of a name."""
        found = []
        for part in self._cells(match.row, match.position):
            figures = figures_in(part.shown)
            spans = self._subjects.mentions.spans(match.position, part.shown) if figures else []
            for figure in figures:
                if part == match.part and abs(figure.start - match.figure.start) > 100:
                    continue
                is_match = part == match.part and figure == match.figure
                if not is_match and any(span.start <= figure.start < span.end for span in spans):
                    continue
                if self._owners.owner(match.row, match.position, figure, match.ours.is_rank) != "other":
                    found.append((part, figure))
        return found
