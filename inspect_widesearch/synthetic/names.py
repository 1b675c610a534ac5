"""Hands out names so that no two entities of a web can be taken for each other."""

from collections.abc import Iterable
from zlib import crc32

from inspect_widesearch.errors import InputError
from inspect_widesearch.synthetic.difficulty import TIERS
from inspect_widesearch.synthetic.rng import Rng
from inspect_widesearch.synthetic.words import LANGUAGES, Words

_TRIES = 20_000


class Names:
    """Draws distinct names for one tier.

    Several tiers share the standard web, and each must be made without the others. So a name's checksum
    decides which tier may use it.
    """

    def __init__(self, words: Words, tier: str, rng: Rng, taken: Iterable[str] = ()) -> None:
        self._words = words
        self._rng = rng
        self._tier_number = list(TIERS).index(tier) if tier in TIERS else 0
        self.taken = set(taken)

    def new(self, kind: str) -> str:
        return self._draw(kind, len(TIERS), self._tier_number)

    def new_domain(self) -> str:
        """Return a country's domain. All languages write one in Latin letters, so they share them out too."""
        language_number = LANGUAGES.index(self._words.language)
        share = language_number * len(TIERS) + self._tier_number
        return self._draw("host", len(LANGUAGES) * len(TIERS), share) + ".example"

    def _draw(self, kind: str, shares: int, own_share: int) -> str:
        for _ in range(_TRIES):
            name = self._words.name(kind, self._rng)
            if crc32(name.encode()) % shares == own_share and name not in self.taken:
                self.taken.add(name)
                return name
        raise InputError(f"This world has used up its names for a {kind}. Ask for fewer tasks or fewer rows.")
