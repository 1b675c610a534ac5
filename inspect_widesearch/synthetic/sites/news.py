"""Local papers, whose digests report every event among many items that change nothing."""

from collections.abc import Iterator
from datetime import date, timedelta

from inspect_widesearch.synthetic.facts import OPEN, Entity
from inspect_widesearch.synthetic.pages import Page
from inspect_widesearch.synthetic.rng import Rng
from inspect_widesearch.synthetic.sites.publisher import Publisher
from inspect_widesearch.synthetic.sites.reports import DAYS_TO_REPORT, Item, NoiseKind, Report
from inspect_widesearch.synthetic.task import EVENTS_IN_A_DIGEST, ITEMS_IN_A_DIGEST

_NOISE: tuple[NoiseKind, ...] = (
    *("false_sale", "false_sale", "false_sale", "false_growth", "false_growth", "false_growth"),
    *("false_closing", "false_closing", "false_rename", "false_rename", "mix_up"),
    *("failed_sale", "failed_growth", "failed_rename", "paused", "idle", "idle", "memory"),
)
_MIX_UPS_OF_THE_UNLISTED = 0.3
"""This share of an unlisted asset's noise looks like the one report that describes it."""
_PAPERS = 3
_QUIET_DAYS = 30
"""No noise is this close to an asset's real event or to the day in question, where it could cast doubt."""


def news_pages(publisher: Publisher) -> Iterator[Page]:
    task = publisher.task
    if task.difficulty.register:
        return
    rng = publisher.rng
    papers = [publisher.site("paper") for _ in range(_PAPERS)]
    say = publisher.words.data["news"]
    for county, items in _items_by_county(publisher).items():
        for reported in _digests(publisher, sorted(items, key=lambda item: item.day)):
            published = max(item.day for item in reported) + timedelta(DAYS_TO_REPORT + rng.between(0, 5))
            page = publisher.page(rng.pick(papers), publisher.sentence(say["headline"]), published)
            kicker = publisher.sentence(say["kicker"], county=county.name)
            dateline = publisher.say(say["dateline"], date=publisher.date_in_prose(page, published))
            page.blocks.append(publisher.tease(page, kicker) + publisher.words.space + dateline)
            page.blocks += [Report(publisher, page, item).paragraph() for item in reported]
            yield page


def _digests(publisher: Publisher, items: list[Item]) -> list[list[Item]]:
    """Group a county's items, which come in order of time.

    What happened in the county before the day in question is gathered in few digests. That makes the shortest
    way, and so the budget, small beside the number of pages. The events of outsiders get digests just like
    them. All have a mix-up and one more item of noise, so leaving out the pages with a denial loses them.
    """
    rng = publisher.rng
    history = publisher.task.history
    real = {Item(*event) for event in history.events if event.day <= history.day}
    others = [item for item in items if item not in real]
    inside = [item for item in items if item in real and item.entity not in history.outsiders]
    outside = [item for item in items if item in real and item.entity in history.outsiders]
    digests = _groups(inside, EVENTS_IN_A_DIGEST, rng) + _groups(outside, EVENTS_IN_A_DIGEST, rng)
    for digest in digests:
        last_day = digest[-1].day
        earlier = [item for item in others if item.day <= last_day]
        if earlier:
            others.remove(earlier[-1])
            digest.append(earlier[-1])
        running = [
            item.entity for item in earlier if history.facts.at(item.entity, "status", last_day) == OPEN
        ]
        if running:
            digest.append(Item(last_day, "mix_up", rng.pick(running)))
    digests += _groups(others, ITEMS_IN_A_DIGEST, rng)
    # Search keeps the order of pages that have one score, so that order must not tell the kinds apart.
    return [rng.shuffled(digest) for digest in rng.shuffled(digests)]


def _groups(items: list[Item], sizes: tuple[int, int], rng: Rng) -> list[list[Item]]:
    groups = []
    while items:
        count = rng.between(*sizes)
        groups.append(items[:count])
        items = items[count:]
    return groups


def _items_by_county(publisher: Publisher) -> dict[Entity, list[Item]]:
    """Give all the news of an entity to its county, or to one at random if it lies beyond the counties."""
    task = publisher.task
    history = task.history
    by_county: dict[Entity, list[Item]] = {county: [] for county in task.query.counties}
    events: dict[Entity, list[Item]] = {}
    for event in history.events:
        events.setdefault(event.entity, []).append(Item(*event))
    for entity in [*history.owners, *history.assets]:
        county = task.facts.linked(task.facts.linked(entity, "town", history.day), "county", history.day)
        if county is None or county not in by_county:
            county = publisher.rng.pick(task.query.counties)
        own = events.get(entity, [])
        by_county[county] += [*own, *_noise(publisher, entity, [item.day for item in own])]
    return by_county


def _noise(publisher: Publisher, entity: Entity, event_days: list[date]) -> Iterator[Item]:
    """Yield items about an asset from its opening on. They go on after it closes, which hides its end."""
    history = publisher.task.history
    facts = history.facts
    rng = publisher.rng
    if not facts.at(entity, "status", history.today):
        return
    for _ in range(rng.around(publisher.task.difficulty.noise)):
        day = rng.day(history.list_days[0], history.today)
        status = facts.at(entity, "status", day)
        is_quiet = all(abs((day - other).days) > _QUIET_DAYS for other in (history.day, *event_days))
        if not (status and is_quiet):
            continue
        is_renamed = facts.at(entity, "former_name", day)
        if status != OPEN or (is_renamed and rng.chance(0.4)):
            yield Item(day, "memory", entity)
        elif entity not in history.listed_in and rng.chance(_MIX_UPS_OF_THE_UNLISTED):
            yield Item(day, "mix_up", entity)
        else:
            yield Item(day, rng.pick(_NOISE), entity)
