import re
from urllib.parse import unquote, urljoin

import httpx
import pytest
from lxml import html as lxml_html

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.reader.documents import read_page
from inspect_widesearch.web.reader.html.data import HEADING
from inspect_widesearch.web.reader.links import LINK_URL
from support.archives import articles
from support.pages import URL, fetcher, modern_pages, read, read_abridged, whole_pages
from support.shared import needs_shared

MANY = "".join(f"<p><a href=/other/{n}>page {n}</a>" for n in range(50))
"""Enough links within the site for their addresses to be shortened."""


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<a href='../c_d' title=t>up</a>", "[up](https://example.org/c_d)"),
        ("<base href='//cdn.example/x/'><a href=y>y</a>", "[y](https://cdn.example/x/y)"),
        ("<a href=' /a b(1 '>odd</a>", "[odd](https://example.org/a%20b%281)"),
        ("<a href=/next aria-label=Next><i></i></a>", "[Next](https://example.org/next)"),
        ("<a href=/oslo><h3>Oslo</h3><p>Norway</p></a>", "### [Oslo](https://example.org/oslo)\nNorway"),
        ("<a href=#top>a</a> <a href=Page#top>b</a>", "a b"),
        ("<a href=javascript:go()>c</a> <a href=http://[>d</a>", "c d"),
        ("<meta http-equiv=Refresh content=\"0; URL='/new'\">", "[This page redirects to another](https://example.org/new)"),
        ("<iframe src=/list>Your browser is old.</iframe>", "[Embedded page](https://example.org/list)"),
        ("<frameset><frame src=/list></frameset>", "[Embedded page](https://example.org/list)"),
        ("<object data=/list.pdf></object>", "[Embedded page](https://example.org/list.pdf)"),
    ],
)  # fmt: skip
def test_the_address_of_another_page_is_shown(html, text):
    assert read(html) == text


def test_a_query_is_escaped_in_the_pages_own_encoding():
    body = "<a href='/find?city=北京'>北京</a>".encode("gbk")
    assert (
        read_page(body, "text/html; charset=gbk", URL) == "[北京](https://example.org/find?city=%B1%B1%BE%A9)"
    )


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("href", "written"),
    [
        ("/wiki/Oslo_(city)", "Oslo_(city)"),
        ("/wiki/Amazon.com", "Amazon.com"),
        ("/wiki/AC/DC", "AC/DC"),
        ("/wiki/File:Oslo.jpg", "/wiki/File:Oslo.jpg"),
        ("/wiki/?page=2", "/wiki/?page=2"),
        ("?page=2", "Page?page=2"),
        ("/wiki/%E5%8C%97%E4%BA%AC%2F", "北京%2F"),
        ("/wiki/a%E3%80%80b", "a%E3%80%80b"),
        ("https://example.org//a", "https://example.org//a"),
        ("https://example.org.other.example/a", "https://example.org.other.example/a"),
    ],
)
async def test_a_shortened_link_is_fetched_as_it_stands(href, written):
    tool = fetcher(lambda url: f"{MANY}<p><a href='{href}'>last</a>", asked := [])
    assert (await tool.fetch(URL)).endswith(f"[last]({written})")
    await tool.fetch(written)
    assert httpx.URL(asked[1]) == httpx.URL(urljoin(URL, href)) == httpx.URL(urljoin(URL, written))


@pytest.mark.anyio
@pytest.mark.parametrize("others", ["", MANY], ids=["few links", "many"])
@pytest.mark.parametrize(
    "start", ["https://ads.example/click?token=", "/click?to=(a)", "https://ads.example/(a)"]
)
async def test_a_very_long_address_is_abridged_and_still_fetched_and_found_whole(start, others):
    hrefs = [start + "x" * 300 + end for end in "ab"]
    page = others + "".join(f"<p><a href='{href}'>Stove {href[-1]}</a>" for href in hrefs)
    tool = fetcher(lambda url: page, asked := [])
    links = LINK_URL.findall(await tool.fetch(URL))[-2:]
    assert f"]({urljoin(URL, hrefs[0])})" in await tool.fetch(URL, find="stove")
    for link in links:
        await tool.fetch(link)
    assert max(map(len, links)) < 80 and asked[1:] == [urljoin(URL, href) for href in hrefs]


def test_an_escaped_chinese_address_does_not_count_as_long():
    href = f"https://other.example/{'%E5%8C%97' * 40}?q={'%E5%8C%97' * 20}"
    assert read_abridged(f"<a href={href}>a</a>") == f"[a]({href})"


def test_a_repeated_link_is_bare_only_while_its_words_mean_the_same_address():
    links = "".join(f"<a href=/{path}>1</a>" for path in "aaba")
    assert read(f"{MANY}<p>{links}").endswith("[1](/a) 1[1](/b)[1](/a)")


def test_a_card_gives_its_address_once_and_a_bare_link_keeps_clear_of_numbers():
    link = "<a href=https://shop.example/stove>{}</a>".format
    card = f"{link('<img src=a.jpg>')}<p>{link('Stove 2')}<p>{link('Buy')}<p>4{link('Stove 2')}9"
    assert read(f"{MANY}<p>{card}").endswith("\n[Stove 2](https://shop.example/stove)\nBuy\n4 Stove 2 9")


@needs_shared
def test_shortening_todays_pages_loses_no_address():
    for page in modern_pages()[::12]:
        brief, whole = (
            {
                unquote(urljoin(URL, link))
                for link in LINK_URL.findall(read(page["html"], brief=brief).partition(HEADING)[0])
            }
            for brief in (True, False)
        )
        assert whole and brief == whole, page["name"]


@pytest.mark.anyio
async def test_an_address_may_lack_its_scheme_or_be_a_path_on_the_last_site():
    tool = fetcher(lambda url: "text", asked := [])
    for url in ("/about", "rivers of Verrin", ""):
        with pytest.raises(PageError, match="give a whole URL"):
            await tool.fetch(url)
    for url in (" example.org/a ", "//other.example:8080", "/about"):
        await tool.fetch(url)
    assert asked == [
        "https://example.org/a",
        "https://other.example:8080",
        "https://other.example:8080/about",
    ]


@needs_shared
def test_every_visible_link_of_the_real_articles_is_kept():
    visible = (
        "//a[@href][not(ancestor-or-self::*[contains(translate(@style, ' ', ''), 'display:none')])]/@href"
    )
    for page in [*articles()[::15], min(whole_pages(), key=lambda page: len(page["html"]))]:
        hrefs = [
            href for href in lxml_html.fromstring(page["html"]).xpath(visible) if not re.match("#|$", href)
        ]
        kept = {unquote(urljoin(URL, link)) for link in LINK_URL.findall(read(page["html"]))}
        assert hrefs and {unquote(urljoin(URL, href)) for href in hrefs} <= kept, page["title"]
