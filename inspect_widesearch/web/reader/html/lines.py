"""Gathers a page's words into lines, and puts the lines of its main content first."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from inspect_widesearch.web.reader import markdown
from inspect_widesearch.web.reader.html.gaps import CLOSES, EDGES, OPENS, spaced
from inspect_widesearch.web.reader.links import (
    LINK_URL,
    is_only_links,
    without_links,
    without_urls,
    words_in,
)
from inspect_widesearch.web.reader.superscripts import needs_mark, subscript, superscript

# While a line is collected, these control characters mark where a superscript or a subscript begins, where
# either ends, and where an image's description begins and ends.
RAISED = "\x01"
LOWERED = "\x02"
LEVEL = "\x03"
PICTURE = "\x04"
PICTURE_END = "\x05"
MARKS = RAISED + LOWERED + LEVEL + PICTURE + PICTURE_END + EDGES

REST = "# Navigation and the rest of the page"

_SHIFTED = re.compile(f"([{RAISED}{LOWERED}])([^{RAISED}{LOWERED}{LEVEL}]*){LEVEL}?|{LEVEL}")
_PICTURE = re.compile(f"{PICTURE}([^{PICTURE}{PICTURE_END}]*){PICTURE_END}?")
# A model would copy a soft hyphen or a space of no width into its answer.
_INVISIBLE = re.compile("[\x00-\x08\u00ad\u200b\u2060\ufeff]")
_FILE_NAME = re.compile(r"\.(?:svg|png|gif|jpe?g|webp)$", re.I)


class Rank(IntEnum):
    """A page's lines are written in the order of their regions' ranks."""

    MAIN = 0
    NAVIGATION_IN_MAIN = 1
    OTHER = 2
    NAVIGATION = 3


_MENUS = (Rank.NAVIGATION_IN_MAIN, Rank.NAVIGATION)
_AS_NAVIGATION = {Rank.MAIN: Rank.NAVIGATION_IN_MAIN, Rank.OTHER: Rank.NAVIGATION}


@dataclass(slots=True)
class Region:
    """A region is a stretch of the page. Whether it is navigation may be known only when it ends."""

    parent: "Region | None" = None
    is_main: bool = False
    is_navigation: bool = False
    rank: Rank = Rank.OTHER


@dataclass(slots=True)
class Line:
    text: str
    region: Region
    marker: str = ""
    """The marker is what stands before a heading or a list's item, such as `## ` or `3. `."""
    grid: list[list[str]] | None = None
    """If the text is a whole table, the grid holds its cells."""
    is_picture: bool = False
    """This is true if the line's only words are an image's description."""


class UnfinishedLine(NamedTuple):
    words: list[str]
    marker: str
    link: tuple[int, str, str] | None


class Lines:
    """This class collects the current line in `words`, and the finished lines in `done`."""

    def __init__(self) -> None:
        self.done: list[Line] = []
        self.words: list[str] = []
        self.marker = ""
        self.verbatim = False
        self.region = Region()
        self.regions = [self.region]
        self.characters = self.linked_characters = self.url_characters = self.links = 0
        self._link: tuple[int, str, str] | None = None
        """The open link is given as its start in `words`, its URL and its label."""

    @property
    def in_link(self) -> bool:
        return self._link is not None

    @property
    def prose_characters(self) -> int:
        """Return how many characters the page has outside its navigation and its links."""
        content = (line for line in self.done if not line.region.is_navigation)
        return sum(len(without_links(line.text)) for line in content)

    def start_link(self, url: str, label: str) -> None:
        """Open a link. The label is used if the link turns out to have no words, as with an icon."""
        self.end_link()
        description = PICTURE + label + PICTURE_END if label else ""
        self._link = (len(self.words), url, description)

    def end_link(self, *, if_it_has_words: bool = False) -> None:
        if self._link is None:
            return
        start, url, label = self._link
        inner = spaced("".join(self.words[start:]))
        text = inner.strip()
        if if_it_has_words and not text:
            self._link = 0, url, label
            return
        before = " " if inner[:1].isspace() else ""
        after = " " if inner[-1:].isspace() else ""
        self.words[start:] = [f"{before}[{text or label}]({url}){after}"]
        self.links += 1
        self.linked_characters += len(text or label)
        self.url_characters += len(url) + 4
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
        lines = map(str.rstrip, text.splitlines()) if self.verbatim else [" ".join(text.split())]
        for line in lines:
            if line:
                self.done.append(Line(line, self.region, self.marker, is_picture=is_picture))
                self.characters += len(line)
                self.marker = ""

    def take_from(self, start: int) -> list[Line]:
        """Remove and return the finished lines from the index `start` on."""
        self.end_line()
        taken = self.done[start:]
        del self.done[start:]
        return taken

    def set_aside(self) -> UnfinishedLine:
        """Remove and return the current line, so that others can be read before `resume` continues it."""
        unfinished = UnfinishedLine(self.words.copy(), self.marker, self._link)
        self.words.clear()
        self.marker = ""
        self._link = None
        return unfinished

    def resume(self, unfinished: UnfinishedLine) -> None:
        self.words[:] = unfinished.words
        self.marker = unfinished.marker
        self._link = unfinished.link

    def enter(self, region: Region) -> None:
        self.end_line()
        self.region = region
        self.regions.append(region)

    def text(self, title: str) -> str:
        """Return the whole page as Markdown, with the main content first and the rest under a heading."""
        self.end_line()
        for region in self.regions:
            if region.is_main:
                region.rank = Rank.MAIN
            elif region.parent:
                region.rank = region.parent.rank
            if region.is_navigation:
                region.rank = _AS_NAVIGATION.get(region.rank, region.rank)
        lines = sorted(_without_echoes(self.done), key=lambda line: line.region.rank)
        lines = list(_without_repeated_menus(lines))
        written = [f"Title: {title}"] if title and not (lines and lines[0].text == title) else []
        for number, (_, ranked) in enumerate(groupby(lines, lambda line: line.region.rank)):
            if number == 1:
                written.append(f"\n{REST}")
            written += map(_written, ranked)
        return re.sub(r"\n\n\n+", "\n\n", _INVISIBLE.sub("", "\n".join(written))).strip("\n")


def _without_echoes(lines: list[Line]) -> Iterator[Line]:
    """Yield the lines without each image whose description and links only repeat a line nearby.

    In a listing, an item's picture is often described by the item's title, and links to where the title does.
    """
    for number, line in enumerate(lines):
        if line.is_picture and not line.marker:
            words = words_in(without_urls(line.text))
            urls = set(LINK_URL.findall(line.text))
            if any(
                words == words_in(without_urls(near.text)) and urls <= set(LINK_URL.findall(near.text))
                for near in lines[max(number - 1, 0) : number + 3]
                if not (near.is_picture or near.grid)
            ):
                continue
        yield line


def _without_repeated_menus(lines: list[Line]) -> Iterator[Line]:
    """Yield the lines, giving each line of a menu only once.

    Many pages have their menu for phones, again for wide screens, and again at the foot.
    """
    has_main = bool(lines) and lines[0].region.rank == Rank.MAIN
    seen = set()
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
    return words_in(without_urls(_PICTURE.sub("", text)))


def _with_pictures(text: str) -> str:
    """Return the line with its images' descriptions written out.

    A description that stands alone is the value, as a tick's "Yes" is. Beside words it becomes `![France]`,
    or is dropped if it is a file's name or only repeats those words.
    """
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
    """Return the plain text for a superscript or a subscript that control characters mark in a line."""
    text = found[2] or ""
    before = found.string[found.start() - 1 : found.start()]
    after = found.string[found.end() : found.end() + 2]
    if found[1] == LOWERED:
        return subscript(text, before, after[:1])
    if after in (f"/{LOWERED}", f"⁄{LOWERED}") and needs_mark(text, before):
        return f" {text.strip()}"  # This is the numerator of a fraction, as in 2 1⁄2.
    return superscript(text, before, after[:1])
