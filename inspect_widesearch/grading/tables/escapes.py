"""Recovers an answer that is still in JSON's escapes: a submit call written as text, or one escaped twice."""

import re
from typing import NamedTuple

from inspect_widesearch._util.text import remove_lone_surrogates
from inspect_widesearch.grading.tables.find import has_table

# A JSON parser will not do: the call may be cut off, or hold a raw line break or quotation mark.
_ANSWER = re.compile(r'(\\?)"answer\1"\s*:\s*\1"')
_AFTER_ANSWER = r'\s*+(?:,\s*"name"\s*:\s*"submit"\s*)?\}[\s"}\]]{0,40}+(?:,\s*"\w+"|<|```|$)'
_BROKEN_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{0,3})?$")
_ESCAPE = re.compile(r'\\(?:u([0-9a-fA-F]{4})|(["\\/nrt]))')
_MEANING = {"n": "\n", "r": "", "t": " "}
_BETWEEN_ROWS = re.compile(r"\| ?(?:\\+r)?\\+n ?\|")


class Unescaped(NamedTuple):
    """A text whose JSON escapes have been undone."""

    text: str
    times: int
    """How many times the text had been escaped."""


def unescape_rest(head: Unescaped, tail: str) -> tuple[str, Unescaped]:
    """Unescape `tail`, the reply that continues `head`, and return both.

    If the head was cut within an escape, such as `\\u00`, that half moves to the tail.
    """
    # The rest of an escaped text is escaped too, unless it has real line breaks or is a new call.
    if not head.times or "\n" in tail.strip() or _ANSWER.search(tail):
        return head.text, unescape(tail)
    broken = _BROKEN_ESCAPE.search(head.text)
    cut = broken.start() if broken else len(head.text)
    tail = _up_to_end_of_call(head.text[cut:] + tail, head.times)
    return head.text[:cut], Unescaped(_unescape(tail, head.times), head.times)


def unescape(text: str) -> Unescaped:
    """Return the answer in a `submit` call that was written as text, or a table with real line breaks.

    A text that needs neither is returned as it is.
    """
    plain = text
    times = 0
    calls = list(_ANSWER.finditer(text)) if "submit" in text else []
    if calls:
        # Where `arguments` is itself a string of JSON, the name's quotation marks are escaped too.
        times = 2 if calls[-1][1] else 1
        plain = _unescape(_up_to_end_of_call(text[calls[-1].end() :], times), times)
    if "\\n" in plain:
        # The backslash of `C:\new` stays, in a table that has real line breaks.
        needed = next((n for n in range(3) if has_table(_unescape(plain, n))), 0)
        plain = _BETWEEN_ROWS.sub("|\n|", _unescape(plain, needed))
        times += needed
    # Unescaping must not lose a table, as it would where one is followed by a call that submits "see above".
    if plain != text and not has_table(plain) and has_table(text):
        return Unescaped(text, 0)
    return Unescaped(plain, times)


def _up_to_end_of_call(text: str, times: int) -> str:
    """Return the text up to the quotation mark that closes the call's `answer`, or all of it."""
    closing_quote = r"(?<!\\)" + re.escape("\\" * (times - 1)) + '"'
    return re.split(closing_quote + _AFTER_ANSWER, text, maxsplit=1)[0]


def _unescape(text: str, times: int) -> str:
    for _ in range(times):
        text = _ESCAPE.sub(_character_of, text)
    # An emoji is escaped as two halves, which this puts together.
    return remove_lone_surrogates(text)


def _character_of(escape: re.Match[str]) -> str:
    code_point, letter = escape.groups()
    return chr(int(code_point, 16)) if code_point else _MEANING.get(letter, letter)
