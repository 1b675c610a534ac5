"""Defines `Layout`, which says how a dataset's files are arranged and how to read them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from inspect_widesearch.catalog.datasets.entry import Entry
from inspect_widesearch.errors import InputError


@dataclass(frozen=True)
class Layout:
    description: str
    task_files: tuple[str, ...]
    """A folder has this layout if it holds any of these. A download must hold them all."""
    read: Callable[[Path], Iterator[Entry | InputError]]
    gold_folders: tuple[str, ...] = ()

    def is_in(self, folder: Path) -> bool:
        return any((folder / name).exists() for name in self.task_files)
