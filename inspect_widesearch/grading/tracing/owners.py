"""Decides whose number it is, where a sentence or a table row names several rows."""

import re
from collections import Counter, defaultdict
from functools import cache, cached_property
from typing import Literal

from inspect_widesearch.grading.tracing.figures import Figure, figures_in
from inspect_widesearch.grading.tracing.mentions import Span
from inspect_widesearch.grading.tracing.subjects import Part, Subjects

Owner = Literal["row", "unclear", "other"]

_LEADS_TO_NAME = re.compile(r"[^\d,;.()]{0,24}\b(?:for|in|at|by|from|to)(?: the)? ")
_LEADS_TO_YEAR = re.compile(r"[^\d,;.()]{0,24}(?:\b(?:for|in|of|during) (?:fiscal |FY ?)?|\()")
_LEADS_FROM_RANK = re.compile(r"(?:st|nd|rd|th)?[.):]? ?[-–]? ?")
_JOINS_NAMES = re.compile(r",? (?:and|&|or|vs\.?) (?:the )?|, |[、和与]")


class Owners:
    def __init__(self, subjects: Subjects) -> None:
        self._subjects = subjects
        self._key_places = cache(self._count_key_places)
        self.owner = cache(self._owner)

    def cells(self, row: int, position: int) -> list[Part]:
        """Return the cells whose numbers may be the row's.

        In `| Arle | 41 | Brenn | 17 |`, 17 is Brenn's. In `| Arle | joins Brenn | 41 |`, 41 is Arle's.
        """
        subjects = self._subjects
        parts = subjects.cells_about(row, position)
        if subjects.index.passages[position].kind != "row":
            return parts
        for column in {name.column for name in subjects.rivals(row, position)}:
            places = self._places_of_row(row, position, column)
            parts = [part for part in parts if part.place in places]
        return parts

    def _owner(self, row: int, position: int, figure: Figure, is_rank: bool) -> Owner:
        """Return whose number the figure is, judging by the names in its own sentence or cell."""
        subjects = self._subjects
        key = subjects.keys[row]
        spans = subjects.mentions.spans(position, figure.text)
        owner: Owner = "row"
        for name in key:
            in_column = [span for span in spans if span.name.column == name.column]
            if any(span.name != name for span in in_column):
                is_time = name in subjects.mentions.times
                nearest = _nearest_names(figure, in_column, is_rank, is_time)
                if not nearest and any(span.name == name for span in in_column):
                    nearest = in_column[:1]
                if nearest and all(span.name != name for span in nearest):
                    return "other"
                if len({span.name for span in nearest}) > 1:
                    owner = "unclear"
            elif name not in subjects.names_in(position):
                # After `Arle and Brenn are rivers`, the sentence `It is 41 km long` may be about either.
                context = [other for other in subjects.context[position] if other.column == name.column]
                if len(context) > 1:
                    owner = "unclear"
        return owner

    def _places_of_row(self, row: int, position: int, column: int) -> set[int]:
        subjects = self._subjects
        usual = self._key_places(subjects.index.passages[position].block, column)
        names_at = defaultdict(set)
        for name in subjects.names_in(position):
            if name.column == column:
                for place in subjects.mentions.cells[name][position]:
                    names_at[place].add(name)
        most = max(usual[place] for place in names_at)
        starts = {place for place in names_at if 2 * usual[place] > most}
        owners = names_at[min(starts)]
        has_number = False
        places = set()
        for part in subjects.parts(position):
            if part.place in starts:
                if has_number and part.place > min(starts):
                    owners = names_at[part.place]
                has_number = False
            elif figures_in(part.shown):
                has_number = True
            if not subjects.keys[row].isdisjoint(owners | names_at[part.place]):
                places.add(part.place)
        return places

    def _count_key_places(self, table: int, column: int) -> Counter[int]:
        """Count how often each column of a page's table holds a name from one column of the key."""
        subjects = self._subjects
        return Counter(
            place
            for position in self.named_rows[table]
            for name in subjects.names_in(position)
            if name.column == column
            for place in subjects.mentions.cells[name][position]
        )

    @cached_property
    def named_rows(self) -> dict[int, list[int]]:
        """For each table of a page, the positions of its rows that name a key."""
        found = defaultdict(list)
        for position, passage in enumerate(self._subjects.index.passages):
            if passage.kind == "row" and position in self._subjects.mentions.names:
                found[passage.block].append(position)
        return found


def _nearest_names(figure: Figure, spans: list[Span], is_rank: bool, is_time: bool) -> list[Span]:
    """Return the name that a number belongs to, or two if the wording allows both, or none."""
    text = figure.text
    earlier = [span for span in spans if span.start <= figure.start]
    following = spans[len(earlier) : len(earlier) + 1]
    if earlier and figure.start < earlier[-1].end:
        return earlier[-1:]
    if following:
        gap = text[figure.end : following[0].start]
        if is_time and _LEADS_TO_YEAR.fullmatch(gap):
            return following
        if (is_rank and _LEADS_FROM_RANK.fullmatch(gap)) or _numbers_come_first(text, spans):
            return following
        if _LEADS_TO_NAME.fullmatch(gap):
            # In `Arle has 41 bridges in Brenn`, the first name has no other number.
            if earlier and not _has_number(text, earlier, figure.start):
                return [earlier[-1], *following]
            return following
    if len(earlier) > 1 and _JOINS_NAMES.fullmatch(text, earlier[-2].end, earlier[-1].start):
        return earlier[-2:]
    return earlier[-1:]


def _has_number(text: str, spans: list[Span], end: int) -> bool:
    """Return whether the last of the names has a number already, on either side of it and before `end`."""
    start = spans[-2].end if len(spans) > 1 else 0
    before = re.split(r"\d", text[start : spans[-1].start])
    if len(before) > 1 and _LEADS_TO_NAME.fullmatch(before[-1]):
        return True
    return bool(re.search(r"\d", text[spans[-1].end : end]))


def _numbers_come_first(text: str, spans: list[Span]) -> bool:
    """Return whether a list is written as `5.1 Gambia 5.3 Georgia`."""
    opens_with_number = re.search(r"\d[^\d]{0,4}$", text[max(0, spans[0].start - 5) : spans[0].start])
    return len(spans) > 1 and bool(opens_with_number) and not re.search(r"\d", text[spans[-1].end :])
