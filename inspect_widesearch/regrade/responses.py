"""The files in which other harnesses keep their answers, as numbered records."""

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

REQUIRED = ("instance_id", "response")
SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv")
CHUNK = 1 << 20

PlacedFields = Iterator[tuple[str, dict[str, Any]]]
"""Each record with its place in the file."""


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield cast(IO[bytes], file)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file ({error}). Copy or pack it again.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def unpacked_name(path: Path) -> Path:
    return Path(path.stem if path.suffix.lower() == ".gz" else path.name)


def is_log(path: Path) -> bool:
    """Whether this is a log of Inspect's, in either of its formats."""
    if path.suffix != ".json" or not path.is_file():
        return path.suffix == ".eval"
    with _opened(path) as file:
        return bool(re.match(rb'\s*\{\s*"version":\s*\d+,\s*"status":', file.read(100)))


def files_in(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files to grade, and those passed over that a user might expect to be graded.

    The first are the reference harness's response files, without the results beside them; else answers;
    else logs. A `report.json` or a file of errata is no file of answers.
    """
    visible = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
    logs = list(filter(is_log, visible))
    others = [p for p in visible if unpacked_name(p).suffix.lower() in SUFFIXES and p not in logs]
    if responses := [path for path in others if unpacked_name(path).name.endswith("_response.jsonl")]:
        return responses, []
    if found := list(filter(_names_tasks, others)) or logs or others:
        return found, [path for path in [*others, *logs] if path not in found]
    raise InputError(f"{folder} holds no {', '.join(SUFFIXES)} or .eval file. Name the folder that does.")


def _names_tasks(path: Path) -> bool:
    """Whether the file has an `instance_id` anywhere. It may follow a transcript of any length."""
    with _opened(path) as file:
        text = b""
        while more := file.read(CHUNK):
            if re.search(rb"(?i)instance[ _-]id", text := text[-10:] + more):
                return True
    return False


def read_records(path: Path, required: Sequence[str] = REQUIRED) -> PlacedFields:
    suffix = unpacked_name(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{path}: the file must end in {', '.join(SUFFIXES)}, or one of those and .gz.")
    if suffix in (".csv", ".tsv"):
        return _rows(path, required)
    return _objects(path)


def _rows(path: Path, required: Sequence[str]) -> PlacedFields:
    # An answer can be longer than the 128 KiB that csv allows a cell.
    usual = csv.field_size_limit(2**31 - 1)
    try:
        with _opened(path) as file:
            table = read_table(path, required, content=file.read())
    finally:
        csv.field_size_limit(usual)
    for number, row in table.rows.items():
        # Saving a file on Windows changes the line ends inside its cells too.
        cells = [re.sub(r"\r\n?", "\n", cell) for cell in row]
        yield f"{path}, row {number}", dict(zip(table.header, cells, strict=True))


def _objects(path: Path) -> PlacedFields:
    """One at a time, since a harness's transcripts can make a file gigabytes.

    The suffix says nothing, since harnesses write lines to `.json`, and indented objects to `.jsonl`.
    """
    with _opened(path) as file:
        head = file.read(CHUNK)
        file.seek(len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0)
        head = head.removeprefix(codecs.BOM_UTF8).lstrip()
        listed = head.startswith(b"[")
        values = _items(path, file, listed) if listed or re.match(rb"\{\s*\n", head) else _lines(path, file)
        for place, value in values:
            if not isinstance(value, dict):
                raise InputError(f"{place}: not a JSON object. Each record must be one.")
            yield place, value


def _lines(path: Path, file: IO[bytes]) -> Iterator[tuple[str, object]]:
    for number, line in enumerate(file, 1):
        place = f"{path}, line {number}"
        try:
            # Half of an emoji is let through, as it is when it is escaped.
            if text := line.decode("utf-8", "surrogatepass").strip():
                yield place, json.loads(text)
        except UnicodeDecodeError:
            raise InputError(f"{place}: the text is not UTF-8. Save it as UTF-8.") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{place}: not valid JSON ({error}). Correct or delete it.") from None


def _items(path: Path, file: IO[bytes], listed: bool) -> Iterator[tuple[str, object]]:
    number = 0
    try:
        for number, value in enumerate(ijson.items(file, "item" * listed, multiple_values=True), 1):
            yield f"{path}, item {number}", value
    except (ijson.JSONError, ValueError) as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
        raise InputError(
            f"{path}, item {number + 1}: not valid JSON in UTF-8 ({' '.join(cause.split()).rstrip(' ^-')}). "
            "Correct it, or save the file with one object on each line."
        ) from None
