"""Reads an errata file, and reports each of its faults with the number of the line."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from inspect_widesearch.catalog.datasets.files import read_table
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.scoring.errata.entries import COLUMNS, Erratum, unguarded
from inspect_widesearch.scoring.errata.gold import GoldWithErrata, nearest, tidy

MAX_FAULTS_SHOWN = 20

# `gold` is never needed, because a gold cell may be empty.
_NEEDED = {
    **dict.fromkeys(("replace", "accept", "reject"), ("task", "column", "value", "reason")),
    **dict.fromkeys(("drop_row", "drop_task"), ("task", "reason")),
}


@dataclass(frozen=True)
class Errata:
    """The entries of an errata file that are switched on."""

    path: Path
    entries: dict[int, Erratum]
    """The entries are keyed by the number that a spreadsheet shows beside their row."""
    unit: str
    """Messages call that number a `line`, or a `row` if a cell spans lines and so the two numberings differ.
    """

    @cached_property
    def digest(self) -> str:
        """A hash of the entries. Sorting the file or saving it in another program does not change it."""
        rows = sorted({tuple(entry.model_dump().values()) for entry in self.entries.values()})
        return hashlib.sha256(json.dumps(rows).encode()).hexdigest()[:12]

    @cached_property
    def dropped(self) -> frozenset[str]:
        """The ids of the tasks that the errata drop."""
        return frozenset(entry.task for entry in self.entries.values() if entry.action == "drop_task")

    @cached_property
    def _by_task(self) -> dict[str, dict[int, Erratum]]:
        found: dict[str, dict[int, Erratum]] = {}
        for number, entry in self.entries.items():
            found.setdefault(entry.task, {})[number] = entry
        return found

    def of(self, problem: Problem) -> list[Erratum]:
        """Return the problem's entries. Raise InputError if one does not fit its gold."""
        self.check({problem.id: problem}, whole=False)
        return list(self._by_task.get(problem.id, {}).values())

    def check(self, problems: Mapping[str, Problem], whole: bool = True) -> list[str]:
        """Raise one InputError for all the entries that do not fit, and return the ids of unknown tasks.

        If `problems` are the `whole` dataset, an entry for an unknown task is a fault too.
        """
        faults: list[tuple[int, str]] = []
        for task, entries in self._by_task.items():
            if task in problems:
                faults += GoldWithErrata(problems[task], entries).faults
            elif whole:
                fault = (
                    f"there is no task `{task}`.{nearest(task, problems)} Correct the entry, or delete it."
                )
                faults += [(number, fault) for number in entries]
        self.refuse(faults)
        return [task for task in self._by_task if task not in problems]

    def refuse(self, faults: Iterable[tuple[int, str]]) -> None:
        """Raise an InputError that lists the faults, if there are any. Each is (line number, message)."""
        lines = [f"{self.path}, {self.unit} {number}: {fault}" for number, fault in sorted(faults)]
        if len(lines) > MAX_FAULTS_SHOWN:
            lines[MAX_FAULTS_SHOWN:] = [f"… and {len(lines) - MAX_FAULTS_SHOWN} more."]
        if lines:
            raise InputError("\n".join(lines))


def read_errata(path: str | os.PathLike[str]) -> Errata:
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise InputError(f"errata must be the path of a CSV file, not {path!r}.")
    file = Path(path).expanduser()
    if file.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f'{file} is a workbook. Save the errata as "CSV UTF-8", and name that file.')
    rows = read_table(file, COLUMNS, short_rows=True).select(COLUMNS).rows
    entries = {}
    for number, row in rows.items():
        cells = {name: unguarded(tidy(cell)) for name, cell in zip(COLUMNS, row, strict=True)}
        if action := re.sub(r"[ -]", "_", cells["action"].lower()):
            entries[number] = Erratum(**cells | {"action": action})
    spans_lines = any("\n" in "".join(row) for row in rows.values())
    errata = Errata(file, entries, "row" if spans_lines else "line")
    faults = {number: _fault(entry) for number, entry in entries.items()}
    errata.refuse((number, fault) for number, fault in faults.items() if fault)
    return errata


def _fault(entry: Erratum) -> str | None:
    """Return what is wrong with an entry whatever the dataset holds, or None if nothing is."""
    if entry.action not in _NEEDED:
        return f"`{entry.action}` is no action. Write {', '.join(_NEEDED)}, or nothing to switch it off."
    if lacking := [name for name in _NEEDED[entry.action] if not getattr(entry, name)]:
        return f"{entry.action} needs a {' and a '.join(f'`{name}`' for name in lacking)}. Fill it in."
    if entry.action == "drop_task" and (entry.key or entry.column):
        return "drop_task drops the whole task. Empty `key` and `column`, or write drop_row."
    if entry.action == "drop_row" and not (entry.key or entry.column):
        return "drop_row needs the row's `key`. Fill it in."
    return None
