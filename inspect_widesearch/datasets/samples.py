"""Problems as Inspect's samples and datasets."""

import os
from collections.abc import Sequence

from inspect_ai.dataset import MemoryDataset, Sample

from inspect_widesearch.datasets.hubs import Benchmark
from inspect_widesearch.datasets.load import load_dataset
from inspect_widesearch.errors import InputError
from inspect_widesearch.problem import Problem

Filter = str | Sequence[str] | None


def to_sample(problem: Problem, fingerprint: str) -> Sample:
    """A sample that carries its whole problem, so that its log can be graded without the dataset."""
    labels = {"tier": problem.tier, "category": problem.category, "sourcing": problem.sourcing}
    key = " + ".join(problem.columns[i].label for i in problem.key_indexes)
    return Sample(
        id=problem.id,
        input=problem.question,
        target=f"{len(problem.gold)} × {len(problem.columns)} table, keyed on {' '.join(key.split())}",
        metadata={
            "language": problem.language,
            **{name: value for name, value in labels.items() if value},
            "dataset": fingerprint,
            "problem": problem.to_json(),
        },
    )


def wide_search_dataset(
    data: str | os.PathLike[str] = "modelscope", language: Filter = None
) -> MemoryDataset:
    """WideSearch's tasks, or your own.

    Args:
        data: `modelscope`, `huggingface`, or a folder in either layout.
        language: Keep only these languages, such as `en` or `zh`.
    """
    return _samples(data, "wide_search", language=language)


def ko_wide_search_dataset(
    data: str | os.PathLike[str] = "huggingface", tier: Filter = None, category: Filter = None
) -> MemoryDataset:
    """Ko-WideSearch's tasks, or your own. The samples hold decrypted text, which must not be published.

    Args:
        data: `huggingface`, or a folder in either layout.
        tier: Keep only these of `easy`, `medium` and `hard`.
        category: Keep only these categories.
    """
    return _samples(data, "ko_wide_search", tier=tier, category=category)


def _samples(data: str | os.PathLike[str], benchmark: Benchmark, **filters: Filter) -> MemoryDataset:
    dataset = load_dataset(data, benchmark)
    problems = list(dataset.problems.values())
    among = ""
    for field, wanted in filters.items():
        if wanted is not None:
            problems = _keep(problems, field, wanted, f"No task in {dataset.location}{among}")
            among = f" with {field}={wanted}"
    samples = [to_sample(problem, dataset.fingerprint) for problem in problems]
    return MemoryDataset(samples, name=benchmark, location=dataset.location)


def _keep(problems: list[Problem], field: str, wanted: str | Sequence[str], none: str) -> list[Problem]:
    # Inspect's -T turns `2024` into a number and `a,b` into a list.
    values = [str(value) for value in wanted] if isinstance(wanted, list | tuple) else [str(wanted)]
    present = sorted({getattr(problem, field) for problem in problems} - {None})
    for value in values or [""]:
        if value not in present:
            fix = (
                f"Choose from: {', '.join(present)}." if present else f"None has a {field}: drop the option."
            )
            raise InputError(f"{none} has the {field} {value!r}. {fix}")
    return [problem for problem in problems if getattr(problem, field) in values]
