"""The subjects. Each is a file in data/subjects/, whose lists give English, Chinese and Korean in turn."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from inspect_widesearch.synthetic.words import LANGUAGES, read_data, words_in

SUBJECTS = (
    "lighthouses",
    "wind-farms",
    "libraries",
    "ferries",
    "breweries",
    "festivals",
    "football-clubs",
    "nature-reserves",
    "apple-varieties",
    "artisans",
    "radio-stations",
    "trails",
)

Type = Literal["name", "region", "year", "date", "choice", "number", "yearly", "person", "website", "street"]


@dataclass(frozen=True, eq=False)
class Attribute:
    """Something that can be a column."""

    type: Type
    label: str
    says: str = ""
    """What a sentence says of the thing, such as `stands {v} tall`."""
    choices: tuple[str, ...] = ()
    range: tuple[int, int] = (0, 0)
    """Of a date's year, or of a number before it is multiplied by ten to the `power`."""
    power: int = 0
    unit: str = "count"


@dataclass(frozen=True, eq=False)
class Subject:
    """In one language."""

    id: str
    noun: str
    plural: str
    naming: str
    """How a thing is named, such as `{place} Lighthouse`."""
    authority: str
    gone: str
    """What the register calls a thing that no longer counts, such as `scrapped`."""
    name: Attribute
    region: Attribute
    year: Attribute
    attributes: tuple[Attribute, ...]
    """Those besides the three above."""

    def of_type(self, *types: Type) -> list[Attribute]:
        return [attribute for attribute in self.attributes if attribute.type in types]


@cache
def subject_in(language: str, name: str) -> Subject:
    data, labels, n = (
        read_data("subjects", f"{name}.toml"),
        words_in(language).labels,
        LANGUAGES.index(language),
    )
    own = [_attribute(fields, n) for fields in data["attributes"].values()]
    return Subject(
        id=name,
        noun=data["noun"][n],
        plural=data["plural"] if language == "en" else data["noun"][n],
        naming=data["name"][n],
        authority=data["authority"][n],
        gone=data["gone"][n],
        name=Attribute("name", labels["name"]),
        region=Attribute("region", labels["region"]),
        year=Attribute("year", labels["year"]),
        attributes=(*own, *(Attribute(kind, labels[kind]) for kind in data["contacts"])),
    )


def _attribute(fields: dict[str, Any], language: int) -> Attribute:
    return Attribute(
        type=fields["type"],
        label=fields["label"][language],
        says=fields["says"][language] if "says" in fields else "",
        choices=tuple(fields["choices"][language].split("|")) if "choices" in fields else (),
        range=tuple(fields.get("range", (0, 0))),
        power=fields.get("power", 0),
        unit=fields.get("unit", "count"),
    )
