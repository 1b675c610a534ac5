"""Shares out subjects, site shapes and wordings between the `train` and the `test` split.

The test split has the last third of each list, and the train split has the others. A world that belongs to
no split, such as the standard set, has the whole list.
"""

import math
from collections.abc import Sequence
from typing import Literal, TypeVar

T = TypeVar("T")

Split = Literal["train", "test"]
SPLITS: tuple[Split, ...] = ("train", "test")


def part_for(split: Split | None, options: Sequence[T], for_training: Sequence[T] = ()) -> Sequence[T]:
    """Return the options that a split may use. The train split also has those `for_training`.

    If there is only one option in all, both splits have it.
    """
    if split is None or len(options) + len(for_training) == 1:
        return options
    first_held_out = len(options) - math.ceil(len(options) / 3)
    return options[first_held_out:] if split == "test" else [*options[:first_held_out], *for_training]
