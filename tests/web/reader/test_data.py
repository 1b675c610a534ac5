import json

import pytest

from inspect_widesearch.web.reader.finding import find_in
from inspect_widesearch.web.reader.html.data import HEADING
from support.pages import read

STATE = {"ferries": [{"name": "青石 Alder", "metres": 41, "owner": None}]}
JSON = json.dumps(STATE)
RECORD = '{"name": "青石 Alder", "metres": 41}'
ARTICLE = f"<h1>Top 250</h1><p>{'A film worth seeing. ' * 60}"
FILMS = [{"position": n, "item": {"name": f"Film {n}", "genres": ["Drama", "War"]}} for n in range(1, 251)]
LIST = f"{ARTICLE}<script type='application/ld+json'>{json.dumps({'itemListElement': FILMS})}</script>"


def flight(piece):
    return f"<script>self.__next_f.push([1,{json.dumps(piece)}])</script>"


@pytest.mark.parametrize(
    "scripts",
    [
        f"<script id=__NEXT_DATA__ type=application/json>{JSON}</script>",
        f"<script>var a = {{b: 1}}; window.__INITIAL_STATE__ = {JSON}; start()</script>",
        f"<script>window['pageData']={JSON}</script>",
        f"<script>window.__STATE__ = JSON.parse({json.dumps(JSON)})</script>",
        f"<script>window.__STATE__ = JSON.parse('{JSON}')</script>",
        flight(f"1:I[5]\n2:{JSON[:20]}") + flight(f"{JSON[20:]}\n"),
    ],
    ids=range(6),
)
def test_a_page_that_scripts_build_shows_their_data(scripts):
    text = read(f"<title>Ferries</title><div id=app></div>{scripts}")
    assert text.startswith(f"Title: Ferries\n\n{HEADING}\n") and RECORD in text


@pytest.mark.parametrize(
    "script",
    [
        "<script>window.__NUXT__=(function(a){return {name:'\\u9752\\u77f3',metres:a}}(41))</script>",
        '<script type=application/ld+json>{"name": "青石", "metres": 41,}</script>',
    ],
)
def test_state_that_is_not_json_is_shown_as_it_stands(script):
    assert "青石" in read(script) and "41" in read(script)


def test_programs_and_their_settings_are_not_data():
    assert read("<p>Alder<script>var sizes = [1, 2]; dataLayer = []; go({a: 1})</script>") == "Alder"


def test_numbers_stay_as_written():
    assert '"price": 4.50' in read('<script type=application/json>{"price": 4.50}</script>')


def test_a_full_page_only_says_that_there_is_data():
    text = read(LIST)
    assert '250 records in "itemListElement"' in text.splitlines()[0] and "Film 250" not in text


def test_find_gives_one_whole_record_or_all_of_a_list():
    text = read(LIST, brief=False)
    assert find_in(text, '"Film 250"').endswith(f"\nitemListElement: {json.dumps(FILMS[-1])}\n")
    assert find_in(text, "itemListElement").count('"position"') == 250


def test_data_that_is_nested_too_deep_does_not_cost_the_page():
    assert read(f"<p>Alder<script type=application/json>{'[' * 100_000}</script>") == "Alder"
