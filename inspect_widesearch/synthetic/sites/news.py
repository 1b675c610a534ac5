"""Local papers, whose digests report every event among many items that change nothing.

An item opens with a sentence that names its asset and gives no news, and only such sentences reach a snippet.
Plans that failed are told in the same words as real events, so no word finds the real ones alone.
"""

from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal, NamedTuple

from inspect_widesearch.synthetic.facts import OPEN, Entity, Field, text_of
from inspect_widesearch.synthetic.history import EventKind
from inspect_widesearch.synthetic.pages import Page
from inspect_widesearch.synthetic.sites.publisher import Publisher
from inspect_widesearch.synthetic.task import ITEMS_IN_A_DIGEST

NoiseKind = Literal["failed_sale", "failed_growth", "failed_rename", "paused", "idle"]

_NOISE: tuple[NoiseKind, ...] = (
    *("failed_sale", "failed_sale", "failed_growth", "failed_growth"),
    *("failed_rename", "paused", "paused", "idle", "idle", "idle"),
)
_PAPERS = 3
_DAY = timedelta(1)
_QUIET_DAYS = 30
"""No noise is this close to an asset's real event or to the day in question, where it could cast doubt."""


class _Item(NamedTuple):
    day: date
    kind: EventKind | NoiseKind
    entity: Entity


def news_pages(publisher: Publisher) -> Iterator[Page]:
    task = publisher.task
    if task.difficulty.register:
        return
    rng = publisher.rng
    papers = [publisher.site("paper") for _ in range(_PAPERS)]
    say = publisher.words.data["news"]
    for county, items in _items_by_county(publisher).items():
        items.sort(key=lambda item: item.day)
        while items:
            count = rng.between(*ITEMS_IN_A_DIGEST)
            reported = items[:count]
            items = items[count:]
            published = reported[-1].day + timedelta(rng.between(1, 6))
            page = publisher.page(rng.pick(papers), publisher.sentence(say["headline"]), published)
            kicker = publisher.sentence(say["kicker"], county=county.name)
            dateline = publisher.say(say["dateline"], date=publisher.date_in_prose(page, published))
            page.blocks.append(publisher.tease(page, kicker) + publisher.words.space + dateline)
            page.blocks += [_Report(publisher, page, item).paragraph() for item in reported]
            yield page


def _items_by_county(publisher: Publisher) -> dict[Entity, list[_Item]]:
    """Give each item to its asset's county. News from beyond the counties goes to one of them at random."""
    task = publisher.task
    counties = task.query.counties
    items = [_Item(*event) for event in task.history.events]
    event_days: dict[Entity, list[date]] = {}
    for item in items:
        event_days.setdefault(item.entity, []).append(item.day)
    for asset in task.history.assets:
        items += _noise(publisher, asset, event_days.get(asset, []))

    by_county: dict[Entity, list[_Item]] = {county: [] for county in counties}
    for item in items:
        county = task.facts.linked(task.facts.linked(item.entity, "town", item.day), "county", item.day)
        by_county[county if county in counties else publisher.rng.pick(counties)].append(item)  # type: ignore[index]
    return by_county


def _noise(publisher: Publisher, asset: Entity, event_days: list[date]) -> Iterator[_Item]:
    history = publisher.task.history
    rng = publisher.rng
    wanted = rng.around(publisher.task.difficulty.noise)
    # A day on which the asset is not in operation is passed over, so there are more tries than items.
    for _ in range(2 * wanted):
        day = rng.day(history.list_days[0], history.today)
        is_quiet = all(abs((day - other).days) > _QUIET_DAYS for other in (history.day, *event_days))
        if wanted and is_quiet and history.facts.at(asset, "status", day) == OPEN:
            wanted -= 1
            yield _Item(day, rng.pick(_NOISE), asset)


class _Report:
    """Writes one item of a digest."""

    def __init__(self, publisher: Publisher, page: Page, item: _Item) -> None:
        self.publisher = publisher
        self.page = page
        self.item = item
        self.say = publisher.words.data["news"]

    def paragraph(self) -> str:
        sentences = [self._introduction(), *self._news()]
        if self.publisher.rng.chance(0.3):
            sentences.append(self.publisher.sentence(self.say["filler"]))
        return self.publisher.words.space.join(sentences)

    def _show(self, field: Field, day: date | None = None) -> str:
        item = self.item
        return self.publisher.show(self.page, item.entity, field, day or item.day, in_prose=True)

    def _sentence(self, **values: str) -> str:
        publisher = self.publisher
        it = publisher.say(publisher.words.data["it"])
        day = publisher.date_in_prose(self.page, self.item.day)
        return publisher.sentence(self.say[self.item.kind], it=it, date=day, **values)

    def _introduction(self) -> str:
        item = self.item
        if item.kind == "merged":
            sentence = self.publisher.sentence(self.say["company_intro"], name=item.entity.name)
        else:
            sentence = self.publisher.sentence(self.say["intro"], name=self._show("name", item.day - _DAY))
        return self.publisher.tease(self.page, sentence)

    def _news(self) -> list[str]:
        publisher = self.publisher
        subject = publisher.subject
        day, kind, entity = self.item
        if kind in ("opened", "feature"):
            return self._first_report()
        if kind == "merged":
            return [self._sentence(old=entity.name, new=self._show("successor"))]
        if kind == "sold":
            return [self._sentence(new=self._show("owner"))]
        if kind == "enlarged":
            return [self._sentence(measure=publisher.say(subject["size"]["words"]), size=self._show("size"))]
        if kind == "renamed":
            self._show("former_name")
            return [self._sentence(new=self._show("name"))]
        if kind == "closed":
            publisher.record(self.page, entity, "status", day)
            return [self._sentence(closed=publisher.say(subject["closed"]))]
        return self._news_of_no_change()

    def _first_report(self) -> list[str]:
        """Return the sentences that introduce an asset which no list has, with all that a list would give."""
        publisher = self.publisher
        task = publisher.task
        day, kind, asset = self.item
        publisher.record(self.page, asset, "status", day)
        opened = publisher.say(publisher.subject["opened"]["says"])
        first = self._sentence(opened=opened, opening_date=self._show("opened"))
        fields = [field for field in task.fields_at("list") if field not in ("opened", task.gaps.get(asset))]
        return [first, *publisher.describe(self.page, asset, fields, day)]

    def _news_of_no_change(self) -> list[str]:
        """Return an item whose names and numbers are only proposals, and so are not recorded as mentions."""
        publisher = self.publisher
        task = publisher.task
        rng = publisher.rng
        day, kind, asset = self.item
        if kind == "idle":
            wordings = publisher.subject["idle"] if rng.chance(0.5) else self.say["idle"]
            return [publisher.sentence(wordings, it=publisher.say(publisher.words.data["it"]))]
        if kind == "paused":
            return [self._sentence()]
        if kind == "failed_rename":
            return [self._sentence(new=rng.pick(task.history.spare_names))]
        trading = [owner for owner in task.history.owners if not task.facts.at(owner, "successor", day)]
        bidder = rng.pick([owner for owner in trading if owner is not task.facts.owner(asset, day)])
        if kind == "failed_sale":
            return [self._sentence(new=bidder.name)]
        size = Decimal(text_of(task.facts.at(asset, "size", day) or "0"))
        digits = int(size.scaleb(-task.subject.numbers["size"].get("power", 0)))
        hoped = task.subject.number("size", digits + max(1, digits * rng.between(10, 60) // 100))
        values = {"measure": publisher.say(publisher.subject["size"]["words"])}
        values["size"] = task.subject.amount("size", hoped)
        if kind == "planned":
            values |= {"new": bidder.name, "town": self._show("town")}
        return [self._sentence(**values)]
