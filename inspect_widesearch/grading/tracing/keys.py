"""The forms in which a page may name a row's key."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.normalization.text import without_asides
from inspect_widesearch.grading.result import Grade
from inspect_widesearch.grading.tracing.values import Day, Value, Words, readings
from inspect_widesearch.grading.tracing.words import spaced

_INITIALS = re.compile(r"\(([A-Z]{3,})\)")
_SUBTITLE_OR_FORM = re.compile(r": .*|,? (?:Inc|Ltd|Corp|Co|plc)\.?$")
_RANK = re.compile(r" (?:no )?0?(\d{1,3}) ")
RANK_WORDS = ("no", "rank", "第")


@dataclass(frozen=True)
class Name:
    """One cell of a key."""

    column: int
    phrase: str
    """As `spaced` writes it."""

    @cached_property
    def rank(self) -> str | None:
        """Its number, if it is one so small that any page has it."""
        return found[1] if (found := _RANK.fullmatch(self.phrase)) else None

    @cached_property
    def last_number(self) -> str:
        """The number with which a name such as `Ryzen 5 2600` ends."""
        last = self.phrase.split()[-1:]
        return last[0] if last and last[0].isdigit() and re.search("[a-z]", self.phrase) else ""

    def ends_in(self, text: str) -> bool:
        """Whether that number stands there without a letter joined to it, but for an ordinal's."""
        return bool(re.search(rf"{self.last_number}(?:st|nd|rd|th)?(?![A-Za-z])", text))


def name_of(row: Sequence[str], column: int) -> Name:
    return Name(column, spaced(clean(row[column])))


def spellings_of(grade: Grade, rows: Sequence[Sequence[Sequence[str]]]) -> dict[Name, list[Value]]:
    """`rows` has each row in all its versions, the gold's first. A short form of two names is left out."""
    whole: dict[Name, dict[Value, None]] = defaultdict(dict)
    short: dict[Name, dict[Value, None]] = defaultdict(dict)
    for column in grade.key:
        usual = _usual_words({name_of(versions[0], column).phrase for versions in rows})
        for name, cell in {
            (name_of(versions[0], column), row[column]): 0 for versions in rows for row in versions
        }:
            whole[name].update(dict.fromkeys(_whole_forms(name, cell, grade)))
            short[name].update(dict.fromkeys(map(Words, _short_forms(clean(cell), usual))))
    owners = Counter((name.column, form) for name in whole for form in whole[name] | short[name])
    return {
        name: [
            *whole[name],
            *(f for f in short[name] if owners[name.column, f] == 1 and f not in whole[name]),
        ]
        for name in whole
    }


def _whole_forms(name: Name, cell: str, grade: Grade) -> Iterator[Value]:
    label = grade.columns[name.column]
    if name.rank:
        # `Season 15` or `No. 15`. A bare 15 names its row only at the start of a cell or a line.
        words = (*spaced(label).split(), *RANK_WORDS)
        yield from (Words(f" {word} {name.rank} ") for word in words if not word.isdigit())
        return
    if (phrase := spaced(clean(cell))).strip():
        yield Words(phrase)
    if phrase.strip().isdigit() and len(phrase.strip()) == 4:  # A year is written in one way only.
        return
    first = next(readings(cell, grade.types[name.column], label))
    if len(first) == 1 and (isinstance(first[0], Day) or not re.search(r"[a-z]", phrase) or "://" in cell):
        yield first[0]


def _short_forms(text: str, usual: set[str]) -> Iterator[str]:
    """`MIT`, a title without its subtitle, or `Pixel 7` where most names begin with `Google`."""
    yield from map(spaced, _INITIALS.findall(text))
    plain = spaced(without_asides(text))
    words = plain.split()
    while words and words[0] in usual:
        del words[0]
    while words and words[-1] in usual:
        del words[-1]
    for form in (plain, spaced(_SUBTITLE_OR_FORM.sub("", text)), f" {' '.join(words)} "):
        if sum(map(str.isalpha, form)) >= (4 if form.isascii() else 2):
            yield form


def _usual_words(phrases: set[str]) -> set[str]:
    """Those that half the names have, such as `National` and `Park`."""
    counts = Counter(word for phrase in phrases for word in set(phrase.split()))
    return {word for word, count in counts.items() if count >= max(3, len(phrases) / 2) and word.isascii()}
