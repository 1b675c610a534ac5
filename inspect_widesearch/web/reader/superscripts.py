"""Writes a superscript or a subscript so that it cannot run into a number beside it.

`before` and `after` are the characters that stand beside the text.
"""

import re

# Brackets set a footnote's mark apart already, unless they are those of a Markdown link.
_FOOTNOTE = re.compile(r"\[\[|[(（【]|\[[^\]]*\](?!\()")


def needs_mark(text: str, before: str) -> bool:
    """Return whether a superscript could be misread. Those of `1st`, `120[3]` and `120*` could not."""
    words = text.strip()
    is_ordinal = before.isdigit() and words in ("st", "nd", "rd", "th")
    return not is_ordinal and not _FOOTNOTE.match(words) and any(map(str.isalnum, words))


def superscript(text: str, before: str, after: str) -> str:
    """Return a superscript as plain text, so that ten to the sixth reads `10^6`."""
    if not needs_mark(text, before):
        return text
    words = text.strip()
    marked = f"^({words})" if " " in words else f"^{words}"
    return f"{marked} " if after.isalnum() or text[-1].isspace() else marked


def subscript(text: str, before: str, after: str) -> str:
    """Return a subscript as plain text, so that 101 in base two reads `101_2`. `CO2` needs no mark."""
    marked = f"_{text}" if before.isdigit() and text.strip()[:1].isdigit() else text
    return f"{marked} " if after.isdigit() else marked
