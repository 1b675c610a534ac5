"""A statistics office, which gives each asset's yearly figure only in a PDF, a workbook or a CSV file."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from inspect_widesearch.synthetic.facts import text_of
from inspect_widesearch.synthetic.pages import Page, Table
from inspect_widesearch.synthetic.query import year_of_figures
from inspect_widesearch.synthetic.sites.publisher import Publisher


def statistics_files(publisher: Publisher) -> Iterator[Page]:
    task = publisher.task
    if not task.fields_at("file"):
        return
    words = publisher.words
    day = task.query.day
    year = year_of_figures(day)
    site = publisher.site("statistics")
    extension = publisher.rng.pick(("pdf", "xlsx", "csv"))
    figure = publisher.subject["figure"]
    header = publisher.header("figure")
    power = 0
    # A figure without a unit is a count, which a statistics office often gives in thousands.
    if "unit" not in figure and publisher.rng.chance(0.6):
        scale, power = words.data["thousands"]
        header = words.header(header, scale)

    say = words.data["lists"]
    for county in task.query.counties:
        title = publisher.sentence(say["file_title"], county=county.name, label=figure["label"], year=year)
        page = publisher.page(site, title, date(year + 1, 2, 1), publisher.urls.new(site, extension))
        rows = []
        for asset in task.history.assets:
            value = task.facts.at(asset, "figure", day)
            if value and task.facts.linked(asset, "town", day) in task.country.towns[county]:
                written = f"{Decimal(text_of(value)).scaleb(-power).normalize():,f}"
                publisher.record(page, asset, "figure", day, written)
                rows.append([publisher.show(page, asset, "name", day), written])
        note = publisher.tease(page, publisher.sentence(say["file_note"], year=year))
        page.blocks += [Table([publisher.header("name"), header], sorted(rows)), note]
        yield page
