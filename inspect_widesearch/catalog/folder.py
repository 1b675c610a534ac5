"""Reads a folder of tasks, in whichever layout it has."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryFile

from inspect_widesearch.catalog.datasets import sealed
from inspect_widesearch.catalog.datasets.entry import Entry
from inspect_widesearch.catalog.datasets.layout import Layout
from inspect_widesearch.catalog.table import BENCHMARKS
from inspect_widesearch.errors import InputError

LAYOUTS = tuple(benchmark.layout for benchmark in BENCHMARKS.values() if benchmark.layout)
FAULTS_SHOWN = 10


def is_sealed(folder: Path) -> bool:
    return sealed.LAYOUT.is_in(folder)


def layout_of(folder: Path) -> Layout:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give a folder of tasks, `modelscope` or `huggingface`.")
    found = [layout for layout in LAYOUTS if layout.is_in(folder)]
    choices = ", or ".join(layout.description for layout in found or LAYOUTS)
    above = folder.resolve().parent
    if not found and any(layout.is_in(above) for layout in LAYOUTS):
        raise InputError(f"{folder} holds no tasks. Give the folder above it, {above}.")
    if not found:
        raise InputError(f"{folder} holds no tasks. Give the folder that has {choices}.")
    if len(found) > 1:
        raise InputError(f"{folder} holds more than one layout. Keep only one in it: {choices}.")
    return found[0]


def scan(folder: Path) -> tuple[list[Entry], list[InputError]]:
    """Return the tasks that can be read, and an error for each one that cannot."""
    return split_faults(layout_of(folder).read(folder))


def split_faults(results: Iterable[Entry | InputError]) -> tuple[list[Entry], list[InputError]]:
    """Return the entries and the errors apart. An entry whose id is already taken becomes an error."""
    entries: dict[str, Entry] = {}
    faults = []
    for result in results:
        if isinstance(result, InputError):
            faults.append(result)
            continue
        # Ids name files, and some file systems ignore case.
        first = entries.setdefault(result.problem.id.casefold(), result)
        if first is not result:
            faults.append(
                InputError(
                    f"{result.file}, task {result.problem.id}: an earlier task has the id "
                    f"{first.problem.id}. Give each task an id of its own."
                )
            )
    return list(entries.values()), faults


def read_folder(folder: Path) -> list[Entry]:
    """Return every task, or raise InputError if any cannot be read.

    A faulty task is never skipped, since a score over some of the tasks would pass for a score over all.
    """
    entries, faults = scan(folder)
    if faults:
        lines = [str(fault) for fault in faults[:FAULTS_SHOWN]]
        if len(faults) > FAULTS_SHOWN:
            lines.append(f"`widesearch check {folder}` lists all {len(faults)} faults.")
        raise InputError("\n".join(lines))
    return entries


def make_folder(folder: Path) -> None:
    """Create the folder if need be, and raise InputError if it cannot be written to."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"Cannot write to {folder} ({error.strerror}). Choose another folder.") from None


def require_sealable(folder: Path) -> None:
    if any(layout.is_in(folder) for layout in LAYOUTS if layout is not sealed.LAYOUT):
        raise InputError(f"{folder} holds tasks that are not sealed. Choose another folder.")
    make_folder(folder)
