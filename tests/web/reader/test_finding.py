import pytest

from inspect_widesearch.web.reader.finding import find_in
from support.pages import URL, fetcher, read, whole_pages
from support.shared import needs_shared

PAGE = read(
    """<h1>Verrin</h1><p>Bats live here.<p>A combat took place in 1200.<h2>Sport</h2><h3>Old</h3><p>Nothing.
    <h3>Games</h3><table><caption>Medals</caption><tr><th>Town<th>Gold<th>Silver
    <tr><td colspan=3>North<tr><td>Alder<td>3<td>12<tr><td colspan=3>South
    <tr><td><a href=/wiki/Birch_wood>Birch</a><td>4<td>7<tr><td>São Tomé<td>1,205<td>0</table>
    <h2>Facts</h2><dl><dt>Founded<dd>1850<dt>Mayor<dd>Ann Lee</dl><p>首都是北京市。<p>수도는 서울이다.""",
    brief=False,
)


def test_a_row_comes_with_its_headings_caption_header_and_subheading():
    assert find_in(PAGE, "birch") == (
        "Passages and rows that hold these words (1):\n\n# Verrin\n\n## Sport\n\n### Games\n\n"
        "Table: Medals\n| Town | Gold | Silver |\n|---|---|---|\n| South |\n"
        "| [Birch](https://example.org/wiki/Birch_wood) | 4 | 7 |\n"
    )


@pytest.mark.parametrize(
    ("words", "shown", "left_out"),
    [
        ("bat", "Bats live", "combat"),
        ("12", "Alder", "combat"),
        ("sao tome 1205", "São Tomé", "Birch"),
        ("Birch silver", "Birch", "Alder"),
        ('"took place"', "combat", "Bats"),
        ("wiki/Birch_wood", "Birch", "Alder"),
        ("北京", "首都", "서울"),
        ("서울", "수도는", "北京"),
        ("founded", "1850", "Ann Lee"),
        ("old", "Nothing", "Games"),
    ],
)
def test_only_what_holds_the_words_is_returned(words, shown, left_out):
    found = find_in(PAGE, words)
    assert found.startswith("Passages") and shown in found and left_out not in found


def test_several_names_at_once_give_the_row_of_each():
    found = find_in(PAGE, "Alder, Birch")
    assert "These hold some (2)" in found and "| Alder |" in found and "[Birch]" in found


@pytest.mark.parametrize("words", ["dragon", "wiki", ".*", "(a+)+$", "\\", '"'])
def test_words_that_are_not_there_find_nothing_and_are_no_pattern(words):
    assert find_in(PAGE, words).startswith("No passage or row holds these words")


@pytest.mark.parametrize(
    ("text", "words", "shown"),
    [
        ('{"name": "\\u9752\\u77f3\\u6751"}', "青石村", "青石村"),
        ("| 合 计 | 2019 年 |", "合计 2019年", "合 计"),
        ("| Birch | 120³ |", "120", "120³"),
        ("| Birch | 120① |", "120", "120①"),
    ],
)
def test_words_are_found_as_json_and_pdfs_write_them(text, words, shown):
    found = find_in(text, words)
    assert found.startswith("Passages") and shown in found


def test_of_one_endless_line_only_a_passage_is_returned():
    found = find_in("filler, " * 5000 + "needle, " + "filler, " * 5000, "needle")
    assert "needle" in found and len(found) < 1600


@needs_shared
@pytest.mark.anyio
async def test_one_call_gets_a_fact_from_the_longest_real_page():
    tool = fetcher(lambda url: max((page["html"] for page in whole_pages()), key=len))
    for words, fact in [
        ("Craseonycteris size", "2–4 cm"),
        ("where does the Honduran white bat live", "Ectophylla"),
    ]:
        found = await tool.fetch(URL, find=words)
        assert fact in found and "| Name | Authority and species |" in found and "truncated" not in found
