"""Joins the runs of a cell's rich text, so that a footnote mark cannot become a digit of its number."""

from collections.abc import Iterable
from enum import Enum, auto
from itertools import groupby

from inspect_widesearch.web.reader.superscripts import subscript, superscript


class Effect(Enum):
    """An effect is the part of a run's font that changes what its text means."""

    NONE = auto()
    RAISED = auto()
    LOWERED = auto()
    STRUCK = auto()


Run = tuple[str, Effect]


def joined(runs: Iterable[Run]) -> str:
    """Return the text with the marks that a web page gets: `412^3`, `101_2` and `~~120~~`, but `1st`."""
    groups = groupby((run for run in runs if run[0]), key=lambda run: run[1])
    merged = [("".join(text for text, _ in group), effect) for effect, group in groups]
    line = ""
    for number, (text, effect) in enumerate(merged, 1):
        following = merged[number][0] if number < len(merged) else ""
        line += _marked(text, effect, line[-1:], following[:1])
    return line


def _marked(text: str, effect: Effect, before: str, after: str) -> str:
    """Return a run's text with its mark. `before` and `after` are the characters beside the run."""
    words = text.strip()
    if effect == Effect.NONE or not any(map(str.isalnum, words)):
        return text
    if effect == Effect.STRUCK:
        return text.replace(words, f"~~{words}~~")
    return (subscript if effect == Effect.LOWERED else superscript)(text, before, after)
