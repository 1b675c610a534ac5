"""The data in a page's scripts, such as JSON-LD and an app's state, with a line for each record."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from inspect_widesearch._util.text import remove_lone_surrogates
from inspect_widesearch.web.reader.cuts import start_of
from inspect_widesearch.web.reader.plain import unescaped

HEADING = "# Data in the page's scripts"

_RECORD = 1200
"""An object of up to so many characters stays on one line, so that `find` returns it whole."""
_SETTINGS = 200
"""A script's variable with fewer characters is a setting, unless it is named as state is."""
_STATE_NAME = re.compile(r"__\w+|\w*(?:state|data)", re.I)
_ASSIGNMENT = re.compile(r"""(?<![\w$])([\w$]++)(?:["']\])?\s*+=\s*+(?=[\[{]|JSON\.parse\(["']|\(function)""")
_QUOTED = re.compile(r"""JSON\.parse\((["'])((?:(?!\1)[^\\]|\\.)*+)\1""", re.S)
_FLIGHT = re.compile(r'\s*self\.__next_f\.push\(\[1,\s*(?=")')
"""Next.js 13 and later send data in such pieces. Joined, they have a numbered JSON value on each line."""
_MAX_MISSES = 50
"""A script with so many assignments that are not JSON is a program, and each miss costs time."""


class _Verbatim(str):
    """What is written as the page wrote it, so that 4.50 does not become 4.5."""


_decode = json.JSONDecoder(strict=False, parse_float=_Verbatim).raw_decode


@dataclass
class Data:
    lines: list[str] = field(default_factory=list)
    longest_list: tuple[int, str] = (0, "")
    """How many records it has, and its name."""

    def note(self) -> str:
        count, name = self.longest_list
        records = f', with {count:,} records in "{start_of(name, 40)}"' if count >= 10 else ""
        return f"(The page's scripts hold more data{records}. `find` searches it too.)"

    def add(self, name: str, value: Any) -> None:
        written = self._written(name, value)
        for line in written if isinstance(written, list) else [f"{name}: {written}"] * bool(written):
            # Half of a surrogate pair is valid in JSON, but cannot be sent as UTF-8.
            self.lines.append(" ".join(remove_lone_surrogates(line).split()))

    def _written(self, name: str, value: Any) -> str | list[str]:
        """The value as JSON if that is short, and otherwise as lines. Empty values are left out."""
        if isinstance(value, _Verbatim):
            return value
        if not isinstance(value, list | dict):
            return "" if value is None or value == "" else json.dumps(value, ensure_ascii=False)
        pairs = value.items() if isinstance(value, dict) else [(name, each) for each in value]
        members = [(key, text) for key, each in pairs if (text := self._written(key, each))]
        short = [(key, text) for key, text in members if isinstance(text, str)]
        records = sum(isinstance(each, dict) for each in value)
        self.longest_list = max(self.longest_list, (records, name))
        # A list of records gets a line for each sooner, so that `find` can return just one.
        longest = _RECORD / 4 if records > 1 else _RECORD
        if len(short) == len(members) and sum(len(text) for _, text in short) <= longest:
            return _joined(short, value)
        plain = _joined([(key, text) for key, text in short if text[0] not in "{["], value)
        lines = [f"{name}: {plain}"] if plain else []
        for key, text in members:
            lines += text if isinstance(text, list) else [f"{key}: {text}"] * (text[0] in "{[")
        return lines


def _joined(members: list[tuple[str, str]], container: object) -> str:
    if not members:
        return ""
    if isinstance(container, list):
        return "[" + ", ".join(text for _, text in members) + "]"
    return "{" + ", ".join(f'"{key}": {text}' for key, text in members) + "}"


def data_in(scripts: list[tuple[str, str, str]]) -> Data:
    """Each script is its id, its type and its text."""
    data = Data()
    with suppress(RecursionError):
        for name, value in _values(scripts):
            data.add(name, value)
    return data


def _values(scripts: list[tuple[str, str, str]]) -> Iterator[tuple[str, Any]]:
    flight = []
    for name, kind, text in scripts:
        if "json" in kind:
            yield name or "data", _parsed(text)
        elif found := _FLIGHT.match(text):
            with suppress(ValueError):
                flight.append(_decode(text, found.end())[0])
        elif kind in ("", "module") or "javascript" in kind:
            yield from _variables(text)
    for line in "".join(flight).split("\n"):
        if (value := line.partition(":")[2]).startswith(("[", "{")):
            yield "data", _parsed(value)


def _parsed(text: str) -> Any:
    """What is not quite JSON, as with a comma too many, is kept as text."""
    try:
        return _decode(text.strip())[0]
    except ValueError:
        return _Verbatim(unescaped(text.strip())) if text.strip() else None


def _variables(script: str) -> Iterator[tuple[str, Any]]:
    place = misses = 0
    while misses < _MAX_MISSES and (found := _ASSIGNMENT.search(script, place)):
        name, start = found[1], found.end()
        try:
            if quoted := _QUOTED.match(script, start):
                inner = re.sub(r'\\.|"', lambda m: {"\\'": "'", '"': '\\"'}.get(m[0], m[0]), quoted[2])
                value, place = _decode(_decode(f'"{inner}"')[0])[0], quoted.end()
            else:
                value, place = _decode(script, start)
        except ValueError:
            # State is often written as JavaScript, with bare keys or `undefined`, and then fills its script.
            if found.start() < 50 and _STATE_NAME.fullmatch(name):
                yield name, _Verbatim(unescaped(script[start:].strip()))
                return
            place, misses = start, misses + 1
        else:
            if _STATE_NAME.fullmatch(name) or place - start >= _SETTINGS:
                yield name, value
