"""Turns a cell into the values to look for: numbers, dates, URLs or words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from urllib.parse import urljoin

from inspect_widesearch.grading.normalization.dates import Date, read_dates
from inspect_widesearch.grading.normalization.magnitudes import header_scale
from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.normalization.numbers import Amount, read_numbers
from inspect_widesearch.grading.normalization.quantities import agree
from inspect_widesearch.grading.normalization.text import without_asides
from inspect_widesearch.grading.normalization.urls import Url, is_url, read_urls
from inspect_widesearch.grading.result import CellType
from inspect_widesearch.grading.tracing.figures import Figure, figures_in
from inspect_widesearch.grading.tracing.index import Index, digits_of, scale_in_header
from inspect_widesearch.grading.tracing.words import spaced, visible

_NUMBER_ALONE = re.compile(
    r"[^\w]{0,3}(?:[A-Z]{2,3}[ $]|[约약] ?)?[\d,. ]++(?:[十百千万亿천만억조][\d,. ]*+)*+"
    r"[^\s\d]{0,9}(?:(?<=m)[23])?"
)
_WORDS_OF_A_DATE = 6
_LIST_MARK = re.compile(r"<br\s*/?>|[;；、\n]|[,，/&](?!\d)| and ")
_RELATIVE_LINK = re.compile(r"\]\((/[^\s)]*+)")
_FILLER = frozenset(["a", "an", "and", "at", "by", "de", "for", "in", "of", "on", "the", "to", "with"])

# Each kind of value has the same two methods. `candidates` returns every passage that may hold the value, and
# `is_in` says whether a cell or a sentence does, given its column's header and its page's URL. `near` is True
# beside the value's own row, where a looser match is enough.


@dataclass(frozen=True)
class Words:
    phrase: str
    """The words as `spaced` writes them."""

    @cached_property
    def needed(self) -> set[str]:
        return set(self.phrase.split()) - _FILLER or set(self.phrase.split())

    @cached_property
    def has_free_order(self) -> bool:
        """False if order matters, as in the score `3–5`, or in Chinese, where each character is a word."""
        return self.phrase.isascii() and sum(map(str.isdigit, self.needed)) * 2 < len(self.needed)

    def candidates(self, index: Index, near: bool) -> frozenset[int]:
        return index.with_words(self.needed)

    def is_in(self, text: str, header: str, url: str, near: bool) -> bool:
        """Return whether the text has the words. Beside their row, `Kennedy, John F.` is a match too."""
        words = spaced(text)
        if self.phrase in words:
            return True
        return near and self.has_free_order and self.needed.issubset(words.split())


@dataclass(frozen=True)
class Number:
    amount: Amount
    scale: Decimal | None
    """The magnitude in its column's name."""
    cell: str
    """The cleaned text that the amount was read from."""

    @cached_property
    def readings(self) -> set[Decimal]:
        """The amount without its sign, both with and without its magnitude."""
        value = abs(self.amount.value)
        return {value, value / (self.amount.scale or 1), value * (self.scale or 1)}

    @cached_property
    def figure(self) -> Figure | None:
        """The amount as it stands in its own cell, which tells its unit and its role."""
        value = abs(self.amount.value)
        return next((figure for figure in figures_in(self.cell) if figure.amount.value == value), None)

    @cached_property
    def rounding(self) -> Decimal:
        """Half of its last digit as a share of it, so that 2.07 million is found in 2,066,712.

        The share is 0 for a number of fewer than three digits.
        """
        bare = self.amount.value / (self.amount.scale or 1)
        _, digits, exponent = bare.as_tuple()
        return Decimal(5).scaleb(int(exponent) - 1) / abs(bare) if len(digits) > 2 and bare else Decimal(0)

    @cached_property
    def _first_digits(self) -> frozenset[str]:
        """A text without these digits need not be read. Zeros are left out, since `1만 500` is 10,500."""
        ends = (self.amount.value, self.amount.value * (1 - self.rounding))
        return frozenset(digits_of(end)[:3].replace("0", "") for end in ends)

    def candidates(self, index: Index, near: bool) -> frozenset[int]:
        value = self.amount.value
        if not near or not self.rounding:
            return index.with_number(self.readings)
        return index.with_number_like(value) | index.with_number_like(value * (1 - self.rounding))

    def is_in(self, text: str, header: str, url: str, near: bool) -> bool:
        return bool(self.figures(visible(text), header, near))

    def figures(self, text: str, header: str, near: bool) -> list[Figure]:
        """Return the numbers of this size in a text that has been through `visible`, whatever their sign."""
        has_digits = any(map(_without_zeros(text).__contains__, self._first_digits))
        if not has_digits and "⁄" not in text:  # A fraction has other digits than its value.
            return []
        tolerance = float(self.rounding) if near else 0
        scale = scale_in_header(header)
        unsigned = self.amount._replace(value=abs(self.amount.value))
        found = []
        for figure in figures_in(text):
            shown = figure.amount
            may_agree = tolerance or scale or shown.scale or shown.value in self.readings
            if may_agree and agree((shown,), (unsigned,), tolerance, (scale, self.scale)):
                found.append(figure)
        return found


@dataclass(frozen=True)
class Day:
    """A date with at least its month."""

    date: Date

    def candidates(self, index: Index, near: bool) -> frozenset[int]:
        month = re.compile(rf"(?<!\d)0?{self.date.month}(?!\d)|\d{{6}}")
        name = self.date.first_day().strftime("%b")
        day = str(self.date.day or "")
        found = []
        for position in index.with_year(self.date.year):
            text = index.texts[position]
            if day in text and (name in text or name.upper() in text or month.search(text)):
                found.append(position)
        return frozenset(found)

    def is_in(self, text: str, header: str, url: str, near: bool) -> bool:
        if f"{self.date.year % 100:02}" not in text:
            return False
        precision = 3 if self.date.day else 2
        return any(shown[:precision] == self.date[:precision] for shown in _dates_in(text))


@dataclass(frozen=True)
class Link:
    target: Url

    def candidates(self, index: Index, near: bool) -> frozenset[int]:
        return index.with_host(self.target.host) | index.with_words(spaced(self.target.host).split())

    def is_in(self, text: str, header: str, url: str, near: bool) -> bool:
        return any(
            shown.host == self.target.host and self.target.path in ("", shown.path)
            for shown in _urls_in(text, url)
        )


Value = Words | Number | Day | Link


def readings(cell: str, type: CellType, column: str) -> Iterator[list[Value]]:
    """Yield the ways in which a cell may have been shown, the most literal first.

    A reading is a list of values that must all be found. `Reef; Verrin` is read as one phrase, then as two.
    """
    linked = clean(cell, type == "url")
    urls = read_urls(linked) if type == "url" or is_url(linked) else []
    if urls:
        yield list(map(Link, urls))
        return
    for text in dict.fromkeys([clean(cell), without_asides(clean(cell))]):
        yield _values(text, type, column)
    parts = _LIST_MARK.split(cell)
    if len(parts) > 1:
        yield [value for part in parts for value in _values(without_asides(clean(part)), type, column)]


def words_in(cell: str) -> set[str]:
    """Return all the words that any reading of the cell may ask the index for."""
    return {*spaced(clean(cell)).split(), *spaced(clean(cell, True)).split()}


def _values(text: str, type: CellType, column: str) -> list[Value]:
    phrase = spaced(text)
    if not any(map(str.isdigit, phrase)):
        return [Words(phrase)] if phrase.strip() else []
    dates: tuple[Date, ...] = ()
    is_plain_number = re.fullmatch(r"[\d,]++(?:\.\d++)?", text)
    if type == "date":
        dates = read_dates(text)
    elif type != "number" and len(phrase.split()) <= _WORDS_OF_A_DATE and not is_plain_number:
        dates = _read_dates(text)
    if dates and all(date.month for date in dates):
        return list(map(Day, dates))
    if type == "date" and dates:
        return [Number(Amount(Decimal(date.year), None), None, str(date.year)) for date in dates]
    amounts = read_numbers(text) if type == "number" or _NUMBER_ALONE.fullmatch(text) else []
    if amounts:
        return [Number(amount, header_scale(clean(column)), text) for amount in amounts]
    return [Words(phrase)]


@lru_cache(maxsize=16_384)
def _without_zeros(text: str) -> str:
    """Return only the digits from 1 to 9 that the text has."""
    return re.sub(r"[^1-9]++", "", text)


def _read_dates(text: str) -> tuple[Date, ...]:
    # The `;` keeps a text such as `Paris 2024` from being handed to dateparser, which is slow.
    return read_dates(f"{text} ;")


@lru_cache(maxsize=16_384)
def _dates_in(text: str) -> list[Date]:
    text = visible(text)
    years = re.finditer(r"[12]\d{3}|['’‘]\d\d", text)
    # The grader passes over a date in parentheses, and reads no long text.
    windows = (re.split(r"[()]", text[max(0, year.start() - 24) : year.end() + 16]) for year in years)
    return [date for window in windows for part in window for date in _read_dates(part)]


@lru_cache(maxsize=16_384)
def _urls_in(text: str, page_url: str) -> list[Url]:
    links = [urljoin(page_url, path) for path in _RELATIVE_LINK.findall(text)] if is_url(page_url) else []
    return read_urls(" ".join([page_url, text.replace("](", " "), *links]))
