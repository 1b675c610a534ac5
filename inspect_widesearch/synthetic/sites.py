"""The five sites that write about a register's things, each with its own gaps and habits."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeVar

from inspect_widesearch.synthetic.dice import Dice
from inspect_widesearch.synthetic.facts import OUTDATED, YEARS, Register, Thing
from inspect_widesearch.synthetic.pages import Link, Page, Site, Table, Writer
from inspect_widesearch.synthetic.words import capital

T = TypeVar("T")

_PER_GUIDE = 8


def written(register: Register) -> Iterator[Writer]:
    """All the pages about one register. Each site's front page is left to `front_pages`."""
    for site in (_official, _statistics, _magazine, _encyclopedia, _directory):
        yield from site(register, register.dice(site.__name__))


def front_pages(pages: Sequence[Page]) -> Iterator[Page]:
    """For each site that covers all subjects, a page that links to its page on each."""
    sections = defaultdict(list)
    for page in pages:
        if page.kind == "home" and page.address != page.site.address:
            sections[page.site].append(Link(page.title, page.address))
    for site, links in sections.items():
        yield Page(site, "home", site.address, site.name, blocks=[links])


def _official(register: Register, dice: Dice) -> Iterator[Writer]:
    """Right and current, but paged by region, and with some values only on each thing's own page."""
    words, subject, fill = register.words, register.subject, register.fill
    layout, per_page = dice.pick(("agency", "portal")), dice.pick((12, 15, 20, 25))
    site = Site(fill("{authority}"), register.address, layout, words.language, dice.pick(words.dates), False)
    regions, listed = [], register.at("list")
    for number, (region, things) in enumerate(register.by_region.items(), 1):
        parts = _parts(things, per_page)
        addresses = [f"{site.address}region/{number}?page={n + 1}" for n in range(len(parts))]
        regions.append(Link(region, addresses[0]))
        for n, part in enumerate(parts):
            title = fill(words.sites["list"], region=region, page=n + 1, pages=len(parts))
            page = Writer(register, Page(site, "list", addresses[n], title, region))
            page.under_title(part)
            rows: list[list[str | Link]] = [
                [
                    Link(page.show(thing, subject.name, "table"), f"{site.address}entry/{thing.number}"),
                    *(page.show(thing, attribute, "table") for attribute in listed),
                    _note(thing, page),
                ]
                for thing in part
            ]
            header = [*page.header([subject.name, *listed]), words.labels["notes"]]
            yield page.add(Table(header, rows), _turning(register, addresses, n))
        yield from (_entry(thing, Link(region, addresses[0]), site, register, dice) for thing in things)
    home = Writer(register, Page(site, "home", site.address, fill(words.sites["register"])))
    yield home.add(fill(words.sites["register_about"]), regions)


def _note(thing: Thing, page: Writer) -> str:
    subject = page.register.subject
    if thing.renamed:
        former = page.show(thing, subject.name, "table", thing.former_name)
        return page.words.fill(page.words.prose["formerly"], former=former)
    return subject.gone if thing.removed else ""


def _entry(thing: Thing, up: Link, site: Site, register: Register, dice: Dice) -> Writer:
    words = register.words
    page = Writer(
        register, Page(site, "entry", f"{site.address}entry/{thing.number}", thing.name, thing.region)
    )
    checked = f"{YEARS[-1] + 1}-{dice.between(1, 12):02}-{dice.between(1, 28):02}"
    return page.add(
        words.space.join(_history(thing, page) + page.prose(thing, register.at("prose"), dice)),
        page.box(thing, register.at("list", "box")),
        words.fill(words.prose["checked"], v=words.date(checked, site.dates)),
        [up],
    )


def _history(thing: Thing, page: Writer) -> list[str]:
    subject, fill, prose = page.register.subject, page.register.fill, page.words.prose
    name, region = (page.show(thing, attribute, "prose") for attribute in (subject.name, subject.region))
    sentences = [fill(prose["introduction"], name=name, region=region)]
    if thing.renamed:
        former = page.show(thing, subject.name, "prose", thing.former_name)
        sentences.append(fill(prose["renamed"], former=former, year=thing.renamed))
    if thing.removed:
        sentences.append(fill(prose["removed"], year=thing.removed))
    return sentences


def _statistics(register: Register, dice: Dice) -> Iterator[Writer]:
    """The only source of annual figures: a file for each region and year, under the names of that year."""
    words, subject, fill = register.words, register.subject, register.fill
    site, links = _shared_site(register, "statistics", "stats.gov", "portal"), []
    for year, extension in zip(YEARS, dice.shuffled(("pdf", "xlsx", "csv")), strict=True):
        style = site._replace(other_units=dice.chance(0.4))
        for number, (region, things) in enumerate(register.by_region.items(), 1):
            title = fill(words.sites["report"], region=region, year=year)
            links.append(Link(title, f"{site.address}{subject.id}/{year}/region-{number}.{extension}"))
            page = Writer(register, Page(style, "file", links[-1].address, title, region, year))
            counted = sorted((thing for thing in things if not thing.removed), key=lambda t: t.name_in(year))
            columns = [subject.name, subject.region, subject.year, *register.at("file")]
            rows = [
                [page.show(t, a, "table", t.name_in(year) if a is subject.name else None) for a in columns]
                for t in counted
            ]
            yield page.add(Table(page.header(columns), rows), fill(words.sites["report_note"], year=year))
    yield _section(register, site, "reports", links)


def _magazine(register: Register, dice: Dice) -> Iterator[Writer]:
    """Prose on several things at a time, some under a former name. One attribute is whole only here."""
    words, subject, fill = register.words, register.subject, register.fill
    site, links = _shared_site(register, "magazine", "weekly", "magazine"), []
    for number, (region, things) in enumerate(register.by_region.items(), 1):
        parts = _parts(dice.shuffled(thing for thing in things if not thing.removed), _PER_GUIDE)
        addresses = [f"{site.address}{subject.id}/guide-{number}-{n + 1}" for n in range(len(parts))]
        for n, part in enumerate(parts):
            title = fill(words.sites["article"], region=region, page=n + 1, pages=len(parts))
            links.append(Link(title, addresses[n]))
            style = site._replace(dates=dice.pick(words.dates[1:]), other_units=dice.chance(0.5))
            page = Writer(register, Page(style, "guide", addresses[n], title, region))
            page.under_title(part)
            page.add(fill(dice.pick(words.sites["article_about"]), region=region))
            for thing in part:
                name = page.show(thing, subject.name, "prose", thing.name_in(dice.pick(YEARS)))
                told = [*register.at("guide"), *dice.shuffled(register.at("list"))[: dice.between(0, 1)]]
                aside = fill(dice.pick(words.prose["asides"]), number=dice.between(3, 480))
                page.add(words.space.join(page.prose(thing, told, dice, name) + [aside] * dice.between(0, 1)))
            yield page.add(_turning(register, addresses, n))
    yield _section(register, site, "series", links)


def _encyclopedia(register: Register, dice: Dice) -> Iterator[Writer]:
    """Has half of the things, lists them by decade, and has let some fact boxes go stale."""
    words, subject, fill = register.words, register.subject, register.fill
    site = _shared_site(register, "encyclopedia", "wiki", "wiki")
    (dated,), namesakes = subject.of_type("date"), defaultdict(list)
    for thing in register.things:
        namesakes[thing.name].append(thing)
    decades = defaultdict(list)
    for thing in (thing for thing in register.things if thing.notable):
        address = f"{site.address}{subject.id}/{thing.number * 7 % 100_000}"
        decades[thing.values[dated, 0][:3] + "0"].append((thing, address))
        page = Writer(register, Page(site, "article", address, thing.name, thing.region))
        told = dice.shuffled(register.at("list", "prose", "guide"))[:2]
        boxed = [attribute for attribute in register.at("list", "box") if attribute not in told]
        yield page.add(
            *(
                fill(words.prose["namesake"], region=t.region)
                for t in namesakes[thing.name]
                if t is not thing
            ),
            page.box(thing, boxed, outdated=dice.chance(0.4)),
            words.space.join(_history(thing, page) + page.prose(thing, told, dice)),
        )
    links = []
    for decade, articles in sorted(decades.items()):
        links.append(
            Link(fill(words.sites["decade"], decade=decade), f"{site.address}{subject.id}/{decade}s")
        )
        page = Writer(register, Page(site, "decade", links[-1].address, links[-1].text))
        columns = [subject.region, dated]
        rows: list[list[str | Link]] = [
            [Link(page.show(t, subject.name, "table"), address), *(page.show(t, a, "table") for a in columns)]
            for t, address in articles
        ]
        yield page.add(fill(words.sites["incomplete"]), Table(page.header([subject.name, *columns]), rows))
    yield _section(register, site, "overview", links)


def _directory(register: Register, dice: Dice) -> Iterator[Writer]:
    """The outdated copy. It ranks well and has most columns in one table, with old names and values."""
    words, subject, fill = register.words, register.subject, register.fill
    site, links = _shared_site(register, "directory", "www.all-lists", "directory"), []
    (dated,), columns = subject.of_type("date"), register.at("list", "box", "prose")
    for number, (region, things) in enumerate(register.by_region.items(), 1):
        links.append(
            Link(fill(words.sites["copy"], region=region), f"{site.address}{subject.id}/list-{number}")
        )
        page = Writer(register, Page(site, "copy", links[-1].address, links[-1].text, region))
        known = [thing for thing in things if thing.values[dated, 0] < str(OUTDATED) and dice.chance(0.9)]
        page.under_title(known)
        rows = [
            [
                page.show(thing, subject.name, "table", thing.name_in(OUTDATED)),
                *(
                    page.show(thing, attribute, "table", thing.outdated.get(attribute))
                    for attribute in columns
                ),
            ]
            for thing in sorted(known, key=lambda thing: thing.name_in(OUTDATED))
        ]
        yield page.add(
            fill(words.sites["copy_about"], region=region),
            Table(page.header([subject.name, *columns]), rows),
            fill(words.sites["copy_date"], v=words.date(f"{OUTDATED}-01-{number:02}", site.dates)),
        )
    yield _section(register, site, "overview", links)


def _shared_site(register: Register, name: str, host: str, layout: str) -> Site:
    words, dice = register.words, Dice(register.seed, register.words.language, name)
    title, address = register.fill(words.sites[name]), f"https://{host}.{register.domain}/"
    return Site(title, address, layout, words.language, dice.pick(words.dates), dice.chance(0.5))


def _section(register: Register, site: Site, title: str, links: list[Link]) -> Writer:
    address = f"{site.address}{register.subject.id}/"
    page = Page(site, "home", address, capital(register.fill(register.words.sites[title])))
    return Writer(register, page).add(links)


def _parts(items: list[T], size: int) -> list[list[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _turning(register: Register, addresses: list[str], n: int) -> list[Link]:
    """The links from the nth of these pages to those on each side."""
    beside = {"previous": n - 1, "next": n + 1}
    return [
        Link(register.words.sites[way], addresses[m]) for way, m in beside.items() if 0 <= m < len(addresses)
    ]
