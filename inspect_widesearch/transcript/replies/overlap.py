"""Joins the two halves of a line, where the second may start the cut word, or a few words, again."""

import re
from collections.abc import Iterator, Sequence

from inspect_widesearch._util.text import HAN

_LONGEST_OVERLAP = 500
_FEWEST_NEIGHBOURS = 5
"""Fewer cells than this do not show what a column's values look like."""

_ELLIPSIS = re.compile(r"^\s*(?:\.\.\.|…)")
_HAN = re.compile(f"[{HAN}]")
_CENTURIES = ("18", "19", "20")


def join_halves(
    begun: str, rest: str, separator: str = "|", excess: int = 0, neighbours: Sequence[str] = ()
) -> str:
    """Return the two halves as one line: `Now Clo` and `Closed` give `Now Closed`, but `20` and `20` `2020`.

    Args:
        begun: The line up to the cut.
        rest: The first line of the next reply.
        separator: The character between two cells.
        excess: The number of cells by which the two halves together are too long for their table.
        neighbours: The other cells of the column in which the cut fell.
    """
    rest = _ELLIPSIS.sub("", rest)
    unspaced = rest.lstrip(" ")
    overlap = next((end for end in _overlaps(begun, unspaced) if end.count(separator) == max(excess, 0)), "")
    resumed = begun + rest
    if not overlap:
        return resumed
    after_overlap = unspaced.removeprefix(overlap)
    restarted = begun + after_overlap
    if excess > 0:
        return restarted

    # `2` and `2019` make 2019 in a column of years, and 22019 in a column of postcodes.
    if len(neighbours) >= _FEWEST_NEIGHBOURS:
        column = begun.count("|")
        for form in (str.strip, _shape):
            known = set(map(form, neighbours))
            fitting = [line for line in (resumed, restarted) if form(_cell(line, column)) in known]
            if len(fitting) == 1:
                return fitting[0]
    spaced = overlap.endswith(" ") or (rest != unspaced and not begun.endswith(" "))
    return restarted if _is_restart(overlap.strip(), after_overlap, spaced) else resumed


def _overlaps(begun: str, rest: str) -> Iterator[str]:
    """Yield each end of `begun` that starts at a word and that `rest` begins with, the longest first."""
    for start in range(max(0, len(begun) - _LONGEST_OVERLAP), len(begun)):
        end = begun[start:]
        if rest.startswith(end) and any(map(str.isalnum, end)):
            within_word = begun[start - 1 : start].isalnum() and end[0].isalnum()
            # Chinese marks no word's start. One character is too little: 大学 and 学报 make 大学学报.
            if not within_word or (_HAN.match(end) and len(end) > 1):
                yield end


def _is_restart(overlap: str, after: str, spaced: bool) -> bool:
    """Return whether the model wrote the overlap again, so that it should stand only once.

    `after` is what follows the second copy, and `spaced` says that a space stands between the two copies.
    """
    goes_on = after[:1].isalnum()
    if spaced:
        # `Bora Bora` is an island, and `5 50` two numbers.
        return goes_on and len(overlap) > 1 and not overlap[-1].isdigit()
    if len(overlap) == 1:
        # `Closed` after `C` starts the word again, but `II` after `I` and `15` after `1` go on with it.
        return overlap.isalpha() and after[:1].isalpha() and not after[0].isupper()
    # `20` and `20` are more likely the year 2020 than one number written twice.
    return goes_on or overlap not in _CENTURIES


def _cell(line: str, column: int) -> str:
    return "".join(line.split("|")[column : column + 1])


def _shape(cell: str) -> str:
    """Return the cell with each digit as a 9, so that all years look alike."""
    return re.sub(r"\d", "9", cell.strip())
