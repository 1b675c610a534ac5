"""Cuts what an agent was shown into passages: headings, table rows, list items and sentences."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from inspect_widesearch.grading.tracing.documents import Document, read_documents

Kind = Literal["heading", "row", "item", "prose"]

_LONGEST_SENTENCE = 1_000
_LONGEST_ROW = 8_000
"""Longer text is cut up, so that the work on a passage does not grow with the length of the page."""

_HEADING = re.compile(r"(#{1,6}) +")
_PLAIN = re.compile(r"\w[^|.!?。！？)、]{0,999}+")
_RULE = re.compile(r"[-|: ]*+")
_BULLET = re.compile(r"[-*•] +")
_ITEM = re.compile(r"[-*•] |=?\d{1,3}[.)、] ?")
# A full stop after a short word may end an abbreviation, as in `St. Ives` or `John F. Kennedy`.
_SENTENCE_END = re.compile(r"[.!?。！？](?:(?<![.!?])|(?<=[다요].) |(?<=[a-z\d)]{3}.) (?=[A-Z\[]))")
# These are the places at which to cut a long text, the best first. The first two keep a name with its number.
_CUTS = [
    re.compile(rf"(?s).{{200,}}{place}")
    for place in (r"(?:; |；|\), )", r"[\d%][,|]? (?=[A-Z])", r"(?:, |[，、])", r"\s", r"[^\d.,]")
]


class Passage(NamedTuple):
    page: int
    """The index of its page among those that were shown."""
    url: str
    text: str
    """The passage as Markdown."""
    source: str
    """The page's own characters, which are what a trace quotes."""
    kind: Kind
    block: int
    """A number that the passages of one paragraph share, as do the rows of one table."""
    parent: int | None
    """The position of the heading that the passage stands under."""
    header: int | None = None
    """The position of the header row, if the passage is in a table that has one."""


def passages_of(shown: Iterable[tuple[str, str]], checkpoint: Callable[[], None]) -> list[Passage]:
    """Return the passages of all the pages, in order. A page that was shown twice is read once."""
    passages: list[Passage] = []
    seen = set()
    for page, (url, text) in enumerate(shown):
        if (url, text) in seen:
            continue
        seen.add((url, text))
        for document in read_documents(url, text, checkpoint):
            _add_document(passages, page, document, checkpoint)
    return passages


def cells_of(passage: Passage) -> list[str]:
    """Return the cells of a table row. Any other passage is one cell."""
    if passage.kind != "row":
        return [passage.text]
    return passage.text.replace("\\|", "/").removeprefix("|").removesuffix("|").split("|")


def _add_document(
    passages: list[Passage], page: int, document: Document, checkpoint: Callable[[], None]
) -> None:
    url = document.url
    first = len(passages)
    headings: list[tuple[int, int]] = []  # Each open heading has its level and its position here.
    parent: int | None = None
    header: int | None = None
    table: int | None = None
    for number, (line, source) in enumerate(document.lines):
        if number % 1_000 == 0:
            checkpoint()
        position = len(passages)
        # This is a short cut. A page that was stripped of its tags has tens of thousands of such lines.
        if _PLAIN.fullmatch(line):
            passages.append(Passage(page, url, line, source or line, "prose", position, parent))
            header = table = None
        elif line[0] in "-|:" and _RULE.fullmatch(line):
            if "--" in line and "|" in line and position > first:
                header = table = position - 1
        elif len(line) <= _LONGEST_SENTENCE and (heading := _HEADING.match(line)):
            level = len(heading[1])
            headings = [outer for outer in headings if outer[0] < level]
            above = headings[-1][1] if headings else None
            title = line[heading.end() :]
            passages.append(Passage(page, url, title, source or title, "heading", position, above))
            headings.append((level, position))
            parent = position
            header = table = None
        elif "|" in line and len(line) <= _LONGEST_ROW:
            if table is None:
                table = position
            passages.append(Passage(page, url, line, source or line, "row", table, parent, header))
        elif line != "[...]":  # That marks a gap in a search hit, after which a table may go on.
            kind: Kind = "item" if _ITEM.match(line) else "prose"
            for text in _sentences(line):
                passages.append(Passage(page, url, text, source or text, kind, position, parent))
            header = table = None


def _sentences(line: str) -> Iterator[str]:
    bullet = _BULLET.match(line)
    start = bullet.end() if bullet else 0
    for end in [*(found.end() for found in _SENTENCE_END.finditer(line)), len(line)]:
        while end - start > _LONGEST_SENTENCE:
            limit = start + _LONGEST_SENTENCE
            cuts = (pattern.match(line, start, limit) for pattern in _CUTS)
            cut = next((found.end() for found in cuts if found), limit)
            yield line[start:cut]
            start = cut
        if end > start:
            yield line[start:end]
            start = end
