"""Makes up the assets and companies of one task, and what happened to them."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Literal, NamedTuple

from inspect_widesearch.synthetic.country import Country
from inspect_widesearch.synthetic.facts import CLOSED, OPEN, Entity, Facts
from inspect_widesearch.synthetic.names import Names
from inspect_widesearch.synthetic.rng import Rng
from inspect_widesearch.synthetic.subjects import Subject

EventKind = Literal["opened", "feature", "sold", "enlarged", "renamed", "closed", "merged", "planned"]
"""A `feature` introduces an old asset that is in no list. A `planned` asset is never built."""

YEAR = timedelta(365)
_MONTH = timedelta(30)
_BETWEEN_EVENTS = 45
"""An asset's events fall into separate spans of this many days, so that their order is never in doubt."""

_CHANGES: tuple[EventKind, ...] = ("sold", "sold", "enlarged", "enlarged", "renamed")

Fate = Literal["running", "closed", "too_late", "planned", "outside"]
_STRAY_SHARES: dict[Fate, float] = {"closed": 0.25, "too_late": 0.08, "planned": 0.12}
"""For each row that belongs, a world with news has so many assets that only seem to."""


class Event(NamedTuple):
    day: date
    kind: EventKind
    entity: Entity


@dataclass
class History:
    day: date
    """The day that the question asks about."""
    list_days: tuple[date, date]
    """The days on which the two old lists were made. Nothing changes before the first."""
    today: date
    """The last day that the web knows of. What happens after `day` is there to mislead."""
    facts: Facts = field(default_factory=Facts)
    assets: list[Entity] = field(default_factory=list)
    owners: list[Entity] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    outsiders: set[Entity] = field(default_factory=set)
    """These assets are in the news of the question's counties, but lie beyond them."""
    listed_in: dict[Entity, tuple[int, ...]] = field(default_factory=dict)
    """For each asset that is in an old list, the positions in `list_days` of the lists that have it."""
    spare_names: list[str] = field(default_factory=list)
    """No asset ever has one of these names, so the news can give them in false reports."""


def make_history(
    country: Country, subject: Subject, counties: list[Entity], rows: int, names: Names, rng: Rng
) -> History:
    """Return a history in which `rows` assets are in operation in these counties on the day in question."""
    return _Historian(country, subject, counties, names, rng).write(rows)


def long_ago(subject: Subject, history: History, rng: Rng) -> date:
    """Return a day on which an asset might have opened that is older than both lists."""
    return rng.day(date(subject.numbers["first_year"], 1, 1), history.list_days[0] - YEAR)


class _Historian:
    def __init__(
        self, country: Country, subject: Subject, counties: list[Entity], names: Names, rng: Rng
    ) -> None:
        self.country = country
        self.difficulty = country.difficulty
        self.subject = subject
        self.counties = counties
        self.names = names
        self.rng = rng
        day = rng.day(date(2023, 3, 1), date(2025, 10, 31))
        older = rng.day(day - 8 * YEAR, day - 7 * YEAR)
        newer = rng.day(day - 6 * YEAR, day - 5 * YEAR)
        has_news = not self.difficulty.register
        self.history = History(day, (older, newer), day + YEAR if has_news else day)
        self.facts = self.history.facts
        # Without news, nothing would tell that a recent file's name and the register's are one asset's.
        self.last_change = day - _MONTH if has_news else day - 3 * YEAR

    def write(self, rows: int) -> History:
        history = self.history
        for county in [*self.country.outer_counties, *self.counties]:
            for town in self.country.towns[county]:
                self.facts.add(town, "county", county)
        self._add_owners(min(12, max(3, rows // 6)))

        unlisted = round(rows * self.difficulty.unlisted)
        for number in range(rows):
            self._add_asset("running", number, is_listed=number >= unlisted)
        for fate, share in self._stray_shares().items():
            for number in range(round(rows * share)):
                is_listed = fate == "closed" and not self.rng.chance(self.difficulty.unlisted / 2)
                self._add_asset(fate, number, is_listed)
        history.assets = self.rng.shuffled(history.assets)
        if self.difficulty.noise:
            history.spare_names = [self._asset_name() for _ in range(2 * rows)]
        return history

    def _stray_shares(self) -> dict[Fate, float]:
        if not self.difficulty.register:
            return _STRAY_SHARES | {"outside": self.difficulty.outsiders}
        return {"closed": 0.15} if self.difficulty.changes else {}

    def _add_owners(self, count: int) -> None:
        history = self.history
        rng = self.rng
        towns = self.country.towns_in([*self.country.outer_counties, *self.counties])
        for _ in range(count):
            stem = self.names.new("place")
            owner = Entity(self.country.words.say(self.subject.words["companies"], rng, place=stem))
            history.owners.append(owner)
            self.facts.add(owner, "founded", str(rng.between(1921, 2004)))
            self.facts.add(owner, "office", rng.pick(towns))
        if self.difficulty.register or not self.difficulty.changes:
            return
        merged = history.owners[: count // 4]
        lasting = history.owners[count // 4 :]
        for owner in merged:
            day = self._day_of_company_news()
            self.facts.add(owner, "successor", rng.pick(lasting), day)
            history.events.append(Event(day, "merged", owner))
        for owner in lasting:
            if rng.chance(0.5):
                office = self.facts.linked(owner, "office", history.day)
                others = [town for town in towns if town is not office]
                self.facts.add(owner, "office", rng.pick(others), self._day_of_company_news())

    def _day_of_company_news(self) -> date:
        history = self.history
        if self.rng.chance(0.3):
            return self.rng.day(history.day + _MONTH, history.today)
        return self.rng.day(history.list_days[1] + _MONTH, self.last_change)

    def _asset_name(self) -> str:
        return self.country.words.say(self.subject.words["names"], self.rng, place=self.names.new("place"))

    def _add_asset(self, fate: Fate, number: int, is_listed: bool) -> None:
        history = self.history
        rng = self.rng
        asset = Entity(self._asset_name())
        history.assets.append(asset)
        county = self.counties[number % len(self.counties)]
        if fate == "outside":
            county = rng.pick(self.country.outer_counties)
            history.outsiders.add(asset)
        self.facts.add(asset, "town", rng.pick(self.country.towns[county]))
        self.facts.add(asset, "name", asset.name)
        known_from = self._introduce(asset, fate, is_listed)

        kind = rng.between(0, len(self.subject.words["kind"]["choices"]) - 1)
        numbers = self.subject.numbers
        size = rng.skewed(*numbers["size"]["ranges"][kind])
        self.facts.add(asset, "kind", self.subject.words["kind"]["choices"][kind])
        self.facts.add(
            asset, "detail", self.subject.number("detail", rng.between(*numbers["detail"]["range"]))
        )
        self.facts.add(asset, "size", self.subject.number("size", size))
        self.facts.add(asset, "owner", self._buyer(known_from))
        if fate in ("planned", "too_late"):
            return
        size = self._add_changes(asset, fate, known_from, size)
        if fate == "running":
            figure = size * rng.between(*numbers["figure"]["per_size"])
            self.facts.add(asset, "figure", str(max(1, figure // 100) * 100))

    def _introduce(self, asset: Entity, fate: Fate, is_listed: bool) -> date:
        """Decide when the asset opened and how the web first hears of it, and return that first day."""
        history = self.history
        rng = self.rng
        start = history.list_days[0]
        known_from = rng.day(start, history.day - YEAR)
        if fate == "planned":
            history.events.append(Event(known_from, "planned", asset))
            return known_from
        opened = long_ago(self.subject, history, rng)
        if is_listed:
            known_from = start
            history.listed_in[asset] = (0,) if self.difficulty.register else rng.pick([(0,), (1,), (0, 1)])
        elif fate == "too_late":
            opened = known_from = rng.day(history.day + _MONTH, history.today)
            history.events.append(Event(opened, "opened", asset))
        elif rng.chance(0.7):
            history.events.append(Event(known_from, "feature", asset))
        else:
            opened = known_from
            history.events.append(Event(opened, "opened", asset))
        self.facts.add(asset, "opened", opened.isoformat())
        self.facts.add(asset, "status", OPEN, opened)
        return known_from

    def _add_changes(self, asset: Entity, fate: Fate, known_from: date, size: int) -> int:
        """Sell, enlarge, rename or close the asset, and return its last size."""
        history = self.history
        rng = self.rng
        kinds = rng.shuffled(_CHANGES)[: rng.around(self.difficulty.changes)]
        if fate == "closed":
            kinds.append("closed")
        days = self._separate_days(known_from + _MONTH, self.last_change, len(kinds))
        if fate == "running" and history.today > history.day and rng.chance(self.difficulty.changes / 5):
            kinds.append(rng.pick(["sold", "enlarged", "closed"]))
            days.append(rng.day(history.day + _MONTH, history.today))
        for day, kind in zip(days, kinds, strict=True):
            history.events.append(Event(day, kind, asset))
            if kind == "sold":
                self.facts.add(asset, "owner", self._buyer(day, seller=self.facts.owner(asset, day)), day)
            elif kind == "enlarged":
                size += max(1, size * rng.between(10, 35) // 100)
                self.facts.add(asset, "size", self.subject.number("size", size), day)
            elif kind == "renamed":
                self.facts.add(asset, "former_name", asset.name, day)
                self.facts.add(asset, "name", self._asset_name(), day)
            else:
                self.facts.add(asset, "status", CLOSED, day)
        return size

    def _separate_days(self, first: date, last: date, count: int) -> list[date]:
        if not count:
            return []
        spans = self.rng.shuffled(range((last - first).days // _BETWEEN_EVENTS))[:count]
        return [first + timedelta(span * _BETWEEN_EVENTS + self.rng.between(0, 20)) for span in sorted(spans)]

    def _buyer(self, day: date, seller: Entity | None = None) -> Entity:
        """Return a company that has not been merged into another by this day."""
        trading = [owner for owner in self.history.owners if not self.facts.at(owner, "successor", day)]
        return self.rng.pick([owner for owner in trading if owner is not seller])
