"""A full-text index in memory, ranked by BM25 with a bonus for titles.

It is not SQLite's FTS5, for two reasons. Scores here are whole numbers, so every platform ranks alike. And a
query's common words match thousands of pages, which an array adds up many times faster than FTS5 scores them.
"""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from inspect_widesearch.web.archive.query import terms_of

_IN_TITLE = 50
"""A term in the title adds this much. One in the text of a page of average length counts 100."""


def stem(term: str) -> str:
    """Return one form for an English singular and its plural."""
    if len(term) < 4 or not term.endswith("s") or term.endswith("ss"):
        return term
    return f"{term[:-3]}y" if term.endswith("ies") else term[:-1]


class Index:
    def __init__(self, documents: Iterable[tuple[str, str]]) -> None:
        """Index the documents, each of which is a title and a text."""
        numbers: dict[str, int] = defaultdict(count().__next__)
        # Most words recur, so each is cut into terms only once.
        known: dict[str, tuple[int, ...]] = {}

        def terms_in(text: str) -> set[int]:
            found: set[int] = set()
            for word in set(text.replace("。", " ").replace("，", " ").split()):
                if (terms := known.get(word)) is None:
                    terms = known[word] = tuple([numbers[stem(term)] for term in terms_of(word)])
                found.update(terms)
            return found

        terms = array("i")
        weights = array("h")
        lengths = []
        for title, text in documents:
            titled = terms_in(title)
            others = terms_in(text) - titled
            terms.extend([*titled, *others])
            weights.extend([_IN_TITLE] * len(titled) + [0] * len(others))
            lengths.append(len(titled) + len(others))

        sizes = np.array(lengths)
        # BM25 for a term that counts once, with k1 = 1.2 and b = 0.75.
        for_length = 2200 // (13 + 9 * sizes * len(sizes) // sizes.sum())
        owners = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        order = np.argsort(np.array(terms), kind="stable")
        self.size = len(sizes)
        self._numbers = dict(numbers)
        self._documents = owners[order]
        self._weights = (np.array(weights) + for_length[owners])[order].astype(np.int32)
        self._starts = [0, *np.cumsum(np.bincount(terms)).tolist()]

    def rarity(self, term: str) -> int:
        """Return the term's inverse document frequency in tenths, or 0 if no document has it."""
        span = self._span(term)
        found = span.stop - span.start
        return found and max(1, round(10 * math.log(1 + (self.size - found + 0.5) / (found + 0.5))))

    def scores(self, terms: Sequence[str]) -> NDArray[np.int64]:
        scores = np.zeros(self.size, dtype=np.int64)
        for term in {stem(term): term for term in terms}.values():
            span = self._span(term)
            scores[self._documents[span]] += self._weights[span] * self.rarity(term)
        return scores

    def having(self, terms: Sequence[str]) -> NDArray[np.bool_]:
        """Return, for each document, whether it has all these terms."""
        counts = np.zeros(self.size, dtype=np.int32)
        for term in terms:
            counts[self._documents[self._span(term)]] += 1
        return np.equal(counts, len(terms))

    def _span(self, term: str) -> slice:
        number = self._numbers.get(stem(term))
        return slice(0, 0) if number is None else slice(self._starts[number], self._starts[number + 1])
