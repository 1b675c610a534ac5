"""The settings that make a task easy or hard, and the tiers, which are presets of them."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from inspect_widesearch.errors import InputError

LARGE_FACTOR = 3.75
"""A large task has this many times the usual rows."""
_FEWEST_HITS_FOR_NEWS = 10
_MOST_ROWS_OF_A_SHORT_PAGE = 10


def _setting(default: float, low: float, high: float) -> Any:
    """Declare a setting that lies between two bounds. It is a whole number unless its default is a float."""
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class Difficulty:
    """How hard a task is. The defaults are the `starter` tier. docs/reference/synthetic.md defines each one.

    Raises:
        InputError: A setting is out of its range, or the settings cannot all be met.
    """

    rows: int = _setting(4, 3, 200)
    large: float = _setting(0.0, 0, 1)
    columns: int = _setting(2, 1, 7)
    counties: int = _setting(1, 1, 4)
    conditions: float = _setting(0.0, 0, 1)
    hops: int = _setting(0, 0, 2)
    changes: float = _setting(0.0, 0, 4)
    gaps: float = _setting(0.0, 0, 1)
    register: bool = True
    joins: int = _setting(0, 0, 3)
    unlisted: float = _setting(0.0, 0, 1)
    outsiders: float = _setting(0.0, 0, 2)
    noise: float = _setting(0.0, 0, 20)
    page_rows: int = _setting(5, 2, 100)
    clutter: bool = False
    snippets: float = _setting(0.0, 0, 1)
    query_words: int = _setting(10, 8, 32)
    hits: int = _setting(3, 3, 20)
    budget: float = _setting(4.0, 1, 100)

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            _require_valid(setting.name, value, setting.default, setting.metadata.get("range"))
            # `noise=2` and `noise=2.0` must name the same world.
            if isinstance(setting.default, float):
                object.__setattr__(self, setting.name, float(value))
        if self.register and (self.unlisted or self.outsiders or self.noise):
            raise InputError(
                "A register lists every row, and its world has no news. "
                "Set register=false, or set unlisted, outsiders and noise to 0."
            )
        if not self.register and self.joins:
            raise InputError(
                "`joins` spreads a register's values over other sites. Set it to 0, or register=true."
            )
        if not self.register and self.hits < _FEWEST_HITS_FOR_NEWS:
            raise InputError(
                f"With fewer than {_FEWEST_HITS_FOR_NEWS} hits a search, the news cannot be found within the "
                "budget. Raise `hits`, or set register=true."
            )
        needed = 1 + 2 * bool(self.hops) + self.joins + bool(self.gaps)
        if self.columns < needed:
            raise InputError(
                f"These hops, joins and gaps need at least {needed} columns beside the name, "
                f"and columns is {self.columns}."
            )
        if self.columns > 6 + bool(self.hops) + (self.joins >= 2):
            raise InputError("Seven columns need a hop or two joins. Lower `columns`.")
        if self.large and self.rows > 60:
            raise InputError("Large tasks would have over 225 rows. Set large=0, or rows to 60 or fewer.")

    @property
    def has_only_short_pages(self) -> bool:
        """Whether every page is a few lines long, so that the fetch tool needs no argument but a URL."""
        return (
            self.register and not self.clutter and not self.large and self.rows <= _MOST_ROWS_OF_A_SHORT_PAGE
        )

    @property
    def tier(self) -> str:
        """The name of the tier that has exactly these settings, or `custom`."""
        return next((name for name, preset in TIERS.items() if preset == self), "custom")

    @property
    def name(self) -> str:
        """These settings as `parse` reads them: the nearest tier and what differs, as in `hard,rows=60`."""
        differences = {tier: self._differences_from(preset) for tier, preset in TIERS.items()}
        nearest = min(differences, key=lambda tier: len(differences[tier]))
        return ",".join([nearest, *differences[nearest]])

    @property
    def id(self) -> str:
        """The tier, or `custom` with a digest of the settings. It is a part of each task's id."""
        if self.tier != "custom":
            return self.tier
        return "custom" + hashlib.sha256(self.name.encode()).hexdigest()[:6]

    def _differences_from(self, preset: "Difficulty") -> list[str]:
        changed = {name: value for name, value in vars(self).items() if value != getattr(preset, name)}
        return [f"{name}={str(value).lower().removesuffix('.0')}" for name, value in changed.items()]

    @staticmethod
    def of(tier: str, settings: Mapping[str, object]) -> "Difficulty":
        """Return the tier's preset with these settings changed."""
        if tier not in TIERS:
            raise InputError(f"There is no tier {tier!r}. Start from one of: {', '.join(TIERS)}.")
        known = [setting.name for setting in fields(Difficulty)]
        for name in settings:
            if name not in known:
                raise InputError(f"A difficulty has no setting {name!r}. It has: {', '.join(known)}.")
        return replace(TIERS[tier], **settings)  # type: ignore[arg-type]


def _require_valid(name: str, value: object, default: object, bounds: tuple[float, float] | None) -> None:
    if bounds is None:
        if not isinstance(value, bool):
            raise InputError(f"The setting {name} must be true or false, not {value!r}.")
        return
    low, high = bounds
    is_whole = isinstance(default, int)
    is_number = isinstance(value, int) or (isinstance(value, float) and not is_whole)
    if isinstance(value, bool) or not is_number or not low <= value <= high:  # type: ignore[operator]
        kind = "a whole number" if is_whole else "a number"
        raise InputError(f"The setting {name} must be {kind} from {low} to {high}, not {value!r}.")


_EASY = Difficulty(
    rows=10,
    columns=4,
    conditions=0.5,
    changes=0.5,
    joins=1,
    page_rows=8,
    clutter=True,
    snippets=1.0,
    hits=20,
    budget=6,
)
_MEDIUM = replace(_EASY, rows=25, columns=7, counties=2, hops=1, gaps=0.15, joins=3, page_rows=12, budget=4)
_HARD = replace(
    _EASY,
    rows=40,
    large=0.15,
    columns=5,
    counties=2,
    conditions=0.3,
    hops=2,
    changes=0.8,
    gaps=0.12,
    register=False,
    joins=0,
    unlisted=0.2,
    outsiders=0.2,
    noise=2,
    page_rows=25,
    snippets=0.15,
)
_EXPERT = replace(
    _HARD,
    large=0,
    conditions=0,
    changes=1.8,
    gaps=0.08,
    unlisted=0.5,
    outsiders=1.3,
    noise=9,
    snippets=0.02,
    budget=1,
)

TIERS = {"starter": Difficulty(), "easy": _EASY, "medium": _MEDIUM, "hard": _HARD, "expert": _EXPERT}
