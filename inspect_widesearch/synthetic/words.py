"""A language's words, from data/, and the grammar that fits them together."""

import re
import tomllib
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from inspect_widesearch.synthetic.dice import Dice

LANGUAGES = ("en", "zh", "ko")

PARTICLES = {"은(는)": "은는", "이(가)": "이가", "을(를)": "을를", "과(와)": "과와", "(으)로": ("으로", "로")}
"""Each Korean particle as the templates write it, and its forms after a consonant and after a vowel."""
PARTICLE = re.compile("|".join(map(re.escape, PARTICLES)))

_ARTICLE = re.compile(r"a\(n\) (?=(?P<vowel>[aeio]|u(?!ti))?)")  # `an otter`, but `a utility`.
_RIEUL = 8


class Unit(NamedTuple):
    symbol: str
    power: int = 0
    """The power of ten by which a value in the attribute's own unit is multiplied."""

    def number(self, value: str) -> str:
        return f"{Decimal(value).scaleb(self.power).normalize():,f}"


def read_data(*path: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("data", *path).read_text("utf-8"))


class Words:
    def __init__(self, language: str) -> None:
        self.language, self.data = language, read_data(f"{language}.toml")
        self.labels: dict[str, str] = self.data["labels"]
        self.prose, self.sites, self.question = (self.data[part] for part in ("prose", "sites", "question"))
        self.space: str = self.data["space"]
        self.dates: list[str] = self.data["dates"]
        self._months = self.data["months"].split() or [""] * 12
        self._pieces = {
            kind: [[{"-": "", "_": " "}.get(piece, piece) for piece in pieces.split()] for pieces in lists]
            for kind, lists in self.data["names"].items()
        }

    def name(self, kind: str, dice: Dice) -> str:
        return "".join([dice.pick(pieces) for pieces in self._pieces[kind]])

    def fill(self, template: str, **values: object) -> str:
        text = template.format_map(values)
        if "(" not in text:
            return text
        if self.language == "ko":
            return PARTICLE.sub(_particle, text)
        return _ARTICLE.sub(lambda found: "an " if found["vowel"] else "a ", text)

    def date(self, iso: str, style: str) -> str:
        year, month, day = iso.split("-")
        name = self._months[int(month) - 1]
        return style.format(y=year, mm=month, dd=day, m=int(month), d=int(day), month=name, mon=name[:3])

    def unit(self, name: str, other: bool = False) -> Unit:
        symbol, other_symbol, power = self.data["units"][name]
        return Unit(other_symbol, power) if other else Unit(symbol)

    def amount(self, value: str, unit: Unit) -> str:
        return self.fill(self.data["amount"], number=unit.number(value), unit=unit.symbol).strip()

    def header(self, label: str, unit: Unit) -> str:
        return capital(
            self.fill(self.data["with_unit"], label=label, unit=unit.symbol) if unit.symbol else label
        )

    def any_of(self, names: Sequence[str]) -> str:
        return f"{self.data['comma'].join(names[:-1])}{self.data['last_of_list']}{names[-1]}"


words_in = cache(Words)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _particle(found: re.Match[str]) -> str:
    """The templates put a particle only after Hangul, or after `FC`, which ends in a vowel when spoken."""
    before = found.string[found.start() - 1]
    final = (ord(before) - ord("가")) % 28 if "가" <= before <= "힣" else 0
    as_vowel = not final or (final == _RIEUL and found[0] == "(으)로")
    return PARTICLES[found[0]][as_vowel]
