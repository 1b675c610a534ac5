"""Finds the passages that may hold a value, so that the grader's slow readers see only those."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from decimal import Decimal
from functools import cache, cached_property, lru_cache

from inspect_widesearch.grading.normalization.magnitudes import MAGNITUDE, header_scale
from inspect_widesearch.grading.tracing.figures import figures_in
from inspect_widesearch.grading.tracing.passages import Passage, cells_of
from inspect_widesearch.grading.tracing.words import split_words, visible

# This matches amounts whose digits do not stand together, such as `1억 2천만`, `12 500`, `4,2` and `1 1⁄2`.
_SPLIT_AMOUNT = re.compile(r"[0-9](?:[十百千万萬亿億십백천만억조]++ ?\d| \d{3}(?![\d,.])|,\d\d?(?!\d)|⁄)")
_SCALED = re.compile(rf"[0-9](?:{MAGNITUDE.pattern}|[eE][-+]?\d| ?[×x*] ?10)")
_YEAR = re.compile(r"(?=[12]\d(\d\d))")
_SHORT_YEAR = re.compile(r"['’‘](\d\d)")
_HOST = re.compile(r"//(?:www\.)?([^/\s)?#]++)")
_DIGITS = re.compile(r"\d++(?:[.,]\d++)*+")
_NONE: frozenset[int] = frozenset()


def digits_of(number: Decimal | str) -> str:
    """Return a number's significant digits, which `1.2 million` shares with `1,200,000`."""
    return (number if isinstance(number, str) else f"{abs(number):f}").replace(".", "").strip("0")


@lru_cache(maxsize=4_096)
def scale_in_header(cell: str) -> Decimal | None:
    return header_scale(visible(cell))


class Index:
    """Gives the positions of the passages that have some word or number. Only `wanted` words are indexed."""

    def __init__(self, passages: Sequence[Passage], wanted: set[str], checkpoint: Callable[[], None]) -> None:
        alike: dict[str, list[int]] = defaultdict(list)
        for position, passage in enumerate(passages):
            alike[passage.text].append(position)
        texts = {}
        self.passages = passages
        self._by_word: dict[str, list[int]] = defaultdict(list)
        self._by_number: dict[str, list[int]] = defaultdict(list)
        self._is_scaled = cache(self._has_magnitude)
        self._scales_columns = cache(lambda header: any(map(scale_in_header, cells_of(passages[header]))))
        self._with_word = cache(lambda word: frozenset(self._by_word.get(word, _NONE)))
        for count, (written, positions) in enumerate(alike.items()):
            if count % 200 == 0:
                checkpoint()
            texts[written] = visible(written)
            words = set(split_words(texts[written]))
            for word in words & wanted:
                self._by_word[word] += positions
            numbers = [word for word in words if word < ":"]  # Only digits sort before the colon.
            if numbers and _SPLIT_AMOUNT.search(texts[written]):
                numbers += [f"{figure.amount.value:f}" for figure in figures_in(texts[written])]
            for number in numbers:
                self._by_number[number] += positions
        self.texts = [texts[passage.text] for passage in passages]
        """Each passage's text after `visible`."""

    def with_words(self, words: Iterable[str]) -> frozenset[int]:
        rarest, *others = sorted(map(self._with_word, words), key=len) or [_NONE]
        return rarest.intersection(*others)

    def with_number(self, readings: Collection[Decimal]) -> frozenset[int]:
        """Return the passages that have one of the readings, or the same digits beside a magnitude."""
        found: set[int] = set()
        for number in self._numbers_by_digits.get(digits_of(next(iter(readings))), ()):
            positions = self._by_number[number]
            found.update(positions if Decimal(number) in readings else filter(self._is_scaled, positions))
        return frozenset(found)

    def with_number_like(self, number: Decimal) -> frozenset[int]:
        """Return the passages with a number that has the same first three digits."""
        return frozenset(self._by_first_digits.get(digits_of(number)[:3].ljust(3, "0"), _NONE))

    def with_year(self, year: int) -> frozenset[int]:
        return frozenset(self._by_year.get(f"{year % 100:02}", _NONE))

    def with_host(self, host: str) -> frozenset[int]:
        """Return the passages that name the host, or that stand on one of its pages."""
        return frozenset(self._by_host.get(host, _NONE))

    def first_with_digits(self, digits: str) -> int | None:
        """Return the first passage whose own characters hold this number, even inside a date or a URL."""
        return self._by_written_digits.get(digits) if _DIGITS.fullmatch(digits) else None

    def _has_magnitude(self, position: int) -> bool:
        """Return whether a magnitude stands in the passage, in its header, or in a fact box's first cell."""
        passage = self.passages[position]
        if passage.header is not None and self._scales_columns(passage.header):
            return True
        is_fact = passage.kind == "row" and passage.text.count("|") <= 3
        return bool(_SCALED.search(self.texts[position])) or (is_fact and self._scales_columns(position))

    @cached_property
    def _numbers_by_digits(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for number in self._by_number:
            found[digits_of(number)].append(number)
        return found

    @cached_property
    def _by_first_digits(self) -> dict[str, set[int]]:
        found: dict[str, set[int]] = defaultdict(set)
        for number, positions in self._by_number.items():
            found[digits_of(number)[:3].ljust(3, "0")].update(positions)
        return found

    @cached_property
    def _by_year(self) -> dict[str, set[int]]:
        found: dict[str, set[int]] = defaultdict(set)
        for number, positions in self._by_number.items():
            for year in _YEAR.findall(number):
                found[year].update(positions)
        for position, text in enumerate(self.texts):
            for year in _SHORT_YEAR.findall(text) if "'" in text or not text.isascii() else ():
                found[year].add(position)
        return found

    @cached_property
    def _by_host(self) -> dict[str, set[int]]:
        found = defaultdict(set)
        for position, passage in enumerate(self.passages):
            for host in _HOST.findall(f"{passage.url} {passage.text}".lower()):
                found[host].add(position)
        return found

    @cached_property
    def _by_written_digits(self) -> dict[str, int]:
        found: dict[str, int] = {}
        source = None
        for position, passage in enumerate(self.passages):
            if passage.source is not source:  # The sentences of an HTML paragraph share their source.
                source = passage.source
                for digits in _DIGITS.findall(source):
                    found.setdefault(digits, position)
        return found
