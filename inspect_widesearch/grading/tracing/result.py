"""Where the values of a grade stood in what the agent was shown, as data."""

import json
from dataclasses import dataclass
from typing import Literal, NamedTuple

Where = Literal["with_row", "elsewhere", "nowhere", "unknown"]
"""`unknown` stands for `nowhere` where some of what the agent read is hidden from us."""


class Sighting(NamedTuple):
    where: Where
    address: str = ""
    passage: str = ""
    """A page's own words, cut short around the value."""


@dataclass(frozen=True)
class Trace:
    """It has the shape of its `Grade`.

    A key's cell is `with_row` where the whole key was shown, and `elsewhere` where only that part of it was.
    """

    cells: list[list[Sighting]]
    """Of the answer's values in `Grade.matched`."""
    gold: list[list[Sighting]]
    """Of the gold's values in `Grade.matched`."""
    missing: list[list[Sighting]]
    extra: list[list[Sighting]]
    complete: bool = True
    """False if the agent also read what is hidden from us."""

    def to_json(self) -> str:
        """Each sighting is written once, since a table's row is the passage of all its cells."""
        numbers: dict[Sighting, int] = {}
        parts = {
            name: [[numbers.setdefault(sighting, len(numbers)) for sighting in row] for row in rows]
            for name, rows in vars(self).items()
            if name != "complete"
        }
        return json.dumps(
            {"sightings": list(numbers), "complete": self.complete, **parts},
            ensure_ascii=False,
            separators=(",", ":"),
        )

    @classmethod
    def from_json(cls, text: str) -> "Trace":
        parts = json.loads(text)
        sightings = [Sighting(*sighting) for sighting in parts.pop("sightings")]
        complete = parts.pop("complete")
        found = {name: [[sightings[n] for n in row] for row in rows] for name, rows in parts.items()}
        return cls(**found, complete=complete)
