"""Keeps apart the words of neighbouring elements, which a style sheet spaces and the HTML does not.

<span class=rating>4.6</span><span class=count>212</span> must not read 4.6212. But Word and other editors
cut one number into several spans that only set a font, and those must stay together.
"""

import re
from functools import lru_cache

from inspect_widesearch.web.reader.html.styles import Attributes

OPENS, CLOSES, BOX, FONT = EDGES = "\x06\x07\x0e\x0f"
"""Among a line's words, these mark an element's start and its end. BOX is added if it has a class or is a
flexbox's item, and FONT if it only sets a font."""

_INLINE = {"span", "a", "b", "strong", "i", "em", "small", "time", "data", "font"}
_MARKS = re.compile(f"[{EDGES}]+")
_WITHIN_WORD = re.compile(rf"[{EDGES}](?<=[^\W_].)[{EDGES}]*+(?=[^\W_])")
_FLEX = re.compile(r"(?:^|\s)(?:d-|inline-)?(?:flex|grid)(?:\s|$)")
_FLEX_STYLE = re.compile(r"display\s*:\s*(?:inline-)?(?:flex|grid)")


def kind_of(tag: str, attributes: Attributes, in_flex: bool) -> str | None:
    """What is added to the marks of an inline element. None if it gets no marks."""
    if tag not in _INLINE and "-" not in tag:
        return None
    if in_flex or ("class" in attributes and "lang" not in attributes):
        return BOX
    return FONT if tag == "font" or "lang" in attributes or "style" in attributes else ""


def is_flex(attributes: Attributes) -> bool:
    """Whether each child is a box of its own."""
    return _is_flex(attributes.get("class", ""), attributes.get("style", ""))


@lru_cache(maxsize=1024)
def _is_flex(classes: str, style: str) -> bool:
    return bool(_FLEX.search(classes) or _FLEX_STYLE.search(style))


def spaced(text: str) -> str:
    return _MARKS.sub("", _WITHIN_WORD.sub(_gap, text))


def _gap(found: re.Match[str]) -> str:
    text, marks = found.string, found[0]
    before, after = text[max(found.start() - 2, 0) : found.start()], text[found.end() : found.end() + 2]
    last, first = before[-1], after[0]
    if FONT in marks and BOX not in marks:
        return ""
    # A counter or an animated title gives each character an element.
    if before[0] in EDGES and len(after) == 2 and after[1] in EDGES and marks.count(BOX) != 1:
        return ""
    are_neighbours = CLOSES in marks and OPENS in marks
    if last.isdigit() and first.isdigit():
        return " " * (are_neighbours or BOX in marks)
    # Two small letters may be one word with a part highlighted, and Chinese has no spaces to restore.
    return " " * (are_neighbours and (last + first).isascii() and not (last.isalpha() and first.islower()))
