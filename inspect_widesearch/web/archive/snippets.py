"""A page's words, and the passages of them that best show a query's terms."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress

from lxml import etree
from w3lib.encoding import html_to_unicode

from inspect_widesearch.web.archive.query import is_cjk
from inspect_widesearch.web.archive.values import widen_to_whole_values
from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.reader.documents import read_page

WINDOW, MARGIN = 120, 50
"""A passage has its terms within WINDOW characters, and MARGIN more on each side."""

_LONGEST_WORD = 20
_UNSEEN = ("head", "script", "style", "template", "svg", "nav")
_INLINE = ("a", "b", "i", "u", "em", "strong", "span", "abbr", "font", "small", "bdi", "cite", "code", "wbr")


def words_of(body: bytes, content_type: str) -> str:
    """A page's plain words. The page reader, with its tables and links, takes several times as long."""
    if "html" not in content_type:
        with suppress(PageError):
            return " ".join(read_page(body, content_type, "").split())
        return ""
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, collect_ids=False)
    root = etree.fromstring(html_to_unicode(content_type, body)[1].encode() or b" ", parser)
    if root is None:
        return ""
    # A hidden sort key would run into its cell: <span style="display:none">0007</span>120.
    for hidden in root.xpath(
        "//*[@hidden or contains(@style, 'display:none') or contains(@style, 'display: none')]"
    ):
        hidden.clear(keep_tail=True)
    etree.strip_elements(root, *_UNSEEN, with_tail=False)
    etree.strip_tags(root, *_INLINE)
    return " ".join(" ".join(root.itertext()).split())


def snippet(words: str, weights: Mapping[str, float]) -> str:
    """The passage with most of the terms' weight, and a second for the terms that it lacks."""
    lowered = words.replace("İ", "I").lower()  # The one letter whose lower case is longer.
    places = sorted((place, term) for term in weights for place in _places(lowered, term))
    spans: list[tuple[int, int]] = []
    while places and len(spans) < 2:
        best = _best_window(places, weights)
        spans.append((max(0, best[0][0] - MARGIN), best[-1][0] + len(best[-1][1]) + MARGIN))
        shown = {term for place, term in places if spans[-1][0] <= place < spans[-1][1] - len(term)}
        places = [(place, term) for place, term in places if term not in shown]
    spans.sort()
    if len(spans) < 2 or spans[1][0] <= spans[0][1]:
        start, end = (spans[0][0], spans[-1][1]) if spans else (0, 0)
        spans = [(start, max(end, start + WINDOW + 2 * MARGIN))]
    spans = [_widen(words, start, end) for start, end in spans]
    if len(spans) == 2 and spans[1][0] <= spans[0][1] + 1:
        spans = [(spans[0][0], spans[1][1])]
    opening = "… " if spans[0][0] > 0 else ""
    closing = " …" if spans[-1][1] < len(words) else ""
    return opening + " … ".join(words[start:end] for start, end in spans) + closing


def _places(lowered: str, term: str) -> Iterator[int]:
    """Where words start as the term does, since the index finds `lighthouse` for `lighthouses`."""
    stem, place = term[: max(4, len(term) - 2)] if term.isalpha() else term, -1
    for _ in range(40):
        if (place := lowered.find(stem, place + 1)) < 0:
            return
        before = lowered[place - 1 : place]
        if not before.isalnum() or is_cjk(before) or is_cjk(term):
            yield place


def _best_window(places: list[tuple[int, str]], weights: Mapping[str, float]) -> list[tuple[int, str]]:
    inside: Counter[str] = Counter()
    first, weight, best = 0, 0.0, (0.0, 0, 0)
    for last, (place, term) in enumerate(places):
        weight += 0 if inside[term] else weights[term]
        inside[term] += 1
        while place - places[first][0] > WINDOW or inside[places[first][1]] > 1:
            inside[gone := places[first][1]] -= 1
            weight -= 0 if inside[gone] else weights[gone]
            first += 1
        if weight > best[0] + 1e-9:
            best = (weight, first, last)
    return places[best[1] : best[2] + 1]


def _widen(words: str, start: int, end: int) -> tuple[int, int]:
    """Move a passage's ends outwards to whole words and whole values.

    Where no space is near, as in Chinese, a passage may begin or end anywhere but inside a value.
    """
    space_before = words.rfind(" ", max(0, start - _LONGEST_WORD), start + 1)
    if space_before >= 0:
        start = space_before + 1
    elif start <= _LONGEST_WORD:
        start = 0
    space_after = words.find(" ", end, end + _LONGEST_WORD)
    if space_after >= 0:
        end = space_after
    elif end + _LONGEST_WORD >= len(words):
        end = len(words)
    return widen_to_whole_values(words, start, end)
