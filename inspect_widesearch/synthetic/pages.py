"""A page before it is bytes: its blocks, and a record of every value that it states."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from inspect_widesearch.synthetic.dice import Dice
from inspect_widesearch.synthetic.facts import Register, Thing
from inspect_widesearch.synthetic.subjects import Attribute
from inspect_widesearch.synthetic.words import Unit, capital

NO_VALUE = "-"

Form = Literal["heading", "table", "box", "prose"]
Kind = Literal["home", "list", "entry", "file", "guide", "article", "decade", "copy"]


class Link(NamedTuple):
    text: str
    address: str


class Table(NamedTuple):
    header: Sequence[str]
    """Empty for a fact box, whose rows are each a label and a value."""
    rows: Sequence[Sequence[str | Link]]


Block = str | Table | list[Link]
"""A paragraph, a table or a list of links."""


class Site(NamedTuple):
    name: str
    address: str
    layout: str
    """A key of `html.LAYOUTS`."""
    language: str
    dates: str
    other_units: bool


class Mention(NamedTuple):
    thing: Thing
    attribute: Attribute
    value: str
    """As the gold would write it. It may be outdated."""
    written: str
    form: Form


@dataclass(slots=True)
class Page:
    site: Site
    kind: Kind
    address: str
    title: str
    region: str = ""
    year: int = 0
    """Of the annual figures on it."""
    blocks: list[Block] = field(default_factory=list)

    def texts(self) -> Iterator[str]:
        for block in self.blocks:
            if isinstance(block, str):
                yield block
            else:
                for row in [block.header, *block.rows] if isinstance(block, Table) else [block]:
                    # In a snippet, only the semicolon tells which name a value goes with.
                    yield " ".join([cell if isinstance(cell, str) else cell.text for cell in row]) + ";"


class Writer:
    """Every value reaches a page through this, in its site's style, so that `mentions` is complete."""

    def __init__(self, register: Register, page: Page) -> None:
        self.register, self.words, self.page = register, register.words, page
        self.mentions: list[Mention] = []

    def add(self, *blocks: Block) -> "Writer":
        self.page.blocks += filter(None, blocks)
        return self

    def unit(self, attribute: Attribute) -> Unit:
        return self.words.unit(attribute.unit, self.page.site.other_units)

    def show(self, thing: Thing, attribute: Attribute, form: Form, outdated: str | None = None) -> str:
        value = outdated or thing.value(attribute, self.page.year)
        if value is None:
            return NO_VALUE
        written = value
        if attribute.type == "date":
            written = self.words.date(value, self.page.site.dates)
        elif attribute.type in ("number", "yearly"):
            unit = self.unit(attribute)
            written = unit.number(value) if form == "table" else self.words.amount(value, unit)
        elif attribute.type == "choice" and form != "prose":
            written = capital(value)
        self.mentions.append(Mention(thing, attribute, value, written, form))
        return written

    def header(self, attributes: Sequence[Attribute]) -> list[str]:
        return [self.words.header(attribute.label, self.unit(attribute)) for attribute in attributes]

    def under_title(self, things: Sequence[Thing]) -> None:
        """Record that the page's title gives the region of all these things."""
        for thing in things:
            self.show(thing, self.register.subject.region, "heading")

    def box(self, thing: Thing, attributes: Sequence[Attribute], outdated: bool = False) -> Table:
        stale = thing.outdated if outdated else {}
        known = [attribute for attribute in attributes if thing.value(attribute)]
        return Table((), [(capital(a.label), self.show(thing, a, "box", stale.get(a))) for a in known])

    def prose(self, thing: Thing, attributes: Sequence[Attribute], dice: Dice, name: str = "") -> list[str]:
        """A sentence for each value that is published. Given a name, the first begins with it."""
        words, sentences = self.words, list[str]()
        for attribute in dice.shuffled(a for a in attributes if thing.value(a)):
            frame = dice.pick(words.prose["first" if name and not sentences else "later"])
            value = self.show(thing, attribute, "prose")
            values = {"v": value, "when": words.data["on_day"].format(v=value), "label": attribute.label}
            noun = self.register.subject.noun
            sentences.append(
                words.fill(frame.replace("{says}", attribute.says), name=name, noun=noun, **values)
            )
        return sentences
