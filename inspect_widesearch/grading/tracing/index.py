"""Finds the passages that may hold a value, so that the grader's slow readers see only those."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from functools import cache, cached_property, lru_cache

from inspect_widesearch.grading.normalization.magnitudes import MAGNITUDE, header_scale
from inspect_widesearch.grading.normalization.numbers import read_numbers
from inspect_widesearch.grading.tracing.passages import Passage, cells_of
from inspect_widesearch.grading.tracing.words import split, visible

# Amounts whose digits do not stand together: `1억 2천만`, `12 500` and `4,2`.
_SPLIT_AMOUNT = re.compile(r"[0-9](?:[十百千万萬亿億십백천만억조]++ ?\d| \d{3}(?![\d,.])|,\d\d?(?!\d))")
_SCALED = re.compile(rf"[0-9](?:{MAGNITUDE.pattern}|[eE][-+]?\d| ?[×x*] ?10)")
_YEAR, _SHORT_YEAR = re.compile(r"(?=[12]\d(\d\d))"), re.compile(r"['’‘](\d\d)")
_NONE: frozenset[int] = frozenset()


def digits_of(number: Decimal | str) -> str:
    """Its significant digits, which `1.2 million` shares with `1,200,000`."""
    return (number if isinstance(number, str) else f"{abs(number):f}").replace(".", "").strip("0")


@lru_cache(maxsize=4_096)
def scale_in_header(cell: str) -> Decimal | None:
    return header_scale(visible(cell))


class Index:
    """Passages by their position. Only the words in `wanted` are indexed."""

    def __init__(self, passages: Sequence[Passage], wanted: set[str]) -> None:
        alike: dict[str, list[int]] = defaultdict(list)
        for position, passage in enumerate(passages):
            alike[passage.text].append(position)
        texts = {written: visible(written) for written in alike}
        self.passages, self.texts = passages, [texts[passage.text] for passage in passages]
        self._by_word: dict[str, list[int]] = defaultdict(list)
        self._by_number: dict[str, list[int]] = defaultdict(list)
        self._is_scaled = cache(self._has_magnitude)
        self._scales_columns = cache(lambda header: any(map(scale_in_header, cells_of(passages[header]))))
        self._with_word = cache(lambda word: frozenset(self._by_word.get(word, _NONE)))
        for written, positions in alike.items():
            words = set(split(texts[written]))
            for word in words & wanted:
                self._by_word[word] += positions
            numbers = [word for word in words if word < ":"]
            if numbers and _SPLIT_AMOUNT.search(texts[written]):
                cells = map(visible, cells_of(passages[positions[0]]))
                numbers += [f"{abs(amount.value):f}" for cell in cells for amount in read_numbers(cell)]
            for number in numbers:
                self._by_number[number] += positions

    def with_words(self, words: Iterable[str]) -> frozenset[int]:
        rarest, *others = sorted(map(self._with_word, words), key=len) or [_NONE]
        return rarest.intersection(*others)

    def with_number(self, readings: Collection[Decimal]) -> frozenset[int]:
        """Those that have one of the readings, or the same digits beside a magnitude."""
        found: set[int] = set()
        for number in self._numbers_by_digits.get(digits_of(next(iter(readings))), ()):
            positions = self._by_number[number]
            found.update(positions if Decimal(number) in readings else filter(self._is_scaled, positions))
        return frozenset(found)

    def with_number_like(self, number: Decimal) -> frozenset[int]:
        """Those with a number that has the same first three digits."""
        return frozenset(self._by_first_digits.get(digits_of(number)[:3].ljust(3, "0"), _NONE))

    def with_year(self, year: int) -> frozenset[int]:
        return frozenset(self._by_year.get(f"{year % 100:02}", _NONE))

    def with_host(self, host: str) -> frozenset[int]:
        """Those that name the host, or that stand on one of its pages."""
        return frozenset(self._by_host.get(host, _NONE))

    def _has_magnitude(self, position: int) -> bool:
        """In the passage, in its table's header, or in the first cell of a fact box's row."""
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
            for host in re.findall(r"//(?:www\.)?([^/\s)?#]++)", f"{passage.address} {passage.text}".lower()):
                found[host].add(position)
        return found
