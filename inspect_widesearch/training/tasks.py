"""`training_tasks` lists any number of tasks as the rows of a dataset."""

import math
from collections.abc import Mapping, Sequence
from itertools import islice

from inspect_widesearch.errors import InputError
from inspect_widesearch.synthetic import TIERS, Difficulty
from inspect_widesearch.synthetic.split_tasks import worlds_of_split
from inspect_widesearch.synthetic.world_names import (
    difficulty_named,
    languages_named,
    split_named,
    whole_number,
)

Tier = str | Difficulty | Sequence[str | Difficulty] | Mapping[str, object]


def training_tasks(
    count: int,
    *,
    tier: Tier = "starter",
    language: str | Sequence[str] | None = None,
    split: str = "train",
    seed: int = 0,
) -> list[dict[str, str]]:
    """Return rows for a dataset. Each is a different world, which `Episode(row["task"])` makes.

    A row also has its task's `tier`, `language`, `category` and `split`. The same arguments give the same
    rows, and a greater `count` only adds rows at the end.

    Args:
        count: How many rows to return.
        tier: A tier such as `easy`, or settings such as `hard,rows=20`. A list mixes several in equal
            shares, and a mapping such as `{"starter": 3, "easy": 1}` mixes them in its own.
        language: `en`, `zh`, `ko` or a list of them. By default all three take turns.
        split: `train` or `test`. The test split has subjects, site shapes and wordings of its own.
        seed: Another seed gives other tasks.
    """
    whole_number("count", count, least=0)
    if whole_number("seed", seed, least=0) >= 10**18:
        raise InputError("seed may have at most 18 digits.")
    worlds = worlds_of_split(split_named(split), seed, _mix(tier), languages_named(language))
    return [
        {
            "task": world.identity,
            "tier": world.plan[0][0].tier,
            "language": world.languages[0],
            "category": world.subjects[0],
            "split": split,
        }
        for world in islice(worlds, count)
    ]


def _mix(tier: Tier) -> dict[Difficulty, float]:
    """Return each difficulty with its weight. A mapping is a mix if its keys are tiers, or else settings."""
    weighted: list[tuple[object, object]]
    if isinstance(tier, list | tuple):
        weighted = [(each, 1) for each in tier]
    elif isinstance(tier, Mapping) and any(str(key).partition(",")[0] in TIERS for key in tier):
        weighted = list(tier.items())
    else:
        weighted = [(tier, 1)]
    mix: dict[Difficulty, float] = {}
    for name, weight in weighted:
        difficulty = difficulty_named(name)
        if not isinstance(weight, int | float) or not 0 <= weight < math.inf:
            raise InputError(f"The share of {name} must be a number of at least 0, not {weight!r}.")
        if weight:
            mix[difficulty] = mix.get(difficulty, 0) + weight
    if not mix:
        raise InputError("`tier` mixes nothing. Give at least one tier a share above 0.")
    return mix
