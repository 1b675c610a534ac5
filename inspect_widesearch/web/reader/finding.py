"""Picks out of a page's text the passages and rows that hold given words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from inspect_widesearch._util.text import HAN, HANGUL, TABLE_RULE, fold_accents, remove_thousands_separators
from inspect_widesearch.web.reader.cuts import before_number
from inspect_widesearch.web.reader.effort import CUT_SHORT
from inspect_widesearch.web.reader.links import without_urls, words_in
from inspect_widesearch.web.reader.markdown import CAPTION
from inspect_widesearch.web.reader.plain import unescaped

MAX_WORDS = 30
MAX_FIND = 1000
"""A `find` of more characters is refused, since its words are compiled into patterns."""

_HEADING = re.compile(r"#{1,6}(?= )")
_TERM = re.compile(r'["“]([^"“”]+)["”]|([^\s,，、;|]+)')
_INVISIBLE = re.compile("[\u00ad\u200b]")
_FOOTNOTE = re.compile(r"(?<=[0-9])(?=[⁰¹²³⁴-⁹₀-₉①-⒛⓪㉑-㉟㊱-㊿¼-¾⅐-⅞])")
"""This matches between a number and its footnote mark or fraction. Folding would make `120³` into `1203`."""
_BETWEEN_CJK = re.compile(rf"(?<=[\d{HAN}{HANGUL}])(?=[{HAN}{HANGUL}])|(?<=[{HAN}{HANGUL}])(?=\d)")
"""This matches where a Chinese or Korean word may hold a space, as in `合 计` or in a wrapped cell."""
_PASSAGE = re.compile(r".{1,1500}$|.{500,1500}(?:[.!?] |[。}>])|.{500,1500}[\s,，]|.{1500}")
_SECTION_START = 1000
"""A heading that matches is shown with about this many characters of its section."""


@dataclass(frozen=True, slots=True)
class _Passage:
    """A passage is a line of the page, or a piece of a long line. `number` is its index in the page."""

    number: int
    text: str
    above: tuple["_Passage", ...]
    """These are the headings over the passage and, for a row, its table's caption, header and subheading."""


def find_in(text: str, words: str) -> str:
    """Return the passages that hold all the words or, if none does, those that hold the most.

    A line at the top says which of the two it is.
    """
    found = _find_in(text, words)
    if text.startswith(CUT_SHORT):
        # Without this note, the model would take it that the rest of the file lacks the words.
        note, _, _ = text.partition("\n")
        return f"{note}\n{found}"
    return found


def _find_in(text: str, words: str) -> str:
    terms = _terms(words)
    passages = list(_passages(unescaped(text)))
    plain = [_folded(without_urls(passage.text)) for passage in passages]
    # For each passage, `held` has the terms that stand in the passage itself.
    held: list[frozenset[str]] = [frozenset()] * len(passages)
    # Someone who looks for "example.org/about" means a URL, so that term is looked for in links too.
    urls = {term for term in terms if re.search(r"[a-z][./_][a-z]", term)}
    with_urls = [_folded(passage.text) for passage in passages] if urls else []
    for term, pattern in terms.items():
        # Most lines lack even the term's first piece, and `in` tells that far sooner than the pattern does.
        first_piece = _BETWEEN_CJK.split(term.split()[0])[0]
        for number, line in enumerate(with_urls if term in urls else plain):
            if first_piece in line and pattern.search(line):
                held[number] |= {term}
    # A word may stand above the passage: "Birch silver" finds Birch's row under a header with Silver.
    hits = {
        passage.number: held[passage.number].union(*(held[each.number] for each in passage.above))
        for passage in passages
        if held[passage.number]
    }
    if not hits:
        return "No passage or row holds these words. Try others, or fetch the page without find."
    chosen = [number for number, found in hits.items() if len(found) == len(terms)]
    note = "Passages and rows that hold these words"
    if not chosen:
        chosen = _nearest(hits, held)
        note = "No passage or row holds all these words. These hold some"
    shown = {each.number for number in chosen for each in _with_context(passages, number)}
    # A label alone, as in <dt>Founded</dt><dd>1850</dd>, has its value in the next passage.
    asked = words_in(_folded(words))
    shown.update(n + 1 for n in chosen if n + 1 < len(passages) and _is_label(plain[n], asked))
    return f"{note} ({len(chosen):,}):\n" + "".join(_written([passages[number] for number in sorted(shown)]))


def _is_label(line: str, asked: set[str]) -> bool:
    return not line.startswith(("|", "#", "- ")) and (line.endswith(":") or words_in(line) <= asked)


def _folded(text: str) -> str:
    """Return the text in the form that is searched, so that `sao tome 1200` finds `São Tomé 1,200`."""
    if not text.isascii():
        text = _FOOTNOTE.sub(" ", text)
        text = fold_accents(_INVISIBLE.sub("", unicodedata.normalize("NFKD", text)))
        text = text.replace("’", "'").replace("–", "-").replace("−", "-")
    return remove_thousands_separators(text).casefold()


def _terms(words: str) -> dict[str, re.Pattern[str]]:
    """Return each word or quoted phrase of the query, with the pattern that finds it.

    `bat` finds `bats` but not `combat`, and `12` does not find `120`. Chinese and Korean match anywhere.
    """
    terms = {}
    for phrase, word in _TERM.findall(_folded(words))[:MAX_WORDS]:
        # Punctuation around a word is dropped, unless the word is nothing else.
        term = " ".join(phrase.split()) or word.strip("\"“”'?!:()[].") or word
        if not term:
            continue
        pattern = r"(?:\s|<br>)+".join(map(re.escape, term.split()))
        pattern = _BETWEEN_CJK.sub(" ?", pattern)
        if term[0].isdigit():
            pattern = f"(?<![0-9]){pattern}"
        elif "a" <= term[0] <= "z":
            pattern = f"(?<![a-z]){pattern}"
        if term[-1].isdigit():
            pattern += r"(?!\d)"
        terms[term] = re.compile(pattern)
    return terms


def _nearest(hits: dict[int, frozenset[str]], held: list[frozenset[str]]) -> list[int]:
    """Return, for each term, the indexes of its passages that hold the most terms.

    A term that stands all over the page, such as `the`, brings no passages of its own.
    """
    counts = Counter(term for terms in held for term in terms)
    rare = {term for term, count in counts.items() if count <= max(20, 3 * min(counts.values()))}
    most = {term: max(len(found) for n, found in hits.items() if term in held[n]) for term in rare}
    return [n for n, found in hits.items() if any(len(found) == most[term] for term in held[n] & rare)]


def _passages(text: str) -> Iterator[_Passage]:
    headings: tuple[_Passage, ...] = ()
    table_header: tuple[_Passage, ...] = ()
    subheading: tuple[_Passage, ...] = ()
    in_header = True
    number = 0
    for line in text.split("\n"):
        in_table = line.startswith(("|", CAPTION))
        if not in_table:
            table_header = subheading = ()
            in_header = True
        level = _level(line)
        if level:
            headings = tuple(each for each in headings if _level(each.text) < level)
        is_row = line.startswith("|")
        is_subheading = is_row and not in_header and " | " not in line
        above = headings + table_header + (() if is_subheading else subheading)
        for piece in [line] if is_row else _pieces(line):
            passage = _Passage(number, piece, above)
            number += 1
            yield passage
        if level:
            headings += (passage,)
        elif is_subheading:
            subheading = (passage,)
        elif in_header and in_table:
            table_header += (passage,)
            in_header = not TABLE_RULE.match(line) and len(table_header) < 10


def _pieces(line: str) -> Iterator[str]:
    """Cut a long line into passages: after a sentence or else a word if possible, and never in a number."""
    start = 0
    while found := _PASSAGE.match(line, start):
        end = found.end()
        if end < len(line):
            end = before_number(line, end)
        yield line[start:end]
        start = end


def _level(line: str) -> int:
    """Return the level of a heading, such as 2 for `## Sport`, or 0 for any other line."""
    found = _HEADING.match(line)
    return len(found[0]) if found else 0


def _with_context(passages: list[_Passage], number: int) -> Iterator[_Passage]:
    found = passages[number]
    yield from (*found.above, found)
    level = _level(found.text)
    if level < 2:
        return
    # A section's heading alone would tell nothing, so its first lines come with it.
    characters = 0
    for index in range(number + 1, len(passages)):
        passage = passages[index]
        starts_next_section = 0 < _level(passage.text) <= level
        if starts_next_section or characters >= _SECTION_START:
            break
        characters += len(without_urls(passage.text)) + 1
        yield passage


def _written(passages: list[_Passage]) -> Iterator[str]:
    """Yield the passages with an empty line before each, except between the rows of one table."""
    after_table_line = False
    for passage in passages:
        continues_table = (
            after_table_line
            and passage.text.startswith("|")
            and any(each.text.startswith(("|", CAPTION)) for each in passage.above)
        )
        text = without_urls(passage.text) if _level(passage.text) else passage.text
        yield f"{text}\n" if continues_table else f"\n{text}\n"
        after_table_line = passage.text.startswith(("|", CAPTION))
