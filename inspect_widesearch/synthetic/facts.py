"""Entities, and what is true of them on each day.

The same structure holds a world's truth and what a reader has learnt from some of its pages, so one query can
be answered from either.
"""

from dataclasses import dataclass
from datetime import date
from typing import Literal

Field = Literal[
    # An asset, such as one wind farm, has these fields. A `figure` is its result for one year.
    "name",
    "former_name",
    "status",
    "town",
    "opened",
    "size",
    "owner",
    "kind",
    "detail",
    "figure",
    # A company has these. Its `successor` is the company that it was merged into.
    "office",
    "founded",
    "successor",
    # A town has this one.
    "county",
]

ALWAYS = date.min
"""A fact that never changes has been true since this day."""
OPEN = "open"
CLOSED = "closed"


@dataclass(frozen=True, eq=False)
class Entity:
    """A county, a town, a company or an asset. An asset can be renamed, so its `name` is only the first."""

    name: str


Value = str | Entity
"""A value is either text as the gold writes it, or a reference to another entity."""


class Facts:
    def __init__(self) -> None:
        self._timelines: dict[tuple[Entity, Field], dict[date, Value]] = {}

    def add(self, entity: Entity, field: Field, value: Value, since: date = ALWAYS) -> None:
        self._timelines.setdefault((entity, field), {})[since] = value

    def forget(self, entity: Entity, field: Field) -> None:
        del self._timelines[entity, field]

    def since(self, entity: Entity, field: Field, day: date) -> date | None:
        """Return the day from which the value that held on `day` is known to have held, if there is one."""
        timeline = self._timelines.get((entity, field), ())
        return max((since for since in timeline if since <= day), default=None)

    def at(self, entity: Entity, field: Field, day: date) -> Value | None:
        since = self.since(entity, field, day)
        return None if since is None else self._timelines[entity, field][since]

    def linked(self, entity: Entity | None, field: Field, day: date) -> Entity | None:
        """Return the entity that a field refers to, such as an asset's town."""
        value = self.at(entity, field, day) if entity else None
        return value if isinstance(value, Entity) else None

    def owner(self, asset: Entity, day: date) -> Entity | None:
        """Return the company that owned the asset. After a merger, that is the buyer's successor."""
        buyer = self.linked(asset, "owner", day)
        return self.linked(buyer, "successor", day) or buyer


def text_of(value: Value) -> str:
    return value.name if isinstance(value, Entity) else value
