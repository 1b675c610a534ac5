"""Keeps apart the words of neighbouring elements, which a style sheet spaces and the HTML does not.

<span class=rating>4.6</span><span class=count>212</span> must not read 4.6212. But Word and other editors
cut one number into several spans that only set a font, and those must stay together.
"""

import re
from functools import lru_cache

from inspect_widesearch.web.reader.html.styles import Attributes

# While a line is collected, these control characters stand among its words to mark the inline elements.
OPENS = "\x06"
CLOSES = "\x07"
BOX = "\x0e"
"""This accompanies OPENS and CLOSES if the element has a class or is an item of a flexbox."""
FONT = "\x0f"
"""This accompanies OPENS and CLOSES if the element only sets a font."""
EDGES = OPENS + CLOSES + BOX + FONT

_INLINE = {"span", "a", "b", "strong", "i", "em", "small", "time", "data", "font"}
_MARKS = re.compile(f"[{EDGES}]+")
_WITHIN_WORD = re.compile(rf"[{EDGES}](?<=[^\W_].)[{EDGES}]*+(?=[^\W_])")
_FLEX = re.compile(r"(?:^|\s)(?:d-|inline-)?(?:flex|grid)(?:\s|$)")
_FLEX_STYLE = re.compile(r"display\s*:\s*(?:inline-)?(?:flex|grid)")


def kind_of(tag: str, attributes: Attributes, in_flex: bool) -> str | None:
    """Return BOX, FONT or "" to go with an inline element's marks, or None if the element is not marked."""
    if tag not in _INLINE and "-" not in tag:
        return None
    if in_flex or ("class" in attributes and "lang" not in attributes):
        return BOX
    return FONT if tag == "font" or "lang" in attributes or "style" in attributes else ""


def is_flex(attributes: Attributes) -> bool:
    """Return whether the element is a flexbox or a grid, in which each child is a box of its own."""
    return _is_flex(attributes.get("class", ""), attributes.get("style", ""))


@lru_cache(maxsize=1024)
def _is_flex(classes: str, style: str) -> bool:
    return bool(_FLEX.search(classes) or _FLEX_STYLE.search(style))


def spaced(text: str) -> str:
    """Return the text without its marks, and with a space where they stood between two separate words."""
    return _MARKS.sub("", _WITHIN_WORD.sub(_gap, text))


def _gap(found: re.Match[str]) -> str:
    """Return the space, or the "", that replaces a run of marks between two letters or digits."""
    marks = found[0]
    if FONT in marks and BOX not in marks:
        return ""
    before = found.string[max(found.start() - 2, 0) : found.start()]
    after = found.string[found.end() : found.end() + 2]
    # A counter or an animated title gives each character an element.
    if before[0] in EDGES and len(after) == 2 and after[1] in EDGES and marks.count(BOX) != 1:
        return ""
    last, first = before[-1], after[0]
    are_neighbours = CLOSES in marks and OPENS in marks
    if last.isdigit() and first.isdigit():
        return " " if are_neighbours or BOX in marks else ""
    # A small letter may continue a word of which a part is highlighted, and Chinese has no spaces to restore.
    continues_word = last.isalpha() and first.islower()
    return " " if are_neighbours and (last + first).isascii() and not continues_word else ""
