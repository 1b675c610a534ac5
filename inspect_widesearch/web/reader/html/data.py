"""Extracts the data in a page's scripts, such as JSON-LD or an app's state, with a line for each record."""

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
"""A variable with fewer characters is a setting and is left out, unless its name matches `_STATE_NAME`."""
_STATE_NAME = re.compile(r"__\w+|\w*(?:state|data)", re.I)
_ASSIGNMENT = re.compile(r"""(?<![\w$])([\w$]++)(?:["']\])?\s*+=\s*+(?=[\[{]|JSON\.parse\(["']|\(function)""")
_QUOTED = re.compile(r"""JSON\.parse\((["'])((?:(?!\1)[^\\]|\\.)*+)\1""", re.S)
_FLIGHT = re.compile(r'\s*self\.__next_f\.push\(\[1,\s*(?=")')
"""Next.js 13 and later send data in calls that start like this. Joined, each line is `id:JSON`."""
_MAX_MISSES = 50
"""A script with so many assignments that are not JSON is a program, and each miss costs time."""


class _Verbatim(str):
    """This text is written just as the page wrote it, so that 4.50 does not become 4.5."""


_decode = json.JSONDecoder(strict=False, parse_float=_Verbatim).raw_decode


@dataclass
class Data:
    """This class collects the data of a page's scripts as lines of text."""

    lines: list[str] = field(default_factory=list)
    longest_list: tuple[int, str] = (0, "")
    """This is the number of records in the longest list, and that list's name."""

    def note(self) -> str:
        count, name = self.longest_list
        records = f', with {count:,} records in "{start_of(name, 40)}"' if count >= 10 else ""
        return f"(The page's scripts hold more data{records}. `find` searches it too.)"

    def add(self, name: str, value: Any) -> None:
        written = self._written(name, value)
        if not written:
            return
        for line in written if isinstance(written, list) else [f"{name}: {written}"]:
            # Half of a surrogate pair is valid in JSON, but cannot be sent as UTF-8.
            self.lines.append(" ".join(remove_lone_surrogates(line).split()))

    def _written(self, name: str, value: Any) -> str | list[str]:
        """Return the value as one string of JSON if that is short, and otherwise as a list of lines.

        Empty values are left out. The first line of a long value holds its plain members, and each list or
        object within it follows on lines of its own.
        """
        if isinstance(value, _Verbatim):
            return value
        if not isinstance(value, list | dict):
            return "" if value is None or value == "" else json.dumps(value, ensure_ascii=False)
        pairs = value.items() if isinstance(value, dict) else [(name, each) for each in value]
        members = []
        for key, each in pairs:
            if text := self._written(key, each):
                members.append((key, text))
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
            if isinstance(text, list):
                lines += text
            elif text[0] in "{[":
                lines.append(f"{key}: {text}")
        return lines


def _joined(members: list[tuple[str, str]], container: object) -> str:
    if not members:
        return ""
    if isinstance(container, list):
        return "[" + ", ".join(text for _, text in members) + "]"
    return "{" + ", ".join(f'"{key}": {text}' for key, text in members) + "}"


def data_in(scripts: list[tuple[str, str, str]]) -> Data:
    """Return the data in the scripts, each of which is given as its id, its type and its text."""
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
        value = line.partition(":")[2]
        if value.startswith(("[", "{")):
            yield "data", _parsed(value)


def _parsed(text: str) -> Any:
    """Return the parsed JSON. Text that is not quite JSON, as with a comma too many, is kept as it is."""
    try:
        return _decode(text.strip())[0]
    except ValueError:
        return _Verbatim(unescaped(text.strip())) if text.strip() else None


def _variables(script: str) -> Iterator[tuple[str, Any]]:
    """Yield the name and value of each variable to which the script assigns data."""
    place = misses = 0
    while misses < _MAX_MISSES:
        found = _ASSIGNMENT.search(script, place)
        if not found:
            return
        name = found[1]
        start = found.end()
        try:
            value, place = _value_at(script, start)
        except ValueError:
            # State is often written as JavaScript, with bare keys or `undefined`, and then fills its script.
            if found.start() < 50 and _STATE_NAME.fullmatch(name):
                yield name, _Verbatim(unescaped(script[start:].strip()))
                return
            place = start
            misses += 1
        else:
            if _STATE_NAME.fullmatch(name) or place - start >= _SETTINGS:
                yield name, value


def _value_at(script: str, start: int) -> tuple[Any, int]:
    """Return the value of the JSON or `JSON.parse("…")` at `start`, and its end. Raises ValueError."""
    quoted = _QUOTED.match(script, start)
    if not quoted:
        return _decode(script, start)
    # The JavaScript string is rewritten as a JSON string, whose content is then the JSON that we want.
    as_in_json = {"\\'": "'", '"': '\\"'}
    inner = re.sub(r'\\.|"', lambda found: as_in_json.get(found[0], found[0]), quoted[2])
    content, _ = _decode(f'"{inner}"')
    value, _ = _decode(content)
    return value, quoted.end()
