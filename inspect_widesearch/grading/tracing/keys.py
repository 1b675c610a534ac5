"""Lists the forms in which a page may name a row's key."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.normalization.text import without_asides
from inspect_widesearch.grading.result import Grade
from inspect_widesearch.grading.tracing.values import Day, Value, Words, readings
from inspect_widesearch.grading.tracing.words import spaced

_INITIALS = re.compile(r"\(([A-Z]{3,})\)")
_SUBTITLE_OR_FORM = re.compile(r": .*|,? (?:Inc|Ltd|Corp|Co|plc)\.?$")
_RANK = re.compile(r" (?:no )?0?(\d{1,3}) ")
_LAST_NUMBER = re.compile(r" (\d++) $")
RANK_WORDS = ("no", "rank", "第")


class Name(NamedTuple):
    """One cell of a key."""

    column: int
    phrase: str
    """The cell as `spaced` writes it."""
    rank: str
    """The cell's number, if the cell is only a number so small that any page has it. Otherwise it is ""."""
    last_number: str
    """The number with which a name such as `Ryzen 5 2600` ends, or ""."""

    def ends_in(self, text: str) -> bool:
        """Return whether the last number is in the text with no letter after it, apart from an ordinal's."""
        return bool(re.search(rf"{self.last_number}(?:st|nd|rd|th)?(?![A-Za-z])", text))


def name_of(row: Sequence[str], column: int) -> Name:
    phrase = spaced(clean(row[column]))
    rank = _RANK.fullmatch(phrase)
    last_number = _LAST_NUMBER.search(phrase) if re.search("[a-z]", phrase) else None
    return Name(column, phrase, rank[1] if rank else "", last_number[1] if last_number else "")


def spellings_of(grade: Grade, rows: Sequence[Sequence[Sequence[str]]]) -> dict[Name, list[Value]]:
    """Return each name's whole forms, and then those of its short forms that no other name has.

    `rows` has each row in all its versions, with the gold's first.
    """
    whole: dict[Name, dict[Value, None]] = defaultdict(dict)
    short: dict[Name, dict[Value, None]] = defaultdict(dict)
    for column in grade.key:
        names = [name_of(versions[0], column) for versions in rows]
        usual = _usual_words({name.phrase for name in names})
        written = [
            (name, row[column]) for name, versions in zip(names, rows, strict=True) for row in versions
        ]
        for name, cell in dict.fromkeys(written):
            whole[name].update(dict.fromkeys(_whole_forms(name, cell, grade)))
            short[name].update(dict.fromkeys(map(Words, _short_forms(clean(cell), usual))))
    owners = Counter((name.column, form) for name in whole for form in whole[name] | short[name])
    spellings = {}
    for name, forms in whole.items():
        unique = [form for form in short[name] if owners[name.column, form] == 1 and form not in forms]
        spellings[name] = [*forms, *unique]
    return spellings


def _whole_forms(name: Name, cell: str, grade: Grade) -> Iterator[Value]:
    label = grade.columns[name.column]
    if name.rank:
        # These forms are like `Season 15` or `No. 15`.
        # A bare 15 names its row only at the start of a cell or a line.
        words = (*spaced(label).split(), *RANK_WORDS)
        yield from (Words(f" {word} {name.rank} ") for word in words if not word.isdigit())
        return
    phrase = spaced(clean(cell))
    if phrase.strip():
        yield Words(phrase)
    if phrase.strip().isdigit() and len(phrase.strip()) == 4:  # A year is written in one way only.
        return
    first = next(readings(cell, grade.types[name.column], label))
    if len(first) == 1 and (isinstance(first[0], Day) or not re.search(r"[a-z]", phrase) or "://" in cell):
        yield first[0]


def _short_forms(text: str, usual: set[str]) -> Iterator[str]:
    """Yield initials, a title without its subtitle, or `Pixel 7` if most names begin with `Google`."""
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
    """Return the words that half of the names have, such as `National` and `Park`."""
    counts = Counter(word for phrase in phrases for word in set(phrase.split()))
    return {word for word, count in counts.items() if count >= max(3, len(phrases) / 2) and word.isascii()}
