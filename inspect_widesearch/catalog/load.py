"""Loads a benchmark's problems from a hub, a generator or a folder."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from inspect_widesearch.catalog.benchmark import Benchmark
from inspect_widesearch.catalog.datasets import to_sample
from inspect_widesearch.catalog.datasets.entry import Entry
from inspect_widesearch.catalog.datasets.fingerprint import fingerprint
from inspect_widesearch.catalog.datasets.hubs import HUBS, download, lacking_tasks
from inspect_widesearch.catalog.folder import layout_of, read_folder
from inspect_widesearch.catalog.table import BENCHMARKS, benchmark_named
from inspect_widesearch.catalog.wide_search import WIDE_SEARCH
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import Problem

if TYPE_CHECKING:
    from inspect_ai.dataset import Sample

Data = str | os.PathLike[str]


@dataclass(frozen=True)
class Dataset:
    benchmark: Benchmark
    problems: dict[str, Problem]
    fingerprint: str
    location: str
    built_on: dict[str, str] = field(default_factory=dict)
    """This gives the frozen web's identity for each task that was built on one, by the task's id."""

    @property
    def sealed(self) -> bool:
        return any(problem.canary for problem in self.problems.values())

    def sample(self, problem: Problem) -> "Sample":
        return to_sample(problem, self.fingerprint, self.benchmark.id, self.built_on.get(problem.id))


def load_dataset(data: Data, benchmark: str | None = None) -> Dataset:
    """Load every task in `data`: `modelscope`, `huggingface`, `synthetic:SEED` or a folder in any layout.

    On a hub the benchmark defaults to WideSearch. For a folder it defaults to the benchmark that is published
    in the folder's layout.
    """
    chosen = benchmark_named(benchmark) if benchmark else None
    word, colon, _ = str(data).partition(":")
    maker = next((each for each in BENCHMARKS.values() if word in each.generators), None)
    if colon and maker:
        made = {problem.id: problem for problem in maker.generators[word](str(data))}
        return Dataset(chosen or maker, made, fingerprint(made.values()), str(data))
    if isinstance(data, str) and data in HUBS:
        chosen = chosen or WIDE_SEARCH
        entries = _read_hub(data, chosen)
        location = f"{data}:{chosen.hubs[data]}"
    else:
        folder = Path(data).expanduser()
        entries = read_folder(folder)
        location = str(folder)
        chosen = chosen or native_benchmark(folder)
    problems = {entry.problem.id: entry.problem for entry in entries}
    built_on = {entry.problem.id: entry.built_on for entry in entries if entry.built_on}
    return Dataset(chosen, problems, fingerprint(problems.values()), location, built_on)


def _read_hub(hub: str, benchmark: Benchmark) -> list[Entry]:
    if benchmark.layout is None:
        raise InputError(f"{benchmark.id} is on no hub: use `-T data={benchmark.default_data}`.")
    folder = download(hub, benchmark.id, benchmark.hubs, benchmark.layout)
    try:
        if lacking := lacking_tasks(folder, benchmark.layout):
            raise InputError(lacking)
        return read_folder(folder)
    except InputError as error:
        raise InputError(
            f"{error}\nThe files from {hub} are kept in {folder}, and a correction made there holds for "
            f"later runs. Delete {folder} to download it again."
        ) from None


def native_benchmark(folder: Path) -> Benchmark:
    """Return the benchmark that is published in this folder's layout."""
    return next(b for b in BENCHMARKS.values() if b.layout is layout_of(folder))


def load_problems(data: Data, benchmark: str | None = None) -> dict[str, Problem]:
    """Return a dataset's problems, by id.

    Args:
        data: `modelscope`, `huggingface`, `synthetic:SEED`, or a folder in any layout.
        benchmark: The name of the task whose dataset to download from a hub. It defaults to `wide_search`.
    """
    return load_dataset(data, benchmark).problems
