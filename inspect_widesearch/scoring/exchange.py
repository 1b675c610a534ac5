"""The text of a request to the judge, and the reading of its reply."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, get_args

from inspect_widesearch.grading import ErrorClass

Pair = tuple[str, str]
Entries = list[tuple[str, Any]]

_OPENING = re.compile(r"```json\s*", re.IGNORECASE)
_DECODER = json.JSONDecoder(object_pairs_hook=lambda entries: tuple(entries), strict=False)


@dataclass
class Reading:
    """A reply's verdicts, by the position of their question."""

    clear: dict[int, Any] = field(default_factory=dict)
    doubtful: dict[int, Any] = field(default_factory=dict)
    """Worth asking again. If the judge insists, these stand, as they do in the reference scorer."""


def literal(data: object) -> str:
    """`data` as a Python literal, as the reference sends it, but for two escapes.

    A backtick is escaped, so that no cell can open a code fence. `\\xa0` is spelled `\\u00a0`, which
    stays valid when the judge copies it into JSON.
    """
    text = re.sub(r"\\(?:x(..)|.)", lambda m: rf"\u00{m[1]}" if m[1] else m[0], repr(data))
    return text.replace("`", r"\u0060")


def numbered(pairs: Sequence[Pair]) -> str:
    return literal(
        {f"idx_{i}": {"response": answer, "target": gold} for i, (answer, gold) in enumerate(pairs)}
    )


def last_block(reply: str) -> Entries | None:
    """The entries of the last JSON block, repeats included. None unless it is a whole, closed object."""
    entries, position = None, 0
    while opening := _OPENING.search(reply, position):
        try:
            # Decoding, not a search for the closing fence, so that a fence inside a string is only text.
            value, position = _DECODER.raw_decode(reply, opening.end())
        except (ValueError, RecursionError):
            entries, position = None, opening.end()
        else:
            closed = reply[position:].lstrip().startswith("```")
            entries = list(value) if closed and isinstance(value, tuple) else None
    return entries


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


def read_matches(entries: Entries, pairs: Sequence[Pair]) -> Reading:
    return _read_numbered(entries, len(pairs), lambda v: v in (1, "1") if v in (0, 1, "0", "1") else None)


def read_classes(entries: Entries, pairs: Sequence[Pair]) -> Reading:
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
