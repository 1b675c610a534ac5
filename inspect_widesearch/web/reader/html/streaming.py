"""Puts content that a server streamed late where the page's scripts would move it.

Such a server first sends a slot with a stand-in, such as "Loading". The content follows further down, in a
hidden chunk with the slot's key. React writes this, and so does Next.js, which is built on it:

    <!--$?--><template id="B:0"></template>Loading<!--/$-->  …  <div hidden id="S:0">41 wells</div>

Frameworks write well-formed HTML, so the source is rearranged as text before it is parsed.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple


class _Form(NamedTuple):
    """A form is one way to write a slot or a chunk. `key` and `closing` may name groups of `opening`."""

    opening: str
    key: str
    closing: str = ""
    """This is the tag or comment that ends it, or "" if the opening is all of it."""
    gap: str = ""
    """This is written after the content that fills the slot."""


class _Framework(NamedTuple):
    sign: re.Pattern[str]
    """Only a page with this sign is searched. It starts with plain text, which is quick to look for."""
    slots: list[_Form]
    chunk: _Form


_REACT = _Framework(
    re.compile(r'<template id="[^"<]*[BP]:'),
    [
        _Form(r'<!--\$\?-->\s*<template id="([^"<]*)B:(\w+)"[^<>]*></template>', r"\1S:\2", "<!--/$-->"),
        _Form(r'<template id="([^"<]*)P:(\w+)"></template>', r"\1S:\2"),
        # A saved copy may have lost its comments, so that nothing shows where the stand-in ends.
        _Form(r'<template id="([^"<]*)B:(\w+)"></template>', r"\1S:\2", gap=" "),
    ],
    # Rows come in <table hidden><tbody id="S:1">, and cells in <table hidden><tr id="S:2">.
    _Form(r'<(div|table|tbody|tr|colgroup|svg|math)\s[^<>]*?\bid="([^"<]*S:\w+)"[^<>]*>', r"\2", r"</\1>"),
)
_SOLID = _Framework(
    re.compile('<template id="pl-'),
    [_Form(r'<template id="pl-([\w-]+)"></template>', r"\1", r"<!--pl-\1-->")],
    _Form(r'<template id="([\w-]+)">', r"\1", "</template>"),
)
_PREACT = _Framework(
    re.compile("<preact-island "),
    [_Form(r"<!--\$s:([\w-]+)-->", r"\1", r"<!--/$s:\1-->")],
    _Form(r'<preact-island [^<>]*?data-target="([\w-]+)">', r"\1", "</preact-island>"),
)
_MARKO_5 = _Framework(
    re.compile('id="?afph'),
    [_Form(r'<(span|noscript) id="?afph([\w-]+)"?>', r"\2", r"</\1>")],
    _Form(r'<div id="?af([\w-]++)[^<>]*>', r"\1", "</div>"),
)
_MARKO_6 = _Framework(
    re.compile("<t "),
    [_Form(r"<!--(\w+)!\^([\w$]+)-->", r"\1=\2", r"<!--\1!\2-->"), _Form(r"<!--(\w+)#([\w$]+)-->", r"\1=\2")],
    _Form(r"<t (?:hidden )?(\w+=[\w$]+)>", r"\1", "</t>"),
)
_FRAMEWORKS = (_REACT, _SOLID, _PREACT, _MARKO_5, _MARKO_6)

# A script or a comment is one token, since a tag within it is only text.
_TOKEN = re.compile(
    r"<(?P<raw>script|style|textarea)\b.*?(?:</(?P=raw)|\Z)|<!--.*?(?:-->|\Z)"
    r"|</?(?P<tag>div|span|noscript|template|table|tbody|tr|colgroup|svg|math|t|preact-island)(?:\s[^<>]*+)?>",
    re.S,
)
_REACT_BOUNDARIES = ("<!--$-->", "<!--$?-->", "<!--$!-->", "<!--$~-->")


class _Piece(NamedTuple):
    """A piece is a slot or a chunk, with its place in the source and that of its content."""

    start: int
    content_start: int
    content_end: int
    end: int
    key: str
    is_slot: bool
    gap: str


def with_streamed_content(html: str) -> str:
    """Return the HTML with each streamed chunk in the place of its slot."""
    for framework in _FRAMEWORKS:
        if framework.sign.search(html):
            html = _rearranged(html, _pieces(html, framework))
    return html


def _pieces(html: str, framework: _Framework) -> list[_Piece]:
    """Return the slots and chunks that are complete, in the order in which they start."""
    forms = [(re.compile(form.opening), form) for form in (*framework.slots, framework.chunk)]
    pieces = []
    # Each closing tag or comment has a stack of what it would end. None stands for an ordinary element.
    waiting: dict[str, list[_Piece | None]] = defaultdict(list)
    position = 0
    while token := _TOKEN.search(html, position):
        position = token.end()
        if waiting.get(token[0]):
            if piece := waiting[token[0]].pop():
                pieces.append(piece._replace(content_end=token.start(), end=position))
            continue
        for opening, form in forms:
            if found := opening.match(html, token.start()):
                position = found.end()
                is_slot = form is not framework.chunk
                key = found.expand(form.key)
                piece = _Piece(token.start(), position, position, position, key, is_slot, form.gap)
                if form.closing:
                    waiting[found.expand(form.closing)].append(piece)
                else:
                    pieces.append(piece)
                break
        else:
            if token[0] in _REACT_BOUNDARIES:
                waiting["<!--/$-->"].append(None)
            elif token["tag"] and not token[0].startswith("</"):
                waiting[f"</{token['tag']}>"].append(None)
    return sorted(pieces)


def _rearranged(html: str, pieces: list[_Piece]) -> str:
    """Return the HTML with the chunks moved. A chunk without a slot, or a slot without a chunk, stays."""
    chunks = {piece.key: piece for piece in pieces if not piece.is_slot}
    paired = chunks.keys() & {piece.key for piece in pieces if piece.is_slot}
    pieces = [piece for piece in pieces if piece.key in paired]
    starts = [piece.start for piece in pieces]
    written = []
    # These stretches are still to be written, the last one first, each with the gap after it.
    stretches = [(0, len(html), "")]
    while stretches:
        start, end, gap = stretches.pop()
        number = bisect_left(starts, start)
        if number == len(pieces) or starts[number] >= end:
            written.append(html[start:end] + gap)
            continue
        piece = pieces[number]
        written.append(html[start : piece.start])
        stretches.append((piece.end, end, gap))
        if piece.is_slot and piece.key in chunks:
            chunk = chunks.pop(piece.key)
            stretches.append((chunk.content_start, chunk.content_end, piece.gap))
    return "".join(written)
