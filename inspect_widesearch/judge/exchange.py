"""Writes the items of a request to the judge, and reads the verdicts in its reply."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, get_args

from inspect_widesearch.grading import ErrorClass

Item = tuple[str, str | None]
"""A pair of an answer and its gold. The gold is None for a value that is to be aligned."""
Entries = list[tuple[str, Any]]
"""The names and values of a JSON object, in order and with any repeated names."""

_OPENING = re.compile(r"```json\s*", re.IGNORECASE)
_OBJECT = re.compile(r'\{\s*["}]')
_LINE_END = re.compile(r"[ \t`*.。]*(?:\r?\n|$)")
_YES_OR_NO = re.compile(
    r"(?:(?:final )?(?:answer|verdict)\W+)?(yes|no|是|否)\s*(?:$|[.,!:;。，！—–]|- )", re.I
)
# This matches the tags of our prompts, and the tokens at which a self-hosted model begins another turn.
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
    """The verdicts that are asked for again. The last try accepts them, as the reference scorer does."""


def literal(data: object) -> str:
    """Write `data` as a Python literal, as the reference does, but with some more escapes.

    With them, no cell can open a code fence or end a part of the prompt. `\\xa0` is spelled `\\u00a0`,
    which stays valid when the judge copies it into JSON.
    """
    text = re.sub(r"\\(?:x(..)|.)", lambda m: rf"\u00{m[1]}" if m[1] else m[0], repr(data))
    return without_delimiters(text.replace("`", r"\u0060"))


def without_delimiters(text: str) -> str:
    """Escape the first character of each prompt tag or chat token, so `</items>` becomes `\\u003c/items>`."""
    return _DELIMITER.sub(lambda found: rf"\u{ord(found[0][0]):04x}{found[0][1:]}", text)


def numbered(pairs: Sequence[Item]) -> str:
    return literal(
        {f"idx_{i}": {"response": answer, "target": gold} for i, (answer, gold) in enumerate(pairs)}
    )


def last_object(reply: str) -> Entries | None:
    """Return the entries of the reply's last JSON object, or None if it has none or that one is broken."""
    return _last_fenced(reply) if _OPENING.search(reply) else _last_bare(reply)


def _last_fenced(reply: str) -> Entries | None:
    entries = None
    position = 0
    while opening := _OPENING.search(reply, position):
        try:
            # The JSON is decoded to find its end, since a search would stop at a code fence inside a string.
            value, position = _DECODER.raw_decode(reply, opening.end())
        except (ValueError, RecursionError):
            entries = None
            position = opening.end()
        else:
            # The closing code fence may be short or missing if the reply ends there.
            closed = "```".startswith(reply[position:].lstrip()[:3])
            entries = list(value) if closed and isinstance(value, tuple) else None
    return entries


def _last_bare(reply: str) -> Entries | None:
    """Find the last object in a reply without a code fence. It must start the reply or end a line.

    An object in mid-sentence is a quotation, as in `The cell says {"idx_0": 1}, which I ignore.`
    """
    entries = None
    position = 0
    start = len(reply) - len(reply.lstrip())
    while opening := _OBJECT.search(reply, position):
        try:
            value, position = _DECODER.raw_decode(reply, opening.start())
        except json.JSONDecodeError as error:
            entries = None
            position = max(error.pos, opening.end())
        except (ValueError, RecursionError):
            return None
        else:
            if opening.start() == start or _LINE_END.match(reply, position):
                entries = list(value)
    return entries


def read_yes_or_no(reply: str) -> Reading:
    """Read a yes or no that starts the reply's first or last line, as in `**Yes.** It names...`.

    `No idea` gives no verdict, and neither does a reply that says both.
    """
    lines = re.sub(r"[*_`#>\"']", "", reply).strip().splitlines()
    found = (_YES_OR_NO.match(line.strip()) for line in lines[:1] + lines[-1:])
    said = {word[1].lower() in ("yes", "是") for word in found if word}
    return Reading({0: said.pop()} if len(said) == 1 else {})


def read_alignment(entries: Entries, values: Sequence[str], reference: Sequence[str]) -> Reading:
    """Read each value's counterpart. It is None for a value that is left out or mapped to itself."""
    given = _grouped(entries)
    known = set(reference)
    reading = Reading()
    miscopied = not given.keys() <= set(values)
    for index, value in enumerate(values):
        answers = [None if answer in (value, "") else answer for answer in given.get(value, [None])]
        last = answers[-1]
        if last is None:
            # The value may only seem to be left out, if the judge copied some value wrongly.
            unsure = miscopied and value not in given
        elif isinstance(last, str):
            unsure = last not in known
        else:
            continue
        if unsure or _differ(answers):
            reading.doubtful[index] = last
        else:
            reading.clear[index] = last
    return reading


def read_matches(entries: Entries, pairs: Sequence[Item]) -> Reading:
    return _read_numbered(entries, len(pairs), _as_match)


def read_classes(entries: Entries, pairs: Sequence[Item]) -> Reading:
    return _read_numbered(entries, len(pairs), _as_error_class)


def _as_match(value: object) -> bool | None:
    if value in (1, "1"):
        return True
    return False if value in (0, "0") else None


def _as_error_class(value: object) -> object:
    return value if value in get_args(ErrorClass) else None


def _read_numbered(entries: Entries, count: int, verdict: Callable[[Any], Any]) -> Reading:
    """Read the entries `idx_0`, `idx_1` and so on. `verdict` converts a value, giving None for a bad one."""
    given = _grouped(entries)
    reading = Reading()
    # An index that was not asked about suggests that the judge lost count, and then all may be shifted.
    shifted = not given.keys() <= {f"idx_{index}" for index in range(count)}
    for index in range(count):
        answers = [verdict(answer) for answer in given.get(f"idx_{index}", [None])]
        if answers[-1] is None:
            continue
        if shifted or _differ(answers):
            reading.doubtful[index] = answers[-1]
        else:
            reading.clear[index] = answers[-1]
    return reading


def _grouped(entries: Entries) -> dict[str, list[Any]]:
    grouped: dict[str, list[Any]] = {}
    for name, value in entries:
        grouped.setdefault(name, []).append(value)
    return grouped


def _differ(answers: list[Any]) -> bool:
    return any(answer != answers[0] for answer in answers)
