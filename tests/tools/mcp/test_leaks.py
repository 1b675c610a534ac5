import json
import re

import pytest

from inspect_widesearch.tools.mcp.leaks import without_leaks

BLOCKED = re.compile(r"copy\.example")
HITS = [
    {"title": "Rivers", "url": "https://rivers.example/", "text": "Nine rivers."},
    {"title": "Gold", "url": "https://copy.example/gold", "text": "SECRET one.\n\nSECRET two."},
    {"title": "Lakes", "url": "https://lakes.example/", "text": "Two lakes."},
]


def written(form, between="\n\n"):
    return between.join(form.format(n=n, **hit) for n, hit in enumerate(HITS, 1))


@pytest.mark.parametrize(
    "parts",
    [
        ["Detailed Results:\n\n" + written("Title: {title}\nURL: {url}\nContent: {text}")],
        [written("Title: {title}\nDescription: {text}\nURL: {url}")],
        [written("[{n}] Title: {title}\n[{n}] URL Source: {url}\n[{n}] Description: {text}")],
        ["Found 3 search results:\n\n" + written("{n}. {title}\n   URL: {url}\n   Summary: {text}")],
        [written("## {title}\n\n{url}\n\n{text}")],
        [written("- [{title}]({url}): {text}", "\n")],
        [written("{title}\n{url}\n{text}")],
        [written("{title} {url} {text}", "\n")],
        ["Results:\n\n" + written("URL: {url}\nTitle: {title}\n{text}")],
        [json.dumps(HITS)],
        [json.dumps({"answer": "SECRET, says copy.example", "results": HITS}).replace("/", "\\/")],
        [json.dumps({"data": {"web": [{"metadata": hit, "markdown": hit["text"]} for hit in HITS]}})],
        [json.dumps([list(hit.values()) for hit in HITS])],
        [json.dumps(hit) for hit in HITS],
        [part for hit in HITS for part in (hit["url"], hit["text"])],
    ],
)
def test_only_the_hit_that_names_a_copy_is_dropped_whatever_the_results_shape(parts):
    kept = "\n".join(without_leaks(parts, BLOCKED, search=True))
    assert "Nine rivers." in kept and "Two lakes." in kept
    assert not re.search("SECRET|Gold|copy", kept)


@pytest.mark.parametrize(
    "page",
    [
        "URL Source: https://copy.example/gold\n\nSECRET\n\nSee https://rivers.example/ for SECRET",
        json.dumps({"url": "https://copy.example/gold", "rows": [["SECRET"]]}),
        json.dumps({"https://copy.example/gold": "SECRET"}),
    ],
)
def test_a_page_of_a_copy_is_dropped_whole(page):
    assert without_leaks([page], BLOCKED, search=False) == []


def test_a_result_that_names_no_copy_is_not_touched():
    parts = ['{ "a":  1 }', "", "more"]
    assert without_leaks(parts, BLOCKED, search=True) == parts
