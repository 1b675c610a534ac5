"""What all of one task's sites share. Every true value reaches a page through `Publisher.show`."""

from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal

from inspect_widesearch.synthetic.facts import ALWAYS, Entity, Field, Value, text_of
from inspect_widesearch.synthetic.pages import Mention, Page, Site
from inspect_widesearch.synthetic.query import Path
from inspect_widesearch.synthetic.rng import Rng
from inspect_widesearch.synthetic.sites.styles import Urls, new_site
from inspect_widesearch.synthetic.task import Task
from inspect_widesearch.synthetic.words import capital

NO_VALUE = "-"

_CHANGING: tuple[Field, ...] = ("name", "former_name", "status", "size", "owner", "office", "successor")


class Publisher:
    def __init__(self, task: Task) -> None:
        self.task = task
        self.words = task.words
        self.subject = task.subject.words
        self.rng = Rng(task.id, "pages")
        self.urls = Urls(self.rng)
        self.url_of: dict[Entity, str] = {}
        """The page of each company and asset that has one, for other pages to link to."""
        self._hosts = list(task.hosts)
        self._general = {name: self.subject[name] for name in ("noun", "plural")}
        self._general["country"] = task.country.name

    def site(self, kind: str = "", name: str = "") -> Site:
        """Return a new site, with this name or with one of the names that its language has for the kind."""
        if not name:
            name = self.sentence(self.words.data["sites"][kind], place=self.words.name("place", self.rng))
        topic = self.rng.pick(self.task.subject.numbers["hosts"])
        return new_site(self.task.country, name, self._hosts.pop(), topic, self.rng)

    def page(self, site: Site, title: str, day: date | None = None, url: str = "") -> Page:
        page = Page(site, url or self.urls.new(site), title, day)
        if not self.rng.chance(self.task.difficulty.snippets):
            page.teaser = []
        return page

    def tease(self, page: Page, sentence: str) -> str:
        """Return a sentence that gives no fact, and let the page's snippets show it."""
        if page.teaser is not None:
            page.teaser.append(sentence)
        return sentence

    def say(self, wordings: Sequence[str], **values: object) -> str:
        return self.words.say(wordings, self.rng, **self._general, **values)

    def sentence(self, wordings: Sequence[str], **values: object) -> str:
        return capital(self.say(wordings, **values))

    def date_in_prose(self, page: Page, day: date) -> str:
        return self.words.date(day, page.site.dates_in_prose)

    def header(self, field: Field) -> str:
        return Path((field,)).header(self.words, self.task.subject, self.task.query.day)

    def show(self, page: Page, entity: Entity, field: Field, day: date, in_prose: bool = False) -> str:
        """Return the value that held on this day, in the page's style, and record that the page states it."""
        facts = self.task.facts
        value = facts.owner(entity, day) if field == "owner" else facts.at(entity, field, day)
        if value is None:
            return NO_VALUE
        written = self.in_style(page, field, value, in_prose)
        self.record(page, entity, field, day, written)
        return written

    def in_style(self, page: Page, field: Field, value: Value, in_prose: bool) -> str:
        """Return a value as the page's site writes it. Only a value that is not true skips `show`."""
        text = text_of(value)
        if field == "opened":
            style = page.site.dates_in_prose if in_prose else page.site.dates_in_tables
            return self.words.date(date.fromisoformat(text), style)
        if field in ("size", "detail"):
            return self.task.subject.amount(field, text) if in_prose else f"{Decimal(text):,f}"
        return self.words.labels[text] if field == "status" else text

    def record(self, page: Page, entity: Entity, field: Field, day: date, written: str = "") -> None:
        """Record that the page states a value. Without `written`, the page only implies it."""
        facts = self.task.facts
        value = facts.owner(entity, day) if field == "owner" else facts.at(entity, field, day)
        assert value is not None, "a page states only what is true"
        page.mentions.append(Mention(entity, field, value, day if field in _CHANGING else ALWAYS, written))

    def describe(self, written: Mapping[Field, str]) -> list[str]:
        """Return a sentence for each of an asset's values. They follow a sentence that names the asset."""
        states = self.words.data["states"]
        sentences = []
        for field, value in self.rng.shuffled(written.items()):
            if value == NO_VALUE:
                continue
            it = self.say(self.words.data["it"])
            if field == "opened":
                opens = self.say(self.subject["opened"]["says"])
                sentences.append(self.sentence(states["opened"], it=it, opened=opens, date=value))
            elif field in states:
                sentences.append(self.sentence(states[field], it=it, value=value))
            else:
                predicate = self.say(self.subject[field]["says"], value=value)
                sentences.append(self.sentence(states["frames"], it=it, predicate=predicate))
        return sentences
