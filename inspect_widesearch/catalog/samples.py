"""Offers each benchmark as an Inspect dataset, for use in other evals."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from inspect_widesearch.catalog.load import Data, load_dataset
from inspect_widesearch.catalog.synthetic_wide_search import synthetic_data
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import Problem

if TYPE_CHECKING:
    from inspect_ai.dataset import MemoryDataset

    from inspect_widesearch.synthetic import Difficulty

Filter = str | Sequence[str] | None


def wide_search_dataset(data: Data = "modelscope", language: Filter = None) -> "MemoryDataset":
    """Return WideSearch's tasks, or your own.

    Args:
        data: `modelscope`, `huggingface`, or a folder in any layout.
        language: Keep only these languages, such as `en` or `zh`.
    """
    return load_samples(data, "wide_search", language=language)


def ko_wide_search_dataset(
    data: Data = "huggingface", tier: Filter = None, category: Filter = None
) -> "MemoryDataset":
    """Return Ko-WideSearch's tasks, or your own. The samples hold decrypted text: do not publish it.

    Args:
        data: `huggingface`, or a folder in any layout.
        tier: Keep only these of `easy`, `medium` and `hard`.
        category: Keep only these categories.
    """
    return load_samples(data, "ko_wide_search", tier=tier, category=category)


def deep_wide_search_dataset(
    data: Data = "huggingface", language: Filter = None, kind: Filter = None
) -> "MemoryDataset":
    """Return DeepWideSearch's tasks. A sample's id may name the hidden entity, so keep it from the agent.

    Args:
        data: `huggingface`, or a folder in DeepWideSearch's layout.
        language: Keep only these languages, `en` or `zh`.
        kind: Keep only `deep2wide` or `wide2deep` tasks.
    """
    return load_samples(data, "deep_wide_search", language=language, kind=kind)


def synthetic_wide_search_dataset(
    seed: int = 0,
    language: Filter = None,
    tier: Filter = None,
    category: Filter = None,
    difficulty: "str | Difficulty | None" = None,
) -> "MemoryDataset":
    """Return the tasks of one synthetic web. They can be answered only on that web.

    Args:
        seed: The number from which the web and its tasks are generated.
        language: Keep only these languages.
        tier: Keep only these of `easy`, `medium`, `hard` and `expert`.
        category: Keep only these categories.
        difficulty: A tier and any changes to its settings, such as `hard,rows=60`, in place of the standard
            set. The name of its web is the dataset's `location`.
    """
    filters = {"language": language, "tier": tier, "category": category}
    return load_samples(synthetic_data(seed, difficulty, tier), "synthetic_wide_search", **filters)


def load_samples(data: Data, benchmark: str, **filters: Filter) -> "MemoryDataset":
    """Return an Inspect dataset of the tasks whose language and labels pass the filters."""
    # This is imported late, because `load_problems` must work without importing Inspect.
    from inspect_ai.dataset import MemoryDataset

    dataset = load_dataset(data, benchmark)
    problems = list(dataset.problems.values())
    applied: list[str] = []
    for label, wanted in filters.items():
        if wanted is not None:
            among = f"{dataset.location} with {' and '.join(applied)}" if applied else dataset.location
            problems = _keep(problems, label, wanted, among)
            applied.append(f"{label}={wanted}")
    return MemoryDataset(list(map(dataset.sample, problems)), name=benchmark, location=dataset.location)


def _keep(problems: list[Problem], label: str, wanted: str | Sequence[str], among: str) -> list[Problem]:
    """Return the problems with a wanted value of the label. `among` describes the problems for an error."""
    # Inspect's -T turns `2024` into a number and `a,b` into a list.
    values = [str(value) for value in wanted] if isinstance(wanted, list | tuple) else [str(wanted)]
    present = sorted({problem.labels[label] for problem in problems if label in problem.labels})
    for value in values or [""]:
        if value not in present:
            fix = (
                f"Choose from: {', '.join(present)}." if present else f"None has a {label}: drop the option."
            )
            raise InputError(f"No task in {among} has the {label} {value!r}. {fix}")
    return [problem for problem in problems if problem.labels.get(label) in values]
