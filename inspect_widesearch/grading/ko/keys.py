"""Finds the gold keys that are like an answer's key, without comparing it with each of them.

An inverted index gives the few gold cells that could pass a column's test, and only those are tested.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from math import prod

from inspect_widesearch.grading.ko.cells import compare_cell, date_text, form, truth
from inspect_widesearch.grading.normalization.dates import read_dates
from inspect_widesearch.grading.normalization.names import likeness, read_name
from inspect_widesearch.grading.normalization.quantities import Quantity, answer_quantity, gold_quantity
from inspect_widesearch.grading.normalization.text import fold, without_asides
from inspect_widesearch.grading.normalization.urls import read_urls
from inspect_widesearch.grading.pipeline.gold import GoldColumn

_Index = Callable[[str], set[int]]


def alike_keys(
    fields: Sequence[GoldColumn], gold: Sequence[Sequence[str]]
) -> Callable[[Sequence[str]], dict[int, float]]:
    """Return a function that maps an answer's key to {index into `gold`: likeness} for the keys like it."""
    indexes = [cache(_index([key[part] for key in gold], field)) for part, field in enumerate(fields)]

    def alike(key: Sequence[str]) -> dict[int, float]:
        fewest, *others = sorted((index(text) for index, text in zip(indexes, key, strict=True)), key=len)
        scores = {g: prod(map(key_likeness, key, gold[g], fields)) for g in fewest.intersection(*others)}
        return {g: score for g, score in scores.items() if score}

    return alike


def key_likeness(answer: str, gold: str, field: GoldColumn) -> float:
    """Return how alike two key cells are, from 0 if they fail the column's test to 3 if they are equal."""
    if answer == gold:
        return 3
    if field.type == "name":
        return likeness(read_name(answer), read_name(gold))[0]
    if compare_cell(answer, gold, field, "").verdict != "right":
        return 0
    return 3 if form(answer, field) == form(gold, field) else 1


def _index(gold: list[str], field: GoldColumn) -> _Index:
    """Return a function from an answer's cell to the indexes of the gold cells that may be like it.

    Cells are filed under tokens, which are chosen so that two cells that are alike share at least one.
    """
    filed: dict[Hashable, list[int]] = defaultdict(list)
    tokens = _NameTokens(gold) if field.type == "name" else _ValueTokens(field)
    for g, text in enumerate(gold):
        for token in {*_plain_tokens(text), *tokens.of_gold(text)}:
            filed[token].append(g)
    return lambda text: {
        g for token in (*_plain_tokens(text), *tokens.of_answer(text)) for g in filed.get(token, ())
    }


def _plain_tokens(text: str) -> tuple[str, ...]:
    name = read_name(text)
    return fold(text), name.whole or text, name.stem or text, truth(text) or text


class _NameTokens:
    """The index's tokens for names.

    Two names are alike if one contains the other or they share most words, and their numbers are the same.
    """

    def __init__(self, gold: list[str]) -> None:
        names = [read_name(text) for text in gold]
        self._words = Counter(word for name in names for word in name.words)
        self._triples = Counter(triple for name in names for triple in _triples(name.stem))
        self._longest = max((len(name.stem) for name in names), default=0)

    def of_gold(self, text: str) -> Iterator[Hashable]:
        name = read_name(text)
        triples = _triples(name.stem)
        yield from (("word", name.numbers, word) for word in self._rarer_half(name.words))
        yield from (("holds", name.numbers, triple) for triple in triples)
        yield from (("within", name.numbers, triple) for triple in self._rarest(triples))

    def of_answer(self, text: str) -> Iterator[Hashable]:
        name = read_name(text)
        triples = _triples(name.stem) if len(name.stem) <= 2 * self._longest else set()
        yield from (("word", name.numbers, word) for word in self._rarer_half(name.words))
        yield from (("holds", name.numbers, triple) for triple in self._rarest(triples))
        yield from (("within", name.numbers, triple) for triple in triples)

    def _rarer_half(self, words: frozenset[str]) -> list[str]:
        """Return the rarer half of a name's words.

        Two names that share over half of their words must share a word of their rarer halves, so the other
        words need no index. This is known as a prefix filter.
        """
        return sorted(words, key=lambda word: (self._words[word], word))[: (len(words) + 1) // 2]

    def _rarest(self, triples: set[str]) -> list[str]:
        """Return the rarest run of three letters. A name that contains this one has all its runs, so one will
        do.
        """
        return [min(triples, key=self._triples.__getitem__)] if triples else []


class _ValueTokens:
    """The index's tokens for numbers, dates and URLs.

    Numbers may be alike if only a magnitude differs, and dates if one is the other at a coarser precision.
    """

    def __init__(self, field: GoldColumn) -> None:
        self._type = field.type

    def of_gold(self, text: str) -> Iterable[Hashable]:
        if self._type == "number":
            return _digits(gold_quantity(text) or gold_quantity(without_asides(text)))
        return self._others(text, "is", "lies in")

    def of_answer(self, text: str) -> Iterable[Hashable]:
        return (
            _digits(answer_quantity(text)) if self._type == "number" else self._others(text, "lies in", "is")
        )

    def _others(self, text: str, itself: str, periods: str) -> Iterator[Hashable]:
        """Yield the tokens of a URL or a date.

        A date is tagged `itself`, and its year, month and day are each tagged `periods`. The two sides swap
        these tags, so the gold `2020-03` meets both the answer `2020` and the answer `2020-03-01`.
        """
        if self._type == "url":
            yield from read_urls(text)
        elif self._type == "date" and (dates := read_dates(date_text(text))):
            parts = tuple(filter(None, dates[0]))
            yield itself, parts
            yield from ((periods, parts[:precision]) for precision in range(1, len(parts) + 1))


def _triples(stem: str) -> set[str]:
    return {stem[start : start + 3] for start in range(len(stem) - 2)}


def _digits(quantity: Quantity | None) -> list[Hashable]:
    """Return the first amount's significant digits, which 1.5만 and 15,000 have in common."""
    return [quantity[0].value.normalize().as_tuple().digits] if quantity else []
