"""Cuts what an agent was shown into passages: table rows, list items and sentences."""

import csv
import html
import json
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_HEADING = re.compile(r"(#{1,6}) +")
_PLAIN = re.compile(r"\w[^|,\t.!?。！？)、]*+")
_RULE = re.compile(r"[-|: ]*+")
_BULLET = re.compile(r"[-*•] +")
_ITEM = re.compile(r"[-*•] |=?\d{1,3}[.)、] ?")
# A full stop after a short word may end an abbreviation, as in `St. Ives` or `John F. Kennedy`.
_SENTENCE_END = re.compile(r"[.!?。！？](?:(?<![.!?])|(?<=[다요].) |(?<=[a-z\d)]{3}.) (?=[A-Z\[]))")
_HIT = re.compile(r"^\d{1,3}\. (.*)\n(https?://\S+)$", re.MULTILINE)
_CSV_ROW = re.compile(r'(?:(?:"[^"]*+"|(?! )[^",]*+),){2,}+(?:"[^"]*+"|(?! )[^",]*+)')
_ONE_NUMBER = re.compile(r"\D*+\d{1,3}(?:,\d{3})++[^,]*+")
_HTML = re.compile(r"</(?:td|p|div|li)>", re.IGNORECASE)
_HTML_MARKS = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"\s++", " "),
        (r"<(?:h[1-6]|title)\b[^<>]*+>", "\n## "),
        (r"</t[dh]>", " | "),
        (r"</(?:tr|p|div|li|dd|h[1-6]|title)>(?! ?</t[dh]>| ?\|)", "\n"),
        (r"<[a-z/!][^<>]*+>", ""),
    )
]


class Passage(NamedTuple):
    address: str
    text: str
    parent: int | None
    """The position of the heading that it stands under."""
    header: int | None
    """In a table, the position of the header row."""
    block: int
    """Passages of one paragraph have the same number."""
    kind: str
    """`heading`, `row`, `item` or `prose`."""


def passages_of(shown: Iterable[tuple[str, str]]) -> list[Passage]:
    passages: list[Passage] = []
    for address, text in dict.fromkeys(page for each in shown for page in _pages(*each)):
        _add_page(passages, address, text)
    return passages


def cells_of(passage: Passage) -> list[str]:
    if passage.kind != "row":
        return [passage.text]
    return passage.text.replace("\\|", "/").removeprefix("|").removesuffix("|").split("|")


def _pages(address: str, text: str) -> Iterator[tuple[str, str]]:
    """A tool's result may hold several pages, as a list of hits or as JSON."""
    if text.lstrip().startswith(("{", "[")):
        try:
            yield from list(_pages_in_json(address, json.loads(text)))
            return
        except (ValueError, RecursionError):
            pass
    if "</" in text and len(_HTML.findall(text, 0, 100_000)) > 3:
        for pattern, replacement in _HTML_MARKS:
            text = pattern.sub(replacement, text)
        text = html.unescape(text)
    before, *hits = _HIT.split(text) if "\nhttp" in text else [text]
    yield address, before
    for title, hit, snippet in zip(hits[::3], hits[1::3], hits[2::3], strict=True):
        yield hit, f"# {title}{snippet}"


def _pages_in_json(address: str, value: object) -> Iterator[tuple[str, str]]:
    """An object's short values are one row. A long one, such as a hit's content, is text under its title."""
    if isinstance(value, list):
        for item in value:
            yield from _pages_in_json(address, item)
    elif isinstance(value, dict):
        address = str(value.get("url") or value.get("link") or address)
        texts = [str(item) for item in value.values() if isinstance(item, str | int | float)]
        short = [text for text in texts if len(text) < 200 and "\n" not in text]
        title = [f"# {value['title']}"] if "title" in value else []
        yield address, "\n".join([*title, f"| {' | '.join(short)} |", *(t for t in texts if t not in short)])
        yield from _pages_in_json(address, [item for item in value.values() if isinstance(item, list | dict)])
    elif value is not None:
        yield address, str(value)


def _add_page(passages: list[Passage], address: str, text: str) -> None:
    headings: list[tuple[int, int]] = []
    header: int | None = None
    parent: int | None = None
    first = len(passages)
    # Some search services run a page's lines together.
    for written in filter(None, map(str.strip, text.replace(" ## ", "\n## ").splitlines())):
        block = len(passages)
        # A page that was stripped of its tags has tens of thousands of such lines.
        if _PLAIN.fullmatch(written):
            passages.append(Passage(address, written, parent, None, block, "prose"))
            header = None
            continue
        line = _with_pipes(written)
        if line[0] in "-|:" and _RULE.fullmatch(line):
            # A header is the row above `|---|`. A blank line may only mark a gap in a search hit.
            header = block - 1 if "--" in line and "|" in line and block > first else header
            continue
        if heading := _HEADING.match(line):
            headings = [outer for outer in headings if outer[0] < len(heading[1])]
            parent = headings[-1][1] if headings else None
            passages.append(Passage(address, line[heading.end() :], parent, None, block, "heading"))
            headings.append((len(heading[1]), block))
            header, parent = None, block
        elif "|" in line:
            passages.append(Passage(address, line, parent, header, block, "row"))
            header = block if header is None and line != written else header
        elif line != "[...]":
            kind, header = "item" if _ITEM.match(line) else "prose", None
            start = bullet.end() if (bullet := _BULLET.match(line)) else 0
            for end in [*(found.end() for found in _SENTENCE_END.finditer(line)), len(line)]:
                if end > start:
                    passages.append(Passage(address, line[start:end], parent, None, block, kind))
                start = end


def _with_pipes(line: str) -> str:
    """A row of CSV, or one with tabs, as a row of a Markdown table."""
    if "\t" in line:
        return line.replace("\t", " | ")
    if "|" in line or line.count(",") - line.count(", ") < 2 or len(line) > 5_000:
        return line
    if _CSV_ROW.fullmatch(line) and not _ONE_NUMBER.fullmatch(line):
        return " | ".join(next(csv.reader([line])))
    return line
