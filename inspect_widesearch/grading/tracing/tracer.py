"""Looks for each value of a grade in what the agent was shown."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.result import Grade
from inspect_widesearch.grading.tracing.index import Index, digits_of
from inspect_widesearch.grading.tracing.keys import RANK_WORDS, name_of, spellings_of
from inspect_widesearch.grading.tracing.passages import passages_of
from inspect_widesearch.grading.tracing.result import Sighting, Trace, Where
from inspect_widesearch.grading.tracing.subjects import Subjects, cells_with_headers
from inspect_widesearch.grading.tracing.values import Value, readings, words_in
from inspect_widesearch.grading.tracing.words import spaced

PASSAGE_CHARACTERS = 240
_ADDRESS_CHARACTERS = 500


def trace(
    result: Grade,
    shown: Iterable[tuple[str, str]],
    *,
    complete: bool = True,
    checkpoint: Callable[[], None] = lambda: None,
) -> Trace:
    """Say where each value of the answer and of the gold was shown: with its row, elsewhere or nowhere.

    Args:
        result: What `grade` gave.
        shown: The address and the text of each page or search result that the agent read.
        complete: False if the agent also read what is not in `shown`. `nowhere` then becomes `unknown`.
        checkpoint: Called again and again while the work goes on. It may raise an error to stop the work.
    """
    answers = [[cell.answer for cell in row] for row in result.matched]
    golds = [[cell.gold for cell in row] for row in result.matched]
    unmatched = [*result.missing, *result.extra]
    versions = [*zip(golds, answers, strict=True), *((row,) for row in unmatched)]
    tracer = _Tracer(result, versions, shown, "nowhere" if complete else "unknown", checkpoint)
    rest = tracer.rows(unmatched, len(golds))
    return Trace(
        tracer.rows(answers),
        tracer.rows(golds),
        rest[: len(result.missing)],
        rest[len(result.missing) :],
        complete,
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
        self.grade, self.unseen = grade, Sighting(unseen)
        self._checkpoint = checkpoint
        cells = {cell for versions in rows for row in versions for cell in row}
        wanted = set(RANK_WORDS).union(*map(words_in, [*cells, *grade.columns]))
        self.index = Index(passages_of(shown), wanted)
        self.keys = [{column: name_of(versions[0], column) for column in grade.key} for versions in rows]
        self.subjects = Subjects(
            self.index, [frozenset(k.values()) for k in self.keys], spellings_of(grade, rows), checkpoint
        )
        self._headings = cache(self.subjects.headings)
        self._parts = cache(lambda row, position: list(self.subjects.parts_about(row, position)))
        self._naming = cache(self.subjects.naming)
        self._readings = cache(
            lambda cell, c: list(filter(None, readings(cell, grade.types[c], grade.columns[c])))
        )
        self._candidates = cache(lambda value, near: value.candidates(self.index, near))
        self._find = cache(self._first_holding)

    def rows(self, rows: Sequence[Sequence[str]], first: int = 0) -> list[list[Sighting]]:
        return [[self._cell(n, c, cell) for c, cell in enumerate(row)] for n, row in enumerate(rows, first)]

    def _cell(self, row: int, column: int, cell: str) -> Sighting:
        self._checkpoint()
        if name := self.keys[row].get(column):
            mentions = self.subjects.mentions[name]
            if whole := self._naming(row):
                return self._sighting("with_row", min(whole & mentions or whole), cell)
            return self._sighting("elsewhere", min(mentions), cell) if mentions else self.unseen
        scopes: tuple[tuple[Where, int | None], ...] = (("with_row", row), ("elsewhere", None))
        for where, scope in scopes:
            for values in self._readings(cell, column):
                if all(self._find(value, scope) is not None for value in values):
                    return self._sighting(where, self._find(values[0], scope) or 0, cell)
        return self.unseen

    def _first_holding(self, value: Value, row: int | None) -> int | None:
        """The first passage that holds the value, among those about the row if one is given."""
        if row is not None and not self.subjects.passages[row]:
            return None
        return next(self._holding(value, self._candidates(value, row is not None), row), None)

    def _holding(self, value: Value, candidates: frozenset[int], row: int | None) -> Iterator[int]:
        passages = self.index.passages
        for position in sorted(candidates if row is None else candidates & self.subjects.passages[row]):
            passage = passages[position]
            parts = cells_with_headers(self.index, passage) if row is None else self._parts(row, position)
            if any(value.is_in(text, header, passage.address, row is not None) for text, header in parts):
                yield position
        if row is not None:
            above = sorted(candidates & self._headings(row))
            yield from (p for p in above if value.is_in(passages[p].text, "", "", near=False))

    def _sighting(self, where: Where, position: int, cell: str) -> Sighting:
        address, text = self.index.passages[position].address, " ".join(self.index.texts[position].split())
        if len(text) > PASSAGE_CHARACTERS:
            found = _place_of(cell, text)
            start = max(0, min(found - PASSAGE_CHARACTERS // 2, len(text) - PASSAGE_CHARACTERS))
            end = start + PASSAGE_CHARACTERS
            text = f"{'…' * bool(start)}{text[start:end]}{'…' * (end < len(text))}"
        return Sighting(where, address[:_ADDRESS_CHARACTERS], text)


def _place_of(cell: str, text: str) -> int:
    """Where the cell's longest word stands, or else its first digits, which rounding and separators leave."""
    word = max(spaced(clean(cell)).split(), key=len, default="")
    digits = digits_of(re.sub(r"\D", "", word))
    for pattern in ("[,. ]?".join(map(re.escape, part)) for part in (word, digits, digits[:-1]) if part):
        if found := re.search(pattern, text, re.IGNORECASE):
            return found.start()
    return 0
