"""Gathers a page's words into lines, and puts the lines of its main content first."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby

from inspect_widesearch.web.reader import markdown
from inspect_widesearch.web.reader.html.gaps import CLOSES, EDGES, OPENS, spaced
from inspect_widesearch.web.reader.links import (
    ADDRESS,
    is_only_links,
    without_addresses,
    without_links,
    words_in,
)

RAISED, LOWERED, LEVEL = "\x01", "\x02", "\x03"
"""Among the words, these mark where a superscript or a subscript begins, and where either ends."""
PICTURE, PICTURE_END = "\x04", "\x05"
"""These stand around the description of an image."""
MARKS = RAISED + LOWERED + LEVEL + PICTURE + PICTURE_END + EDGES

REST = "# Navigation and the rest of the page"

_SHIFTED = re.compile(f"([{RAISED}{LOWERED}])([^{RAISED}{LOWERED}{LEVEL}]*){LEVEL}?|{LEVEL}")
_PICTURE = re.compile(f"{PICTURE}([^{PICTURE}{PICTURE_END}]*){PICTURE_END}?")
# A model would copy a soft hyphen or a space of no width into its answer.
_INVISIBLE = re.compile("[\x00-\x08\u00ad\u200b\u2060\ufeff]")
_FILE_NAME = re.compile(r"\.(?:svg|png|gif|jpe?g|webp)$", re.I)
_FOOTNOTE = re.compile(r"\[\[|[(（【]|\[[^\]]*\](?!\()")


class Rank(IntEnum):
    MAIN = 0
    NAVIGATION_IN_MAIN = 1
    OTHER = 2
    NAVIGATION = 3


_MENUS = (Rank.NAVIGATION_IN_MAIN, Rank.NAVIGATION)


@dataclass(slots=True)
class Region:
    """A stretch of the page. Whether it is navigation may be known only when it ends."""

    parent: "Region | None" = None
    is_main: bool = False
    is_navigation: bool = False
    rank: Rank = Rank.OTHER


@dataclass(slots=True)
class Line:
    text: str
    region: Region
    marker: str = ""
    """What stands before a heading or a list's item, such as `## ` or `3. `."""
    grid: list[list[str]] | None = None
    """The cells, if the text is a whole table."""
    is_picture: bool = False
    """Whether its only words are an image's description."""


class Lines:
    def __init__(self) -> None:
        self.done: list[Line] = []
        self.words: list[str] = []
        self.marker = ""
        self.verbatim = False
        self.region = Region()
        self.regions = [self.region]
        self.characters = self.linked_characters = self.address_characters = self.links = 0
        self._link: tuple[int, str, str] | None = None

    @property
    def in_link(self) -> bool:
        return self._link is not None

    @property
    def prose_characters(self) -> int:
        """Those of the page's content that are in no link."""
        content = (line for line in self.done if not line.region.is_navigation)
        return sum(len(without_links(line.text)) for line in content)

    def start_link(self, address: str, label: str) -> None:
        """The label stands in if the link has no words, as an icon has none."""
        self.end_link()
        self._link = len(self.words), address, label and PICTURE + label + PICTURE_END

    def end_link(self, *, if_it_has_words: bool = False) -> None:
        if self._link is None:
            return
        start, address, label = self._link
        inner = spaced("".join(self.words[start:]))
        text = inner.strip()
        if if_it_has_words and not text:
            self._link = 0, address, label
            return
        before, after = " " * inner[:1].isspace(), " " * inner[-1:].isspace()
        self.words[start:] = [f"{before}[{text or label}]({address}){after}"]
        self.links += 1
        self.linked_characters += len(text or label)
        self.address_characters += len(address) + 4
        self._link = None

    def end_line(self) -> None:
        if self._link:
            # A link around a whole card, <a><h3>Oslo</h3><p>…</p></a>, goes on its first line.
            self.end_link(if_it_has_words=True)
        if not self.words:
            return
        text = "".join(self.words)
        self.words.clear()
        if OPENS in text or CLOSES in text:
            text = spaced(text)
        is_picture = PICTURE in text and not _words_beside_pictures(text)
        if PICTURE in text:
            text = _with_pictures(text)
        if RAISED in text or LOWERED in text or LEVEL in text:
            text = _SHIFTED.sub(_shifted, text)
        for line in map(str.rstrip, text.splitlines()) if self.verbatim else [" ".join(text.split())]:
            if line:
                self.done.append(Line(line, self.region, self.marker, is_picture=is_picture))
                self.characters += len(line)
                self.marker = ""

    def take_from(self, start: int) -> list[Line]:
        self.end_line()
        taken = self.done[start:]
        del self.done[start:]
        return taken

    def enter(self, region: Region) -> None:
        self.end_line()
        self.region = region
        self.regions.append(region)

    def text(self, title: str) -> str:
        self.end_line()
        for region in self.regions:
            region.rank = Rank.MAIN if region.is_main else (region.parent or region).rank
            if region.is_navigation and region.rank in (Rank.MAIN, Rank.OTHER):
                region.rank = Rank(region.rank + 1)
        lines = list(
            _without_second_menus(sorted(_without_echoes(self.done), key=lambda line: line.region.rank))
        )
        written = [f"Title: {title}"] if title and not (lines and lines[0].text == title) else []
        for number, (_, ranked) in enumerate(groupby(lines, lambda line: line.region.rank)):
            if number == 1:
                written.append(f"\n{REST}")
            written += map(_written, ranked)
        return re.sub(r"\n\n\n+", "\n\n", _INVISIBLE.sub("", "\n".join(written))).strip("\n")


def _without_echoes(lines: list[Line]) -> Iterator[Line]:
    """A card's picture is often described by the card's title, and links to where the title does."""
    for number, line in enumerate(lines):
        if line.is_picture and not line.marker:
            words, addresses = words_in(without_addresses(line.text)), set(ADDRESS.findall(line.text))
            near = [
                each.text
                for each in lines[max(number - 1, 0) : number + 3]
                if not (each.is_picture or each.grid)
            ]
            if any(
                words == words_in(without_addresses(n)) and addresses <= set(ADDRESS.findall(n)) for n in near
            ):
                continue
        yield line


def _without_second_menus(lines: list[Line]) -> Iterator[Line]:
    """Many pages have their menu for phones, again for wide screens, and again at the foot."""
    has_main, seen = bool(lines) and lines[0].region.rank == Rank.MAIN, set()
    for line in lines:
        is_outside = has_main and line.region.rank == Rank.OTHER
        is_menu = line.region.rank in _MENUS or (is_outside and is_only_links(line.text))
        if not (is_menu and line.text in seen):
            yield line
        if is_menu:
            seen.add(line.text)


def _written(line: Line) -> str:
    if line.grid:
        return f"\n{line.text}\n"
    if line.marker.endswith("- ") and line.region.rank in _MENUS:
        return markdown.prose(line.text)
    if line.marker:
        return f"\n{line.marker}{line.text}" if line.marker[0] == "#" else line.marker + line.text
    return markdown.prose(line.text)


def _words_beside_pictures(text: str) -> set[str]:
    return words_in(without_addresses(_PICTURE.sub("", text)))


def _with_pictures(text: str) -> str:
    """Alone, an image's description is the value, as a tick's "Yes" is. Beside words it is `![France]`."""
    beside = _words_beside_pictures(text)

    def shown(found: re.Match[str]) -> str:
        description = found[1].strip()
        if not beside:
            return description
        return (
            "" if _FILE_NAME.search(description) or words_in(description) <= beside else f"![{description}]"
        )

    return _PICTURE.sub(shown, text)


def _shifted(found: re.Match[str]) -> str:
    """10<sup>6</sup> is `10^6` and 101<sub>2</sub> is `101_2`. `1st`, `CO2` and `120[3]` need no mark."""
    inner = found[2] or ""
    text = inner.strip()
    before = found.string[found.start() - 1 : found.start()]
    after = found.string[found.end() : found.end() + 2]
    if found[1] == LOWERED:
        return f"_{inner}" if before.isdigit() and text[:1].isdigit() else inner + " " * after[:1].isdigit()
    is_ordinal = before.isdigit() and text in ("st", "nd", "rd", "th")
    if is_ordinal or _FOOTNOTE.match(text) or not any(map(str.isalnum, text)):
        return inner
    if after in (f"/{LOWERED}", f"⁄{LOWERED}"):
        return f" {text}"  # The numerator of a fraction, as in 2 1⁄2.
    return (f"^({text})" if " " in text else f"^{text}") + " " * (after[:1].isalnum() or inner[-1].isspace())
