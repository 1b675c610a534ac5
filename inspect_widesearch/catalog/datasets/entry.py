"""Defines `Entry`, which is a problem with the place it was read from, and reads a file of entries."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, StringConstraints

from inspect_widesearch.catalog.datasets.files import json_lines, parse_object
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import Problem


def _names_a_file(text: str) -> str:
    if not re.fullmatch(r'[^\s.\x00/\\:*?"<>|][^\x00-\x1f/\\:*?"<>|]{0,99}', text):
        raise ValueError(
            'an id names a file, so it needs 1 to 100 characters, no leading dot, none of / \\ : * ? " < > |'
        )
    return text


def _language_code(text: str) -> str:
    """Return the code in lower case, and refuse a name such as `English`.

    The code chooses the system prompt, and the scope under which the task's scores are reported.
    """
    if not re.fullmatch(r"[a-z]{2,3}([-_][a-z0-9]{2,8})*", text.lower()):
        raise ValueError("give a language's code, such as en, zh or pt-br")
    return text.lower()


Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
TaskId = Annotated[Word, AfterValidator(_names_a_file)]
Language = Annotated[Word, AfterValidator(_language_code)]


@dataclass(frozen=True)
class Entry:
    problem: Problem
    file: Path
    """This file holds the gold."""
    row_numbers: tuple[int, ...]
    """These are the numbers of the gold's rows in that file."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """These fields of a sealed record are not graded: `sources`, `as_of`, `exclusions` and `provenance`."""

    @property
    def built_on(self) -> str:
        """Return the identity of the frozen web on which the task was built, or "" for the live web."""
        return str((self.details.get("provenance") or {}).get("web") or "")


def read_entries(
    path: Path, id_field: str, read: Callable[[dict[str, Any]], Entry]
) -> Iterator[Entry | InputError]:
    """Yield each line's entry, or else its error, so that a caller can report every error at once."""
    try:
        lines = list(json_lines(path))
    except InputError as error:
        yield error
        return
    if not lines:
        yield InputError(f"{path} is empty. Write one task on each line, or delete the file.")
    for number, line in lines:
        where = f"{path}, line {number}"
        try:
            record = parse_object(line)
        except InputError as error:
            yield InputError(f"{where}: {error} Each line must hold one whole task.")
            continue
        try:
            yield read(record)
        except InputError as error:
            yield type(error)(f"{where}, task {record.get(id_field, 'without an id')}: {error}")
