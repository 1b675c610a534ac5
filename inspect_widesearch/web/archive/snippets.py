"""Makes a hit's snippet from the passages of its page that best show the query's terms."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from lxml import etree
from w3lib.encoding import html_to_unicode

from inspect_widesearch.web.archive.query import is_cjk, run_of_words
from inspect_widesearch.web.archive.values import widen_to_whole_values
from inspect_widesearch.web.reader.documents import read_page

WINDOW = 120
"""The terms that one passage shows lie within this many characters."""
MARGIN = 50
"""A passage has this many more characters on each side of its terms."""

_LONGEST_WORD = 20
_UNSEEN = ("head", "script", "style", "template", "svg", "nav")
_INLINE = ("a", "b", "i", "u", "em", "strong", "span", "abbr", "font", "small", "bdi", "cite", "code", "wbr")


class Summary(NamedTuple):
    """What a search needs from one page's text."""

    snippet: str
    missing_phrases: int
    """The page lacks this many of the query's quoted phrases, in the spelling that suits it best."""


def summary_of(
    body: bytes, content_type: str, weights: Mapping[str, float], spellings: Sequence[Collection[str]]
) -> Summary:
    """Read a page for a search, or raise PageError. `spellings` has the query's phrases in each script."""
    words = words_of(body, content_type)
    text = run_of_words(words) if any(spellings) else ""
    missing = min(sum(phrase not in text for phrase in phrases) for phrases in spellings)
    return Summary(snippet(words, weights), missing)


def words_of(body: bytes, content_type: str) -> str:
    """Return a page's plain text on one line. For HTML, the full page reader takes several times as long."""
    if "html" not in content_type:
        return " ".join(read_page(body, content_type, "").split())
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
    """Return the passage whose terms weigh most, and a second passage for terms that the first lacks."""
    # İ is the one letter whose lower case is longer, which would shift every later index.
    lowered = words.replace("İ", "I").lower()
    places = sorted((place, term) for term in weights for place in _places(lowered, term))
    spans: list[tuple[int, int]] = []
    while places and len(spans) < 2:
        best = _best_window(places, weights)
        first_place, _ = best[0]
        last_place, last_term = best[-1]
        start = max(0, first_place - MARGIN)
        end = last_place + len(last_term) + MARGIN
        spans.append((start, end))
        shown = {term for place, term in places if start <= place < end - len(term)}
        places = [(place, term) for place, term in places if term not in shown]
    spans.sort()
    if len(spans) < 2 or spans[1][0] <= spans[0][1]:
        # A single passage gets the full length. A page without any of the terms shows its beginning.
        start, end = (spans[0][0], spans[-1][1]) if spans else (0, 0)
        spans = [(start, max(end, start + WINDOW + 2 * MARGIN))]
    spans = [_widen(words, start, end) for start, end in spans]
    # Widening can make the two passages meet.
    if len(spans) == 2 and spans[1][0] <= spans[0][1] + 1:
        spans = [(spans[0][0], spans[1][1])]
    opening = "… " if spans[0][0] > 0 else ""
    closing = " …" if spans[-1][1] < len(words) else ""
    return opening + " … ".join(words[start:end] for start, end in spans) + closing


def _places(lowered: str, term: str) -> Iterator[int]:
    """Yield the indexes of the first words that begin as the term does.

    The term's last two letters are ignored, because the index finds `lighthouse` for `lighthouses`.
    """
    stem = term[: max(4, len(term) - 2)] if term.isalpha() else term
    place = -1
    for _ in range(40):
        place = lowered.find(stem, place + 1)
        if place < 0:
            return
        before = lowered[place - 1 : place]
        if not before.isalnum() or is_cjk(before) or is_cjk(term):
            yield place


def _best_window(places: list[tuple[int, str]], weights: Mapping[str, float]) -> list[tuple[int, str]]:
    """Return the first run of places within WINDOW characters whose distinct terms weigh most."""
    inside: Counter[str] = Counter()
    first = 0
    weight = 0.0
    best_weight = 0.0
    best = slice(0, 1)
    for last, (place, term) in enumerate(places):
        if not inside[term]:
            weight += weights[term]
        inside[term] += 1
        while place - places[first][0] > WINDOW or inside[places[first][1]] > 1:
            _, dropped = places[first]
            inside[dropped] -= 1
            if not inside[dropped]:
                weight -= weights[dropped]
            first += 1
        if weight > best_weight + 1e-9:
            best_weight = weight
            best = slice(first, last + 1)
    return places[best]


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
