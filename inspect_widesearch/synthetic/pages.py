"""A page before it is bytes: its blocks, and a record of every value that it states."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from inspect_widesearch.synthetic.facts import Entity, Field, Value


class Link(NamedTuple):
    text: str
    url: str


class Noted(NamedTuple):
    """A table's cell with the number of a footnote."""

    text: str
    note: int


Cell = str | Link | Noted


class Heading(NamedTuple):
    text: str


class Table(NamedTuple):
    header: Sequence[str]
    """The header is empty for a fact box, whose rows are each a label and a value."""
    rows: Sequence[Sequence[Cell]]
    spans: bool = False
    """Whether equal cells in the first column are merged into one."""


Block = str | Heading | Table | list[Link]
"""A block is a paragraph, a heading, a table or a list of links."""


@dataclass(frozen=True, eq=False)
class Site:
    name: str
    url: str
    language: str
    layout: str
    """This is a key of `html.LAYOUTS`."""
    clutter: Sequence[str]
    """These lines stand around every page, in its menu, sidebar and footer."""
    dates_in_prose: str
    dates_in_tables: str
    path: str
    """The pattern of the site's paths, such as `node/{digits}`."""


class Mention(NamedTuple):
    """One value that a page states. Every mention is true of its day."""

    entity: Entity
    field: Field
    value: Value
    since: date
    """The day of which the page states the value, or ALWAYS if the value never changes."""
    written: str
    """The value in the page's own words. It is empty if the page only implies it, as a list does `open`."""


@dataclass(slots=True, eq=False)
class Page:
    site: Site
    url: str
    title: str
    day: date | None = None
    popularity: int = 10
    """Search multiplies the page's score by this."""
    blocks: list[Block] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    teaser: list[str] | None = None
    """If this is set, a snippet shows only these sentences, which name entities and give no facts."""

    def texts(self) -> Iterator[str]:
        for block in self.blocks:
            if isinstance(block, str):
                yield block
            elif isinstance(block, Heading):
                yield block.text
            else:
                rows = [block.header, *block.rows] if isinstance(block, Table) else [block]
                # In a snippet, only the semicolon tells which name a value goes with.
                yield from (" ".join(map(text_in, row)) + ";" for row in rows if row)

    def links(self) -> Iterator[str]:
        for block in self.blocks:
            rows = block.rows if isinstance(block, Table) else [block] if isinstance(block, list) else []
            yield from (cell.url for row in rows for cell in row if isinstance(cell, Link))


def text_in(cell: Cell) -> str:
    return cell if isinstance(cell, str) else cell.text
