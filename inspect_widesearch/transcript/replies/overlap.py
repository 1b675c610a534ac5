"""Joins the two halves of a line, where the second may start the cut word, or a few words, again."""

import re
from collections.abc import Iterator, Sequence

_LONGEST_OVERLAP = 500
_FEWEST_NEIGHBOURS = 5
"""Fewer cells than this do not show what a column's values look like."""

_ELLIPSIS = re.compile(r"^\s*(?:\.\.\.|…)")
_HAN = re.compile(r"[\u4e00-\u9fff]")
_YEAR_HALVES = ("18", "19", "20")


def mend(begun: str, rest: str, separator: str = "|", excess: int = 0, neighbours: Sequence[str] = ()) -> str:
    """`Now Clo` and `Closed` give `Now Closed`, while `20` and `20` give `2020`.

    `excess` is the number of cells by which the two halves together are too long for their table.
    `neighbours` are the other cells of the column in which the cut fell.
    """
    rest = _ELLIPSIS.sub("", rest)
    again = rest.lstrip(" ")
    overlap = next((end for end in _overlaps(begun, again) if end.count(separator) == max(excess, 0)), "")
    resumed, restarted = begun + rest, begun + again.removeprefix(overlap)
    if not overlap or excess > 0:
        return restarted if overlap else resumed
    # `2` and `2019` is 2019 among years, and 22019 among postcodes.
    for form in (str.strip, _shape) if len(neighbours) >= _FEWEST_NEIGHBOURS else ():
        known, column = set(map(form, neighbours)), begun.count("|")
        fitting = [line for line in (resumed, restarted) if form(_cell(line, column)) in known]
        if len(fitting) == 1:
            return fitting[0]
    spaced = overlap.endswith(" ") or (rest != again and not begun.endswith(" "))
    return restarted if _is_restart(overlap.strip(), again.removeprefix(overlap), spaced) else resumed


def _overlaps(begun: str, rest: str) -> Iterator[str]:
    """Each end of `begun` that `rest` begins with, from the start of a word. The longest comes first."""
    for start in range(max(0, len(begun) - _LONGEST_OVERLAP), len(begun)):
        if rest.startswith(end := begun[start:]) and any(map(str.isalnum, end)):
            within_word = begun[start - 1 : start].isalnum() and end[0].isalnum()
            # Chinese marks no word's start. One character is too little: 大学 and 学报 make 大学学报.
            if not within_word or (_HAN.match(end) and len(end) > 1):
                yield end


def _is_restart(overlap: str, after: str, spaced: bool) -> bool:
    """Whether the overlap is written twice by mistake. `spaced` says that a space stands between the two."""
    goes_on = after[:1].isalnum()
    if spaced:
        # `Bora Bora` is an island, and `5 50` two numbers.
        return goes_on and len(overlap) > 1 and not overlap[-1].isdigit()
    if len(overlap) == 1:
        # `C` and `Closed`, but not `I` and `II`, or `1` and `15`.
        return overlap.isalpha() and after[:1].isalpha() and not after[0].isupper()
    return goes_on or overlap not in _YEAR_HALVES


def _cell(line: str, column: int) -> str:
    return "".join(line.split("|")[column : column + 1])


def _shape(cell: str) -> str:
    return re.sub(r"\d", "9", cell.strip())
