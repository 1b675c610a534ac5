"""Chooses what each task asks of a register: which things, and which columns."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from inspect_widesearch.synthetic.dice import Dice
from inspect_widesearch.synthetic.facts import YEARS, Register, Thing, register_of
from inspect_widesearch.synthetic.subjects import SUBJECTS, Attribute
from inspect_widesearch.synthetic.words import LANGUAGES

TIERS = ("easy", "medium", "hard")

_ROWS = ((0, 6), (10, 11), (30, 23), (50, 37), (70, 62), (90, 130), (100, 215))
"""Percentiles of the number of rows, close to those of WideSearch."""
_MOST_OWN_PAGES = 60
"""No task needs more things' own pages than this, which bounds the steps that it takes."""
_ROUNDS = 2
_TRIES = 150


class Condition(NamedTuple):
    attribute: Attribute
    test: Literal["is", "at_least", "at_most", "between"]
    bound: str
    """A choice, a number, or the first year."""
    last_year: str = ""

    def holds(self, value: str) -> bool:
        match self.test:
            case "is":
                return value == self.bound
            case "at_least":
                return float(value) >= float(self.bound)
            case "at_most":
                return float(value) <= float(self.bound)
        return self.bound <= value[:4] <= self.last_year


class Field(NamedTuple):
    attribute: Attribute
    year: int = 0
    """Of a column that holds one year's figures."""


@dataclass(frozen=True)
class Task:
    id: str
    tier: str
    register: Register
    regions: tuple[str, ...] = ()
    conditions: tuple[Condition, ...] = ()
    years: tuple[int, ...] = ()
    """If it has any, a thing has a row for each."""
    fields: tuple[Field, ...] = ()

    @cached_property
    def candidates(self) -> list[Thing]:
        """Those that the register's lists do not rule out."""
        things = [t for region in self.regions for t in self.register.by_region[region] if not t.removed]
        return _meeting(things, [c for c in self.conditions if self.register.homes[c.attribute] == "list"])

    @cached_property
    def members(self) -> list[Thing]:
        return _meeting(
            self.candidates, [c for c in self.conditions if self.register.homes[c.attribute] != "list"]
        )

    @property
    def rows(self) -> list[tuple[Thing, int]]:
        things = sorted(self.members, key=lambda thing: thing.name)
        return [(thing, year) for thing in things for year in self.years or (0,)]


@lru_cache(maxsize=4)
def tasks_of(seed: int) -> dict[str, Task]:
    tasks = []
    for language in LANGUAGES:
        dice = Dice(seed, language, "tasks")
        plan = dice.shuffled((subject, tier) for subject in SUBJECTS for tier in TIERS * _ROUNDS)
        sizes = dice.shuffled(_rows_at((n + 0.5) * 100 / len(plan)) for n in range(len(plan)))
        for number, ((subject, tier), size) in enumerate(zip(plan, sizes, strict=True), 1):
            task = Task(f"syn{seed}_{language}_{number:03}", tier, register_of(seed, language, subject))
            tasks.append(_worked_out(task, size, Dice(task.id)))
    return {task.id: task for task in tasks}


def _rows_at(percentile: float) -> int:
    (left, low), (right, high) = next(pair for pair in pairwise(_ROWS) if percentile <= pair[1][0])
    return int(low + (high - low) * (percentile - left) / (right - left) + 0.5)


def _worked_out(task: Task, size: int, dice: Dice) -> Task:
    """The first sound draft with about `size` rows, or else the nearest."""
    if task.tier != "easy" and size > 10 and dice.chance(0.75 if size > 100 else 0.25):
        task = replace(task, years=YEARS if size > 40 else dice.pick((YEARS, YEARS[1:])))
    things = size // max(1, len(task.years))
    best, tries = None, 0
    while best is None or (tries < _TRIES and abs(len(best.members) - things) > things // 12):
        draft, tries = _draft(task, things, dice), tries + 1
        if _is_sound(draft) and (
            not best or abs(len(draft.members) - things) < abs(len(best.members) - things)
        ):
            best = draft
    return replace(best, fields=_fields(best, dice))


def _draft(task: Task, things: int, dice: Dice) -> Task:
    register = task.register
    regions, wanted = dice.shuffled(register.by_region), things * dice.between(15, 50) // 10
    count = next(
        (n for n in range(2, 6) if sum(len(register.by_region[r]) for r in regions[:n]) >= wanted), None
    )
    listed = dice.shuffled(register.at("list"))
    if task.tier == "hard":
        read = dice.pick([a for a in register.at("prose", "guide") if a.type != "person"])
        attributes = [*listed[: dice.between(0, 1)], read]
    else:
        attributes = listed[: dice.between(1, 2)]
    conditions = tuple(
        _condition(attribute, register.by_region[regions[0]], dice) for attribute in attributes
    )
    return replace(task, regions=tuple(sorted(regions[:count])), conditions=conditions)


def _condition(attribute: Attribute, examples: list[Thing], dice: Dice) -> Condition:
    value = dice.pick(examples).values[attribute, 0]
    if attribute.type == "choice":
        return Condition(attribute, "is", value)
    if attribute.type == "date":
        first, last = sorted(int(day[:4]) for day in (value, dice.pick(examples).values[attribute, 0]))
        return Condition(attribute, "between", str(first // 5 * 5), str(last // 5 * 5 + 4))
    whole = value.partition(".")[0]
    bound = value if whole == "0" else whole[:2].ljust(len(whole), "0")
    return Condition(attribute, "at_least" if dice.chance(0.6) else "at_most", bound)


def _meeting(things: list[Thing], conditions: list[Condition]) -> list[Thing]:
    for condition in conditions:
        things = [thing for thing in things if condition.holds(thing.values[condition.attribute, 0])]
    return things


def _is_sound(task: Task) -> bool:
    """Only the encyclopedia's lists span regions, and lack what is not notable. So no page has the set."""
    members, homes = task.members, [task.register.homes[condition.attribute] for condition in task.conditions]
    return (
        len(members) > 3
        and len({thing.region for thing in members}) > 1
        and not all(thing.notable for thing in members)
        and sum(condition.test == "is" for condition in task.conditions) < 2
        and ("prose" not in homes or len(task.candidates) <= _MOST_OWN_PAGES)
        and (task.tier != "hard" or 10 * len(members) <= 8 * len(task.candidates))
    )


def _fields(task: Task, dice: Dice) -> tuple[Field, ...]:
    register, subject = task.register, task.register.subject
    # A column whose value the question states would be free points.
    stated = [condition.attribute for condition in task.conditions if condition.test == "is"]
    listed = dice.shuffled(a for a in register.at("list") if a not in stated)
    own = dice.shuffled(register.at("box", "prose") if len(task.members) <= _MOST_OWN_PAGES else ())
    filed = dice.shuffled(register.at("file"))
    if task.tier == "easy":
        chosen = listed
    elif task.tier == "medium":
        chosen = [*listed[: dice.between(1, 3)], *(filed if task.years or not own else own[:3])]
    else:
        chosen = [
            *register.at("guide"),
            *filed[: 2 if task.years else 1],
            *own[:2],
            *listed[: dice.between(1, 2)],
        ]
    year = 0 if task.years else dice.pick(YEARS)
    first = [subject.name, subject.region, *([subject.year] if task.years else [])]
    rest = [a for a in subject.attributes if a in chosen[: 9 - len(first)] and a not in stated]
    return tuple(Field(a, year if a.type == "yearly" else 0) for a in first + rest)
