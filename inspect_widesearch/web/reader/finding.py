"""Picks out of a page's text the passages and rows that hold given words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from inspect_widesearch._util.text import HAN, HANGUL, TABLE_RULE, fold_accents, remove_thousands_separators
from inspect_widesearch.web.reader.cuts import before_number
from inspect_widesearch.web.reader.links import without_addresses, words_in
from inspect_widesearch.web.reader.markdown import CAPTION
from inspect_widesearch.web.reader.plain import unescaped

MAX_WORDS = 30

_HEADING = re.compile(r"#{1,6}(?= )")
_TERM = re.compile(r'["“]([^"“”]+)["”]|([^\s,，、;|]+)')
_INVISIBLE = re.compile("[\u00ad\u200b]")
_FOOTNOTE = re.compile(r"(?<=[0-9])(?=[⁰¹²³⁴-⁹₀-₉])")
"""Where a PDF's `120³` must be parted, or it would be folded to `1203`."""
_BETWEEN_CJK = re.compile(rf"(?<=[\d{HAN}{HANGUL}])(?=[{HAN}{HANGUL}])|(?<=[{HAN}{HANGUL}])(?=\d)")
"""Where a space may stand within a word: a table spreads `合 计`, and a wrapped cell breaks anywhere."""
_PASSAGE = re.compile(r".{1,1500}$|.{500,1500}(?:[.!?] |[。}>])|.{500,1500}[\s,，]|.{1500}")
_SECTION_START = 1000


@dataclass(frozen=True, slots=True)
class _Passage:
    number: int
    text: str
    above: tuple["_Passage", ...]
    """Its headings, and for a row its table's caption, header and subheading."""


def find_in(text: str, words: str) -> str:
    """The passages that hold all the words, or else the nearest ones, under a line that says which."""
    terms = _terms(words)
    passages = list(_passages(unescaped(text)))
    plain = [_folded(without_addresses(passage.text)) for passage in passages]
    held: list[frozenset[str]] = [frozenset()] * len(passages)
    for term, pattern in terms.items():
        # Someone who looks for "example.org/about" means an address.
        is_address = re.search(r"[a-z][./_][a-z]", term)
        for number, line in enumerate([_folded(each.text) for each in passages] if is_address else plain):
            if pattern.search(line):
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
        chosen, note = _nearest(hits, held), "No passage or row holds all these words. These hold some"
    shown = {each.number for number in chosen for each in _with_context(passages, number)}
    # A label alone, as in <dt>Founded</dt><dd>1850</dd>, has its value in the next passage.
    asked = words_in(_folded(words))
    shown.update(n + 1 for n in chosen if n + 1 < len(passages) and _is_label(plain[n], asked))
    return f"{note} ({len(chosen):,}):\n" + "".join(_written([passages[number] for number in sorted(shown)]))


def _is_label(line: str, asked: set[str]) -> bool:
    return not line.startswith(("|", "#", "- ")) and (line.endswith(":") or words_in(line) <= asked)


def _folded(text: str) -> str:
    """So that `sao tome 1200` finds `São Tomé 1,200`."""
    if not text.isascii():
        text = _FOOTNOTE.sub(" ", text)
        text = fold_accents(_INVISIBLE.sub("", unicodedata.normalize("NFKD", text)))
        text = text.replace("’", "'").replace("–", "-").replace("−", "-")
    return remove_thousands_separators(text).casefold()


def _terms(words: str) -> dict[str, re.Pattern[str]]:
    """`bat` finds `bats` but not `combat`, and `12` not `120`. Chinese and Korean match anywhere."""
    terms = {}
    for phrase, word in _TERM.findall(_folded(words))[:MAX_WORDS]:
        if term := " ".join(phrase.split()) or word.strip("\"“”'?!:()[].") or word:
            first, last = term[0], term[-1]
            before = "0-9" if first.isdigit() else "a-z" if "a" <= first <= "z" else ""
            pattern = r"(?:\s|<br>)+".join(map(re.escape, term.split()))
            pattern = _BETWEEN_CJK.sub(" ?", pattern)
            terms[term] = re.compile((before and f"(?<![{before}])") + pattern + r"(?!\d)" * last.isdigit())
    return terms


def _nearest(hits: dict[int, frozenset[str]], held: list[frozenset[str]]) -> list[int]:
    """Each word's best passages, but not those of a word that is all over the page, such as `the`."""
    counts = Counter(term for terms in held for term in terms)
    rare = {term for term, count in counts.items() if count <= max(20, 3 * min(counts.values()))}
    most = {term: max(len(found) for n, found in hits.items() if term in held[n]) for term in rare}
    return [n for n, found in hits.items() if any(len(found) == most[term] for term in held[n] & rare)]


def _passages(text: str) -> Iterator[_Passage]:
    headings: tuple[_Passage, ...] = ()
    table: tuple[_Passage, ...] = ()
    subheading: tuple[_Passage, ...] = ()
    number, in_header = 0, True
    for line in text.split("\n"):
        if not line.startswith(("|", CAPTION)):
            table, subheading, in_header = (), (), True
        if level := _level(line):
            headings = tuple(each for each in headings if _level(each.text) < level)
        is_row = line.startswith("|")
        is_subheading = is_row and not in_header and " | " not in line
        for piece in [line] if is_row else _pieces(line):
            passage = _Passage(number, piece, headings + table + (() if is_subheading else subheading))
            number += 1
            yield passage
        if level:
            headings += (passage,)
        elif is_subheading:
            subheading = (passage,)
        elif in_header and line.startswith(("|", CAPTION)):
            table += (passage,)
            in_header = not TABLE_RULE.match(line) and len(table) < 10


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
    return len(found[0]) if (found := _HEADING.match(line)) else 0


def _with_context(passages: list[_Passage], number: int) -> Iterator[_Passage]:
    found = passages[number]
    yield from (*found.above, found)
    # A section's heading alone would tell nothing, so its first lines come with it.
    room = _SECTION_START if _level(found.text) > 1 else 0
    while room > 0 and (number := number + 1) < len(passages):
        if 0 < _level(passages[number].text) <= _level(found.text):
            break
        room -= len(without_addresses(passages[number].text)) + 1
        yield passages[number]


def _written(passages: list[_Passage]) -> Iterator[str]:
    last = None
    for passage in passages:
        same_table = passage.text.startswith("|") and last and last.text.startswith(("|", CAPTION))
        same_table = same_table and any(each.text.startswith(("|", CAPTION)) for each in passage.above)
        text = without_addresses(passage.text) if _level(passage.text) else passage.text
        yield f"{text}\n" if same_table else f"\n{text}\n"
        last = passage
