"""Tasks on a web that is generated from a seed: 216 in English, Chinese and Korean, in three tiers."""

import re

from inspect_widesearch.catalog.benchmark import BY_TIER, Benchmark
from inspect_widesearch.catalog.signs import SHARED_SIGNS
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import Problem


def seed_in(name: str) -> int:
    if not (seed := re.fullmatch(r"synthetic:([0-9]{1,18})", name)):
        raise InputError(f"{name!r} names no seed. Give a whole number from 0, as in synthetic:7.")
    return int(seed[1])


def _problems(data: str) -> list[Problem]:
    from inspect_widesearch.synthetic import synthetic_problems  # Not at the top: only these tasks need it.

    return synthetic_problems(seed_in(data))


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
    scopes={"language": ("en", "zh", "ko"), **BY_TIER},
    set_sizes=(15, 40, 100),
    published=(),
    leak_signs=SHARED_SIGNS,
)
