"""Each company's own site, which gives its head office, and the dates of any move or merger."""

from collections.abc import Iterator

from inspect_widesearch.synthetic.facts import ALWAYS, Entity
from inspect_widesearch.synthetic.pages import Heading, Page
from inspect_widesearch.synthetic.sites.publisher import Publisher


def company_pages(publisher: Publisher) -> Iterator[Page]:
    if not publisher.task.difficulty.hops:
        return
    say = publisher.words.data["companies"]
    space = publisher.words.space
    for owner in publisher.task.history.owners:
        site = publisher.site(name=owner.name)
        page = publisher.page(site, publisher.sentence(say["title"], name=owner.name), url=site.url)
        page.popularity = 25
        about = publisher.tease(page, publisher.sentence(say["about"], name=owner.name))
        page.blocks += [
            about + space + publisher.sentence(say["filler"]),
            Heading(publisher.sentence(say["history"])),
            space.join(_story(publisher, page, owner)),
        ]
        publisher.url_of[owner] = page.url
        yield page


def _story(publisher: Publisher, page: Page, owner: Entity) -> Iterator[str]:
    """Yield the sentences of the company's history, up to the web's last day."""
    say = publisher.words.data["companies"]
    facts = publisher.task.facts
    today = publisher.task.history.today
    yield publisher.sentence(say["founded"], year=publisher.show(page, owner, "founded", today))

    first_office = publisher.show(page, owner, "office", ALWAYS)
    moved_on = facts.since(owner, "office", today)
    if moved_on and moved_on != ALWAYS:
        new_office = publisher.show(page, owner, "office", moved_on)
        day = publisher.date_in_prose(page, moved_on)
        yield publisher.sentence(say["moved"], old=first_office, new=new_office, date=day)
    else:
        yield publisher.sentence(say["office"], town=first_office)

    for other in publisher.task.history.owners:
        merged_on = facts.since(other, "successor", today)
        if not merged_on or owner not in (other, facts.linked(other, "successor", today)):
            continue
        successor = publisher.show(page, other, "successor", merged_on)
        day = publisher.date_in_prose(page, merged_on)
        yield publisher.sentence(
            publisher.words.data["news"]["merged"], old=other.name, new=successor, date=day
        )
