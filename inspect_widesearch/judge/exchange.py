"""The text of a request to the judge, and the reading of its reply."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, get_args

from inspect_widesearch.grading import ErrorClass

Item = tuple[str, str | None]
"""(answer, gold). A value to be aligned has no gold of its own."""
Entries = list[tuple[str, Any]]

_OPENING = re.compile(r"```json\s*", re.IGNORECASE)
_OBJECT = re.compile(r'\{\s*["}]')
_LINE_END = re.compile(r"[ \t`*.。]*(?:\r?\n|$)")
_YES_OR_NO = re.compile(
    r"(?:(?:final )?(?:answer|verdict)\W+)?(yes|no|是|否)\s*(?:$|[.,!:;。，！—–]|- )", re.I
)
# The tags of our prompts, and the tokens at which a self-hosted model's server begins another turn.
_DELIMITER = re.compile(
    r"<(?:/?(?:items|values|reference|criterion|column|question|subject|response|s|(?:start|end)_of_turn)>|[|｜])"
    r"|\[/?INST\]",
    re.I,
)
_DECODER = json.JSONDecoder(object_pairs_hook=lambda entries: tuple(entries), strict=False)


@dataclass
class Reading:
    """A reply's verdicts, by the position of their question."""

    clear: dict[int, Any] = field(default_factory=dict)
    doubtful: dict[int, Any] = field(default_factory=dict)
    """Worth asking again. If the judge insists, these stand, as they do in the reference scorer."""


def literal(data: object) -> str:
    """`data` as a Python literal, as the reference sends it, but for some escapes.

    No cell can open a code fence or end a part of the prompt. `\\xa0` is spelled `\\u00a0`, which
    stays valid when the judge copies it into JSON.
    """
    text = re.sub(r"\\(?:x(..)|.)", lambda m: rf"\u00{m[1]}" if m[1] else m[0], repr(data))
    return without_delimiters(text.replace("`", r"\u0060"))


def without_delimiters(text: str) -> str:
    """With the first character of each escaped, as JSON escapes it."""
    return _DELIMITER.sub(lambda found: rf"\u{ord(found[0][0]):04x}{found[0][1:]}", text)


def numbered(pairs: Sequence[Item]) -> str:
    return literal(
        {f"idx_{i}": {"response": answer, "target": gold} for i, (answer, gold) in enumerate(pairs)}
    )


def last_object(reply: str) -> Entries | None:
    """The entries of the reply's last JSON object, repeats included. None unless it is whole."""
    return _last_fenced(reply) if _OPENING.search(reply) else _last_bare(reply)


def _last_fenced(reply: str) -> Entries | None:
    entries, position = None, 0
    while opening := _OPENING.search(reply, position):
        try:
            # Decoding, not a search for the closing fence, so that a fence inside a string is only text.
            value, position = _DECODER.raw_decode(reply, opening.end())
        except (ValueError, RecursionError):
            entries, position = None, opening.end()
        else:
            closed = "```".startswith(reply[position:].lstrip()[:3])
            entries = list(value) if closed and isinstance(value, tuple) else None
    return entries


def _last_bare(reply: str) -> Entries | None:
    """An object in mid-sentence is a quotation, as in `The cell says {"idx_0": 1}, which I ignore.`"""
    entries, position, start = None, 0, len(reply) - len(reply.lstrip())
    while opening := _OBJECT.search(reply, position):
        try:
            value, position = _DECODER.raw_decode(reply, opening.start())
        except json.JSONDecodeError as error:
            entries, position = None, max(error.pos, opening.end())
        except (ValueError, RecursionError):
            return None
        else:
            if opening.start() == start or _LINE_END.match(reply, position):
                entries = list(value)
    return entries


def read_yes_or_no(reply: str) -> Reading:
    """The word must open or close the reply, as in `**Yes.** It names...`. `No idea` is neither."""
    lines = re.sub(r"[*_`#>\"']", "", reply).strip().splitlines()
    found = (_YES_OR_NO.match(line.strip()) for line in lines[:1] + lines[-1:])
    said = {word[1].lower() in ("yes", "是") for word in found if word}
    return Reading({0: said.pop()} if len(said) == 1 else {})


def read_alignment(entries: Entries, values: Sequence[str], reference: Sequence[str]) -> Reading:
    """Each value's counterpart, or None. A value left out, or mapped to itself, has none."""
    given, known, reading = _grouped(entries), set(reference), Reading()
    miscopied = not given.keys() <= set(values)
    for index, value in enumerate(values):
        answers = [None if answer in (value, "") else answer for answer in given.get(value, [None])]
        last = answers[-1]
        if last is None or isinstance(last, str):
            unsure = last not in known if last else miscopied and value not in given
            (reading.doubtful if unsure or _differ(answers) else reading.clear)[index] = last
    return reading


def read_matches(entries: Entries, pairs: Sequence[Item]) -> Reading:
    return _read_numbered(entries, len(pairs), lambda v: v in (1, "1") if v in (0, 1, "0", "1") else None)


def read_classes(entries: Entries, pairs: Sequence[Item]) -> Reading:
    return _read_numbered(entries, len(pairs), lambda v: v if v in get_args(ErrorClass) else None)


def _read_numbered(entries: Entries, count: int, verdict: Callable[[Any], Any]) -> Reading:
    given, reading = _grouped(entries), Reading()
    # An index that was not asked about suggests that the judge lost count, and then all may be shifted.
    shifted = not given.keys() <= {f"idx_{index}" for index in range(count)}
    for index in range(count):
        answers = [verdict(answer) for answer in given.get(f"idx_{index}", [None])]
        if answers[-1] is not None:
            (reading.doubtful if shifted or _differ(answers) else reading.clear)[index] = answers[-1]
    return reading


def _grouped(entries: Entries) -> dict[str, list[Any]]:
    grouped: dict[str, list[Any]] = {}
    for name, value in entries:
        grouped.setdefault(name, []).append(value)
    return grouped


def _differ(answers: list[Any]) -> bool:
    return any(answer != answers[0] for answer in answers)
