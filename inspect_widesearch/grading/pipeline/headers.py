"""Finds the required columns in the tables' headers."""

from collections.abc import Callable, Sequence

from inspect_widesearch.grading import asking
from inspect_widesearch.grading.judge import JudgeTopic
from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.normalization.text import fold, letters, without_asides
from inspect_widesearch.grading.normalization.units import without_measure
from inspect_widesearch.grading.pipeline.shortlist import shortlist
from inspect_widesearch.grading.problem import Problem, column_name
from inspect_widesearch.grading.tables.written import WrittenTable

Header = tuple[str, ...]
Places = dict[int, int]
"""This maps the index of each required column that a table has to the index of its cell in the table."""

_MAX_HEADERS_ASKED = 8
_SPARE_NAMES = 15


def place_columns(
    tables: Sequence[WrittenTable], problem: Problem, judged: bool
) -> asking.Steps[dict[Header, Places]]:
    """Return, for each distinct header, where it has the required columns.

    Rules place what they can. The table with the most required columns is graded, so the judge is asked only
    about a header that is wide enough to become that table.
    """
    places = {header: _by_rule(header, problem) for header in dict.fromkeys(tuple(t.header) for t in tables)}
    filled = dict.fromkeys(tuple(table.header) for table in tables if table.evident and table.rows)
    keys = set(problem.key_indexes)
    best = max((len(places[header]) for header in filled if keys <= places[header].keys()), default=len(keys))
    if judged:
        asked = [
            header for header in filled if len(header) >= best and len(places[header]) < len(problem.columns)
        ]
        yield from _by_judge({header: places[header] for header in asked[-_MAX_HEADERS_ASKED:]}, problem)
    # This comes last, as a fallback: `name` is what Ko-WideSearch's answer format calls the first key.
    for header, found in places.items():
        if "name" in header and header.index("name") not in found.values():
            found.setdefault(problem.key_indexes[0], header.index("name"))
    return places


def _by_rule(header: Header, problem: Problem) -> Places:
    labels = [column.label for column in problem.columns]
    names = [column_name(cell) for cell in header]
    places = {c: names.index(column.name) for c, column in enumerate(problem.columns) if column.name in names}

    def place(ours: Callable[[str], str], theirs: Callable[[str], str]) -> None:
        free = {i: ours(cell) for i, cell in enumerate(header) if i not in places.values()}
        wanted = {c: theirs(label) for c, label in enumerate(labels) if c not in places}
        for c, name in wanted.items():
            cells = [i for i, form in free.items() if form == name]
            # A name that fits two different header cells, or two required columns, places nothing.
            one_header_fits = len({_folded(header[i]) for i in cells}) == 1
            one_column_fits = list(wanted.values()).count(name) == 1
            if name and one_header_fits and one_column_fits:
                places[c] = cells[0]

    # The forms go from strict to loose. With `_stem`, one side may add parentheses that the other lacks.
    # With `_unitless`, both may have a unit, as `Height (metres)` and `Height (m)` do. Whether the units
    # agree is decided with the cells.
    for forms in (
        (_folded, _folded),
        (_letters, _letters),
        (_stem, _letters),
        (_letters, _stem),
        (_unitless, _unitless),
    ):
        if len(places) < min(len(labels), len(header)):
            place(*forms)
    return places


def _by_judge(headers: dict[Header, Places], problem: Problem) -> asking.Steps[None]:
    """Ask the judge about the columns that no rule placed, and add those that it finds to each header's
    places.
    """
    unplaced = [
        (
            {clean(cell): i for i, cell in reversed(list(enumerate(header))) if i not in places.values()},
            {clean(column.label): c for c, column in enumerate(problem.columns) if c not in places},
        )
        for header, places in headers.items()
    ]
    # The names are sorted, so that the order of the columns cannot decide which of two claims wins.
    replies = yield from asking.align(
        [
            (JudgeTopic("columns"), shortlist(sorted(filter(None, free)), wanted, _SPARE_NAMES), wanted)
            for free, wanted in unplaced
        ]
    )
    for places, (free, wanted), found in zip(headers.values(), unplaced, replies, strict=True):
        by_form = {fold(label): c for label, c in wanted.items()}
        for name, counterpart in found.items():
            c = by_form.get(_folded(counterpart))
            if c is not None:
                places.setdefault(c, free[name])


def _folded(label: str) -> str:
    return fold(clean(label))


def _letters(label: str) -> str:
    return letters(clean(label))


def _unitless(label: str) -> str:
    return letters(without_measure(clean(label)))


def _stem(label: str) -> str:
    """Return a label's letters without anything that stands in parentheses."""
    return _letters(without_asides(clean(label)))
