"""A problem together with where it was read, and the reading of one file of them."""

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
    """The code picks the system prompt and the scope of the scores, so `English` must not pass."""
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
    """The file that holds the gold."""
    row_numbers: tuple[int, ...]
    """Where in it each gold row stands."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """What a sealed record holds that grading does not need: sources, date, exclusions and provenance."""

    @property
    def built_on(self) -> str:
        """The identity of the archives on which the task was built. Empty for the live web."""
        return str((self.details.get("provenance") or {}).get("web") or "")


def read_entries(
    path: Path, id_field: str, read: Callable[[dict[str, Any]], Entry]
) -> Iterator[Entry | InputError]:
    """Each line's entry or else its fault, so that a caller can report every fault at once."""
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
