"""From a hub's name or a folder to a benchmark's problems, and to Inspect's samples."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from inspect_ai.dataset import MemoryDataset, Sample

from inspect_widesearch.catalog.benchmark import Benchmark
from inspect_widesearch.catalog.datasets import to_sample
from inspect_widesearch.catalog.datasets.fingerprint import fingerprint
from inspect_widesearch.catalog.datasets.folder import layout_of, read_folder
from inspect_widesearch.catalog.datasets.hubs import HUBS, read_hub
from inspect_widesearch.catalog.table import BENCHMARKS, benchmark_named
from inspect_widesearch.catalog.wide_search import WIDE_SEARCH
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import Problem

Data = str | os.PathLike[str]
Filter = str | Sequence[str] | None


@dataclass(frozen=True)
class Dataset:
    benchmark: Benchmark
    problems: dict[str, Problem]
    fingerprint: str
    location: str
    built_on: dict[str, str] = field(default_factory=dict)
    """For each task that was built on a frozen web, by id: the archives' identity."""

    @property
    def sealed(self) -> bool:
        return any(problem.canary for problem in self.problems.values())

    def sample(self, problem: Problem) -> Sample:
        return to_sample(problem, self.fingerprint, self.benchmark.id, self.built_on.get(problem.id))


def load_dataset(data: Data, benchmark: str | None = None) -> Dataset:
    """Every task in `data`, which is `modelscope`, `huggingface` or a folder in any layout.

    The benchmark defaults to WideSearch on a hub, and for a folder to the one published in its layout.
    """
    chosen = benchmark_named(benchmark) if benchmark else None
    if isinstance(data, str) and data in HUBS:
        chosen = chosen or WIDE_SEARCH
        entries = read_hub(data, chosen.id, chosen.hubs, chosen.layout)
        location = f"{data}:{chosen.hubs[data]}"
    else:
        folder = Path(data).expanduser()
        entries, location = read_folder(folder), str(folder)
        chosen = chosen or native_benchmark(folder)
    problems = {entry.problem.id: entry.problem for entry in entries}
    built_on = {entry.problem.id: entry.built_on for entry in entries if entry.built_on}
    return Dataset(chosen, problems, fingerprint(problems.values()), location, built_on)


def native_benchmark(folder: Path) -> Benchmark:
    """The default for a folder whose user has named no benchmark."""
    return next(b for b in BENCHMARKS.values() if b.layout is layout_of(folder))


def load_problems(data: Data, benchmark: str | None = None) -> dict[str, Problem]:
    """A dataset's problems, by id.

    Args:
        data: `modelscope`, `huggingface`, or a folder in any layout.
        benchmark: Whose repository to take from a hub, by its task's name. WideSearch's by default.
    """
    return load_dataset(data, benchmark).problems


def load_samples(data: Data, benchmark: str, **filters: Filter) -> MemoryDataset:
    """Inspect's dataset of the tasks whose language and labels pass the filters."""
    dataset = load_dataset(data, benchmark)
    problems = list(dataset.problems.values())
    among = ""
    for label, wanted in filters.items():
        if wanted is not None:
            problems = _keep(problems, label, wanted, f"No task in {dataset.location}{among}")
            among += f"{' and' if among else ' with'} {label}={wanted}"
    return MemoryDataset(list(map(dataset.sample, problems)), name=benchmark, location=dataset.location)


def _keep(problems: list[Problem], label: str, wanted: str | Sequence[str], none: str) -> list[Problem]:
    # Inspect's -T turns `2024` into a number and `a,b` into a list.
    values = [str(value) for value in wanted] if isinstance(wanted, list | tuple) else [str(wanted)]
    present = sorted({problem.labels[label] for problem in problems if label in problem.labels})
    for value in values or [""]:
        if value not in present:
            fix = (
                f"Choose from: {', '.join(present)}." if present else f"None has a {label}: drop the option."
            )
            raise InputError(f"{none} has the {label} {value!r}. {fix}")
    return [problem for problem in problems if problem.labels.get(label) in values]
