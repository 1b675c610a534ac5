"""Decides whether an answer's row and a gold row are plainly about the same entity, without the judge.

A judge may wrongly match `Ryzen 7 5700` with `Ryzen 7 5700U`, or refuse to match `1` with `No.1`. The report
points such rows out, and the account of lost points names them. Nothing here changes a score.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache

from inspect_widesearch._util.text import fold_accents
from inspect_widesearch.grading.normalization.dates import read_dates
from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.normalization.names import Name, read_name
from inspect_widesearch.grading.normalization.text import exact_form
from inspect_widesearch.grading.result import Grade

_MIN_KEYS = 4
"""Among fewer keys, a word may be in most of them by chance."""

_MIN_DISTINCT = 10
"""Among fewer rows, a column's values may all differ by chance."""

_MIN_DIGITS = 4
"""Two rows may share a number with fewer significant digits by chance."""

_ORDINAL = re.compile(r"(?<=\d)(st|nd|rd|th)$")

Rows = Sequence[Sequence[str]]
_Key = tuple[Hashable, ...]


def plain_rows(grade: Grade) -> set[int]:
    """Return the indexes into `Grade.matched` of the rows whose key plainly names the gold row's entity."""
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
    """Return pairs of indexes into `Grade.extra` and `Grade.missing` whose rows are about the same entity.

    Two rows pair up if they plainly have the same key, or if they share two names that no other row of either
    table has. One name is enough in a column where every gold row differs, such as `Institution`. Rows
    that are left pair up if one key only adds words to the other, and a value of theirs confirms it.
    """
    if not grade.extra or not grade.missing:
        return []
    # Here `a` is the index of a row in `answers`, and `g` that of a row in `golds`.
    answers, golds = _tables(grade)
    by_key = _unique_matches(*_keys(grade, answers, golds))
    name_votes = _name_votes(grade, answers, golds)
    by_name = {a: votes[0] for a, votes in name_votes.items() if len(votes) > 1 and len(set(votes)) == 1}
    # With a key such as a rank, the same key can stand for another entity. The names then point elsewhere.
    uncontradicted = {a: g for a, g in by_key.items() if all(vote == g for vote in name_votes.get(a, []))}
    pairs = uncontradicted | by_name
    claims = Counter(pairs.values())
    matched = len(grade.matched)
    unmatched = [
        (a - matched, g - matched)
        for a, g in pairs.items()
        if a >= matched and g >= matched and claims[g] == 1
    ]
    for a, g in _longer_keys(grade, answers, golds, name_votes).items():
        if a >= matched and g >= matched and a not in pairs and g not in claims:
            unmatched.append((a - matched, g - matched))
    return sorted(unmatched, key=lambda pair: pair[1])


def _longer_keys(
    grade: Grade, answers: Rows, golds: Rows, name_votes: dict[int, list[int]]
) -> dict[int, int]:
    """Map an answer row to the gold row whose key it writes at more length, or at less.

    `Google (Alphabet)` may be `Google`, but `Pixel 7 Pro` is not `Pixel 7`. So the two rows must also share a
    value that no other row has: a long number, or a whole cell of the key.
    """
    votes: dict[int, set[int]] = {}
    for column, kind in enumerate(grade.types):
        if kind == "date":
            continue
        is_key = column in grade.key
        in_answer = [_identifying_value(row[column], is_key) for row in answers]
        in_gold = [_identifying_value(row[column], is_key) for row in golds]
        for a, g in _unique_matches(in_answer, in_gold).items():
            votes.setdefault(a, set(name_votes.get(a, []))).add(g)
    unanimous = {a: min(rows) for a, rows in votes.items() if len(rows) == 1}
    claims = Counter(unanimous.values())
    return {
        a: g
        for a, g in unanimous.items()
        if claims[g] == 1 and all(_one_contains_other(answers[a][k], golds[g][k]) for k in grade.key)
    }


def _identifying_value(cell: str, is_key: bool) -> str:
    """Return a key's name, or another cell's number if chance would hardly repeat it. Otherwise return ""."""
    if is_key:
        return _identifying_text(cell, is_url=False)
    number = exact_form(clean(cell))
    digits = number.replace(".", "", 1).strip("0")
    is_year = re.fullmatch(r"(1[89]|20)\d\d", number)
    return number if digits.isdigit() and len(digits) >= _MIN_DIGITS and not is_year else ""


def _one_contains_other(answer: str, gold: str) -> bool:
    """Return whether two key cells have the same numbers, and one has all the other words of the other."""
    ours = _name(answer)
    theirs = _name(gold)
    if not ours.whole or not theirs.whole or ours.numbers != theirs.numbers:
        return False
    return _words(ours) <= _words(theirs) or _words(theirs) <= _words(ours)


def _name_votes(grade: Grade, answers: Rows, golds: Rows) -> dict[int, list[int]]:
    """Return, for each answer row, the gold row that each of its names points to.

    A name in a column that could serve as a key votes twice.
    """
    votes: dict[int, list[int]] = {}
    for column, kind in enumerate(grade.types):
        if kind in ("number", "date"):
            continue
        in_answer = [_identifying_text(row[column], kind == "url") for row in answers]
        in_gold = [_identifying_text(row[column], kind == "url") for row in golds]
        all_distinct = len(set(in_gold) - {""}) == len(in_gold)
        could_be_key = all_distinct and len(in_gold) >= _MIN_DISTINCT
        for a, g in _unique_matches(in_answer, in_gold).items():
            votes.setdefault(a, []).extend([g, g] if could_be_key else [g])
    return votes


def _tables(grade: Grade) -> tuple[Rows, Rows]:
    """Return the answer's rows and the gold's rows, each with the matched rows first."""
    answers = [[cell.answer for cell in row] for row in grade.matched]
    golds = [[cell.gold for cell in row] for row in grade.matched]
    return answers + grade.extra, golds + grade.missing


def _unique_matches(answers: Sequence[Hashable], golds: Sequence[Hashable]) -> dict[int, int]:
    """Map an index in `answers` to the index in `golds`, for each value that occurs once in each list."""
    in_answer = Counter(answers)
    in_gold = Counter(golds)
    places = {
        value: g for g, value in enumerate(golds) if value and in_answer[value] == 1 and in_gold[value] == 1
    }
    return {a: places[value] for a, value in enumerate(answers) if value in places}


def _keys(grade: Grade, answers: Rows, golds: Rows) -> tuple[list[_Key], list[_Key]]:
    """Return the answer's keys and the gold's, in a form that is equal if only the writing differs."""
    answer_columns = []
    gold_columns = []
    for k in grade.key:
        answer_cells = [row[k] for row in answers]
        gold_cells = [row[k] for row in golds]
        in_answer = _word_shares(answer_cells)
        in_gold = _word_shares(gold_cells)
        affixes = _affixes(in_answer, in_gold) | _affixes(in_gold, in_answer) | {"the"}
        is_date = grade.types[k] == "date"
        answer_columns.append([_comparable(cell, affixes, is_date) for cell in answer_cells])
        gold_columns.append([_comparable(cell, affixes, is_date) for cell in gold_cells])
    return list(zip(*answer_columns, strict=True)), list(zip(*gold_columns, strict=True))


def _comparable(cell: str, affixes: set[str], is_date: bool) -> Hashable:
    """Return a key cell's dates, or else its numbers and words. Affixes go, if other words remain."""
    dates = read_dates(clean(cell)) if is_date else None
    if dates:
        return dates
    name = _name(cell)
    words = _words(name)
    return name.numbers, words - affixes or words


def _words(name: Name) -> frozenset[str]:
    """Return a name's words, with an ordinal such as `67th` as its number."""
    return frozenset(_ORDINAL.sub("", word) for word in name.words)


def _affixes(own: dict[str, float], other: dict[str, float]) -> set[str]:
    """Return the words that are in most keys of one table and in no key of the other.

    Such a word tells no rows apart, like `AMD` when the gold says `AMD Ryzen 5` and the answer `Ryzen 5`.
    """
    return {word for word, share in own.items() if share > 0.5 and word not in other}


def _word_shares(keys: Iterable[str]) -> dict[str, float]:
    """Return the share of the distinct keys that each word is in. With too few keys, every share is 0."""
    names = set(map(_name, keys))
    counts = Counter(word for name in names for word in name.words)
    return {word: count / len(names) if len(names) >= _MIN_KEYS else 0 for word, count in counts.items()}


def _identifying_text(cell: str, is_url: bool) -> str:
    """Return the URL or the name in a cell.

    A name with a number gives "", since two entities may share a rank or an amount by chance.
    """
    if is_url:
        return clean(cell, addresses=True)
    name = _name(cell)
    return "" if name.numbers else name.whole


@lru_cache(maxsize=65_536)
def _name(cell: str) -> Name:
    """Read a cell as a name, without markup, case, punctuation, accents or trademark signs."""
    return read_name(fold_accents(clean(cell.replace("™", "").replace("®", ""))))
