"""Looks for each value of a grade in what the agent was shown."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.normalization.text import gives_no_value
from inspect_widesearch.grading.result import Grade
from inspect_widesearch.grading.tracing.evidence import Evidence, NumberEvidence
from inspect_widesearch.grading.tracing.index import Index
from inspect_widesearch.grading.tracing.keys import RANK_WORDS, name_of, spellings_of
from inspect_widesearch.grading.tracing.mentions import Mentions
from inspect_widesearch.grading.tracing.passages import passages_of
from inspect_widesearch.grading.tracing.quotes import quote
from inspect_widesearch.grading.tracing.result import Sighting, Trace, Where
from inspect_widesearch.grading.tracing.subjects import Subjects
from inspect_widesearch.grading.tracing.values import Number, Value, readings, words_in

_URL_CHARACTERS = 500


def trace(
    result: Grade,
    shown: Iterable[tuple[str, str]],
    *,
    complete: bool = True,
    checkpoint: Callable[[], None] = lambda: None,
) -> Trace:
    """Say where each value of the answer and of the gold was shown: with its row, nearby, elsewhere or not.

    Args:
        result: What `grade` gave.
        shown: The URL and the text of each page or search result that the agent read.
        complete: False if the agent also read text that is not in `shown`. `nowhere` then becomes `unknown`.
        checkpoint: Called again and again while the work goes on. It may raise an error to stop the work.
    """
    answers = [[cell.answer for cell in row] for row in result.matched]
    golds = [[cell.gold for cell in row] for row in result.matched]
    versions = [*zip(golds, answers, strict=True), *((row,) for row in [*result.missing, *result.extra])]
    tracer = _Tracer(result, versions, shown, "nowhere" if complete else "unknown", checkpoint)
    return Trace(
        cells=tracer.sightings(answers),
        gold=tracer.sightings(golds),
        missing=tracer.sightings(result.missing, first_row=len(golds)),
        extra=tracer.sightings(result.extra, first_row=len(golds) + len(result.missing)),
        complete=complete,
        first_shown=[
            tracer.first_page(row, column, cell)
            for row, cells in enumerate([*golds, *result.missing])
            for column, cell in enumerate(cells)
            if not gives_no_value(cell)
        ],
    )


class _Tracer:
    def __init__(
        self,
        grade: Grade,
        rows: Sequence[Sequence[Sequence[str]]],
        shown: Iterable[tuple[str, str]],
        unseen: Where,
        checkpoint: Callable[[], None],
    ) -> None:
        """`rows` has each row in all its versions: the gold's, the answer's, or both."""
        self._grade = grade
        self._rows = rows
        self._unseen = Sighting(unseen)
        self._checkpoint = checkpoint
        wanted = set(RANK_WORDS)
        for cell in {cell for versions in rows for row in versions for cell in row}.union(grade.columns):
            checkpoint()
            wanted |= words_in(cell)
        self._index = Index(passages_of(shown, checkpoint), wanted, checkpoint)
        self._keys = [{column: name_of(versions[0], column) for column in grade.key} for versions in rows]
        self._mentions = Mentions(self._index, spellings_of(grade, rows), grade.columns, checkpoint)
        keys = [frozenset(key.values()) for key in self._keys]
        self._subjects = Subjects(self._index, keys, self._mentions, checkpoint)
        self._numbers = NumberEvidence(self._subjects, grade.columns, cache(self._numbers_in), checkpoint)
        # Many cells ask the same questions, and the gold's value is mostly the answer's.
        self._sighting = cache(self._find_sighting)
        self._readings = cache(self._read)
        self._beside_row = cache(self._find_beside_row)
        self._anywhere = cache(self._find_anywhere)
        self._headings = cache(self._subjects.headings)
        self._naming = cache(self._subjects.naming)
        self._texts_about = cache(self._subjects.texts_about)
        self._candidates = cache(lambda value: value.candidates(self._index, near=True))

    def sightings(self, rows: Sequence[Sequence[str]], first_row: int = 0) -> list[list[Sighting]]:
        return [
            [self._sighting(row, column, cell) for column, cell in enumerate(cells)]
            for row, cells in enumerate(rows, first_row)
        ]

    def first_page(self, row: int, column: int, cell: str) -> int | None:
        """Return the index of the first page by which the cell had been shown with its row, or None."""
        if self._sighting(row, column, cell).where != "with_row":
            return None
        if column in self._keys[row]:
            return self._index.passages[min(self._naming(row))].page
        positions = []
        for values in self._readings(cell, column):
            found = self._all_beside_row(values, row, column)
            if found and all(evidence.where == "with_row" for evidence in found):
                positions.append(max(evidence.position for evidence in found))
        return self._index.passages[min(positions)].page

    def _find_sighting(self, row: int, column: int, cell: str) -> Sighting:
        self._checkpoint()
        if column in self._keys[row]:
            evidence = self._key_evidence(row, column)
        else:
            evidence = self._value_evidence(row, column, cell)
        # A page's number that we read otherwise, such as one inside a date or a URL, was shown all the same.
        if not evidence and len(cell) > 3:
            position = self._index.first_with_digits(cell)
            evidence = None if position is None else Evidence("elsewhere", position)
        if not evidence:
            return self._unseen
        passage = self._index.passages[evidence.position]
        text = quote(passage.source, clean(cell), evidence.figure)
        return Sighting(evidence.where, passage.url[:_URL_CHARACTERS], text)

    def _key_evidence(self, row: int, column: int) -> Evidence | None:
        mentions = self._mentions.cells[self._keys[row][column]]
        whole = self._naming(row)
        if whole:
            return Evidence("with_row", min(whole.intersection(mentions) or whole))
        return Evidence("elsewhere", min(mentions)) if mentions else None

    def _value_evidence(self, row: int, column: int, cell: str) -> Evidence | None:
        nearby = None
        for values in self._readings(cell, column):
            found = self._all_beside_row(values, row, column)
            unsettled = [evidence for evidence in found if evidence.where == "nearby"]
            if found and not unsettled:
                return found[0]
            if unsettled and not nearby:
                nearby = unsettled[0]
        if nearby:
            return nearby
        for values in self._readings(cell, column):
            if all(map(self._anywhere, values)):
                return self._anywhere(values[0])
        return None

    def _all_beside_row(self, values: list[Value], row: int, column: int) -> list[Evidence]:
        """Return the evidence for each value of a reading, or nothing if one of them has none."""
        found = []
        for value in values:
            evidence = self._beside_row(value, row, column)
            if not evidence:
                return []
            found.append(evidence)
        return found

    def _find_beside_row(self, value: Value, row: int, column: int) -> Evidence | None:
        """Return the first passage that settles the value, or else the first that has it nearby."""
        about_row = self._subjects.passages[row]
        if not about_row:
            return None
        candidates = self._candidates(value)
        nearby = None
        for position in sorted((candidates & about_row) | (candidates & self._headings(row))):
            self._checkpoint()
            if isinstance(value, Number):
                evidence = self._numbers.weigh(value, row, column, position)
                if evidence and evidence.where == "with_row":
                    return evidence
                nearby = nearby or evidence
                continue
            passage = self._index.passages[position]
            if position in about_row:
                if any(value.is_in(text, "", passage.url, True) for text in self._texts_about(row, position)):
                    return Evidence("with_row", position)
            elif value.is_in(passage.text, "", "", False):
                return Evidence("with_row", position)
        return nearby

    def _find_anywhere(self, value: Value) -> Evidence | None:
        for position in sorted(value.candidates(self._index, near=False)):
            self._checkpoint()
            url = self._index.passages[position].url
            for part in self._subjects.parts(position):
                if isinstance(value, Number):
                    if figures := value.figures(part.shown, part.header, near=False):
                        return Evidence("elsewhere", position, figures[0])
                elif value.is_in(part.text, part.header, url, False):
                    return Evidence("elsewhere", position)
        return None

    def _read(self, cell: str, column: int) -> list[list[Value]]:
        found = readings(cell, self._grade.types[column], self._grade.columns[column])
        return [values for values in found if values]

    def _numbers_in(self, row: int, column: int) -> list[Number]:
        """Return the first number of the gold's cell and of the answer's, where they begin with one."""
        if column in self._keys[row]:
            return []
        cells = dict.fromkeys(version[column] for version in self._rows[row])
        firsts = [values[0] for cell in cells for values in self._readings(cell, column)[:1]]
        return [value for value in firsts if isinstance(value, Number)]
