"""Whether an answer's row is plainly about the gold row that it was joined to.

A judge also joins `Ryzen 7 5700` to `Ryzen 7 5700U`, and one university's id to another's. What such a row
says is no evidence about the gold.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable

from inspect_widesearch.grading import Cell, Grade
from inspect_widesearch.grading.reading.dates import read_dates
from inspect_widesearch.grading.reading.markup import clean
from inspect_widesearch.grading.reading.names import Name, read_name

_MIN_KEYS = 4
"""Among fewer keys, a word may be in most of them by chance."""


def plain_rows(grade: Grade) -> set[int]:
    """The indexes into `Grade.matched` of the rows whose every key cell names what the gold's does."""
    rows = set(range(len(grade.matched)))
    for k in grade.key:
        cells = [row[k] for row in grade.matched]
        answers = _word_shares([*(cell.answer for cell in cells), *(row[k] for row in grade.extra)])
        golds = _word_shares([*(cell.gold for cell in cells), *(row[k] for row in grade.missing)])
        affixes = _affixes(answers, golds) | _affixes(golds, answers) | {"the"}
        rows &= {r for r, cell in enumerate(cells) if _is_same(cell, affixes, grade.types[k] == "date")}
    return rows


def _is_same(cell: Cell, affixes: set[str], is_date: bool) -> bool:
    answer, gold = _name(cell.answer), _name(cell.gold)
    if cell.by == "errata" or answer.whole == gold.whole:
        return True
    if is_date:
        return read_dates(clean(cell.answer)) == read_dates(clean(cell.gold)) != ()
    return answer.numbers == gold.numbers and answer.words - affixes == gold.words - affixes != set()


def _affixes(own: dict[str, float], other: dict[str, float]) -> set[str]:
    """Words that tell no rows apart: in most keys of one table and in none of the other, as `AMD` may be."""
    return {word for word, share in own.items() if share > 0.5 and word not in other}


def _word_shares(keys: Iterable[str]) -> dict[str, float]:
    names = set(map(_name, keys))
    counts = Counter(word for name in names for word in name.words)
    return {word: count / len(names) if len(names) >= _MIN_KEYS else 0 for word, count in counts.items()}


def _name(cell: str) -> Name:
    """Without markup, case, punctuation, accents or a trade mark's sign."""
    letters = unicodedata.normalize("NFD", clean(cell.replace("™", "").replace("®", "")))
    bare = "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")
    return read_name(unicodedata.normalize("NFC", bare))
