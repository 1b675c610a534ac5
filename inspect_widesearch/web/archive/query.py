"""Reads a query as agents type it for a web search engine. libzim itself knows no operators."""

import re
import unicodedata
from dataclasses import dataclass

from inspect_widesearch._util.text import CJK

QUERY_CHARACTERS = 2000
MOST_WORDS = 48

_WORD = re.compile(rf"[{CJK}]+|[^\W_{CJK}]+(?:(?:['&]|(?<=\d)[.,](?=\d))[^\W_{CJK}]+)*")
_IS_CJK = re.compile(f"[{CJK}]")
_PHRASE = re.compile(r'["“「『《]([^"“”」』》]+)["”」』》]')
_SITE = re.compile(r"""(-?)\bsite: ?["']?(?:https?://)?(?:\*?\.)?([^\s"'()]+)""", re.I)
_IGNORED_OPERATOR = re.compile(
    r"\b(?:filetype|ext|before|after|lang):\S+|\b(?:all)?in(?:title|url|text):|\bAND\b"
)
_EXCLUDED = re.compile(r'(?<!\S)(?:-|NOT )("[^"]+"|[^\W\d]\S*)')
_CHOICE = r'(?:"[^"]+"|[^\s"|]+)'
_CHOICES = re.compile(rf"{_CHOICE}(?:\s+(?:OR|\|)\s+{_CHOICE})+")


@dataclass(frozen=True)
class Wanted:
    """What a query asks for."""

    text: str
    """The query without its operators."""
    terms: tuple[str, ...]
    phrases: tuple[str, ...]
    choices: tuple[tuple[tuple[str, ...], ...], ...]
    """Each `A OR B` in the query gives one item, which holds the terms of A and the terms of B."""
    excluded: tuple[str, ...]
    sites: tuple[str, ...]
    other_than_sites: tuple[str, ...]


def read_query(query: str) -> Wanted:
    query = unicodedata.normalize("NFKC", query[:QUERY_CHARACTERS])
    sites = _SITE.findall(query)
    query = _IGNORED_OPERATOR.sub(" ", _SITE.sub(" ", query))
    excluded = [" ".join(terms) for words in _EXCLUDED.findall(query) if (terms := terms_of(words))]
    query = _EXCLUDED.sub(" ", query)
    choices = [tuple(map(terms_of, re.split(r"\s+(?:OR|\|)\s+", each))) for each in _CHOICES.findall(query)]
    text = re.sub(r"\bOR\b", " ", query)
    return Wanted(
        text=text,
        terms=terms_of(text)[:MOST_WORDS],
        phrases=tuple(filter(None, map(run_of_words, _PHRASE.findall(text)))),
        choices=tuple(choices),
        excluded=tuple(excluded[:5]),
        sites=tuple(site for minus, site in sites if not minus),
        other_than_sites=tuple(site for minus, site in sites if minus),
    )


def terms_of(text: str) -> tuple[str, ...]:
    """Return the text's distinct words in lower case, as the index stores them.

    Chinese, Japanese and Korean give overlapping pairs of characters, so `望潮门` gives `望潮` and `潮门`.
    """
    terms = []
    for word in _WORD.findall(text.lower().replace("’", "'")):
        if is_cjk(word):
            terms += [word[at : at + 2] for at in range(max(1, len(word) - 1))]
        else:
            terms.append(word)
    return tuple(dict.fromkeys(terms))


def run_of_words(text: str) -> str:
    """Return the text in lower case and without punctuation, which is how phrases are compared."""
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def is_cjk(word: str) -> bool:
    return bool(_IS_CJK.match(word))
