"""Reads a query as agents type it for a web search engine. libzim knows no operators."""

import re
import unicodedata
from dataclasses import dataclass

QUERY_CHARACTERS, MOST_WORDS = 2000, 48

_CJK = "\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_CJK}]+|[^\W_{_CJK}]+(?:(?:['&]|(?<=\d)[.,](?=\d))[^\W_{_CJK}]+)*")
_IS_CJK = re.compile(f"[{_CJK}]")
_PHRASE = re.compile(r'["“「『《]([^"“”」』》]+)["”」』》]')
_SITE = re.compile(r"""(-?)\bsite: ?["']?(?:https?://)?(?:\*?\.)?([^\s"'()]+)""", re.I)
_NO_USE = re.compile(r"\b(?:filetype|ext|before|after|lang):\S+|\b(?:all)?in(?:title|url|text):|\bAND\b")
_EXCLUDED = re.compile(r'(?<!\S)(?:-|NOT )("[^"]+"|[^\W\d]\S*)')
_CHOICE = r'(?:"[^"]+"|[^\s"|]+)'
_CHOICES = re.compile(rf"{_CHOICE}(?:\s+(?:OR|\|)\s+{_CHOICE})+")


@dataclass(frozen=True)
class Wanted:
    text: str
    """Without the operators."""
    terms: tuple[str, ...]
    phrases: tuple[str, ...]
    choices: tuple[tuple[tuple[str, ...], ...], ...]
    """For each `A OR B`, the terms of A and those of B."""
    excluded: tuple[str, ...]
    sites: tuple[str, ...]
    other_than_sites: tuple[str, ...]


def read_query(query: str) -> Wanted:
    query = unicodedata.normalize("NFKC", query[:QUERY_CHARACTERS])
    sites = _SITE.findall(query)
    query = _NO_USE.sub(" ", _SITE.sub(" ", query))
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
    """Words in lower case. Chinese and Korean give pairs of characters, which is how the index has them."""
    terms = []
    for word in _WORD.findall(text.lower().replace("’", "'")):
        terms += [word[at : at + 2] for at in range(max(1, len(word) - 1))] if is_cjk(word) else [word]
    return tuple(dict.fromkeys(terms))


def run_of_words(text: str) -> str:
    """A text in the form in which phrases are looked for."""
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def is_cjk(word: str) -> bool:
    return bool(_IS_CJK.match(word))
