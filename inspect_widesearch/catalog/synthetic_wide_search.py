"""Tasks on a web that is generated from a seed: 216 in English, Chinese and Korean, in four tiers.

The generator is imported inside each function, since only these tasks need it.
"""

from collections.abc import Collection, Sequence

from inspect_widesearch.catalog.benchmark import Benchmark
from inspect_widesearch.catalog.signs import SHARED_SIGNS
from inspect_widesearch.grading.problem import Problem

ALL_TIERS = ("starter", "easy", "medium", "hard", "expert", "custom")
"""These are the tiers that a task of any benchmark can have, in the order in which results list them."""


def synthetic_data(seed: object, difficulty: object, tier: str | Sequence[str] | None) -> str:
    """Return the name of the world that a task's options ask for, such as `synthetic:7:hard,rows=60`.

    The standard set has no `starter` tasks, so that tier stands for the difficulty of the same name.
    """
    from inspect_widesearch.synthetic.world_names import settings_as_text, tasks_named

    if difficulty is None and tier in ("starter", ["starter"], ("starter",)):
        difficulty = "starter"
    settings = f":{settings_as_text(difficulty)}" if difficulty else ""
    return tasks_named(f"synthetic:{seed}{settings}").name


def split_data(split: object, seed: object, difficulty: object, language: object, count: object) -> str:
    """Return the name of a split's first tasks, such as `synthetic:0:starter,split=test,count=50`."""
    from inspect_widesearch.synthetic import world_names as names

    settings = [
        names.difficulty_named(difficulty).name,
        f"split={names.split_named(split)}",
        f"language={'-'.join(names.languages_named(language))}",
    ]
    if count is not None:
        settings.append(f"count={names.whole_number('count', count, least=1)}")
    return names.tasks_named(f"synthetic:{seed}:{','.join(settings)}").name


def has_current_ids(ids: Collection[str]) -> bool:
    """Return whether the installed version of the generator gives ids of this form."""
    from inspect_widesearch.synthetic.task import ID_PREFIX

    return all(task_id.startswith(ID_PREFIX) for task_id in ids)


def _problems(data: str) -> list[Problem]:
    from inspect_widesearch.synthetic import tasks_named

    return tasks_named(data).problems


SYNTHETIC_WIDE_SEARCH = Benchmark(
    id="synthetic_wide_search",
    title="Synthetic WideSearch",
    generators={"synthetic": _problems},
    default_data="synthetic:0",
    rules="corrected",
    prompts="builtin",
    max_steps=300,
    epochs=1,
    headline="item_f1",
    metrics=("success_rate", "row_f1", "item_f1"),
    scopes={"language": ("en", "zh", "ko"), "tier": ALL_TIERS},
    set_sizes=(15, 40, 100),
    published=(),
    leak_signs=SHARED_SIGNS,
)
