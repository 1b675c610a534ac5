"""Cuts a passage down to the short quotation that a trace stores."""

import re

from inspect_widesearch.grading.tracing.figures import Figure
from inspect_widesearch.grading.tracing.words import spaced

PASSAGE_CHARACTERS = 240
_LINE_BREAK = re.compile(r"[\r\n]\s*+")
_NUMBER = re.compile(r"\d++(?:[.,]\d++)*+")
_NUMBER_CHARACTERS = "0123456789.,"


def quote(source: str, cell: str, figure: Figure | None) -> str:
    """Return the page's own characters around the value, on one line. A cut is marked with `…`."""
    source = source.strip()
    if len(source) > PASSAGE_CHARACTERS:
        place = _place_of(source, cell, figure)
        start = max(0, min(place - PASSAGE_CHARACTERS * 2 // 3, len(source) - PASSAGE_CHARACTERS))
        end = start + PASSAGE_CHARACTERS
        part = source[start:end]
        # Half of a number would read as another number.
        if start > 0:
            part = f"…{part.lstrip(_NUMBER_CHARACTERS)}"
        if end < len(source):
            part = f"{part.rstrip(_NUMBER_CHARACTERS)}…"
        source = part
    return _LINE_BREAK.sub(" ", source)


def _place_of(source: str, cell: str, figure: Figure | None) -> int:
    """Return the index at which the figure stands, or else the cell, or else one of its longer words."""
    if figure:
        place = source.find(figure.before + figure.written + figure.after)
        if place >= 0 and figure.written != figure.text:
            return place + len(figure.before)
        whole = (found for found in _NUMBER.finditer(source) if figure.written.startswith(found[0]))
        longest = max(whole, key=lambda found: len(found[0]), default=None)
        return longest.start() if longest else 0
    lowered = source.lower()
    for wanted in (cell.lower(), *sorted(spaced(cell).split(), key=len, reverse=True)):
        if wanted in lowered:
            return lowered.index(wanted)
    return 0
