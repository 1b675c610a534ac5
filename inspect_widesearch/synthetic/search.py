"""The synthetic web's search engine, which does exactly what `description` tells the model."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from inspect_widesearch._util.text import CJK
from inspect_widesearch.synthetic.difficulty import Difficulty
from inspect_widesearch.synthetic.index import Index
from inspect_widesearch.synthetic.pages import Page
from inspect_widesearch.web import Hit
from inspect_widesearch.web.archive.query import is_cjk, terms_of
from inspect_widesearch.web.archive.snippets import snippet
from inspect_widesearch.web.descriptions import MOST_HITS

_DEEPEST_HIT = 1000
_SHOWN_TERMS = 5

_COUNTED_WORD = re.compile(rf"[{CJK}]{{1,4}}|site:\S++|[^\W{CJK}]++(?:['’.,-][^\W{CJK}]++)*+")
_TOKEN = re.compile(r'(?P<minus>(?<!\S)-)?(?:site:(?P<site>\S++)|"(?P<phrase>[^"]*+)"|(?P<word>[^\s"]++))')
_QUOTES = str.maketrans("“”„「」『』＂", '"' * 8)
_PUNCTUATION = re.compile(r"[\W_]++")


def description(difficulty: Difficulty) -> str:
    """Return what a model is told of the search tool."""
    limit = f" It gives at most {difficulty.hits} hits at a time." if difficulty.hits < MOST_HITS else ""
    words = f"Only a query's first {difficulty.query_words} words count"
    if not difficulty.clutter:
        return f"Search the web. Returns each hit's title, URL and a snippet.{limit} {words}."
    return (
        "Search the web. Returns ranked hits, each with its title, its URL, its date if known and a snippet. "
        f"A snippet is only a part of its page.{limit} {words}. OR is a word, and so are up to four Chinese "
        'or Korean characters. A page need not hold every word, but it must hold each "phrase in quotes", '
        'or one of "this" OR "that". -word and -"a phrase" leave pages out, and site:HOST keeps one site. '
        "There are no other operators."
    )


@dataclass
class _Query:
    terms: list[str] = field(default_factory=list)
    required: list[list[str]] = field(default_factory=list)
    """A page must hold one phrase of each of these lists."""
    excluded: list[str] = field(default_factory=list)
    sites: list[str] = field(default_factory=list)
    other_than_sites: list[str] = field(default_factory=list)


def _read_query(text: str, most_words: int) -> _Query:
    text = text.translate(_QUOTES)
    first_word_too_many = next(islice(_COUNTED_WORD.finditer(text), most_words, None), None)
    if first_word_too_many:
        text = text[: first_word_too_many.start()]
    query = _Query()
    follows_phrase = False
    follows_or = False
    for token in _TOKEN.finditer(text):
        words = _run_of_words(token["phrase"] or token["word"] or "")
        if token["word"] == "OR":
            follows_or = follows_phrase
            continue
        if token["site"]:
            (query.other_than_sites if token["minus"] else query.sites).append(token["site"])
        elif words and token["minus"]:
            query.excluded.append(words)
        elif words:
            query.terms += terms_of(token["phrase"] or token["word"])
            if follows_or:
                query.required[-1].append(words)
            elif token["phrase"]:
                query.required.append([words])
        follows_phrase = bool(words) and not token["minus"] and (follows_or or bool(token["phrase"]))
        follows_or = False
    return query


def _run_of_words(text: str) -> str:
    return _PUNCTUATION.sub(" ", text.lower()).strip()


def _holds(words: str, phrase: str) -> bool:
    """Return whether a page's words, with a space at each end, hold the phrase or its English plural."""
    # Chinese has no spaces, and Korean joins its particles to a word.
    start = "" if is_cjk(phrase[0]) else " "
    if is_cjk(phrase[-1]):
        return start + phrase in words
    if not words.isascii():
        return re.search(rf"(?<![a-z\d]){re.escape(phrase)}(?![a-z\d])", words) is not None
    return f"{start}{phrase} " in words or f"{start}{phrase}s " in words


class SearchEngine:
    def __init__(self, pages: Sequence[Page]) -> None:
        self._pages = pages
        self._texts = [" ".join(page.texts()) for page in pages]
        self._titles = [f"{page.title} - {page.site.name}" for page in pages]
        self._index = Index(zip(self._titles, self._texts, strict=True))
        self._popularity = np.array([page.popularity for page in pages])
        self._words = [
            f" {_run_of_words(f'{title} {text}')} "
            for title, text in zip(self._titles, self._texts, strict=True)
        ]
        self._on_site = lru_cache(maxsize=64)(self._pages_on_site)

    def ranked(self, text: str, most_words: int, start: int, stop: int) -> list[Page]:
        """Return the pages from place `start` up to place `stop`, without the work of making snippets."""
        return [self._pages[number] for number in self._numbers(_read_query(text, most_words), start, stop)]

    def hits(self, text: str, most_words: int, start: int, stop: int) -> list[Hit]:
        query = _read_query(text, most_words)
        rarest = sorted({(self._index.rarity(term), term) for term in query.terms}, reverse=True)
        weights = {term: float(rarity) for rarity, term in rarest[:_SHOWN_TERMS] if rarity}
        return [self._hit(number, weights) for number in self._numbers(query, start, stop)]

    def _hit(self, number: int, weights: dict[str, float]) -> Hit:
        page = self._pages[number]
        shown = self._texts[number] if page.teaser is None else " … ".join(page.teaser)
        day = page.day.isoformat() if page.day else ""
        return Hit(self._titles[number], page.url, snippet(shown, weights), day)

    def _numbers(self, query: _Query, start: int, stop: int) -> list[int]:
        return list(islice(self._matches(query), min(start, _DEEPEST_HIT), min(stop, _DEEPEST_HIT)))

    def _matches(self, query: _Query) -> Iterator[int]:
        """Yield the pages that meet the query, best first. Of two with one score, the earlier comes first."""
        scores = self._scores(query)
        candidates = np.flatnonzero(scores)
        for number in candidates[np.argsort(-scores[candidates], kind="stable")].tolist():
            words = self._words[number]
            has_phrases = all(any(_holds(words, phrase) for phrase in either) for either in query.required)
            if has_phrases and not any(_holds(words, phrase) for phrase in query.excluded):
                yield number

    def _scores(self, query: _Query) -> NDArray[np.int64]:
        scores = self._index.scores(query.terms)
        if query.required or (query.sites and not query.terms):
            scores += 1
        scores *= self._popularity
        for either in query.required:
            scores *= np.any([self._may_hold(phrase) for phrase in either], axis=0)
        if query.sites:
            scores *= np.any([self._on_site(site) for site in query.sites], axis=0)
        for site in query.other_than_sites:
            scores[self._on_site(site)] = 0
        return scores

    def _may_hold(self, phrase: str) -> NDArray[np.bool_]:
        """Return which pages have the phrase's words in any order, which is quick to find out."""
        # The index has no single Chinese or Korean characters, and has `1,200` and `it's` as one word each.
        terms = [term for term in terms_of(phrase) if len(term) > 1 and not term.isdigit()]
        return self._index.having(terms)

    def _pages_on_site(self, site: str) -> NDArray[np.bool_]:
        """Return which pages are on a site, which is a host or its end, perhaps with the start of a path."""
        host, _, path = re.sub(r"^(?:https?://)?(?:www\.)?", "", site.lower()).partition("/")
        wanted = f".{host}/{path.rstrip('*/')}"
        return np.array([wanted in f".{page.url.removeprefix('https://')}" for page in self._pages])
