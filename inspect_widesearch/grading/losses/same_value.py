"""Decides whether a cell that was marked wrong plainly has the gold's value, written in another form.

The test is strict, since it takes the blame off the agent's search. Nothing here changes a score.
"""

import re
from decimal import Decimal

from inspect_widesearch._util.text import fold_accents
from inspect_widesearch.grading.normalization.bounds import is_date_bound, is_number_bound
from inspect_widesearch.grading.normalization.dates import read_both
from inspect_widesearch.grading.normalization.magnitudes import header_scale
from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.normalization.names import read_name
from inspect_widesearch.grading.normalization.numbers import locate_numbers
from inspect_widesearch.grading.normalization.quantities import units_in
from inspect_widesearch.grading.normalization.text import exact_form, gives_no_value, letters
from inspect_widesearch.grading.normalization.units import contradict, noted_measure
from inspect_widesearch.grading.normalization.urls import is_url
from inspect_widesearch.grading.result import Cell

_PERCENT = Decimal("0.01")
_MAX_CHARACTERS = 60
"""A longer cell says more than one number or one date."""


def has_gold_value(cell: Cell, label: str) -> bool:
    """Return whether the answer is the gold's value, as `43` is `43.0%`. `label` is the column's header."""
    if cell.by == "errata" or cell.why in ("different unit", "column missing"):
        return False
    if gives_no_value(cell.answer) or gives_no_value(cell.gold):
        return gives_no_value(cell.answer) and gives_no_value(cell.gold)
    gold_as_url = clean(cell.gold, addresses=True)
    if is_url(gold_as_url):
        return exact_form(clean(cell.answer, addresses=True)) == exact_form(gold_as_url)
    answer = clean(cell.answer)
    gold = clean(cell.gold)
    if exact_form(answer) == exact_form(gold):
        return True
    is_short = max(len(answer), len(gold)) <= _MAX_CHARACTERS
    if is_short and _is_same_date(answer, gold):
        return True
    if is_short and len(locate_numbers(answer)) == len(locate_numbers(gold)) == 1:
        return _is_same_number(answer, gold, label)
    return _is_same_name(answer, gold)


def _is_same_name(answer: str, gold: str) -> bool:
    ours = read_name(fold_accents(answer))
    theirs = read_name(fold_accents(gold))
    return bool(ours.whole) and ours.whole == theirs.whole and ours.numbers == theirs.numbers


def _is_same_date(answer: str, gold: str) -> bool:
    """Return whether both cells give one day and no other number, such as an episode's or an hour's."""
    if any(len(re.findall(r"\d+", text)) > 3 for text in (answer, gold)):
        return False
    ours, theirs = read_both(answer, gold)
    if len(ours) != 1 or ours != theirs or not ours[0].day:
        return False
    return is_date_bound(answer, ours[0]) == is_date_bound(gold, ours[0])


def _is_same_number(answer: str, gold: str, label: str) -> bool:
    """Compare two cells that have one number each.

    One of them may leave out a unit, a percent sign, or a magnitude that the header gives.
    """
    [ours] = locate_numbers(answer)
    [theirs] = locate_numbers(gold)
    our_words = letters(ours.before + ours.after)
    their_words = letters(theirs.before + theirs.after)
    if is_number_bound(answer) != is_number_bound(gold):
        return False
    header_units = noted_measure(label).units
    our_units = units_in(answer)
    their_units = units_in(gold)
    if contradict(our_units or header_units, their_units or header_units):
        return False
    # `Season 3` is not `Episode 3`, and `7nm` is not `7nm+`.
    if our_words and their_words and our_words != their_words:
        return False
    # A unit or `No.` may be left out, but not a name: `13` does not say `Apollo 13`.
    for words, units in ((our_words, our_units), (their_words, their_units)):
        if our_words != their_words and words not in ("", "no") and not units:
            return False
    if ours.amount.value == theirs.amount.value:
        return True
    left_out = {_PERCENT, header_scale(label)} - {None}
    return any(
        bare.scale is None and full.scale in left_out and bare.value * (full.scale or 1) == full.value
        for bare, full in ((ours.amount, theirs.amount), (theirs.amount, ours.amount))
    )
