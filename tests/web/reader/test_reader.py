import gzip
import json
import random
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.reader.documents import read_page
from inspect_widesearch.web.reader.html.lines import REST
from support.pages import URL, read, whole_pages
from support.shared import needs_shared

MENU = "".join(f"<a href=/{n}>Section {n}</a> " for n in range(4))


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("120<sup>3</sup> and 10<sup>6</sup>", "120^3 and 10^6"),
        ("10<sup>-3</sup>5", "10^-3 5"),
        ("120<sup><a href=#note>3</a></sup>", "120^3"),
        ("120<sup>[3]</sup>, 1<sup>st</sup>, 5<sup>†</sup>", "120[3], 1st, 5†"),
        ("120<span style='vertical-align: super'>3</span>", "120^3"),
        ("101<sub>2</sub> and H<sub>2</sub>O", "101_2 and H2O"),
        ("101<sub>2</sub>5", "101_2 5"),
        ("2<sup>1</sup>⁄<sub>2</sub>", "2 1⁄2"),
        ("<math><msup><mn>10</mn><mn>6</mn></msup></math>", "10 6"),
        ("<s>120</s>99", "~~120~~99"),
        ("1<br>2<div>3</div>4<span style='display:block'>5</span>", "1\n2\n3\n4\n5"),
        ("<select><option>2001<option>2002</select>", "2001; 2002;"),
        ("<span class=rating>4.6</span><span class=count>212</span> reviews", "4.6 212 reviews"),
        ("<b>4.6</b><small>212</small>, 2023<span class=badge>12</span>", "4.6 212, 2023 12"),
        ("<span>1987</span><span>2h 5m</span><span>PG</span>", "1987 2h 5m PG"),
        ("<div style='display:flex'><i style='color:red'>41</i><i style='color:blue'>7</i></div>", "41 7"),
        ("<a href=/a><span>41</span><span>17</span></a>", "[41 17](https://example.org/a)"),
        ("<b>1</b>20 Al&shy;der\x01\x04 wood", "120 Alder wood"),
    ],
)
def test_numbers_that_a_browser_keeps_apart_do_not_run_together(html, text):
    assert read(html) == text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<b><span lang=EN-US>20</span></b><b><span style='font-size:9pt'>19</span></b>年", "2019年"),
        ("<font size=2>1</font><font size=2>200</font>", "1200"),
        ("<span class=sign>$</span><span class=whole>12</span><span class=cents>.99</span>", "$12.99"),
        ("<span class=digit>1</span><span class=digit>2</span><span class=digit>0</span>", "120"),
        ("<span class=hit>light</span><span>house</span> <span>北</span><span>京</span>", "lighthouse 北京"),
    ],
)
def test_a_number_or_word_that_an_editor_cut_into_spans_stays_whole(html, text):
    assert read(html) == text


@pytest.mark.parametrize(
    "hidden",
    [
        '<span style="display:none">0007</span>',
        '<span style="color: red; DISPLAY : None !important"><b>0007</b></span>',
        '<span style="visibility:hidden">0007</span>',
        "<span hidden>0007</span>",
        "<div hidden>0007</div>",
        "<x-key hidden>0007</x-key>",
        "<x-key hidden><p>0007</p></x-key>",
        "<span class=sortkey>0007</span>",
        "<style>.a, .key { display: none }</style><span class=key>0007</span>",
        "<style>.key{display:none} @media(max-width:9em){.key{display:block}}</style><i class=key>0007</i>",
        "<script>0007</script><template>0007</template><!-- 0007 --><svg><desc>0007</desc></svg>",
    ],
)
def test_hidden_text_is_left_out(hidden):
    assert read(f"{hidden}120") == "120"


@pytest.mark.parametrize(
    "html",
    [
        "<style>@media print { .key { display: none } }</style><span class=key>120</span>",
        "<style>.tab { display: none }</style><div class='tab active'>120</div>",
        "<body style='display:none'>120",
        "<div hidden=until-found>120</div>",
        f"<div hidden>120 {'and so on ' * 60}</div>",
        "<details><summary>More</summary>120</details>",
        "<svg><p>120",
        "<style>.w{display:none} @media(min-width:9em){a,td.w{display:block}}</style><div class=w>120</div>",
        "<button aria-controls=size>Size</button><hr><div id=size hidden>120</div>",
        "<a href=#more>More</a> <span id=more hidden>120</span>",
        "<h3>Size</h3> <div style='display:none'>120</div>",
        "<div class=accordion-body style='display:none'>120</div>",
        "<div role=tabpanel hidden>120</div>",
        "<sl-tab-panel hidden>120</sl-tab-panel>",
        "<x-size><template shadowrootmode=open><p>120</template></x-size>",
    ],
)
def test_text_that_a_reader_could_see_is_kept(html):
    assert "120" in read(html)


@pytest.mark.parametrize("tab", ["x-page hidden", "x-page style='display:none'", "x-tab hidden"])
def test_a_table_in_a_hidden_custom_element_is_read_apart_from_the_text_around_it(tab):
    html = f"12<{tab}>34<table><tr><th>Town<th>Wells<tr><td>Alder<td>41</table>56</{tab.split()[0]}>78"
    assert read(html) == "12\n34\n\n| Town | Wells |\n|---|---|\n| Alder | 41 |\n\n56\n78"


def test_a_hidden_custom_element_leaves_the_line_around_it_whole():
    html = "<ol><li><a href=/a>1<x-tip hidden><p><a href=/b>9</a></p></x-tip>20</a> wells</ol>"
    assert read(html) == "1. [120](https://example.org/a) wells"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ('<ol start="²"><li>a<li>b</ol>', "1. a\n2. b"),
        ("<ol start=7><li>a<li value=20>b<li>c</ol>", "7. a\n20. b\n21. c"),
        ("<ol reversed><li>a<li>b<li>c</ol>", "3. a\n2. b\n1. c"),
        (f"<ol start={'9' * 5000}><li>a</ol>", "999999999. a"),
        ("<ul><li>a<ol><li><p>b</ol><li>c</ul>", "- a\n  1. b\n- c"),
        ("<h2>A</h2><p># of goals<p>| Home", "## A\n\\# of goals\n\\| Home"),
        ("<pre>a   1\n  b 2</pre>", "a   1\n  b 2"),
    ],
    ids=range(7),
)
def test_lists_headings_and_preformatted_text(html, text):
    assert read(html) == text


@pytest.mark.parametrize("item", ["<li>w{}", "<div>w{}", "<font>w{} </p>", "<table><tr><td>w{}<td>"])
def test_thousands_of_tags_that_are_never_closed_lose_no_word(item):
    text = read("<ol>" + "".join(map(item.format, range(8000))))
    assert sorted(map(int, re.findall(r"w(\d+)", text))) == list(range(8000))


@pytest.mark.parametrize(
    "html",
    [
        f"<div>{MENU}</div><main><h1>Alder</h1></main>",
        f"<div>{MENU}</div><div role=main><h1>Alder</h1></div>",
        f"<div>{MENU}</div><div id=content><h1>Alder</h1></div>",
        f"<nav>{MENU}</nav><h1>Alder</h1>",
        f"<div class=top-menu>{MENU}</div><h1>Alder</h1>",
        f"<main><header>{MENU}</header><h1>Alder</h1></main>",
    ],
)
def test_the_content_comes_first_and_the_navigation_after_it(html):
    assert read(html).startswith(f"# Alder\n\n{REST}\n[Section 0](https://example.org/0)")


@pytest.mark.parametrize(
    "card",
    [
        f"<article><header>{MENU}</header><p>{{}}</p><footer>Price</footer></article>",
        f"<li>{{}}<nav>{MENU}</nav></li>",
        "<div><div class=card-header><a href=/a>Name</a></div>{}<footer>Price</footer></div>",
    ],
)
def test_the_parts_of_a_card_stay_together(card):
    assert read(card.format("one") + card.format("two")).split() == [
        word for name in ("one", "two") for word in read(card.format(name)).split()
    ]
    assert REST not in read(card.format("one"))


def test_a_menu_that_comes_twice_is_given_once_but_repeated_content_is_kept():
    cast = "<ul><li><a href=/ann>Ann Lee</a></ul>"
    text = read(f"<nav>{MENU}</nav><nav>{MENU}</nav><main>{cast}{cast}</main>")
    assert text.count("Section 0") == 1 and text.count("Ann Lee") == 2


def test_a_picture_that_only_repeats_its_title_is_left_out_but_one_that_differs_in_a_number_stays():
    name = "the Alder cast iron wood stove with a glass door, in black enamel"
    gallery = "".join(f"<p><img alt='{n} kW: {name}'>" for n in (5, 8))
    assert (
        read(f"<p><img alt='Alder stove'><h3>Alder stove</h3>{gallery}")
        == f"### Alder stove\n5 kW: {name}\n8 kW: {name}"
    )


@pytest.mark.parametrize(
    ("pager", "script"),
    [
        ("1 <a href='javascript:goPage(2)'>2</a> <a href='javascript:goPage(3)'>3</a>", ": goPage(2)."),
        (
            "<a href=\"javascript:__doPostBack('grid','Page$2')\">Next ›</a>",
            ": __doPostBack('grid','Page$2').",
        ),
        ("<a href='#' onclick='turn(2)'><span>下一页</span></a>", ": turn(2)."),
        ("<a href='javascript:;'>1</a><a href='javascript:void(0)'>2</a>", "."),
    ],
)
def test_a_pager_that_runs_scripts_says_so_at_the_top(pager, script):
    assert (
        f"links run JavaScript and cannot be followed{script} " in read(f"<p>Alder<p>{pager}").splitlines()[0]
    )


@pytest.mark.parametrize(
    "links",
    ["<a href=?page=2>2</a>", "<a href='javascript:print()'>Print</a><a href='javascript:;'>Next</a>"],
)
def test_other_links_are_not_called_a_pager(links):
    assert "JavaScript" not in read(links)


@needs_shared
def test_a_whole_wikipedia_page_starts_with_its_article_and_keeps_its_navigation():
    for page in whole_pages():
        article, _, rest = read(page["html"]).partition(REST)
        assert 0 < article.index("From Wikipedia, the free encyclopedia") < 300
        assert "Privacy_policy)" in rest and "[View history](" in rest


@pytest.mark.parametrize(
    ("content_type", "body"),
    [
        # Each names a narrower encoding than it uses, as real pages do.
        ("text/html", '<meta charset="gb2312"><p>朱镕基'.encode("gbk")),
        ("text/html; charset=gb2312", "<meta charset=utf-8><p>朱镕基".encode("gbk")),
        ("text/html", '<?xml version="1.0" encoding="gbk"?><html><p>朱镕基'.encode("gbk")),
        ("text/html; charset=nonsense", "<p>朱镕基".encode()),
        ("text/html", "<p>朱镕基".encode("utf-16")),
        ("application/octet-stream", "<!DOCTYPE html><p>朱镕基".encode("utf-8-sig")),
        ("", "<p>朱镕基".encode()),
    ],
)
def test_a_page_is_decoded_as_it_declares(content_type, body):
    assert read_page(body, content_type, URL) == "朱镕基"


def test_json_is_given_in_its_letters_and_stays_valid():
    value = {"name": "青石村 😀", "path": "C:\\u4e2d", "quote": '"\n'}
    text = read_page(json.dumps(value).encode(), "application/json", URL)
    assert "青石村 😀" in text and json.loads(text) == value


def test_other_text_and_raw_html_are_unchanged():
    assert read_page(b'{"a": "<b>1</b>"}', "application/json", URL) == '{"a": "<b>1</b>"}'
    assert read("<p>1<sup>2</sup>", raw=True) == "<p>1<sup>2</sup>"


@pytest.mark.parametrize(
    ("content_type", "body", "message"),
    [
        ("image/png", b"\x89PNG\r\n", r"binary file \(image/png, 6 bytes\)"),
        ("application/vnd.ms-excel", random.Random(1).randbytes(50_000), "binary file"),
        ("text/html", gzip.compress(b"<p>Alder</p>" * 100), "binary file"),
        ("text/html", b"", "has no text"),
        ("text/html", b"<div id=app></div><script>start()</script>", "Scripts may build it"),
    ],
    ids=range(5),
)
def test_what_has_no_text_gets_a_short_error(content_type, body, message):
    with pytest.raises(PageError, match=message) as caught:
        read_page(body, content_type, URL)
    assert len(str(caught.value)) < 120 and caught.value.cause == "unreadable"


def test_starting_the_reader_loads_no_library_for_documents():
    libraries = {"pypdfium2", "xlrd", "mammoth", "hwpx"}
    code = f"import sys, {read_page.__module__}; print({libraries} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


SHOWN = "table tr td th thead tbody ol li a sup sub b div p h2 pre nav main article header br svg s".split()  # noqa: SIM905
EXTRAS = [
    "",
    " href=/a",
    " href=http://[",
    " rowspan=2",
    " colspan=3",
    " reversed",
    " role=cell",
    " class=menu",
]
TAG = st.builds("<{}{}>".format, st.sampled_from(SHOWN), st.sampled_from(EXTRAS))


@given(st.lists(TAG | st.sampled_from(SHOWN).map("</{}>".format), min_size=10, max_size=60))
def test_no_jumble_of_tags_loses_a_word(tags):
    text = read("".join(f"{tag} w{number} " for number, tag in enumerate(tags)))
    assert set(map(int, re.findall(r"w(\d+)", text))) == set(range(len(tags)))


def test_a_long_passage_is_given_once_but_a_short_one_and_shared_rows_stay():
    article = "<h2>Ferries</h2>" + "".join(f"<p>Ferry {n} sails at dawn." for n in range(60))
    text = read(f"{article}<p>Free<p>Alder{article}<p>Birch<p>Free<p>End")
    assert text.count("Ferry 30 ") == 1 and "repeats its passage from “## Ferries" in text
    assert text.endswith("Ferry 59 sails at dawn.”.)\n\nBirch\nFree\nEnd")
    same = "".join(f"<tr><td>Ferry {n}<td>sails at dawn" for n in range(60))
    assert (
        read(f"<table>{same}<tr><td>a<td>1</table><table>{same}<tr><td>a<td>2</table>").count("Ferry 30 ")
        == 2
    )
