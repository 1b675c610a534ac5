"""Gives a long passage once. Some pages hold a whole article twice, for phones and for wide screens."""

import re

from inspect_widesearch.web.reader.cuts import after_number, start_of
from inspect_widesearch.web.reader.links import without_urls

_LONG = 1000
"""A shorter passage may be the same value in two records, and is clearer in its place than a note is."""
_BLOCK = re.compile(r"(?:\|.*\n?)+\n*|.+\n*|\n+")
"""A block is a line or a whole table, with the line breaks after it."""


def without_repeats(text: str) -> str:
    """Return the text with a note in place of each long passage that repeats an earlier one."""
    blocks = _BLOCK.findall(text)
    first_seen: dict[str, int] = {}
    kept: list[str] = []
    place = 0
    while place < len(blocks):
        earlier = first_seen.setdefault(blocks[place], place)
        # A repeat may neither overlap its original nor pass the end of the text.
        most = min(place - earlier, len(blocks) - place)
        repeated = 0
        while repeated < most and blocks[earlier + repeated] == blocks[place + repeated]:
            repeated += 1
        run = blocks[place : place + max(repeated, 1)]
        if repeated and len(without_urls("".join(run))) >= _LONG:
            kept.append(_note("".join(run)))
        else:
            kept += run
        place += len(run)
    return "".join(kept)


def _note(passage: str) -> str:
    words = " ".join(without_urls(passage).split())
    opening = start_of(words, 50)
    closing = words[after_number(words, max(len(words) - 50, 0)) :]
    return f"(The page here repeats its passage from “{opening}” to “{closing}”.)\n\n"
