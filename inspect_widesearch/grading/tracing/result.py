"""A trace says where the values of a grade stood in what the agent was shown. This module holds its data."""

import json
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

TRACER_VERSION = 2
"""Raise this number whenever the same grade and pages may get another trace."""

Where = Literal["with_row", "nearby", "elsewhere", "nowhere", "unknown"]
"""`nearby` means that the same digits stand near the row, and nothing settles that they are this value.

`unknown` takes the place of `nowhere` if some of what the agent read is hidden from us.
"""

_TABLES = ("cells", "gold", "missing", "extra")


class Sighting(NamedTuple):
    """The best evidence that one value was shown."""

    where: Where
    address: str = ""
    """The URL of the page."""
    passage: str = ""
    """The page's own characters, cut short around the value."""


@dataclass(frozen=True)
class Trace:
    """A sighting for each cell of a `Grade`, in tables of the same shape.

    A key's cell is `with_row` if the whole key was shown, and `elsewhere` if only that part of it was.
    """

    cells: list[list[Sighting]]
    """The sightings of the answer's values in `Grade.matched`."""
    gold: list[list[Sighting]]
    """The sightings of the gold's values in `Grade.matched`."""
    missing: list[list[Sighting]]
    extra: list[list[Sighting]]
    complete: bool = True
    """This is False if the agent also read text that is hidden from us."""
    first_shown: list[int | None] = field(default_factory=list)
    """For each gold cell that has a value, the index of the first page that showed it with its row, or None.

    The cells of the matched rows come first, row by row, and then those of the missing rows. A trace of
    version 1 has an empty list.
    """
    version: int = TRACER_VERSION
    """The version of the tracer that made this trace. A stored trace of the present version can be reused."""

    def to_json(self) -> str:
        """Return the trace as JSON. A sighting is written once, since all the cells of a row may share it."""
        numbers: dict[Sighting, int] = {}
        tables = {
            name: [[numbers.setdefault(seen, len(numbers)) for seen in row] for row in getattr(self, name)]
            for name in _TABLES
        }
        stored = {
            "version": self.version,
            "sightings": list(numbers),
            "complete": self.complete,
            **tables,
            # Pages are counted from 1 here, so that the many cells that were never shown take one character.
            "first_shown": [0 if page is None else page + 1 for page in self.first_shown],
        }
        return json.dumps(stored, ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "Trace":
        stored = json.loads(text)
        sightings = [Sighting(*sighting) for sighting in stored["sightings"]]
        tables = {name: [[sightings[number] for number in row] for row in stored[name]] for name in _TABLES}
        return cls(
            **tables,
            complete=stored["complete"],
            first_shown=[page - 1 if page else None for page in stored.get("first_shown", [])],
            version=stored.get("version", 1),
        )
