"""Whether an answer's row and a gold row are plainly about one thing, whatever the judge made of their keys.

A judge may join `Ryzen 7 5700` to `Ryzen 7 5700U`, and keep `1` from `No.1`. Nothing here changes a score.
"""

import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache

from inspect_widesearch.grading import Grade
from inspect_widesearch.grading.normalization.dates import read_dates
from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.normalization.names import Name, read_name

_MIN_KEYS = 4
"""Among fewer keys, a word may be in most of them by chance."""

_MIN_DISTINCT = 10
"""Among fewer rows, a column's values may all differ by chance."""

Rows = Sequence[Sequence[str]]


def plain_rows(grade: Grade) -> set[int]:
    """The indexes into `Grade.matched` of the rows whose every key cell names what the gold's does."""
    answers, golds = _keys(grade, *_tables(grade))
    return {
        r
        for r, row in enumerate(grade.matched)
        if all(
            answer == gold or row[k].by == "errata" or _name(row[k].answer).whole == _name(row[k].gold).whole
            for k, answer, gold in zip(grade.key, answers[r], golds[r], strict=True)
        )
    }


def unmatched_pairs(grade: Grade) -> list[tuple[int, int]]:
    """Indexes into `Grade.extra` and `Grade.missing` of rows that were kept apart but are about one thing.

    They have plainly the same key, or else they share two names that no other row of either table has.
    One name is enough in a column that tells every gold row apart, as `Institution` may beside an id.
    """
    if not grade.extra or not grade.missing:
        return []
    answers, golds = _tables(grade)
    by_key = _shared(*_keys(grade, answers, golds))
    by_names: dict[int, list[int]] = {}
    for c in (c for c, kind in enumerate(grade.types) if kind not in ("number", "date")):
        in_answer, in_gold = (
            [_word_of(r[c], grade.types[c] == "url") for r in rows] for rows in (answers, golds)
        )
        could_be_key = len(set(in_gold) - {""}) == len(in_gold) >= _MIN_DISTINCT
        for a, g in _shared(in_answer, in_gold).items():
            by_names.setdefault(a, []).extend([g, g] if could_be_key else [g])
    named = {a: own[0] for a, own in by_names.items() if len(own) > 1 and len(set(own)) == 1}
    # With a key such as a rank, the same key can hold another thing, which the names then show.
    pairs = {a: g for a, g in by_key.items() if set(by_names.get(a, [g])) == {g}} | named
    taken, matched = Counter(pairs.values()), len(grade.matched)
    apart = [(a - matched, g - matched) for a, g in pairs.items() if min(a, g) >= matched and taken[g] == 1]
    return sorted(apart, key=lambda pair: pair[1])


def _tables(grade: Grade) -> tuple[Rows, Rows]:
    """The answer and the gold, each with the matched rows first."""
    answers = [[cell.answer for cell in row] for row in grade.matched]
    golds = [[cell.gold for cell in row] for row in grade.matched]
    return answers + grade.extra, golds + grade.missing


def _shared(answers: Sequence[Hashable], golds: Sequence[Hashable]) -> dict[int, int]:
    """The two places of each value that stands once in each list."""
    in_answer, in_gold = Counter(answers), Counter(golds)
    places = {value: g for g, value in enumerate(golds) if value and in_answer[value] == in_gold[value] == 1}
    return {a: places[value] for a, value in enumerate(answers) if value in places}


def _keys(grade: Grade, answers: Rows, golds: Rows) -> list[list[tuple[Hashable, ...]]]:
    """For the answer and for the gold, each row's key in a form in which only its writing is lost."""
    columns = []
    for k in grade.key:
        cells = [[row[k] for row in rows] for rows in (answers, golds)]
        in_answer, in_gold = map(_word_shares, cells)
        affixes = _affixes(in_answer, in_gold) | _affixes(in_gold, in_answer) | {"the"}
        columns.append([[_form(cell, affixes, grade.types[k] == "date") for cell in own] for own in cells])
    return [list(zip(*(column[side] for column in columns), strict=True)) for side in (0, 1)]


def _form(cell: str, affixes: set[str], is_date: bool) -> Hashable:
    name = _name(cell)
    return (is_date and read_dates(clean(cell))) or (name.numbers, (name.words - affixes) or name.words)


def _affixes(own: dict[str, float], other: dict[str, float]) -> set[str]:
    """Words that tell no rows apart: in most keys of one table and in none of the other, as `AMD` may be."""
    return {word for word, share in own.items() if share > 0.5 and word not in other}


def _word_shares(keys: Iterable[str]) -> dict[str, float]:
    names = set(map(_name, keys))
    counts = Counter(word for name in names for word in name.words)
    return {word: count / len(names) if len(names) >= _MIN_KEYS else 0 for word, count in counts.items()}


def _word_of(cell: str, is_address: bool) -> str:
    """Empty for a cell with a digit, such as a rank or an amount, which two things may share by chance."""
    if is_address:
        return clean(cell, addresses=True)
    name = _name(cell)
    return "" if name.numbers else name.whole


@lru_cache(maxsize=65_536)
def _name(cell: str) -> Name:
    """Without markup, case, punctuation, accents or a trade mark's sign."""
    letters = unicodedata.normalize("NFD", clean(cell.replace("™", "").replace("®", "")))
    bare = "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")
    return read_name(unicodedata.normalize("NFC", bare))
