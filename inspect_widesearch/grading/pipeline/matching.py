"""Pairs answer rows with gold rows, one to one: equal keys first, then keys that are only alike."""

from collections.abc import Iterable
from functools import lru_cache

from inspect_widesearch.grading import asking
from inspect_widesearch.grading.errata import CellErrata
from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.pipeline.alignment import KeyAlignment
from inspect_widesearch.grading.pipeline.gold import AlikeKeys, Gold, Key, KeyedRow, Ruling, group


@lru_cache(maxsize=65_536)
def _ruling(table: Gold, c: int, answer: str | None, gold: str, header: str) -> Ruling:
    """Compare one cell by rule. The result is cached, since the epochs of a problem mostly give the same
    cells.
    """
    ours, theirs = table.fields[c].texts(answer or "", gold)
    return table.rules.compare(None if answer is None else ours, theirs, table.fields[c], header)


class Matching:
    """The pairs of answer rows and gold rows. A new one has paired the rows whose keys are equal.

    Throughout, `a` is the index of an answer row, `g` that of a gold row, and `c` or `k` that of a column.
    """

    def __init__(self, answer: list[KeyedRow], gold: Gold, errata: CellErrata) -> None:
        self.answer = answer
        self.gold = gold
        self._errata = errata
        self.pairs: dict[int, int] = {}
        """This maps the index of a gold row to the index of its answer row."""
        self.asked: dict[tuple[int, int], asking.Pair] = {}
        """This maps (gold row, key column) to the answer's and the gold's value, if the judge aligned them.
        """
        self._open: dict[Key, list[int]] = {}
        """These are the answer rows whose key the gold lacks. Only they may be paired with a key that
        differs.
        """
        for key, rows in group(answer).items():
            if key in gold.by_key:
                self._claim(key, rows)
            else:
                self._open[key] = rows

    def ruling(self, a: int, g: int, c: int) -> Ruling:
        row = self.answer[a]
        return _ruling(self.gold, c, row.cells[c], self.gold.rows[g].cells[c] or "", row.header[c])

    def align(self) -> asking.Steps[None]:
        """Pair the open rows through the judge.

        If it aligns two keys with one gold row, the first keeps it, and the other is aligned once more.
        """
        waiting = list(self._open)
        for _ in range(2):
            free = self._free(range(len(self.gold.rows)))
            if not waiting or not free:
                return
            rows = [self.answer[self._open[key][0]] for key in waiting]
            moves, seen = yield from self._ask(rows, free)
            claims: dict[Key, list[int]] = {}
            for key in waiting:
                target = tuple(move.get(value, value) for move, value in zip(moves, key, strict=True))
                if target in self.gold.by_key:
                    claims.setdefault(target, []).extend(self._open[key])
            for target, claimants in claims.items():
                for g in self._claim(target, sorted(claimants)):
                    parts = zip(self.gold.key_indexes, self.answer[self.pairs[g]].key, strict=True)
                    self.asked |= {(g, k): seen[k, value] for k, value in parts if (k, value) in seen}
            winners = {self.answer[a].key for a in self.pairs.values()}
            claimed = {self.answer[a].key for claimants in claims.values() for a in claimants}
            waiting = [key for key in waiting if key in claimed and key not in winners]

    def pair_alike(self, alike_keys: AlikeKeys) -> None:
        """Pair the open rows by rule, the most alike first."""
        gold = self.gold
        free = self._free(range(len(gold.rows)))
        if not free or not self._open:
            return

        def texts(row: KeyedRow) -> list[str]:
            return [gold.text(row.cells, k) for k in gold.key_indexes]

        alike = alike_keys([gold.fields[k] for k in gold.key_indexes], [texts(gold.rows[g]) for g in free])
        options = []
        for rows in self._open.values():
            scores = alike(texts(self.answer[rows[0]]))
            options += [(-scores[f], *self._rank(a, free[f])) for a in rows[: len(scores)] for f in scores]
        self._take((a, g) for *_, a, g in sorted(options))

    def _ask(
        self, rows: list[KeyedRow], free: list[int]
    ) -> asking.Steps[tuple[list[dict[str, str]], dict[tuple[int, str], asking.Pair]]]:
        """Have the judge align the rows' keys with those of the `free` gold rows, and return two results.

        The first has, for each key column, a mapping from the answer's values to the gold's. The second maps
        (column, answer's value) to the pair of texts that the judge saw.
        """
        gold = self.gold

        def cells(side: Iterable[KeyedRow], part: int, k: int) -> dict[str, str]:
            """Map each value in this part of the key to its cell as it was written."""
            given = (row for row in side if not gold.rules.is_absent(gold.text(row.cells, k)))
            return {row.key[part]: row.cells[k] or "" for row in given}

        columns = []
        for part, k in enumerate(gold.key_indexes):
            theirs = cells((gold.rows[g] for g in free), part, k)
            ours = {value: cell for value, cell in cells(rows, part, k).items() if value not in theirs}
            columns.append(KeyAlignment(gold, k, ours, theirs))
        replies = yield from asking.align([column.question() for column in columns])
        replies = yield from asking.align(list(map(KeyAlignment.follow_up, columns, replies)))
        aligned = list(map(KeyAlignment.result, columns, replies))
        moves = [{value: target for value, (target, _) in found.items()} for found in aligned]
        seen = {
            (k, value): pair
            for k, found in zip(gold.key_indexes, aligned, strict=True)
            for value, (_, pair) in found.items()
        }
        return moves, seen

    def _free(self, rows: Iterable[int]) -> list[int]:
        """Return those of the gold rows that have no answer row yet."""
        return [g for g in rows if g not in self.pairs]

    def _claim(self, key: Key, claimants: list[int]) -> list[int]:
        """Pair the free gold rows of a key with its first claimants, best fit first, and return those gold
        rows.
        """
        free = self._free(self.gold.by_key[key])
        options = [(a, g) for a in claimants[: len(free)] for g in free]
        if len(options) > 1:
            options.sort(key=lambda pair: self._rank(*pair))
        return self._take(options)

    def _rank(self, a: int, g: int) -> tuple[int, int, list[str], int, int]:
        """Return a sort key that puts the better fit first. Ties go by content, so the rows' order cannot
        matter.
        """
        ours = self.answer[a].written
        theirs = self.gold.rows[g].written
        others = [c for c, field in enumerate(self.gold.fields) if not field.is_key]
        missed = sum(self.ruling(a, g, c).verdict not in ("right", "absent") for c in others)
        reworded = sum(clean(ours[c]) != clean(theirs[c]) for c in others)
        return missed, reworded, ours, a, g

    def _take(self, options: Iterable[tuple[int, int]]) -> list[int]:
        """Make each (answer row, gold row) a pair in turn, if both are free and no erratum bars it.

        Return the gold rows that were paired.
        """
        taken: dict[int, int] = {}
        for a, g in options:
            if a in taken or g in self.pairs:
                continue
            if not self._errata.bars(self.answer[a].cells, self.gold.rows[g].cells):
                taken[a] = g
                self.pairs[g] = a
        return list(taken.values())
