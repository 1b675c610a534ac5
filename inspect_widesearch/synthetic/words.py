"""A language's words, from data/, and the grammar that fits them together."""

import re
import tomllib
from collections.abc import Sequence
from datetime import date
from functools import cache
from importlib.resources import files
from typing import Any

from inspect_widesearch.synthetic.rng import Rng
from inspect_widesearch.synthetic.splits import Split, part_for

LANGUAGES = ("en", "zh", "ko")
SECTIONS_OF_WORDINGS = ("question", "sites", "lists", "states", "profiles", "companies", "gazetteer", "news")

PARTICLES = {"은(는)": "은는", "이(가)": "이가", "을(를)": "을를", "과(와)": "과와", "(으)로": ("으로", "로")}
"""Each Korean particle as the templates write it, with its forms after a consonant and after a vowel."""
PARTICLE = re.compile("|".join(map(re.escape, PARTICLES)))

_AS_SPOKEN = dict(zip("0123456789gt", "영일이삼사오육칠팔구램톤", strict=True))
"""A Korean particle follows the sound of a digit or a unit. Other Latin letters are spoken with a vowel."""
_RIEUL = 8

_ARTICLE = re.compile(r"\b([Aa])\(n\) (?=(?P<vowel>(?i:[aeio]|u(?!ti|ni)))?)")  # `an otter`, but `a utility`.
_CHOICE = re.compile(r"\[([^\[\]]*)\]")


def read_data(*path: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("data", *path).read_text("utf-8"))


class Words:
    """The words of one language. With a `split`, they have only that split's wordings."""

    def __init__(self, language: str, split: Split | None = None) -> None:
        self.language = language
        self.data = read_data(f"{language}.toml")
        for_training = self.data.pop("training")
        for section in SECTIONS_OF_WORDINGS:
            for key, wordings in self.data[section].items():
                if isinstance(wordings, list):
                    more = for_training.get(section, {}).get(key, ())
                    self.data[section][key] = part_for(split, wordings, more)
        self.labels: dict[str, str] = self.data["labels"]
        self.space: str = self.data["space"]
        self._months = self.data["months"].split() or [""] * 12
        self._name_patterns = {
            kind: [[pieces.split() for pieces in pattern] for pattern in patterns]
            for kind, patterns in self.data["names"].items()
        }

    def name(self, kind: str, rng: Rng) -> str:
        """Return a made-up name of this kind, such as a `place`."""
        pattern = rng.pick(self._name_patterns[kind])
        # `Holl` and `ley` make `Holley`.
        return "".join([rng.pick(pieces) for pieces in pattern]).replace("_", " ").replace("lll", "ll")

    def say(self, wordings: Sequence[str], rng: Rng, **values: object) -> str:
        """Fill one of the wordings at random. Of each `[this|that]` in it, one alternative is kept."""
        parts = _alternatives(rng.pick(wordings))
        template = "".join([part[0] if len(part) == 1 else rng.pick(part) for part in parts])
        return self.fill(template, **values)

    def sentence(self, wordings: Sequence[str], rng: Rng, **values: object) -> str:
        return capital(self.say(wordings, rng, **values))

    def fill(self, template: str, **values: object) -> str:
        text = template.format_map(values)
        if "(" not in text:
            return text
        if self.language == "ko":
            return PARTICLE.sub(_particle, text)
        return _ARTICLE.sub(lambda found: found[1] + ("n " if found["vowel"] else " "), text)

    def date(self, day: date, style: str) -> str:
        name = self._months[day.month - 1]
        return style.format(y=day.year, m=day.month, d=day.day, month=name, mon=name[:3])

    def header(self, label: str, unit: str = "") -> str:
        return capital(self.fill(self.data["with_unit"], label=label, unit=unit) if unit else label)

    def any_of(self, names: Sequence[str]) -> str:
        """Return `A, B or C`."""
        *others, last = names
        return f"{self.data['comma'].join(others)}{self.data['last_of_list']}{last}" if others else last


words_in = cache(Words)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


@cache
def _alternatives(wording: str) -> list[list[str]]:
    """Split `a [b|c]` into `[["a "], ["b", "c"], [""]]`."""
    parts = _CHOICE.split(wording)
    return [part.split("|") if position % 2 else [part] for position, part in enumerate(parts)]


def _particle(found: re.Match[str]) -> str:
    before = found.string[: found.start()].rstrip("’”")[-1]
    sound = _AS_SPOKEN.get(before, before)
    final_consonant = (ord(sound) - ord("가")) % 28 if "가" <= sound <= "힣" else 0
    after_consonant, after_vowel = PARTICLES[found[0]]
    if not final_consonant or (final_consonant == _RIEUL and found[0] == "(으)로"):
        return after_vowel
    return after_consonant
