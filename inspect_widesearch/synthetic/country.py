"""The invented country in which one language's tasks of one difficulty are set."""

from dataclasses import dataclass

from inspect_widesearch.synthetic.difficulty import Difficulty
from inspect_widesearch.synthetic.facts import Entity
from inspect_widesearch.synthetic.names import Names
from inspect_widesearch.synthetic.rng import Rng
from inspect_widesearch.synthetic.splits import Split
from inspect_widesearch.synthetic.words import Words, words_in

_OUTER_COUNTIES = 4


@dataclass(frozen=True, eq=False)
class Country:
    key: str
    """The name of the country's random streams, such as `7/en/hard`."""
    words: Words
    difficulty: Difficulty
    split: Split | None
    name: str
    domain: str
    towns: dict[Entity, list[Entity]]
    """Each county's towns."""

    @property
    def outer_counties(self) -> list[Entity]:
        """No task asks about these counties. They hold head offices, and assets that do not belong."""
        return list(self.towns)[:_OUTER_COUNTIES]

    def counties_of_task(self, number: int) -> list[Entity]:
        """Return the counties that a subject's task asks about. No other task of that subject shares them."""
        first = _OUTER_COUNTIES + (number - 1) * self.difficulty.counties
        return list(self.towns)[first : first + self.difficulty.counties]

    def towns_in(self, counties: list[Entity]) -> list[Entity]:
        return [town for county in counties for town in self.towns[county]]


def make_country(
    seed: str, language: str, difficulty: Difficulty, tasks: int, split: Split | None
) -> Country:
    """Return a country with room for so many tasks of each subject. More tasks only add counties to it."""
    words = words_in(language, split)
    key = f"{seed}/{language}/{difficulty.id}"
    rng = Rng(key, "country")
    names = Names(words, difficulty.tier, rng)
    name = names.new("country")
    domain = names.new_domain()
    towns = {}
    for _ in range(_OUTER_COUNTIES + tasks * difficulty.counties):
        county = Entity(names.new("county"))
        towns[county] = [Entity(names.new("town")) for _ in range(rng.between(9, 15))]
    return Country(key, words, difficulty, split, name, domain, towns)
