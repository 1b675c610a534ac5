"""A random generator whose choices are the same in every process, platform and version of Python."""

import hashlib
import random
from collections.abc import Iterable, Sequence
from datetime import date
from typing import TypeVar

VERSION = 2
"""The generator's version rises with any change to what a seed gives. It is in every score's signature."""

T = TypeVar("T")


class Rng:
    """A stream of choices, named by the seed and its purpose, so that a part of a world can be made alone.

    Python promises to keep only `random()` as it is, so every method here is built on that one.
    """

    def __init__(self, *name: object) -> None:
        digest = hashlib.sha256("/".join(map(str, name)).encode()).digest()
        self._random = random.Random(int.from_bytes(digest)).random

    def chance(self, share: float) -> bool:
        return self._random() < share

    def between(self, low: int, high: int) -> int:
        """Return a whole number from `low` to `high`, both included."""
        return low + int(self._random() * (high - low + 1))

    def skewed(self, low: int, high: int) -> int:
        """Return a whole number in the range. Small ones are the more common, as with most sizes."""
        return low + int(self._random() * self._random() * (high - low + 1))

    def around(self, mean: float) -> int:
        """Return one of the two whole numbers beside `mean`, so that the results average to it."""
        return int(mean + self._random())

    def day(self, first: date, last: date) -> date:
        return date.fromordinal(self.between(first.toordinal(), last.toordinal()))

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self._random() * len(options))]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self._random())
