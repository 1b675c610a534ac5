"""Has the judge align one key column's values, and takes no list of guesses for one of its items."""

from collections.abc import Mapping

from inspect_widesearch.grading.asking import Pair
from inspect_widesearch.grading.judge import JudgeTopic
from inspect_widesearch.grading.normalization.lists import MAX_RIVALS
from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.pipeline.gold import Gold
from inspect_widesearch.grading.pipeline.shortlist import shortlist

_SPARE_KEYS = 120

_Question = tuple[JudgeTopic, list[str], list[str]]


class KeyAlignment:
    """`ours` and `theirs` hold the answer's and the gold's cells as written, by their values in the key."""

    def __init__(self, gold: Gold, k: int, ours: Mapping[str, str], theirs: Mapping[str, str]) -> None:
        field = gold.fields[k]
        self._gold, self._k, self._ours, self._theirs = gold, k, ours, theirs
        self._topic = JudgeTopic("keys", field.column.label)
        self._reference = [clean(cell, field.addresses) for cell in theirs.values()]
        self._values = {clean(cell, field.addresses): value for value, cell in ours.items()}
        self._claims: list[tuple[Pair, list[str]]] = []

    def question(self) -> _Question:
        return self._topic, shortlist(self._values, self._reference, _SPARE_KEYS), self._reference

    def follow_up(self, counterparts: Mapping[str, str]) -> _Question:
        """About the other items of each key that is a list. `Gower / Gŵyr` names one place twice."""
        for text, counterpart in counterparts.items():
            if (target := self._target(counterpart)) in self._theirs:
                rivals = self._gold.rivals(self._ours[self._values[text]], self._theirs[target], self._k)
                if len(rivals) <= MAX_RIVALS:
                    self._claims.append(((text, counterpart), rivals))
        return self._topic, [rival for _, rivals in self._claims for rival in rivals], self._reference

    def result(self, counterparts: Mapping[str, str]) -> dict[str, tuple[str, Pair]]:
        """By the answer's value, the gold's and what the judge saw. Each item must name that same one."""
        return {
            self._values[pair[0]]: (self._target(pair[1]), pair)
            for pair, rivals in self._claims
            if all(self._target(counterparts.get(rival, rival)) == self._target(pair[1]) for rival in rivals)
        }

    def _target(self, counterpart: str) -> str:
        return self._gold.key_part(clean(counterpart), self._k)
