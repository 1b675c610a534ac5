"""What is true in a seed's world. Each language has a country, which keeps a register of each subject."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from inspect_widesearch.synthetic.dice import Dice
from inspect_widesearch.synthetic.subjects import SUBJECTS, Attribute, Subject, subject_in
from inspect_widesearch.synthetic.words import LANGUAGES, Words, words_in

YEARS = (2022, 2023, 2024)
"""Those with annual figures."""
OUTDATED = 2016
"""When the outdated copy was made. Every renaming and removal is later."""

_REGION_SIZES = (12, 16, 20, 24, 28, 32, 36, 42, 50, 60)
_NAMESAKES = 7
_MAY_BE_UNPUBLISHED = ("person", "website", "yearly")
"""No question sets a condition on these, so it is always certain which things belong."""

Home = Literal["list", "box", "prose", "guide", "file"]
"""Where an attribute's true values are sure to stand: in the register's lists, in the fact box or the prose
of a thing's own page there, in the magazine's guides, or in the statistics office's files."""


@dataclass(eq=False)
class Thing:
    number: int
    """For addresses. It is random, and says nothing of the thing."""
    name: str
    region: str
    values: dict[tuple[Attribute, int], str] = field(default_factory=dict)
    """By attribute and year, which is 0 but for annual figures. What is published nowhere is left out."""
    outdated: dict[Attribute, str] = field(default_factory=dict)
    former_name: str = ""
    renamed: int = 0
    removed: int = 0
    """The year in which the register marked it as gone."""
    notable: bool = False
    """Whether the encyclopedia has it."""

    def value(self, attribute: Attribute, year: int = 0) -> str | None:
        """As the gold writes it."""
        match attribute.type:
            case "name":
                return self.name
            case "region":
                return self.region
            case "year":
                return str(year)
        return self.values.get((attribute, year if attribute.type == "yearly" else 0))

    def name_in(self, year: int) -> str:
        return self.former_name if year < self.renamed else self.name


@dataclass(frozen=True, eq=False)
class Register:
    seed: int
    words: Words
    country: str
    domain: str
    subject: Subject
    homes: dict[Attribute, Home]
    by_region: dict[str, list[Thing]]
    """In the order of their names."""

    @property
    def things(self) -> list[Thing]:
        return [thing for things in self.by_region.values() for thing in things]

    @property
    def address(self) -> str:
        return f"https://{self.subject.id}.gov.{self.domain}/"

    def at(self, *homes: Home) -> list[Attribute]:
        return [attribute for attribute in self.subject.attributes if self.homes[attribute] in homes]

    def dice(self, purpose: str) -> Dice:
        return Dice(self.seed, self.words.language, self.subject.id, purpose)

    def fill(self, template: str, **values: object) -> str:
        subject = self.subject
        own = {"country": self.country, "noun": subject.noun, "plural": subject.plural, "gone": subject.gone}
        return self.words.fill(template.replace("{authority}", subject.authority), **own, **values)


def registers(seed: int) -> Iterator[Register]:
    return (register_of(seed, language, subject) for language in LANGUAGES for subject in SUBJECTS)


@lru_cache(maxsize=4 * len(LANGUAGES) * len(SUBJECTS))
def register_of(seed: int, language: str, subject_id: str) -> Register:
    words, subject, dice = words_in(language), subject_in(language, subject_id), Dice(seed, language)
    country, domain = words.name("country", dice), f"{words.name('host', dice)}.example"
    regions = _distinct(lambda: words.name("region", dice), len(_REGION_SIZES))

    dice = Dice(seed, language, subject_id)
    places = [r for r, size in zip(regions, dice.shuffled(_REGION_SIZES), strict=True) for _ in range(size)]
    things = _things(dice.shuffled(places), subject, words, dice)
    things.sort(key=lambda thing: thing.name)
    by_region = {region: [thing for thing in things if thing.region == region] for region in sorted(regions)}
    return Register(seed, words, country, domain, subject, _homes(subject, dice), by_region)


def _homes(subject: Subject, dice: Dice) -> dict[Attribute, Home]:
    comparable = dice.shuffled(subject.of_type("date", "choice", "number"))
    spread: list[Home] = ["list", "list", "list", "guide"]
    homes = dict(zip(comparable, spread + ["prose"] * (len(comparable) - len(spread)), strict=True))
    homes |= {person: "prose" if dice.chance(0.6) else "box" for person in subject.of_type("person")}
    homes |= dict.fromkeys(subject.of_type("website", "street"), "box")
    return homes | dict.fromkeys(subject.of_type("yearly"), "file")


def _things(regions: list[str], subject: Subject, words: Words, dice: Dice) -> list[Thing]:
    def new_name() -> str:
        return subject.naming.format(place=words.name("place", dice), person=words.name("person", dice))

    names = _distinct(new_name, 2 * len(regions))
    numbers = _distinct(lambda: str(dice.between(10_000, 99_999)), len(regions))
    things = [Thing(int(n), names.pop(), region) for n, region in zip(numbers, regions, strict=True)]
    for first, second in zip(things[:_NAMESAKES], things[-_NAMESAKES:], strict=True):
        if first.region != second.region:
            second.name = first.name
    for thing in things:
        thing.notable = dice.chance(0.5)
        if dice.chance(0.07):
            thing.removed = dice.between(2020, YEARS[0] - 1)
        elif dice.chance(0.1):
            thing.former_name, thing.renamed = names.pop(), dice.between(2020, YEARS[-1])
        for attribute in subject.attributes:
            _add_values(thing, attribute, words, dice)
    return things


def _add_values(thing: Thing, attribute: Attribute, words: Words, dice: Dice) -> None:
    if attribute.type == "yearly":
        usual = dice.skewed(*attribute.range)
        for year in YEARS:
            if not thing.removed and not dice.chance(0.05):
                figure = dice.between(usual * 4 // 5, usual * 5 // 4)
                thing.values[attribute, year] = _number(figure, attribute)
    elif not (attribute.type in _MAY_BE_UNPUBLISHED and dice.chance(0.1)):
        thing.values[attribute, 0] = _value(attribute, words, dice)
        if attribute.type != "date" and dice.chance(0.3):
            thing.outdated[attribute] = _value(attribute, words, dice)


def _value(attribute: Attribute, words: Words, dice: Dice) -> str:
    match attribute.type:
        case "date":
            first, last = date(attribute.range[0], 1, 1), date(attribute.range[1], 12, 31)
            return date.fromordinal(dice.between(first.toordinal(), last.toordinal())).isoformat()
        case "choice":
            return dice.pick(attribute.choices)
        case "number":
            return _number(dice.skewed(*attribute.range), attribute)
        case "website":
            return f"https://www.{words.name('host', dice)}{dice.between(2, 99)}.example"
        case "street":
            return words.fill(
                words.data["address"], number=dice.skewed(1, 240), street=words.name("street", dice)
            )
    return words.name("person", dice)


def _number(digits: int, attribute: Attribute) -> str:
    return f"{Decimal(digits).scaleb(attribute.power).normalize():f}"


def _distinct(make: Callable[[], str], count: int) -> list[str]:
    made: dict[str, None] = {}
    while len(made) < count:
        made[make()] = None
    return list(made)
