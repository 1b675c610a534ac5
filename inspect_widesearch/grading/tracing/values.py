"""A cell's value as something to look for: a number, a date, an address or words."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Protocol
from urllib.parse import urljoin

from inspect_widesearch.grading.normalization.dates import Date, read_dates
from inspect_widesearch.grading.normalization.magnitudes import header_scale
from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.normalization.numbers import Amount, read_numbers
from inspect_widesearch.grading.normalization.quantities import agree
from inspect_widesearch.grading.normalization.text import without_asides
from inspect_widesearch.grading.normalization.urls import Url, is_url, read_urls
from inspect_widesearch.grading.result import CellType
from inspect_widesearch.grading.tracing.index import Index, digits_of, scale_in_header
from inspect_widesearch.grading.tracing.words import spaced, visible

_NUMBER_ALONE = re.compile(
    r"[^\w]{0,3}(?:[A-Z]{2,3}[ $]|[约약] ?)?[\d,. ]++(?:[十百千万亿천만억조][\d,. ]*+)*+"
    r"[^\s\d]{0,9}(?:(?<=m)[23])?"
)
_WORDS_OF_A_DATE = 6
_LIST_MARK = re.compile(r"<br\s*/?>|[;；、\n]|[,，/&](?!\d)| and ")
_PART = re.compile(r".{1,1500}(?:\s|$)|.{1,1500}[，；、]|.{1,1500}(?<![\d.,])")
"""A piece of a line, cut at a space or a Chinese comma if there is one, and never within a number."""
_RELATIVE_LINK = re.compile(r"\]\((/[^\s)]*+)")
_FILLER = frozenset(["a", "an", "and", "at", "by", "de", "for", "in", "of", "on", "the", "to", "with"])


class Value(Hashable, Protocol):
    def candidates(self, index: Index, near: bool) -> frozenset[int]:
        """Every passage that may hold it. `near` is for the passages of its own row, where less is asked."""

    def is_in(self, text: str, header: str, address: str, near: bool) -> bool:
        """Whether a cell or a sentence holds it. `header` is that cell's, and `address` its page's."""


@dataclass(frozen=True)
class Words:
    phrase: str
    """As `spaced` writes it."""

    @cached_property
    def needed(self) -> set[str]:
        return set(self.phrase.split()) - _FILLER or set(self.phrase.split())

    @cached_property
    def is_wordy(self) -> bool:
        """Otherwise order matters, as in the score `3–5`, or in Chinese, where each character is a word."""
        return self.phrase.isascii() and sum(map(str.isdigit, self.needed)) * 2 < len(self.needed)

    def candidates(self, index: Index, near: bool) -> frozenset[int]:
        return index.with_words(self.needed)

    def is_in(self, text: str, header: str, address: str, near: bool) -> bool:
        """Beside its row the words may stand in any order, as in `Kennedy, John F.`."""
        if self.phrase in (words := spaced(text)):
            return True
        return near and self.is_wordy and self.needed.issubset(words.split())


@dataclass(frozen=True)
class Number:
    amount: Amount
    scale: Decimal | None
    """The magnitude in its column's name."""

    @cached_property
    def readings(self) -> set[Decimal]:
        """Without its sign, and with and without its magnitude."""
        value = abs(self.amount.value)
        return {value, value / (self.amount.scale or 1), value * (self.scale or 1)}

    @cached_property
    def _first_digits(self) -> re.Pattern[str]:
        """A text without them need not be read. `1만 500` has no zero for the one in 10,500."""
        starts = {
            digits_of(self.amount.value * (1 - share))[:3].replace("0", "") for share in (0, self.rounding)
        }
        return _in_order(frozenset(starts))

    @cached_property
    def rounding(self) -> Decimal:
        """Half of its last digit, so that 2.07 million is found in 2,066,712. None under three digits."""
        bare = self.amount.value / (self.amount.scale or 1)
        _, digits, exponent = bare.as_tuple()
        return Decimal(5).scaleb(int(exponent) - 1) / abs(bare) if len(digits) > 2 and bare else Decimal(0)

    def candidates(self, index: Index, near: bool) -> frozenset[int]:
        value = self.amount.value
        if not near or not self.rounding:
            return index.with_number(self.readings)
        return index.with_number_like(value) | index.with_number_like(value * (1 - self.rounding))

    def is_in(self, text: str, header: str, address: str, near: bool) -> bool:
        if not self._first_digits.search(text):
            return False
        tolerance, scale = float(self.rounding) if near else 0, scale_in_header(header)
        return any(
            agree((shown,), (self.amount,), tolerance, (scale, self.scale))
            for shown in _numbers_in(text)
            if tolerance or scale or self.readings & {abs(shown.value), abs(shown.value) / (shown.scale or 1)}
        )


@dataclass(frozen=True)
class Day:
    """A date with at least its month."""

    date: Date

    def candidates(self, index: Index, near: bool) -> frozenset[int]:
        month, day = re.compile(rf"(?<!\d)0?{self.date.month}(?!\d)|\d{{6}}"), str(self.date.day or "")
        name = self.date.first_day().strftime("%b")
        return frozenset(
            position
            for position in index.with_year(self.date.year)
            if day in (text := index.texts[position])
            and (month.search(text) or name in text or name.upper() in text)
        )

    def is_in(self, text: str, header: str, address: str, near: bool) -> bool:
        if f"{self.date.year % 100:02}" not in text:
            return False
        precision = 3 if self.date.day else 2
        return any(shown[:precision] == self.date[:precision] for shown in _dates_in(text))


@dataclass(frozen=True)
class Link:
    target: Url

    def candidates(self, index: Index, near: bool) -> frozenset[int]:
        return index.with_host(self.target.host) | index.with_words(spaced(self.target.host).split())

    def is_in(self, text: str, header: str, address: str, near: bool) -> bool:
        return any(
            shown.host == self.target.host and self.target.path in ("", shown.path)
            for shown in _addresses_in(text, address)
        )


def readings(cell: str, type: CellType, column: str) -> Iterator[list[Value]]:
    """The ways in which a cell may have been shown, the most literal first. All values of one must be."""
    linked = clean(cell, addresses=type == "url")
    if (type == "url" or is_url(linked)) and (addresses := read_urls(linked)):
        yield list(map(Link, addresses))
        return
    for text in dict.fromkeys([clean(cell), without_asides(clean(cell))]):
        yield _values(text, type, column)
    if len(parts := _LIST_MARK.split(cell)) > 1:
        yield [value for part in parts for value in _values(without_asides(clean(part)), type, column)]


def words_in(cell: str) -> set[str]:
    """All that any reading of the cell may ask the index for."""
    return {*spaced(clean(cell)).split(), *spaced(clean(cell, addresses=True)).split()}


def _values(text: str, type: CellType, column: str) -> list[Value]:
    phrase = spaced(text)
    if not any(map(str.isdigit, phrase)):
        return [Words(phrase)] if phrase.strip() else []
    is_short = len(phrase.split()) <= _WORDS_OF_A_DATE and not re.fullmatch(r"[\d,]++(?:\.\d++)?", text)
    dates = read_dates(text) if type == "date" else _read_dates(text) if type != "number" and is_short else ()
    if dates and all(date.month for date in dates):
        return list(map(Day, dates))
    if type == "date" and dates:
        return [Words(f" {date.year} ") for date in dates]
    if (type == "number" or _NUMBER_ALONE.fullmatch(text)) and (amounts := read_numbers(text)):
        return [Number(amount, header_scale(clean(column))) for amount in amounts]
    return [Words(phrase)]


@lru_cache(maxsize=2_048)
def _in_order(starts: frozenset[str]) -> re.Pattern[str]:
    return re.compile("|".join("[^1-9]{0,6}".join(digits) or r"\d" for digits in starts))


def _read_dates(text: str) -> tuple[Date, ...]:
    """The `;` keeps a text such as `Paris 2024` from being handed to dateparser, which is slow."""
    return read_dates(f"{text} ;")


@lru_cache(maxsize=16_384)
def _numbers_in(text: str) -> list[Amount]:
    if (digits := text.strip()).isdecimal() and len(digits) < 20:
        return [Amount(Decimal(digits), None)]
    # The grader reads no cell over 2,000 characters, and a page's line may be longer.
    return [amount for part in _PART.findall(visible(text)) for amount in read_numbers(part)]


@lru_cache(maxsize=16_384)
def _dates_in(text: str) -> list[Date]:
    text = visible(text)
    years = re.finditer(r"[12]\d{3}|['’‘]\d\d", text)
    # The grader passes over a date in parentheses, and reads no long text.
    windows = (re.split(r"[()]", text[max(0, year.start() - 24) : year.end() + 16]) for year in years)
    return [date for window in windows for part in window for date in _read_dates(part)]


@lru_cache(maxsize=16_384)
def _addresses_in(text: str, address: str) -> list[Url]:
    links = [urljoin(address, path) for path in _RELATIVE_LINK.findall(text)] if is_url(address) else []
    return read_urls(" ".join([address, text.replace("](", " "), *links]))
