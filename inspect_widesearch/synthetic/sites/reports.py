"""Writes one item of news.

An item opens with a sentence that names its asset and gives no news, and only such sentences reach a snippet.
A false report quotes the very wording of a true one and then denies it. So no search finds the true ones
alone, and yet whoever reads an item has no doubt.
"""

from datetime import date, timedelta
from decimal import Decimal
from typing import Literal, NamedTuple

from inspect_widesearch.synthetic.facts import ALWAYS, Entity, Field, text_of
from inspect_widesearch.synthetic.history import EventKind, long_ago
from inspect_widesearch.synthetic.pages import Page
from inspect_widesearch.synthetic.sites.publisher import Publisher

NoiseKind = Literal[
    # These quote a report that is not true. A `mix_up` is the description of some other asset.
    "false_sale",
    "false_growth",
    "false_closing",
    "false_rename",
    "mix_up",
    # These have wordings of their own. A `memory` is of long ago, and uses the asset's first name.
    "failed_sale",
    "failed_growth",
    "failed_rename",
    "paused",
    "idle",
    "memory",
]

DAYS_TO_REPORT = 6

_IMITATED = {
    "false_sale": "sold",
    "false_growth": "enlarged",
    "false_closing": "closed",
    "false_rename": "renamed",
}
_INNER_QUOTES = str.maketrans("“”", "‘’")
_DAY = timedelta(1)


class Item(NamedTuple):
    day: date
    kind: EventKind | NoiseKind
    entity: Entity


class Report:
    def __init__(self, publisher: Publisher, page: Page, item: Item) -> None:
        self.publisher = publisher
        self.task = publisher.task
        self.page = page
        self.item = item
        self.say = publisher.words.data["news"]

    def paragraph(self) -> str:
        """Return the item under its own date. A digest may cover months, in which an owner can change."""
        publisher = self.publisher
        sentences = [self._introduction(), self._news()]
        if publisher.rng.chance(0.3):
            sentences.append(publisher.sentence(self.say["filler"]))
        written_on = self.item.day + timedelta(publisher.rng.between(1, DAYS_TO_REPORT))
        day = publisher.date_in_prose(self.page, written_on)
        return publisher.words.fill(self.say["item"], date=day, text=publisher.words.space.join(sentences))

    def _show(self, field: Field, day: date | None = None) -> str:
        item = self.item
        return self.publisher.show(self.page, item.entity, field, day or item.day, in_prose=True)

    def _sentence(self, key: str, **values: str) -> str:
        """Return one of the wordings under this key. Any of them may use the subject's own phrases."""
        publisher = self.publisher
        subject = publisher.subject
        return publisher.sentence(
            self.say[key],
            it=publisher.say(publisher.words.data["it"]),
            date=publisher.date_in_prose(self.page, self.item.day),
            measure=publisher.say(subject["size"]["words"]),
            opened=publisher.say(subject["opened"]["says"]),
            closed=publisher.say(subject["closed"]),
            **values,
        )

    def _introduction(self) -> str:
        day, kind, entity = self.item
        if kind == "merged":
            sentence = self.publisher.sentence(self.say["company_intro"], name=entity.name)
        else:
            name = self._show("name", ALWAYS if kind == "memory" else day - _DAY)
            sentence = self.publisher.sentence(self.say["intro"], name=name)
        return self.publisher.tease(self.page, sentence)

    def _news(self) -> str:
        day, kind, entity = self.item
        if kind in ("opened", "feature"):
            self.publisher.record(self.page, entity, "status", day)
            known = [field for field in self._described() if field != self.task.gaps.get(entity)]
            return self._description(kind, {field: self._show(field) for field in known})
        if kind == "merged":
            return self._sentence(kind, old=entity.name, new=self._show("successor"))
        if kind == "sold":
            return self._sentence(kind, new=self._show("owner"))
        if kind == "enlarged":
            return self._sentence(kind, size=self._show("size"))
        if kind == "renamed":
            self._show("former_name")
            return self._sentence(kind, new=self._show("name"))
        if kind == "closed":
            self.publisher.record(self.page, entity, "status", day)
            return self._sentence(kind)
        return self._news_of_no_change()

    def _described(self) -> list[Field]:
        """Return the fields that introduce an asset which no list has: all that a list would give."""
        return list(dict.fromkeys(["opened", *self.task.fields_at("list")]))

    def _description(self, key: str, written: dict[Field, str]) -> str:
        first = self._sentence(key, opening_date=written.pop("opened"))
        return self.publisher.words.space.join([first, *self.publisher.describe(written)])

    def _news_of_no_change(self) -> str:
        """Return an item whose names and numbers are not true, and so are not recorded as mentions."""
        publisher = self.publisher
        kind = self.item.kind
        if kind == "mix_up":
            return self._sentence(kind, claim=self._description_of_another())
        if kind == "idle" and publisher.rng.chance(0.5):
            return publisher.sentence(publisher.subject["idle"], it=publisher.say(publisher.words.data["it"]))
        values = {"size": self._greater_size()}
        if kind in ("false_rename", "failed_rename"):
            values["new"] = publisher.rng.pick(self.task.history.spare_names)
        else:
            values["new"] = self._other_company()
        if kind == "planned":
            values["town"] = self._show("town")
        if kind not in _IMITATED:
            return self._sentence(kind, **values)
        claim = self._sentence(_IMITATED[kind], **values)
        return self._sentence("false_report", claim=claim.translate(_INNER_QUOTES))

    def _description_of_another(self) -> str:
        """Return a description like a true one, each of whose values is borrowed from a different asset."""
        publisher = self.publisher
        rng = publisher.rng
        history = self.task.history
        day, _, asset = self.item
        is_new = rng.chance(0.3)
        opened = day if is_new else long_ago(self.task.subject, history, rng)
        written: dict[Field, str] = {"opened": publisher.date_in_prose(self.page, opened)}
        for field in self._described()[1:]:
            # An asset's own value would be a true one that the item denies.
            others = (history.facts.at(rng.pick(history.assets), field, day) for _ in range(20))
            value = next((v for v in others if v and v != history.facts.at(asset, field, day)), None)
            if value:
                written[field] = publisher.in_style(self.page, field, value, in_prose=True)
        return self._description("opened" if is_new else "feature", written)

    def _other_company(self) -> str:
        facts = self.task.facts
        day, _, asset = self.item
        trading = [owner for owner in self.task.history.owners if not facts.at(owner, "successor", day)]
        owner = facts.owner(asset, day)
        return self.publisher.rng.pick([other for other in trading if other is not owner]).name

    def _greater_size(self) -> str:
        subject = self.task.subject
        day, _, asset = self.item
        size = Decimal(text_of(self.task.facts.at(asset, "size", day) or "0"))
        digits = int(size.scaleb(-subject.numbers["size"].get("power", 0)))
        greater = digits + max(1, digits * self.publisher.rng.between(10, 35) // 100)
        return subject.amount("size", subject.number("size", greater))
