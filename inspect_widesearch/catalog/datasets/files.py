"""Reads the files that users bring: text, JSON Lines and tables."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import column_name

Shape = TypeVar("Shape", bound=BaseModel)

DELIMITERS = ",;\t"


class MissingFileError(InputError):
    """A file is missing. Downloading again may fix that, which it would not do for a faulty file."""


def read_text(path: Path, content: bytes | None = None) -> str:
    """Return a UTF-8 file's text. A caller that has already read or unpacked the file passes `content`."""
    try:
        return (path.read_bytes() if content is None else content).decode("utf-8-sig")
    except FileNotFoundError:
        raise MissingFileError(f"{path} is missing. Put the file there.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f'{path}, line {line}: the text is not UTF-8. Save it as UTF-8 ("CSV UTF-8" in a spreadsheet).'
        ) from None


def json_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yield each line that is not blank, with its number."""
    # splitlines() would also split at U+2028, which a JSON string may hold.
    for number, line in enumerate(io.StringIO(read_text(path), newline=None), 1):
        if line.strip():
            yield number, line


def parse_object(text: str, **options: Any) -> dict[str, Any]:
    try:
        value = json.loads(text, **options)
        # Encoding fails on half of a character, which would otherwise break a request or a log later.
        json.dumps(value, ensure_ascii=False, default=str).encode()
    except UnicodeEncodeError:
        raise InputError(
            r"an escape such as \ud83d spells half a character. Complete or delete it."
        ) from None
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON ({error.msg}, at character {error.pos + 1}).") from None
    except (RecursionError, ValueError):
        raise InputError("the JSON is nested too deeply, or holds a number of thousands of digits.") from None
    if not isinstance(value, dict):
        raise InputError("not a JSON object.")
    return value


def validated(shape: type[Shape], value: object, *within: str) -> Shape:
    """Return the value as a `shape`, or raise InputError.

    The error names fields and never their values, which may be decrypted gold.
    """
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        faults = []
        for fault in error.errors()[:3]:
            field = ".".join(map(str, (*within, *fault["loc"])))
            faults.append(f"field `{field}`: {fault['msg'].removeprefix('Value error, ')}")
        raise InputError("; ".join(faults) + ".") from None


@dataclass(frozen=True)
class Sheet:
    header: tuple[str, ...]
    rows: dict[int, tuple[str, ...]]
    """Each row is keyed by the number that a spreadsheet shows beside it."""
    delimiter: str
    left_out: tuple[str, ...] = ()
    """These are the labels of the columns that `select` did not take."""

    def select(self, names: Sequence[str]) -> "Sheet":
        """Return the named columns, in that order, without the rows that are empty in all of them."""
        found = [column_name(label) for label in self.header]
        indexes = [found.index(name) for name in names]
        rows = {number: tuple(row[i] for i in indexes) for number, row in self.rows.items()}
        return Sheet(
            tuple(self.header[i] for i in indexes),
            {number: row for number, row in rows.items() if not _blank(row)},
            self.delimiter,
            tuple(label for i, label in enumerate(self.header) if i not in indexes and label.strip()),
        )


def read_table(
    path: Path, names: Sequence[str], short_rows: bool = False, content: bytes | None = None
) -> Sheet:
    """Return the table whose header has all of `names`, without titles, empty rows and repeated headers.

    With `short_rows`, a row may end after the last of `names`, and is padded.
    """
    text = read_text(path, content)
    delimiter, start, header = _find_header(path, text, names)
    last_named = max(i for i, label in enumerate(header) if column_name(label) in names)
    needed = last_named + 1 if short_rows else len(header)
    rows = {}
    for number, row in _records(path, text, delimiter):
        if number <= start or _blank(row) or row == header:
            continue
        if len(row) < needed or not _blank(row[len(header) :]):
            raise InputError(
                f"{path}, row {number}: {len(row)} cells under a header of {len(header)}. Give the row one "
                f"cell for each column, quoting any that holds {delimiter!r}, or delete it if it is a note."
            )
        rows[number] = (*row[: len(header)], *[""] * (len(header) - len(row)))
    return Sheet(tuple(header), rows, delimiter)


def write_table(path: Path, rows: Iterable[Sequence[str]]) -> None:
    # Without the byte-order mark Excel takes the file for a legacy encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(rows)


def _blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def _records(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
        for number, row in enumerate(reader, 1):
            yield number, row
    except csv.Error as error:
        raise InputError(
            f"{path}, row {number + 1}: {error}. Close each quoted cell, and double any quote inside one."
        ) from None


def _find_header(path: Path, text: str, names: Sequence[str]) -> tuple[str, int, list[str]]:
    """Return the file's delimiter, and the number and the cells of the first row that has all the names."""
    nearest: list[str] = []
    for delimiter in DELIMITERS:
        # Only the start is read: under a wrong delimiter, one cell could exceed csv's size limit and raise.
        reader = csv.reader(io.StringIO(text[: csv.field_size_limit()], newline=""), delimiter=delimiter)
        for number, row in enumerate(reader, 1):
            found = [column_name(label) for label in row]
            if not set(names) <= set(found):
                nearest = max(nearest, [name for name in names if name in found], key=len)
                continue
            if repeated := [name for name in names if found.count(name) > 1]:
                raise InputError(f"{path}, row {number}: two columns are named `{repeated[0]}`. Delete one.")
            return delimiter, number, row
    lacking = ", ".join(f"`{name}`" for name in names if name not in nearest)
    raise InputError(
        f"{path}: the header lacks the required column {lacking}. Add it or correct its spelling. "
        "Cells must be separated by commas, semicolons or tabs."
    )
