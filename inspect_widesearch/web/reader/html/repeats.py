"""Gives a long passage once. Some pages hold a whole article twice, for phones and for wide screens."""

import re

from inspect_widesearch.web.reader.cuts import after_number, start_of
from inspect_widesearch.web.reader.links import without_addresses

_LONG = 1000
"""A shorter passage may be the same value in two records, and is clearer in its place than a note is."""
_BLOCK = re.compile(r"(?:\|.*\n?)+\n*|.+\n*|\n+")
"""A line, or a whole table, with the line breaks after it."""


def without_repeats(text: str) -> str:
    blocks, kept, place = _BLOCK.findall(text), list[str](), 0
    first: dict[str, int] = {}
    while place < len(blocks):
        earlier, count = first.setdefault(blocks[place], place), 0
        most = min(place - earlier, len(blocks) - place)
        while count < most and blocks[earlier + count] == blocks[place + count]:
            count += 1
        run = blocks[place : place + max(count, 1)]
        is_repeat = count and len(without_addresses("".join(run))) >= _LONG
        kept += [_note("".join(run))] if is_repeat else run
        place += len(run)
    return "".join(kept)


def _note(passage: str) -> str:
    words = " ".join(without_addresses(passage).split())
    opening = start_of(words, 50)
    closing = words[after_number(words, max(len(words) - 50, 0)) :]
    return f"(The page here repeats its passage from “{opening}” to “{closing}”.)\n\n"
