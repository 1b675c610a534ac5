"""Ranks pages by how much of a query they hold, from an index that only finds pages with all of its words.

The index is asked for several parts of the query. A page earns the weight of each term of each part that
found it, and more if its title is in the query. A rare term weighs more than a common one.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from typing import NamedTuple

from inspect_widesearch.web.archive.query import Wanted, terms_of
from inspect_widesearch.web.archive.zim import Zim

MOST_TERMS = 12
"""Of a longer query, only this many of the rarest terms are searched for together."""
DEPTH = 100
"""This many pages are taken from the index for the whole query."""
PART_DEPTH = 20
"""This many pages are taken from the index for each part of the query."""


class Ranked(NamedTuple):
    score: float
    archive: int
    path: str


def rank(zims: Sequence[Zim], wanted: Wanted, breadth: int = 1) -> tuple[list[Ranked], dict[str, float]]:
    """Return the pages, best first, and the terms' weights. `breadth` multiplies DEPTH and PART_DEPTH."""
    singles = [{term: zim.matches(term, PART_DEPTH * breadth) for term in wanted.terms} for zim in zims]
    pages = sum(zim.archive.article_count or zim.archive.entry_count for zim in zims)
    counts = {term: sum(single[term][0] for single in singles) for term in wanted.terms}
    weights = {term: _weight(count, pages) for term, count in counts.items() if count}
    ranked = [
        Ranked(score, number, path)
        for number, (zim, single) in enumerate(zip(zims, singles, strict=True))
        for path, score in _scores(zim, wanted, weights, single, breadth).items()
    ]
    return sorted(ranked, key=lambda page: (-page.score, page.archive, page.path)), weights


def _weight(pages_with_term: int, pages: int) -> float:
    """Return a term's inverse document frequency, as BM25 defines it."""
    return math.log(1 + max(pages - pages_with_term + 0.5, 0.5) / (pages_with_term + 0.5))


def excluded(zims: Sequence[Zim], wanted: Wanted) -> set[tuple[int, str]]:
    """Return the archive's number and the path of each page that holds what the query rules out with `-`."""
    return {
        (number, path)
        for number, zim in enumerate(zims)
        for words in wanted.excluded
        for path in zim.matches(words, 10 * DEPTH)[1]
    }


def _scores(
    zim: Zim,
    wanted: Wanted,
    weights: Mapping[str, float],
    single: Mapping[str, tuple[int, list[str]]],
    breadth: int,
) -> dict[str, float]:
    """Return one archive's scores by path. `single` holds what `zim.matches` gave for each term alone."""
    known = [term for term in wanted.terms if single[term][0]]
    rarest = sorted(known, key=lambda term: -weights[term])[:MOST_TERMS]
    terms = tuple(term for term in known if term in rarest)
    found: dict[tuple[str, ...], list[str]] = {(term,): single[term][1] for term in known}
    # For a rare term we have the whole list of pages. Two such lists that share no page spare us asking
    # the index for any part that has both terms.
    complete = {term: set(paths) for term, (count, paths) in single.items() if count < PART_DEPTH * breadth}
    for part in filter(None, dict.fromkeys(_parts(terms, wanted))):
        listed = [complete[term] for term in part if term in complete]
        if not listed or set.intersection(*listed):
            depth = DEPTH if part == terms else PART_DEPTH
            _, found[part] = zim.matches(" ".join(part), depth * breadth)

    held: dict[str, set[str]] = defaultdict(set)
    by_place: dict[str, float] = defaultdict(float)
    for part, paths in found.items():
        weight = sum(weights[term] for term in part)
        for place, path in enumerate(paths):
            held[path].update(part)
            # The index's own order, which knows how often a page has the words, decides between equals.
            by_place[path] = max(by_place[path], weight / (4 + place))

    scores: dict[str, float] = {}
    for path in dict.fromkeys([*held, *_named(zim, wanted.text)]):
        entry = zim.archive.get_entry_by_path(path)
        title = terms_of(entry.title)
        shared = [term for term in title if term in wanted.terms]
        score = math.fsum(weights.get(term, 0) for term in held[path].union(shared)) + by_place[path]
        # Terms in the title count once more, in full only if the query holds the whole title.
        score += sum(weights.get(term, 0) for term in shared) * (len(shared) / max(len(title), 1)) ** 2
        page = entry.get_item().path if entry.is_redirect else path
        scores[page] = max(score, scores.get(page, 0))
    return scores


def _parts(terms: tuple[str, ...], wanted: Wanted) -> Iterator[tuple[str, ...]]:
    """Yield the sets of terms to ask the index for.

    They are the whole query, the query with one side of each OR, the query with any one term left out, and
    each run of two or of four neighbouring terms.
    """
    yield terms
    optional = {term for group in wanted.choices for choice in group for term in choice}
    for chosen in islice(product(*wanted.choices), 8):
        yield tuple(term for term in terms if term not in optional or any(term in each for each in chosen))
    for at in range(len(terms)):
        yield terms[:at] + terms[at + 1 :]
        yield from (terms[at : at + length] for length in (2, 4) if at + length <= len(terms))


def _named(zim: Zim, text: str) -> Iterator[str]:
    """Yield the paths of the pages and redirects whose titles stand in the query, word for word."""
    words = [word for written in text.split()[:16] if (word := written.strip('"“”?,'))]
    runs = (" ".join(words[start:end]) for end in range(len(words) + 1) for start in range(end))
    for title in dict.fromkeys(run[0].upper() + run[1:] for run in runs):
        if entry := zim.titled(title):
            yield entry.path
