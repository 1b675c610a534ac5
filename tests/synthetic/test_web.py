"""The web: its pages and files, its search, and that it is the same everywhere."""

import io
import json
import re
import zipfile
from pathlib import Path

import pytest
from lxml import etree

from inspect_widesearch import open_web
from inspect_widesearch.synthetic import VERSION, synthetic_web, world_named
from inspect_widesearch.synthetic.pages import Page, Table
from inspect_widesearch.synthetic.search import SearchEngine
from inspect_widesearch.synthetic.web import download_of
from inspect_widesearch.web import Download, Session, WebError
from support.synthetic import SAMPLE, all_pages, digests, is_news, pages_about

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("name", ["sample", pytest.param("synthetic:0", marks=pytest.mark.slow)])
async def test_seed_0_gives_the_bytes_that_this_version_of_the_generator_always_gave(name):
    """If this fails, scores no longer compare: raise VERSION, and add a folder for the new digests."""
    pinned = Path(__file__).parents[1] / f"formats/synthetic-v{VERSION}/digests.json"
    world = SAMPLE if name == "sample" else world_named(name)
    assert await digests(world) == json.loads(pinned.read_text())[name]


def test_every_link_leads_to_a_page_and_no_wording_is_left_unfilled(world):
    pages = all_pages(world)
    urls = {page.url for page in pages}
    assert len({page.site.layout for page in pages}) == 5
    for page in pages:
        assert set(page.links()) <= urls
        assert not re.search(r"[{}|]|a\(n\)|\([는가를와으]\)", " ".join([page.title, *page.texts()]))


def test_no_host_of_one_seed_is_in_another():
    worlds = [world_named(f"synthetic:{seed}:starter") for seed in (0, 1)]
    first, second = ({page.site.url for page in all_pages(world)} for world in worlds)
    assert first.isdisjoint(second)


def file_in(world, language, extension):
    site = next(page.site for page in all_pages(world) if page.site.language == language)
    short = {"en": "a", "zh": "岛", "ko": "흙"}[language]
    rows = [[f"{short} {number}", short, f"1,{number:03}"] for number in range(40)]
    blocks = [Table([short * 2, short * 3, short * 4], rows), f"{short * 5}."]
    return Page(site, f"{site.url}files/a{extension}", short * 6, blocks=blocks)


@pytest.mark.parametrize("language", ["en", "zh", "ko"])
@pytest.mark.parametrize("extension", [".pdf", ".xlsx", ".csv"])
async def test_the_reader_gives_every_row_of_a_file(world, language, extension):
    page = file_in(world, language, extension)

    class OneFile(type(synthetic_web(world))):
        async def download(self, url) -> Download:
            return download_of(page)

    text = await Session(OneFile(world)).fetch(page.url)
    lines = {re.sub(r"[|, ]", "", line) for line in text.splitlines()}
    assert {re.sub("[, ]", "", "".join(row)) for row in page.blocks[0].rows} <= lines


@pytest.mark.parametrize("extension", [".html", ".pdf", ".xlsx", ".csv"])
@pytest.mark.parametrize("find", ["", "1,039"])
def test_a_generated_page_is_fetched_with_no_event_loop(world, extension, find):
    page = file_in(world, "en", extension)

    class OneFile(type(synthetic_web(world))):
        async def download(self, url) -> Download:
            return download_of(page)

    with pytest.raises(StopIteration) as returned:
        Session(OneFile(world)).fetch(page.url, find=find).send(None)
    assert "a 39" in returned.value.value


def test_a_workbook_is_well_formed_and_a_pdf_knows_where_its_objects_are(world):
    workbook, pdf = (download_of(file_in(world, "zh", end)).body for end in (".xlsx", ".pdf"))
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        assert [etree.fromstring(archive.read(name)) for name in archive.namelist()]
    offsets = re.findall(rb"^(\d{10}) 00000 n $", pdf, re.M)
    assert [pdf[int(at) :].split(b" ", 1)[0] for at in offsets] == [
        b"%d" % (n + 1) for n in range(len(offsets))
    ]
    assert pdf[int(pdf.split()[-2]) :].startswith(b"xref")


TEXTS = [
    "red kite hill",
    "kite red hill",
    "a blue kite",
    "grey herons",
    "澜屿风电场已投运",
    "가람 공방은 문을 열었다",
]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("red heron", {0, 1, 3}),
        ('"red kite"', {0}),
        ("“red kite”", {0}),
        ('"red kite" OR "blue kite"', {0, 2}),
        ('"red kite" "blue kite"', set()),
        ('"grey heron"', {3}),
        ("kite -red", {2}),
        ('kite -"red kite"', {1, 2}),
        ("one two three four five six seven eight nine heron", {3}),
        ("one two three four five six seven eight nine ten heron", set()),
        ('"风电场"', {4}),
        ('"电场风"', set()),
        ("天地玄黄" * 10 + "风电场", set()),
        ('"가람 공방"', {5}),
        ("zzyzx", set()),
        ("?!", set()),
    ],
)
def test_search_does_what_its_description_says(world, query, found):
    site = next(page.site for page in all_pages(world) if page.site.language == "en")
    pages = [Page(site, f"{site.url}{n}", "", blocks=[text]) for n, text in enumerate(TEXTS)]
    assert set(map(pages.index, SearchEngine(pages).ranked(query, 10, 0, 10))) == found


async def test_search_has_pages_and_sites(world):
    async def found(query, count=10, page=1):
        return [hit.url for hit in await synthetic_web(world).search(query, count, page)]

    assert await found("trail", 5) + await found("trail", 5, 2) == await found("trail")
    host = (await found("trail"))[0].split("/")[2]
    assert {url.split("/")[2] for url in await found(f"trail site:{host}")} == {host}
    assert not any(host in url for url in await found(f"trail -site:{host}"))
    assert await found("trail", 20, 10**9) == []


async def test_on_expert_a_snippet_seldom_holds_the_news(world):
    task = world.tasks["syn2-0-en-expert-trails-1"]
    news = {page.url for page in pages_about(world, task) if is_news(task, page)}
    query = f'"{task.query.counties[0].name}" "km"'
    hits = [hit for page in (1, 2) for hit in await synthetic_web(world).search(query, 20, page)]
    snippets = [hit.snippet for hit in hits if hit.url in news]
    assert len(snippets) > 30 and sum(" km" in snippet for snippet in snippets) <= 4


async def test_a_url_is_read_as_a_server_would_and_nothing_else_can_be_fetched(tmp_path):
    (tmp_path / "gold.txt").write_text("secret")
    world = world_named("synthetic:0:starter")
    page = all_pages(world)[0]
    async with open_web(world.name) as web:
        assert page.title in await web.fetch(f"{page.url.replace('https', 'http')}#top")
        for url in (f"{page.url}x", (tmp_path / "gold.txt").as_uri(), page.site.url + world.problems[0].id):
            with pytest.raises(WebError) as failure:
                await web.fetch(url)
            assert failure.value.cause == "http_404"
