"""Sites that list a county's assets: an official register, a second site's table, and old directories."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from inspect_widesearch.synthetic.facts import OPEN, Entity, Field
from inspect_widesearch.synthetic.pages import Block, Cell, Heading, Link, Noted, Page, Site, Table, text_in
from inspect_widesearch.synthetic.sites.publisher import NO_VALUE, Publisher
from inspect_widesearch.synthetic.splits import part_for

_SHAPES = ("table", "spans", "headings")
_FILE_SHAPES = ("pdf", "xlsx")


def register(publisher: Publisher) -> Iterator[Page]:
    """Yield the register's lists, which have every asset as it was on the day in question."""
    task = publisher.task
    if not task.difficulty.register:
        return
    fields = task.fields_at("list")
    if task.difficulty.changes:
        fields.append("status")
    shapes = part_for(task.country.split, _SHAPES)
    shape = publisher.rng.pick(shapes) if task.difficulty.clutter else "table"
    site = publisher.site(name=task.register_name)
    listing = _Listing(publisher, site, "register", task.query.day, fields, shape)
    for county in task.query.counties:
        yield from listing.pages(county, task.history.assets, task.difficulty.page_rows)


def second_table(publisher: Publisher) -> Iterator[Page]:
    """Yield another site's tables, whose values are joined to the register's by the asset's name."""
    task = publisher.task
    if fields := task.fields_at("table"):
        site = publisher.site("association")
        listing = _Listing(publisher, site, "survey", task.query.day, fields, "table")
        for county in task.query.counties:
            yield from listing.pages(county, task.history.assets, len(task.history.assets))


def old_lists(publisher: Publisher) -> Iterator[Page]:
    """Yield the lists that were right when they were made, years ago. Each lacks some assets."""
    task = publisher.task
    history = task.history
    if task.difficulty.register and not task.difficulty.changes:
        return
    for position, day in enumerate(history.list_days):
        listed = [asset for asset in history.assets if position in history.listed_in.get(asset, ())]
        running = [asset for asset in listed if task.facts.at(asset, "status", day) == OPEN]
        shape = publisher.rng.pick([*part_for(task.country.split, _SHAPES), *_FILE_SHAPES])
        listing = _Listing(publisher, publisher.site("directory"), "old", day, task.fields_at("list"), shape)
        page_rows = len(history.assets) if shape in _FILE_SHAPES else 2 * task.difficulty.page_rows
        for county in task.query.counties:
            yield from listing.pages(county, running, page_rows)


@dataclass(frozen=True)
class _Listing:
    """One site's lists, which all have the same day, columns and shape."""

    publisher: Publisher
    site: Site
    kind: str
    """This is the key of the lists' titles and notes in the language's file."""
    day: date
    fields: list[Field]
    shape: str

    def pages(self, county: Entity, assets: Sequence[Entity], page_rows: int) -> list[Page]:
        """Return the pages that list those of the assets that are in this county."""
        publisher = self.publisher
        facts = publisher.task.facts
        say = publisher.words.data["lists"]
        towns = publisher.task.country.towns[county]
        own = [asset for asset in assets if facts.linked(asset, "town", self.day) in towns]
        if self.shape in ("spans", "headings"):
            own.sort(key=lambda asset: towns.index(facts.linked(asset, "town", self.day)))  # type: ignore[arg-type]
        parts = [own[start : start + page_rows] for start in range(0, len(own), page_rows)]

        title = publisher.sentence(say[f"{self.kind}_title"], county=county.name)
        extension = self.shape if self.shape in _FILE_SHAPES else ""
        urls = [publisher.urls.new(self.site, extension) for _ in parts]
        pages = []
        for number, (part, url) in enumerate(zip(parts, urls, strict=True), 1):
            numbered = publisher.words.fill(say["page"], title=title, page=number, pages=len(parts))
            page = publisher.page(self.site, numbered if len(parts) > 1 else title, self.day, url)
            # Search engines favour lists, and above all those that have been there for years.
            page.popularity = 18 if self.kind == "old" else 16
            self._write(page, county, part)
            links = [Link(say["previous"], previous) for previous in urls[: number - 1][-1:]]
            links += [Link(say["next"], following) for following in urls[number : number + 1]]
            if links:
                page.blocks.append(links)
            pages.append(page)
        return pages

    def _write(self, page: Page, county: Entity, assets: Sequence[Entity]) -> None:
        publisher = self.publisher
        say = publisher.words.data["lists"]
        day = publisher.date_in_prose(page, self.day)
        note = publisher.tease(
            page, publisher.sentence(say[f"{self.kind}_note"], county=county.name, date=day)
        )
        fields: list[Field] = ["name", *self.fields]
        if self.shape in ("spans", "headings"):
            fields = ["town", *(field for field in fields if field != "town")]
        header = [publisher.header(field) for field in fields]
        rows = [[self._cell(page, asset, field) for field in fields] for asset in assets]
        if self.shape in _FILE_SHAPES:
            page.blocks += [Table(header, [list(map(text_in, row)) for row in rows]), note]
            return
        page.blocks += [note, *self._tables(header, rows)]
        if any(isinstance(cell, Noted) for row in rows for cell in row):
            page.blocks.append(f"[1] {publisher.sentence(say['not_reported'])}")

    def _tables(self, header: list[str], rows: list[list[Cell]]) -> Iterator[Block]:
        if self.shape != "headings":
            yield Table(header, rows, spans=self.shape == "spans")
            return
        for town, of_town in groupby(rows, key=lambda row: text_in(row[0])):
            yield Heading(town)
            yield Table(header[1:], [row[1:] for row in of_town])

    def _cell(self, page: Page, asset: Entity, field: Field) -> Cell:
        publisher = self.publisher
        task = publisher.task
        if task.gaps.get(asset) == field:
            return Noted(NO_VALUE, 1)
        text = publisher.show(page, asset, field, self.day)
        linked = None
        if field == "town" and (town := task.facts.linked(asset, "town", self.day)):
            # The page is about one county, so it also says where the town is, and that the asset operates.
            publisher.record(page, town, "county", self.day)
            if "status" not in self.fields:
                publisher.record(page, asset, "status", self.day)
        elif field == "name" and self.kind == "register":
            linked = asset
        elif field == "owner":
            linked = task.facts.owner(asset, self.day)
        return Link(text, publisher.url_of[linked]) if linked in publisher.url_of else text
