"""Has the judge align the values of one key column, without letting a list of guesses pass for one of its
items.
"""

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
    """The alignment of the key column `k`, in two rounds: `question`, then `follow_up`, then `result`.

    `ours` and `theirs` map each value of the answer's and of the gold's key to its cell as it was written.
    """

    def __init__(self, gold: Gold, k: int, ours: Mapping[str, str], theirs: Mapping[str, str]) -> None:
        field = gold.fields[k]
        self._gold = gold
        self._k = k
        self._ours = ours
        self._theirs = theirs
        self._topic = JudgeTopic("keys", field.column.label)
        self._reference = [clean(cell, field.holds_urls) for cell in theirs.values()]
        self._values = {clean(cell, field.holds_urls): value for value, cell in ours.items()}
        self._claims: list[tuple[Pair, list[str]]] = []

    def question(self) -> _Question:
        return self._topic, shortlist(self._values, self._reference, _SPARE_KEYS), self._reference

    def follow_up(self, counterparts: Mapping[str, str]) -> _Question:
        """Take the judge's first reply, and return a question about the other items of each key that is a
        list.

        `Gower / Gŵyr` names one place twice and may match `Gower`. `Gower / Anglesey` is two guesses and may
        not.
        """
        for text, counterpart in counterparts.items():
            target = self._target(counterpart)
            if target in self._theirs:
                rivals = self._gold.rivals(self._ours[self._values[text]], self._theirs[target], self._k)
                if len(rivals) <= MAX_RIVALS:
                    self._claims.append(((text, counterpart), rivals))
        return self._topic, [rival for _, rivals in self._claims for rival in rivals], self._reference

    def result(self, counterparts: Mapping[str, str]) -> dict[str, tuple[str, Pair]]:
        """Take the reply to `follow_up`, and map each aligned value to the gold's value and what the judge
        saw.

        A key that is a list is aligned only if all its items have the same counterpart.
        """
        return {
            self._values[pair[0]]: (self._target(pair[1]), pair)
            for pair, rivals in self._claims
            if all(self._target(counterparts.get(rival, rival)) == self._target(pair[1]) for rival in rivals)
        }

    def _target(self, counterpart: str) -> str:
        return self._gold.key_part(clean(counterpart), self._k)
