"""Finds the gold keys that an answer's key is like, without comparing it with each of them.

An index gives the few gold cells that could pass a column's test, and only those are put to it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from math import prod

from inspect_widesearch.grading.ko.cells import compare_cell, date_text, form, truth
from inspect_widesearch.grading.normalization.addresses import read_addresses
from inspect_widesearch.grading.normalization.dates import read_dates
from inspect_widesearch.grading.normalization.names import likeness, read_name
from inspect_widesearch.grading.normalization.quantities import Quantity, answer_quantity, gold_quantity
from inspect_widesearch.grading.normalization.text import fold, without_asides
from inspect_widesearch.grading.pipeline.gold import GoldColumn

_Index = Callable[[str], set[int]]


def alike_keys(
    fields: Sequence[GoldColumn], gold: Sequence[Sequence[str]]
) -> Callable[[Sequence[str]], dict[int, float]]:
    """A function from an answer's key to how alike it is to each key of `gold` that it may be paired with."""
    indexes = [cache(_index([key[part] for key in gold], field)) for part, field in enumerate(fields)]

    def alike(key: Sequence[str]) -> dict[int, float]:
        fewest, *others = sorted((index(text) for index, text in zip(indexes, key, strict=True)), key=len)
        scores = {g: prod(map(key_likeness, key, gold[g], fields)) for g in fewest.intersection(*others)}
        return {g: score for g, score in scores.items() if score}

    return alike


def key_likeness(answer: str, gold: str, field: GoldColumn) -> float:
    """How alike two key cells are: 0 unless the column's test passes, and most if they are equal."""
    if answer == gold:
        return 3
    if field.type == "name":
        return likeness(read_name(answer), read_name(gold))[0]
    if compare_cell(answer, gold, field, "").verdict != "right":
        return 0
    return 3 if form(answer, field) == form(gold, field) else 1


def _index(gold: list[str], field: GoldColumn) -> _Index:
    """An inverted index, with tokens chosen so that two cells that are alike share at least one."""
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
    """Names are alike if one holds the other, or they share most words. Their numbers must be the same."""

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
        """A prefix filter: two names that share over half of their words share one of their rarer halves."""
        return sorted(words, key=lambda word: (self._words[word], word))[: (len(words) + 1) // 2]

    def _rarest(self, triples: set[str]) -> list[str]:
        """A name that holds another holds all its triples of letters, so any one of them will find it."""
        return [min(triples, key=self._triples.__getitem__)] if triples else []


class _ValueTokens:
    """Numbers are alike if only a magnitude differs, and dates if one is the other at a coarser precision."""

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
        if self._type == "url":
            yield from read_addresses(text)
        elif self._type == "date" and (dates := read_dates(date_text(text))):
            parts = tuple(filter(None, dates[0]))
            yield itself, parts
            yield from ((periods, parts[:precision]) for precision in range(1, len(parts) + 1))


def _triples(stem: str) -> set[str]:
    return {stem[start : start + 3] for start in range(len(stem) - 2)}


def _digits(quantity: Quantity | None) -> list[Hashable]:
    """The first amount's significant digits, which 1.5만 and 15,000 have in common."""
    return [quantity[0].value.normalize().as_tuple().digits] if quantity else []
