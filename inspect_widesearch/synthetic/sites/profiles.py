"""A guide with a page for some assets. It has facts that never change, such as those that a list left out."""

from collections.abc import Iterator

from inspect_widesearch.synthetic.facts import OPEN, Field
from inspect_widesearch.synthetic.pages import Page, Table
from inspect_widesearch.synthetic.sites.publisher import Publisher

_SHARE_WITHOUT_NEED = 0.2
"""So many other assets have a profile too, so that having one does not give a gap away."""


def profile_pages(publisher: Publisher) -> Iterator[Page]:
    task = publisher.task
    own_fields = task.fields_at("profile")
    if not own_fields and not task.gaps:
        return
    site = publisher.site("guide")
    has_fact_boxes = publisher.rng.chance(0.4)
    say = publisher.words.data["profiles"]
    day = task.query.day
    fields: list[Field] = ["town", *own_fields, *dict.fromkeys(task.gaps.values())]
    for asset in task.history.assets:
        if task.facts.at(asset, "status", day) != OPEN:
            continue
        if not (own_fields or asset in task.gaps or publisher.rng.chance(_SHARE_WITHOUT_NEED)):
            continue
        # Without a register, the page may be older than the asset's present name.
        written_on = day if task.difficulty.register else publisher.rng.pick((task.history.list_days[1], day))
        page = publisher.page(site, "")
        name = publisher.show(page, asset, "name", written_on)
        page.title = publisher.sentence(say["title"], name=name)
        sentences = [publisher.tease(page, publisher.sentence(say["intro"], name=name))]
        if has_fact_boxes:
            rows = [[publisher.header(field), publisher.show(page, asset, field, day)] for field in fields]
            page.blocks += [*sentences, Table([], rows)]
        else:
            written = {field: publisher.show(page, asset, field, day, in_prose=True) for field in fields}
            sentences += publisher.describe(written)
            page.blocks.append(publisher.words.space.join(sentences))
        page.blocks.append(publisher.sentence(say["closing"]))
        publisher.url_of[asset] = page.url
        yield page
