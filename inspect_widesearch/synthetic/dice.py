"""Random choices that are the same in every process, platform and version of Python."""

import hashlib
import random
from collections.abc import Iterable, Sequence
from typing import TypeVar

VERSION = 1
"""The generator's. It rises with any change to what a seed gives, and is part of every score's signature."""

T = TypeVar("T")


class Dice:
    """A stream of choices, named by the seed and by what it is for, so that any part can be made alone.

    Python promises to keep only `random()` as it is, so everything here is built on that.
    """

    def __init__(self, *name: object) -> None:
        digest = hashlib.sha256("/".join(map(str, name)).encode()).digest()
        self._random = random.Random(int.from_bytes(digest)).random

    def chance(self, share: float) -> bool:
        return self._random() < share

    def between(self, low: int, high: int) -> int:
        """Both ends included."""
        return low + int(self._random() * (high - low + 1))

    def skewed(self, low: int, high: int) -> int:
        """Small values are the more common, as with most sizes and counts."""
        return low + int(self._random() * self._random() * (high - low + 1))

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self._random() * len(options))]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self._random())
