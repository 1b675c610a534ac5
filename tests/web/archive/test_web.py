import re
import shutil
from pathlib import Path
from string import ascii_uppercase
from urllib.parse import quote, unquote

import pytest

from inspect_widesearch import InputError
from inspect_widesearch.errors import ToolServiceError
from inspect_widesearch.web.archive import open_archives, zim
from inspect_widesearch.web.errors import PageError
from support.archives import write_zim
from support.shared import SHARED, needs_shared

WIKI = "https://en.wikipedia.org/wiki/"
FILLER = "The keepers kept a log of the weather. " * 30
PAGES = {
    "Lighthouses": '<p>Towers: <a href="Gannet_Head">Gannet Head</a>, <a href="AC/DC">a band</a>.</p>',
    "Gannet_Head": f'<p>{FILLER}Its granite tower is <span style="display:none">007</span>34 m. {FILLER}</p>',
    "Skerry_Point": "<p>A tower of iron, painted red and white.</p>",
    "Tern_Bank": "<p>A white tower. Red, red sand lies around its red and black door. White terns nest.</p>",
    "AC/DC": '<p>A band. <a href="../Skerry_Point">Played here</a>.</p>',
    "O": "<p>A letter.</p>",
    "Café_(1999)": "<p>A film about coffee.</p>",
    "Lamp": """<meta http-equiv="refresh" content="0;URL='./Gannet_Head#Lamp'" />""",
    "云栖线": "<p>云栖线是一条地铁线路，共有七座车站，其中望潮门站最大。</p>",
    "雾岭茶园": "<p>雾岭的茶园出产绿茶。</p>",
    "해솔군": "<p>해솔군은 유인도 여덟 곳과 도서관 다섯 곳을 두고 있다.</p>",
    **{f"Buoy_{n}": f"<p>A buoy, number {n}, in the channel.</p>" for n in range(25)},
}
SITES = {
    "lights.example/": (
        "Lights",
        '<a href="list%3Fpage%3D2">More</a> <a href="../www.ferries.example/a%20b">Go</a>',
    ),
    "lights.example/list?page=2": ("Lights 2", "<p>A harbour tower.</p>"),
    "www.ferries.example/a b": ("Ferries", "<p>A harbour ferry.</p>"),
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archives")
    wiki = write_zim(folder / "wiki.zim", PAGES, redirects={"Old_Gannet_Light": "Gannet_Head"})
    return wiki, write_zim(folder / "sites.zim", SITES, source=None, Scraper="warc2zim 2.3.1")


@pytest.fixture(scope="module")
def web(files):
    return open_archives(files)


def titles(web, query, count=10, page=1):
    return [title for title, *_ in web.hits(query, count, page)]


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("granite towers", ["Gannet Head"]),
        ("how tall is the Gannet Head lighthouse in metres, coffee?", ["Gannet Head"]),
        ("old Gannet Light", ["Gannet Head"]),
        ('"red and white" tower', ["Skerry Point"]),
        ("“red and black", ["Tern Bank"]),
        ("tower (granite OR iron)", ["Gannet Head", "Skerry Point"]),
        ("white tower -sand", ["Skerry Point"]),
        ("intitle:Skerry filetype:html site:wikipedia.org", ["Skerry Point"]),
        ("harbour site:ferries.example", ["Ferries"]),
        ("harbour -site:ferries.example", ["Lights 2"]),
        ("cafe 1999 film", ["Café (1999)"]),
        ("云栖线一共有哪些车站？", ["云栖线"]),
        ("해솔군의 도서관은 몇 개인가요", ["해솔군"]),
    ],
)
def test_search_copes_with_what_agents_type(web, query, best):
    assert sorted(titles(web, query, len(best))) == best


@pytest.mark.parametrize(
    "query", ["zeppelin", "tower site:imdb.com", '"" OR - ()', "\0", "x" * 100_000], ids=len
)
def test_a_query_may_find_nothing(web, query):
    assert titles(web, query) == []


def test_pages_of_hits_follow_each_other(web):
    found = [title for page in (1, 2, 3, 4) for title in titles(web, "buoy channel", page=page)]
    assert sorted(found) == sorted(f"Buoy {n}" for n in range(25))


def test_a_snippet_stands_around_the_words_and_shows_no_hidden_text(web):
    ((_, url, snippet, _),) = web.hits("granite", 10, 1)
    assert url == f"{WIKI}Gannet_Head"
    assert "Its granite tower is 34 m." in snippet and len(snippet) < 300
    assert "望潮门站" in web.hits("望潮门", 1, 1)[0][2]


@pytest.mark.parametrize(
    ("asked", "original"),
    [
        ("http://en.m.wikipedia.org/wiki/gannet Head#Lamp", f"{WIKI}Gannet_Head"),
        ("https://en.wikipedia.org/w/index.php?title=Gannet_Head&oldid=3", f"{WIKI}Gannet_Head"),
        (f"{WIKI}Old_Gannet_Light", f"{WIKI}Gannet_Head"),
        (f"{WIKI}Lamp", f"{WIKI}Gannet_Head"),
        (f"{WIKI}Café_%281999%29", f"{WIKI}Caf%C3%A9_(1999)"),
        (f"{WIKI}AC%2FDC", f"{WIKI}AC/DC"),
        ("https://en.wikipedia.org/zh-cn/云栖线", WIKI + quote("云栖线")),
        ("https://en.wikipedia.org", f"{WIKI}Lighthouses"),
        ("https://www.lights.example", "https://lights.example/"),
        ("https://lights.example/list?page=2", "https://lights.example/list?page=2"),
        ("https://ferries.example/a%20b/", "https://www.ferries.example/a%20b"),
    ],
)
def test_a_url_from_memory_leads_to_the_original_one(web, asked, original):
    assert web.load(asked).url == original


@pytest.mark.parametrize(
    "url", [f"{WIKI}Nowhere", f"{WIKI}I/O", "https://de.wikipedia.org/wiki/O", "file:///O", f"{WIKI}%00"]
)
def test_what_is_not_there_gets_a_short_message(web, url):
    with pytest.raises(PageError, match=r"^It is not in the archive\. .{,160}$"):
        web.load(url)


def test_links_lead_to_original_urls(web):
    assert f"({WIKI}Skerry_Point)" in web.load(f"{WIKI}AC/DC").text(False, "")
    assert web.load("https://lights.example/").text(False, "") == (
        "[More](https://lights.example/list?page=2) [Go](https://www.ferries.example/a%20b)"
    )


@pytest.mark.parametrize(
    ("head", "metadata", "url"),
    [
        ('<link rel="canonical" href="https://wiki.example/w/Reef">', {}, "https://wiki.example/w/Reef"),
        ("", {"source": "zh.wikipedia.org"}, "https://zh.wikipedia.org/wiki/Reef"),
        ("", {"Name": "wikipedia_ko_all"}, "https://ko.wikipedia.org/wiki/Reef"),
        ("", {"source": "Our own notes"}, "https://test.zim.invalid/Reef"),
    ],
)
def test_an_archive_tells_its_site_in_one_of_several_ways(tmp_path, head, metadata, url):
    pages = {"Reef": f"{head}<p>Coral.</p>"}
    web = open_archives(write_zim(tmp_path / "a.zim", pages, **{"source": None} | metadata))
    assert web.hits("coral", 5, 1) == [("Reef", url, "Coral.", "")]
    assert web.load(url).url == url


def section_redirect(path, target):
    """As mwoffliner 1.17 writes one: nothing in it is escaped."""
    title, link = path.replace("_", " "), f"{'../' * path.count('/') or './'}{target}#Its_part"
    head = f"""<title>{title}</title><meta http-equiv="refresh" content="0;URL='{link}'" />"""
    return f'<html><head>{head}</head><body><a href="{link}">{title}</a></body></html>'


TARGETS = ["Who_Lit_It?", '"Beacon"_(song)', "Keepers'", "100%_Lit", "Oil_&_Wick", "Lit:_A_Film", "On/Off"]


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    stubs = {f"Part/{n}": target for n, target in enumerate(TARGETS)} | {"Petrel_lost": "Gone"}
    stubs |= {f"Petrel_{n}": "Seabirds" for n in range(150)} | {"Skua": "Seabirds"}
    pages = {
        "Main": "<p>Welcome.</p>",
        **dict.fromkeys(TARGETS, "<p>An article.</p>"),
        "Seabirds": f"<p>{FILLER} Each petrel is listed here, with its plumage.</p>",
        **{f"Island_{n}": f"<p>{FILLER} A petrel nests here.</p>" for n in range(6)},
        "方濟各": "<p>方濟各是一位教宗，生於阿根廷。</p>",
        "云栖线": "<p>云栖线是一条地铁线路。</p>",
        "台灣軟件": "<p>一覽。</p>",
        "方言": "<p>各地的方言。</p>",
        **{path: section_redirect(path, target) for path, target in stubs.items()},
    }
    return open_archives(write_zim(tmp_path_factory.mktemp("wiki") / "a.zim", pages))


def test_a_redirect_to_a_section_leads_to_its_article_whatever_the_title(wiki):
    loaded = [wiki.load(f"{WIKI}Part/{number}").url for number in range(len(TARGETS))]
    assert [unquote(url.removeprefix(WIKI)) for url in loaded] == TARGETS


def test_redirects_to_sections_are_one_hit_and_crowd_out_no_article(wiki):
    assert sorted(titles(wiki, "petrel")) == [*(f"Island {n}" for n in range(6)), "Seabirds"]
    assert [hit[:2] for hit in wiki.hits("skua", 10, 1)] == [("Seabirds", f"{WIKI}Seabirds")]
    assert "Seabirds" not in titles(wiki, "petrel -plumage")


@pytest.mark.parametrize(
    ("asked", "stored"), [("方济各", "方濟各"), ("雲棲線", "云栖线"), ("台湾软件", "台灣軟件")]
)
def test_a_chinese_title_is_found_in_either_script(wiki, asked, stored):
    assert wiki.load(WIKI + asked).url == wiki.load(WIKI + quote(asked)).url == WIKI + quote(stored)
    assert titles(wiki, asked)[0] == stored


def test_a_chinese_phrase_is_found_in_either_script(wiki):
    (hit,) = wiki.hits('"生于阿根廷" 教宗', 1, 1)
    assert hit.title == "方濟各" and "生於阿根廷" in hit.snippet


def test_an_edition_without_pictures_is_warned_of(tmp_path, web):
    file = write_zim(tmp_path / "a.zim", {"Reef": "<p>Coral."}, Tags="wikipedia;_pictures:no;_videos:no")
    (warning,) = open_archives(file).warnings()
    assert "only a flag" in warning and "maxi" in warning and web.warnings() == []


def test_the_identity_is_the_archives_and_not_their_files(files, web, tmp_path):
    copy = shutil.copy(files[0], tmp_path / "renamed.zim")
    assert open_archives([files[1], copy, files[0]]).identity == web.identity != open_archives(copy).identity


def test_a_missing_foreign_cut_off_or_damaged_file_is_refused(files, tmp_path):
    whole = Path(files[0]).read_bytes()
    for name, content, message in [
        ("missing", None, "No such file"),
        ("empty", b"", "not a ZIM archive"),
        ("page", b"<html>Not found</html>", "not a ZIM archive"),
        ("head", whole[:40], "cut off or damaged"),
        ("half", whole[: len(whole) // 2], "cut off or damaged"),
        ("nearly", whole[:-5], "cut off or damaged"),
        ("hole", whole[:3000] + b"?" * 100 + whole[3100:], "cut off or damaged"),
    ]:
        if content is not None:
            (tmp_path / name).write_bytes(content)
        with pytest.raises(InputError, match=f"{name}.*{message}"):
            open_archives(tmp_path / name)


def test_a_damaged_block_in_a_file_too_large_to_verify_never_passes_for_a_missing_page(tmp_path, monkeypatch):
    monkeypatch.setattr(zim, "VERIFIED_BYTES", 0)
    pages = dict.fromkeys(ascii_uppercase[:14], f"<p>{FILLER}</p>")
    whole = Path(write_zim(tmp_path / "whole.zim", pages, language=None, block=2000)).read_bytes()
    failures = set()
    # Each compressed block starts with Zstandard's magic number. Opening reads only some of the blocks.
    for start in re.finditer(rb"\x28\xb5\x2f\xfd", whole):
        file = tmp_path / f"{start.end()}.zim"
        file.write_bytes(whole[: start.start()] + bytes(4) + whole[start.end() :])
        with pytest.raises((InputError, ToolServiceError), match=f"{file.name} is cut off or dam") as raised:
            web = open_archives(file)
            for name in pages:
                web.load(WIKI + name)
        failures.add(raised.type)
    assert failures == {InputError, ToolServiceError}


@needs_shared
def test_a_real_archive_is_searched_by_title_and_one_without_any_index_is_refused():
    web, wiki = open_archives(SHARED / "data/zim/wikibooks-be.zim"), "https://be.wikibooks.org/wiki/"
    title, url, snippet, _ = web.hits("Італьянская мова урок 3 grammar", 5, 1)[0]
    assert (title, url) == ("Італьянская мова/Урок 3", wiki + quote("Італьянская_мова/Урок_3"))
    assert "Урок 3" in snippet
    assert f"({wiki}{quote('Італьянская_мова')})" in web.load(url).text(False, "")
    assert web.load(wiki).url == wiki + quote("Першая_старонка")
    with pytest.raises(InputError, match="neither a full-text index nor an index of titles"):
        open_archives(SHARED / "data/zim/wikibooks-be-old-format.zim")
