"""Pairs answer rows with gold rows, one to one: equal keys first, then keys that are only alike."""

from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from math import prod

from inspect_widesearch.concurrency import together
from inspect_widesearch.grading import asking
from inspect_widesearch.grading.judge import Judge
from inspect_widesearch.grading.pipeline.gold import Field, Gold, Key, Row, Ruling, group
from inspect_widesearch.grading.reading.markup import clean


@lru_cache(maxsize=65_536)
def _ruling(table: Gold, c: int, answer: str | None, gold: str, header: str) -> Ruling:
    """Memoised, since the epochs of one problem mostly give the same cells."""
    ours, theirs = table.fields[c].texts(answer or "", gold)
    return table.rules.compare(None if answer is None else ours, theirs, table.fields[c], header)


class Matching:
    """Starts with the rows whose keys are equal."""

    def __init__(self, answer: list[Row], gold: Gold) -> None:
        self.answer, self.gold = answer, gold
        self.pairs: dict[int, int] = {}
        """From the index of a gold row to the index of its answer row."""
        self.aligned: set[int] = set()
        """The gold rows that the judge paired."""
        self._open: dict[Key, list[int]] = {}
        """The answer rows whose key the gold lacks. A repeat of a gold key is never moved elsewhere."""
        for key, rows in group(answer).items():
            if key in gold.by_key:
                self._claim(key, rows)
            else:
                self._open[key] = rows

    def ruling(self, a: int, g: int, c: int) -> Ruling:
        row = self.answer[a]
        return _ruling(self.gold, c, row.cells[c], self.gold.rows[g].cells[c] or "", row.header[c])

    async def align(self, judge: Judge) -> None:
        """Pair the open rows through the judge. A key that loses to another gets one more try."""
        waiting = list(self._open)
        for _ in range(2):
            free = self._free(range(len(self.gold.rows)))
            if not waiting or not free:
                return
            rows = [self.answer[self._open[key][0]] for key in waiting]
            moves = await together(
                [
                    partial(self._align_column, part, rows, free, judge)
                    for part in range(len(self.gold.key_indexes))
                ]
            )
            claims: dict[Key, list[int]] = {}
            for key in waiting:
                target = tuple(move.get(value, value) for move, value in zip(moves, key, strict=True))
                if target in self.gold.by_key:
                    claims.setdefault(target, []).extend(self._open[key])
            for target, claimants in claims.items():
                self.aligned.update(self._claim(target, sorted(claimants)))
            winners = {self.answer[a].key for a in self.pairs.values()}
            claimed = {self.answer[a].key for claimants in claims.values() for a in claimants}
            waiting = [key for key in waiting if key in claimed and key not in winners]

    def pair_alike(self, likeness: Callable[[str, str, Field], float]) -> None:
        """Pair the open rows by rule, the most alike first. A key cell with a likeness of 0 bars a pair."""
        gold = self.gold
        free = [
            (g, [gold.text(gold.rows[g].cells, k) for k in gold.key_indexes])
            for g in self._free(range(len(gold.rows)))
        ]
        fields = [gold.fields[k] for k in gold.key_indexes]
        options = []
        for rows in self._open.values():
            ours = [gold.text(self.answer[rows[0]].cells, k) for k in gold.key_indexes]
            scores = {g: prod(map(likeness, ours, theirs, fields)) for g, theirs in free}
            alike = [g for g, score in scores.items() if score]
            options += [(-scores[g], *self._rank(a, g)) for a in rows[: len(alike)] for g in alike]
        self._take((a, g) for *_, a, g in sorted(options))

    async def _align_column(
        self, part: int, rows: list[Row], free: list[int], judge: Judge
    ) -> dict[str, str]:
        gold, k = self.gold, self.gold.key_indexes[part]

        def values(side: Iterable[Row]) -> dict[str, str]:
            texts = ((row.key[part], gold.text(row.cells, k)) for row in side)
            return {value: text for value, text in texts if not gold.rules.is_absent(text)}

        reference = values(gold.rows[g] for g in free)
        asked = {text: value for value, text in values(rows).items() if value not in reference}
        found = await asking.align(judge, asked, reference.values())
        moves = {asked[text]: gold.key_part(clean(counterpart), k) for text, counterpart in found.items()}
        return {value: target for value, target in moves.items() if target in reference}

    def _free(self, rows: Iterable[int]) -> list[int]:
        return [g for g in rows if g not in self.pairs]

    def _claim(self, key: Key, claimants: list[int]) -> list[int]:
        """Give the free gold rows of a key to its first claimants, best fit first. Returns those given."""
        free = self._free(self.gold.by_key[key])
        options = [(a, g) for a in claimants[: len(free)] for g in free]
        return self._take(
            sorted(options, key=lambda pair: self._rank(*pair)) if len(options) > 1 else options
        )

    def _rank(self, a: int, g: int) -> tuple[int, int, list[str], int, int]:
        """Sorts the better fit first. Ties go by content, so that the order of the rows cannot matter."""
        ours, theirs = self.answer[a].written, self.gold.rows[g].written
        others = [c for c, field in enumerate(self.gold.fields) if not field.is_key]
        missed = sum(self.ruling(a, g, c).verdict not in ("right", "absent") for c in others)
        return missed, sum(clean(ours[c]) != clean(theirs[c]) for c in others), ours, a, g

    def _take(self, options: Iterable[tuple[int, int]]) -> list[int]:
        taken: dict[int, int] = {}
        for a, g in options:
            if a not in taken and g not in self.pairs:
                taken[a], self.pairs[g] = g, a
        return list(taken.values())
