"""The standard web: its pages and files, its search, and where each cell stands."""

import io
import json
import re
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from lxml import etree

from inspect_widesearch import open_web
from inspect_widesearch.synthetic import VERSION, sources, synthetic_web
from inspect_widesearch.synthetic.pages import Link, Table
from inspect_widesearch.synthetic.questions import problem_of
from inspect_widesearch.synthetic.tasks import tasks_of
from inspect_widesearch.synthetic.web import download_of
from inspect_widesearch.web import Session, WebError
from support.synthetic import digests

pytestmark = pytest.mark.anyio


@pytest.fixture
def web():
    return synthetic_web(0)


@pytest.fixture(scope="module")
def task():
    return next(t for t in tasks_of(0).values() if t.tier == "hard" and t.register.words.language == "en")


async def test_seed_0_gives_the_bytes_that_this_version_of_the_generator_always_gave(web):
    """If this fails, scores no longer compare: raise VERSION, and add a folder for the new digests."""
    pinned = Path(__file__).parents[1] / f"formats/synthetic-v{VERSION}/digests.json"
    assert await digests(0) == json.loads(pinned.read_text())["0"]
    assert web.identity == f"synthetic:0 v{VERSION}"


async def test_it_has_over_20000_pages_and_every_link_leads_to_one(web):
    pages = await web.pages()
    addresses = {page.address for page in pages}
    assert len(addresses) == len(pages) > 20_000
    assert len({page.site.layout for page in pages}) == 5
    for page in pages:
        rows = [
            row
            for b in page.blocks
            for row in (b.rows if isinstance(b, Table) else [b])
            if isinstance(row, list)
        ]
        assert {cell.address for row in rows for cell in row if isinstance(cell, Link)} <= addresses


@pytest.mark.parametrize("language", ["en", "zh", "ko"])
@pytest.mark.parametrize("extension", [".pdf", ".xlsx", ".csv"])
async def test_the_reader_gives_every_row_of_a_file(web, language, extension):
    files = [p for p in await web.pages() if p.site.language == language and p.address.endswith(extension)]
    page = max(files, key=lambda page: len(page.blocks[0].rows))
    lines = {re.sub(r"[|, ]", "", line) for line in (await Session(web).fetch(page.address)).splitlines()}
    assert {re.sub("[, ]", "", "".join(row)) for row in page.blocks[0].rows} <= lines


async def test_a_workbook_is_well_formed_and_a_pdf_knows_where_its_objects_are(web):
    workbook, pdf = [
        download_of(next(p for p in await web.pages() if p.address.endswith(end))).body
        for end in ("xlsx", "pdf")
    ]
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        assert [etree.fromstring(archive.read(name)) for name in archive.namelist()]
    offsets = re.findall(rb"^(\d{10}) 00000 n $", pdf, re.M)
    assert [pdf[int(at) :].split(b" ", 1)[0] for at in offsets] == [
        b"%d" % (n + 1) for n in range(len(offsets))
    ]
    assert pdf[int(pdf.split()[-2]) :].startswith(b"xref")


async def test_a_name_finds_its_own_page_in_each_language(web):
    for task in list(tasks_of(0).values())[::12]:
        thing = task.members[0]
        particle = "은" if task.register.words.language == "ko" else ""
        hits = await web.search(f"{thing.name}{particle} {thing.region}", 10, 1)
        assert f"{task.register.address}entry/{thing.number}" in [hit.url for hit in hits]


async def test_the_outdated_copy_ranks_above_the_official_list(web, task):
    hits = await web.search(f"list of {task.register.subject.plural} in {task.regions[0]}", 10, 1)
    assert "all-lists" in hits[0].url
    assert any(hit.url.startswith(f"{task.register.address}region/") for hit in hits)


async def test_search_has_pages_and_operators(web, task):
    async def found(query, count=10, page=1):
        return [hit.url for hit in await web.search(query, count, page)]

    noun, domain, region = task.register.subject.noun, task.register.domain, task.regions[0]
    assert await found(noun, 5) + await found(noun, 5, 2) == await found(noun)
    assert {address.split("/")[2] for address in await found(f"{noun} site:wiki.{domain}")} == {
        f"wiki.{domain}"
    }
    assert len(await found(f"site:{task.register.address}region")) == 10
    assert not any("all-lists" in address for address in await found(f"{noun} list -site:all-lists.{domain}"))
    assert not set(await found(f"{noun} {region}", 3)) & set(await found(f"{noun} -{region}", 20))
    assert await found("zzyzx") == await found("?!") == await found(noun, 20, 10**9) == []


async def test_an_address_is_read_as_a_server_would_and_nothing_else_can_be_fetched(task, tmp_path):
    (tmp_path / "gold.txt").write_text("secret")
    first = f"{task.register.address}region/1"
    async with open_web("synthetic:0") as web:
        assert await web.fetch(f"{first}?page=1") == await web.fetch(
            f"{first.replace('https', 'http')}/?utm=x#top"
        )
        for address in (
            f"{first}?page=99",
            (tmp_path / "gold.txt").as_uri(),
            f"{task.register.address}{task.id}",
        ):
            with pytest.raises(WebError) as failure:
                await web.fetch(address)
            assert failure.value.cause == "http_404"


async def test_sources_name_exactly_the_pages_on_which_a_value_stands(web):
    """Checked against the pages' text, for values rare enough to look for: people and websites."""
    texts, checked = {}, Counter()
    for task in [
        t for t in tasks_of(0).values() if t.tier != "easy" and t.register.subject.id == "libraries"
    ]:
        if (domain := task.register.domain) not in texts:
            pages = [p for p in await web.pages() if domain in p.address and "libraries" in p.address]
            texts[domain] = {page.address: " ".join([page.title, *page.texts()]) for page in pages}
        for row, cells in zip(problem_of(task).gold, sources(task.id), strict=True):
            for field, value, places in zip(task.fields, row, cells, strict=True):
                assert any(place.true for place in places) == (value != "N/A")
                assert all(place.written in texts[domain][place.address] for place in places)
                assert all(place.name in texts[domain][place.address] for place in places)
                if field.attribute.type in ("person", "website") and value != "N/A":
                    names = {place.name for place in cells[0]}
                    holding = {
                        a
                        for a, text in texts[domain].items()
                        if value in text and any(n in text for n in names)
                    }
                    assert holding == {place.address for place in places if place.true}
                checked.update(place.form for place in places)
                checked.update(outdated=sum(not place.true for place in places), unpublished=not places)
    assert len(+checked) == 6, checked


def test_no_page_holds_the_whole_set():
    for task in [
        task for task in tasks_of(0).values() if task.register.subject.id in ("libraries", "ferries")
    ]:
        assert not set.intersection(*({place.address for place in row[0]} for row in sources(task.id)))
