"""Reads tables that are written as JSON or CSV."""

import csv
import json
import re
from collections.abc import Iterator
from typing import Any

from inspect_widesearch._util.text import remove_lone_surrogates
from inspect_widesearch.grading.limits import MAX_COLUMNS, check_size
from inspect_widesearch.grading.tables.written import WrittenTable

_JSON_START = re.compile(r'\{\s*+"|\[\s*+\{')
_TRAILING_COMMA = re.compile(r",(?=\s*+[}\]])")
_BETWEEN_OBJECTS = re.compile(r"[\s,]*")
_MAX_FAILURES = 50
# Numbers stay as they were written: 1.10 is not 1.1.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)

_TAGGED = re.compile(r"```(?P<tag>[ct]sv)[ \t]*+\n(?P<body>(?:[^`]|`(?!``))*+)", re.IGNORECASE)
# Without a tag, only a header as a program would write it tells CSV from prose.
_NAME = r"[^\s\d,:|{}\[`][^\n,:|{}`]{0,60}+(?<![.!?])"
_UNTAGGED = re.compile(rf"^{_NAME}(?:,{_NAME})++(?:\n[^\n,`]*+,[^\n]*+)++", re.MULTILINE)


def json_tables(reply: str, item_name: str, max_rows: int) -> Iterator[WrittenTable]:
    """Yield a table for each JSON list of objects in the reply.

    Where objects have the form `{"name": …, "attrs": {…}}`, the name goes under the header `item_name`.
    """
    for start, values in _json_runs(_TRAILING_COMMA.sub(" ", reply)):
        lists = [values] if len(values) > 1 else _row_lists(values[0])
        for items in lists:
            check_size(len(items), max_rows, "rows")
            named = any(isinstance(item, dict) and "attrs" in item for item in items)
            records = [_record(item, item_name, named) for item in items]
            header = list(dict.fromkeys(name for record in records for name in record))
            check_size(len(header), MAX_COLUMNS, "columns")
            yield WrittenTable(
                start,
                header or [item_name],
                [[record.get(name, "") for name in header] for record in records],
            )


def _json_runs(text: str) -> list[tuple[int, list[Any]]]:
    """Return the JSON values in the text, as (start, values).

    Objects that follow one another are one run, as in JSON Lines or in a list that was cut off.
    """
    runs: list[tuple[int, list[Any]]] = []
    position = 0
    failures = 0
    while failures < _MAX_FAILURES and (found := _JSON_START.search(text, position)):
        try:
            value, end = _DECODER.raw_decode(text, found.start())
        except (ValueError, RecursionError):
            position = found.start() + 1
            failures += 1
            continue
        if (
            runs
            and _is_row(value)
            and _is_row(runs[-1][1][0])
            and _BETWEEN_OBJECTS.fullmatch(text, position, found.start())
        ):
            runs[-1][1].append(value)
        else:
            runs.append((found.start(), [value]))
        position = end
    return runs


def _is_row(value: Any) -> bool:
    return isinstance(value, dict) and "items" not in value


def _row_lists(value: Any) -> list[list[Any]]:
    """Return the lists of rows that one JSON value holds."""
    if isinstance(value, list):
        return [value]
    if isinstance(value.get("items"), list):
        return [value["items"]]
    if "attrs" in value:
        return [[value]]
    return [rows for rows in value.values() if isinstance(rows, list) and rows and isinstance(rows[0], dict)]


def _record(item: Any, item_name: str, named: bool) -> dict[str, str]:
    if not isinstance(item, dict):
        return {item_name: _text(item)}
    fields = {name: _text(value) for name, value in item.items() if name != "attrs"}
    if named:
        fields = {item_name: fields.pop("name", "")} | fields
    attrs = item.get("attrs")
    if isinstance(attrs, dict):
        fields |= {name: _text(value) or fields.get(name, "") for name, value in attrs.items()}
    return {_text(name): value for name, value in fields.items()}


def _text(value: Any) -> str:
    """Return a JSON value as a cell's text. A list or an object gives its plain values, joined by commas."""
    if isinstance(value, dict):
        value = list(value.values())
    parts = value if isinstance(value, list) else [value]
    text = ", ".join(str(part) for part in parts if isinstance(part, str | bool))
    # An escape can spell half of a surrogate pair, which no log could store.
    return remove_lone_surrogates(text).strip()


def csv_tables(reply: str) -> Iterator[WrittenTable]:
    for block in _TAGGED.finditer(reply):
        if rows := _csv_rows(block["body"], "\t" if block["tag"].lower() == "tsv" else ","):
            yield WrittenTable(block.start(), rows[0], rows[1:])
    for block in _UNTAGGED.finditer(_TAGGED.sub(lambda tagged: " " * len(tagged[0]), reply)):
        header, *rows = _csv_rows(block[0], ",") or [[]]
        yield WrittenTable(block.start(), header, rows, evident=all(len(row) == len(header) for row in rows))


def _csv_rows(block: str, delimiter: str) -> list[list[str]]:
    def read(text: str) -> list[list[str]]:
        return list(
            csv.reader(
                text.splitlines(keepends=True), delimiter=delimiter, skipinitialspace=True, strict=True
            )
        )

    try:
        rows = read(block)
    except csv.Error:  # A stray quotation mark must cost no more than its own row.
        rows = []
        for line in block.split("\n"):
            try:
                rows += read(line)
            except csv.Error:
                rows.append(line.split(delimiter))
    return [[cell.strip() for cell in row] for row in rows if any(map(str.strip, row))]
