"""A country's gazetteer, which says in which county each town is. All the country's tasks share it."""

from collections.abc import Iterator

from inspect_widesearch.synthetic.country import Country
from inspect_widesearch.synthetic.facts import ALWAYS
from inspect_widesearch.synthetic.pages import Link, Mention, Page
from inspect_widesearch.synthetic.rng import Rng
from inspect_widesearch.synthetic.sites.styles import Urls, new_site


def gazetteer_pages(country: Country) -> Iterator[Page]:
    # A register's lists give each asset's county themselves.
    if country.difficulty.register and country.difficulty.hops < 2:
        return
    words = country.words
    say = words.data["gazetteer"]
    rng = Rng(country.key, "gazetteer")
    name = words.sentence(words.data["sites"]["gazetteer"], rng, country=country.name)
    site = new_site(country, name, words.name("host", rng), rng.pick(("atlas", "places", "maps")), rng)
    urls = Urls(rng)
    for county, towns in country.towns.items():
        values = {"county": county.name, "country": country.name}
        overview = Page(site, urls.new(site), words.sentence(say["title"], rng, **values), popularity=16)
        listed = words.data["comma"].join(town.name for town in towns)
        overview.blocks.append(words.sentence(say["towns"], rng, towns=listed, **values))
        yield overview
        for town in towns:
            mention = Mention(town, "county", county, ALWAYS, county.name)
            overview.mentions.append(mention)
            page = Page(site, urls.new(site), town.name, popularity=16, mentions=[mention])
            page.blocks.append(words.sentence(say["town"], rng, town=town.name, **values))
            page.blocks.append([Link(county.name, overview.url)])
            yield page
