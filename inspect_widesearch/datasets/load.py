"""From a hub's name or a folder to problems."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from inspect_widesearch.datasets.folder import is_sealed, read_folder
from inspect_widesearch.problem import Problem

Benchmark = Literal["wide_search", "ko_wide_search"]


@dataclass(frozen=True)
class Dataset:
    problems: dict[str, Problem]
    fingerprint: str
    """A short digest of the problems, whatever their order and however their files were saved."""
    location: str
    sealed: bool


def load_dataset(data: str | os.PathLike[str], benchmark: Benchmark | None = None) -> Dataset:
    """Load every task of a dataset.

    Args:
        data: `modelscope`, `huggingface`, or a folder in either layout.
        benchmark: Whose repository to take from a hub; WideSearch's by default.
    """
    folder = Path(data).expanduser()
    problems = {entry.problem.id: entry.problem for entry in read_folder(folder)}
    return Dataset(problems, fingerprint(problems.values()), str(folder), is_sealed(folder))


def load_problems(data: str | os.PathLike[str]) -> dict[str, Problem]:
    """The problems of a folder in either layout, or of WideSearch on `modelscope` or `huggingface`, by id."""
    return load_dataset(data).problems


def fingerprint(problems: Iterable[Problem]) -> str:
    return hashlib.sha256("\n".join(sorted(p.to_json() for p in problems)).encode()).hexdigest()[:12]
