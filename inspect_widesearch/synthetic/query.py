"""A task's question as a small query. Each part can both evaluate itself and put itself into words."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal

from inspect_widesearch.synthetic.facts import OPEN, Entity, Facts, Field, Value, text_of
from inspect_widesearch.synthetic.subjects import Subject
from inspect_widesearch.synthetic.words import Words

UNPUBLISHED = "N/A"


@dataclass(frozen=True)
class Path:
    """A column of the table: a field of the asset, or the fields to follow from it, one after another.

    For example, `("owner", "office", "county")` is the county of the owner's head office, which is two hops.
    """

    fields: tuple[Field, ...]

    def value(self, facts: Facts, asset: Entity, day: date) -> Value | None:
        value: Value | None = asset
        for field in self.fields:
            if not isinstance(value, Entity):
                return None
            value = facts.owner(value, day) if field == "owner" else facts.at(value, field, day)
        return value

    def header(self, words: Words, subject: Subject, day: date) -> str:
        name = "_".join(self.fields)
        if name in words.labels:
            return words.header(words.labels[name])
        label = subject.words[name]["label"]
        if name == "figure":
            label = words.fill(words.data["in_year"], label=label, year=year_of_figures(day))
        return words.header(label, subject.words[name].get("unit", ""))


def year_of_figures(day: date) -> int:
    return day.year - 1


@dataclass(frozen=True)
class SizeCondition:
    test: Literal["at_least", "at_most"]
    bound: str

    def holds(self, facts: Facts, asset: Entity, day: date) -> bool:
        size = facts.at(asset, "size", day)
        if size is None:
            return False
        if self.test == "at_least":
            return Decimal(text_of(size)) >= Decimal(self.bound)
        return Decimal(text_of(size)) <= Decimal(self.bound)

    def in_words(self, words: Words, subject: Subject) -> str:
        label = subject.words["size"]["label"]
        amount = subject.amount("size", self.bound)
        return words.fill(words.data["question"][self.test], label=label, amount=amount)


@dataclass(frozen=True)
class Query:
    """Asks for the assets that were in operation in some counties on one day."""

    counties: tuple[Entity, ...]
    day: date
    columns: tuple[Path, ...]
    """The first column is the name, which is the table's key."""
    condition: SizeCondition | None = None

    def admits(self, facts: Facts, asset: Entity) -> bool:
        if facts.at(asset, "status", self.day) != OPEN:
            return False
        town = facts.linked(asset, "town", self.day)
        if facts.linked(town, "county", self.day) not in self.counties:
            return False
        return self.condition is None or self.condition.holds(facts, asset, self.day)

    def row(self, facts: Facts, asset: Entity) -> tuple[str, ...]:
        values = (column.value(facts, asset, self.day) for column in self.columns)
        return tuple(UNPUBLISHED if value is None else text_of(value) for value in values)

    def table(self, facts: Facts, assets: Iterable[Entity]) -> list[tuple[str, ...]]:
        return sorted(self.row(facts, asset) for asset in assets if self.admits(facts, asset))

    def asks_for(self, field: Field) -> bool:
        return any(field in column.fields for column in self.columns)
