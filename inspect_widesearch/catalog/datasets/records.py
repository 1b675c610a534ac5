"""Reads a user's file of records, such as answers or labelled pairs, from JSON, JSON Lines, CSV or TSV."""

import codecs
import csv
import gzip
import json
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

import ijson

from inspect_widesearch.catalog.datasets.files import read_table
from inspect_widesearch.errors import InputError

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv")
CHUNK_BYTES = 1 << 20

Records = Iterator[tuple[str, dict[str, Any]]]
"""Pairs of a place for error messages, such as `answers.jsonl, line 3`, and the record that is there."""


def read_records(path: Path, required: Sequence[str]) -> Records:
    """Read a file, which may be gzipped. A table's header is the first row with the `required` names."""
    suffix = unpacked_name(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{path}: the file must end in {', '.join(SUFFIXES)}, or one of those and .gz.")
    if suffix in (".csv", ".tsv"):
        return _rows(path, required)
    return _objects(path)


@contextmanager
def open_unpacked(path: Path) -> Iterator[IO[bytes]]:
    """Open a file for reading, through gzip if its name ends in `.gz`."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield cast(IO[bytes], file)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file ({error}). Copy or pack it again.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def unpacked_name(path: Path) -> Path:
    """Return the file's name without its folder and without `.gz`."""
    return Path(path.stem if path.suffix.lower() == ".gz" else path.name)


def _rows(path: Path, required: Sequence[str]) -> Records:
    # An answer can be longer than the 128 KiB that csv allows a cell.
    usual_limit = csv.field_size_limit(2**31 - 1)
    try:
        with open_unpacked(path) as file:
            table = read_table(path, required, content=file.read())
    finally:
        csv.field_size_limit(usual_limit)
    for number, row in table.rows.items():
        # Saving a file on Windows changes the line ends inside its cells too.
        cells = [re.sub(r"\r\n?", "\n", cell) for cell in row]
        yield f"{path}, row {number}", dict(zip(table.header, cells, strict=True))


def _objects(path: Path) -> Records:
    """Yield JSON objects one at a time, since a harness's transcripts can make a file gigabytes long.

    The first bytes decide how the file is parsed. Its suffix cannot, since harnesses write JSON Lines to
    `.json` files, and indented objects to `.jsonl` files.
    """
    with open_unpacked(path) as file:
        head = file.read(CHUNK_BYTES)
        file.seek(len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0)
        head = head.removeprefix(codecs.BOM_UTF8).lstrip()
        if head.startswith(b"["):
            values = _streamed(path, file, prefix="item")
        elif re.match(rb"\{\s*\n", head):
            values = _streamed(path, file, prefix="")
        else:
            values = _lines(path, file)
        for place, value in values:
            if not isinstance(value, dict):
                raise InputError(f"{place}: not a JSON object. Each record must be one.")
            yield place, value


def _lines(path: Path, file: IO[bytes]) -> Iterator[tuple[str, object]]:
    for number, line in enumerate(file, 1):
        place = f"{path}, line {number}"
        try:
            # Half of an emoji is accepted here, as JSON's escape for it is. The caller removes it.
            text = line.decode("utf-8", "surrogatepass").strip()
            if text:
                yield place, json.loads(text)
        except UnicodeDecodeError:
            raise InputError(f"{place}: the text is not UTF-8. Save it as UTF-8.") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{place}: not valid JSON ({error}). Correct or delete it.") from None


def _streamed(path: Path, file: IO[bytes], prefix: str) -> Iterator[tuple[str, object]]:
    """Yield a JSON list's items if ijson's `prefix` is `item`, or each top-level value if it is empty."""
    number = 0
    try:
        for number, value in enumerate(ijson.items(file, prefix, multiple_values=True), 1):
            yield f"{path}, item {number}", value
    except (ijson.JSONError, ValueError) as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
        raise InputError(
            f"{path}, item {number + 1}: not valid JSON in UTF-8 ({' '.join(cause.split()).rstrip(' ^-')}). "
            "Correct it, or save the file with one object on each line."
        ) from None
