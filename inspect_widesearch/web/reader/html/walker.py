"""Turns HTML into lines in one pass over the parser's events.

No tree is built, so tags that are never closed lose no text. An element that has work to do at its end is a
generator, which runs up to its `yield` at the start tag and finishes at the end tag.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import NamedTuple

from lxml import etree

from inspect_widesearch._util.text import remove_lone_surrogates
from inspect_widesearch.web.reader.html import gaps, tags
from inspect_widesearch.web.reader.html.lines import MARKS, PICTURE, PICTURE_END, Lines, Region
from inspect_widesearch.web.reader.html.pager import Pager, script_of
from inspect_widesearch.web.reader.html.styles import (
    Attributes,
    Styles,
    is_main,
    is_named_as_panel,
    keeps_its_place,
    may_be_menu,
    shown_like,
)
from inspect_widesearch.web.reader.html.tables import CopyBudget, HtmlCell, HtmlTable
from inspect_widesearch.web.reader.links import Links

Element = Iterator[None]

IN_COMMENT = (
    "(The next table stands in a comment of the page's source. A script may show it, or it may be old.)"
)

_NUMBER = re.compile(r"\s*\+?(-?[0-9]{1,9})")
_REFRESH = re.compile(r"""[\d.\s]*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.I)
_PIECE = re.compile(rb".{1,16000}[^<]*", re.S)
_WITHOUT_MARKS = str.maketrans("", "", MARKS)
_ROWS = {"tr", *tags.ROW_GROUPS}
_MAX_DEPTH = 5000
_MAX_NESTING = 20
_SOME_TEXT = 500
"""Characters from which on a block is content, and no mere label or notice."""


class Walked(NamedTuple):
    title: str
    lines: Lines
    scripts: list[tuple[str, str, str]]
    """Each one's id, type and text."""
    pager: Pager


def walk(html: str, links: Links) -> Walked:
    walker = _Walker(links, len(html))
    walker.parse(remove_lone_surrogates(html).encode().translate(None, MARKS.encode()))
    walker.finish()
    return Walked(walker.title, walker.lines, walker.scripts, walker.pager)


@dataclass
class _List:
    number: int | None
    step: int = 1
    starts: list[int] = field(default_factory=list)
    """Where each item's first line will be."""


class _Walker:
    def __init__(self, links: Links, size: int) -> None:
        self.links, self.lines, self.styles = links, Lines(), Styles()
        self.budget = CopyBudget(1_000_000 + 4 * size)
        self.data = self.lines.words.append
        self.title = ""
        self.unshown = False
        self.path: list[str] = []
        """The tags of all open elements."""
        self.open: list[tuple[int, Element]] = []
        self.lists: list[_List] = []
        self.tables: list[tuple[int, HtmlTable]] = []
        """Each open table, with its place in `open`."""
        self.scripts: list[tuple[str, str, str]] = []
        self.pager = Pager()
        self.flexboxes: set[int] = set()
        """The depths of the open elements whose children are boxes."""
        self.just_ended = ""
        """The last tag that ended, if none has started since."""
        self.content_starts = self.landmarks = self.tables_seen = self.open_items = 0

    def parse(self, html: bytes) -> None:
        target = SimpleNamespace(
            start=self.start, end=self.end, data=self.data, comment=self.comment, close=str
        )
        parser, outer = etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True), len(self.path)
        for piece in _PIECE.finditer(html or b" "):
            parser.feed(piece[0])
            # The parser looks through all open elements for each stray end tag, so their number is limited.
            if len(self.path) - outer > _MAX_DEPTH:
                parser.feed(
                    "".join(f"</{tag}>" for tag in reversed(self.path[outer + _MAX_DEPTH // 10 :])).encode()
                )
        parser.close()

    def start(self, tag: str, attributes: Attributes) -> None:
        self.path.append(tag)
        if self.unshown:
            return
        hidden = False
        if attributes:
            tag = shown_like(tag, attributes)
            hidden = self.styles.hides(attributes) and not self._is_panel(tag, attributes)
            self.styles.note_control(attributes)
            if gaps.is_flex(attributes):
                self.flexboxes.add(len(self.path))
        if tag in tags.BLOCKS:
            self._start_block(tag, attributes, hidden)
        elif hidden and tag not in ("html", "body"):
            self._begin(self._unshown(tag, attributes))
        else:
            self._start_inline(tag, attributes)
        self.just_ended = ""

    def end(self, tag: str) -> None:
        while self.open and self.open[-1][0] == len(self.path):
            next(self.open.pop()[1], None)
        self.flexboxes.discard(len(self.path))
        self.just_ended = tag
        del self.path[-1:]
        if tag in _ROWS and self.tables and not self.unshown and not self.tables[-1][1].in_cell:
            self.tables[-1][1].end_row()
            if tag != "tr":
                self.tables[-1][1].start_group(is_head=False, hidden=False)

    def comment(self, text: str) -> None:
        """The Sports Reference sites send most of their tables in comments, for a script to unwrap."""
        start, end = text.find("<table"), text.rfind("</table>")
        # "[if" starts a copy for Outlook or Internet Explorer. Inside a table, a second would end the first.
        if (
            0 <= start < end
            and text.count("<tr") > 1
            and not (self.unshown or self.tables or text.startswith("[if"))
        ):
            self.lines.end_line()
            self.data(IN_COMMENT)
            self.parse(text[start:end].replace("<!--", "").encode())

    def finish(self) -> None:
        self._end_down_to(0)
        self.lines.end_line()

    def _is_panel(self, tag: str, attributes: Attributes) -> bool:
        """Of a hidden element: whether a click shows it. In a table's cell it is more likely a sort key."""
        if self.styles.opens_on_click(attributes):
            return True
        in_cell = self.tables and self.tables[-1][1].in_cell
        is_block = tag in tags.BLOCKS and tag not in tags.TABLE_PARTS
        return is_block and not in_cell and (self.just_ended in tags.TITLES or is_named_as_panel(attributes))

    def _begin(self, element: Element) -> None:
        next(element)
        self.open.append((len(self.path), element))

    def _end_down_to(self, count: int) -> None:
        while len(self.open) > count:
            next(self.open.pop()[1], None)

    def _start_inline(self, tag: str, attributes: Attributes) -> None:
        if (kind := gaps.kind_of(tag, attributes, len(self.path) - 1 in self.flexboxes)) is not None:
            self._begin(self._wrapped(gaps.OPENS + kind, kind + gaps.CLOSES))
        if tag in ("a", "area"):
            if address := self.links.address(attributes.get("href", "")):
                label = attributes.get("aria-label") or attributes.get("title") or attributes.get("alt", "")
                self._begin(self._link(address, label))
            elif (script := script_of(attributes)) is not None:
                self._begin(self._scripted_link(script))
        elif tag == "br":
            self.data(" ") if self.lines.in_link or "#" in self.lines.marker else self.lines.end_line()
        elif tag in ("img", "svg"):
            if description := attributes.get("alt") or attributes.get("aria-label"):
                self.data(f" {PICTURE}{description}{PICTURE_END} ")
        elif tag == "title" and "svg" in self.path[-4:]:
            return self._begin(self._wrapped(f" {PICTURE}", f"{PICTURE_END} "))
        elif tag in tags.WRAPPED:
            self._begin(self._wrapped(*tags.WRAPPED[tag]))
        elif tag == "base":
            self.links.rebase(attributes.get("href", ""))
        elif tag == "meta" and attributes.get("http-equiv", "").lower() == "refresh":
            if found := _REFRESH.match(attributes.get("content", "")):
                self._point_to("This page redirects to another", found[1])
        elif tag in tags.EMBEDS:
            self._point_to(
                "Embedded page", attributes.get(tags.EMBEDS[tag]) or attributes.get("data-src", "")
            )
        is_shadow_root = "shadowrootmode" in attributes or "shadowroot" in attributes
        if tag in tags.UNSHOWN and not is_shadow_root:
            self._begin(self._unshown(tag, attributes))
        return None

    def _start_block(self, tag: str, attributes: Attributes, hidden: bool) -> None:
        self.lines.end_line()
        if tag in tags.TABLE_PARTS and self.tables:
            return self._start_table_part(tag, attributes, hidden)
        if (
            tag == "table"
            and self.tables
            and (not self.tables[-1][1].in_cell or len(self.tables) > _MAX_NESTING)
        ):
            self._end_down_to(self.tables[-1][0])  # The last table was never closed.
        if hidden:
            self._begin(self._folded())
        if tag in tags.CONTAINERS and (attributes or tag not in ("div", "ul", "ol")):
            self._start_region(tag, attributes)
        if tag == "table":
            self._begin(self._table())
        elif tag in ("ul", "ol"):
            self._begin(self._list(tag, attributes))
        elif tag in ("li", "article"):
            self._begin(self._item(self._item_marker(attributes) if tag == "li" else ""))
        elif tag == "pre":
            self._begin(self._verbatim())
        else:
            self.landmarks += tag == "h1"
            self._begin(self._block(tags.HEADINGS.get(tag, "")))
        return None

    def _block(self, marker: str) -> Element:
        self.lines.marker = marker or self.lines.marker
        yield
        self.lines.end_line()
        if marker:
            self.lines.marker = ""

    def _item(self, marker: str) -> Element:
        self.open_items += 1
        yield from self._block(marker)
        self.open_items -= 1

    def _verbatim(self) -> Element:
        was, self.lines.verbatim = self.lines.verbatim, True
        yield
        self.lines.end_line()
        self.lines.verbatim = was

    def _link(self, address: str, label: str) -> Element:
        self.lines.start_link(address, label)
        yield
        self.lines.end_link()

    def _scripted_link(self, script: str) -> Element:
        start = len(self.lines.words)
        yield
        label = "".join(self.lines.words[start : start + 20]).translate(_WITHOUT_MARKS)
        self.pager.add(label.strip(), script)

    def _point_to(self, label: str, href: str) -> None:
        if address := self.links.address(href):
            self.data(f" [{label}]({address}) ")

    def _wrapped(self, before: str, after: str) -> Element:
        self.data(before)
        yield
        self.data(after)

    def _unshown(self, tag: str, attributes: Attributes) -> Element:
        start, self.unshown = len(self.lines.words), True
        yield
        if tag == "style":
            self.styles.read_sheet("".join(self.lines.words[start:]))
        elif tag == "script":
            text = "".join(self.lines.words[start:])
            self.scripts.append((attributes.get("id", ""), attributes.get("type", "").lower(), text))
        elif tag == "title":
            self.title = self.title or " ".join("".join(self.lines.words[start:]).split())
        del self.lines.words[start:]
        self.unshown = False

    def _folded(self) -> Element:
        """A hidden block is dropped, unless it is what a click would show: a tab, a menu or a long text."""
        lines = self.lines
        start, characters, links, tables = len(lines.done), lines.characters, lines.links, self.tables_seen
        yield
        if (
            lines.characters - characters < _SOME_TEXT
            and lines.links - links < 2
            and self.tables_seen == tables
        ):
            lines.take_from(start)

    def _start_region(self, tag: str, attributes: Attributes) -> None:
        if is_main(tag, attributes):
            self.landmarks += 1
            self.content_starts = self.lines.characters
            self._begin(self._region(Region(self.lines.region, is_main=True)))
        elif self.open_items:
            pass  # The header or the links of one item in a listing stay with that item.
        elif tag == "nav" or (self._before_content() and may_be_menu(tag, attributes)):
            self._begin(self._menu(declared=tag == "nav"))

    def _before_content(self) -> bool:
        return self.lines.characters - self.content_starts < _SOME_TEXT

    def _region(self, region: Region) -> Element:
        outer, start = self.lines.region, self.lines.characters
        self.lines.enter(region)
        yield
        self.lines.end_line()
        self.lines.region = outer
        if region.is_navigation:
            self.lines.characters = start

    def _menu(self, declared: bool) -> Element:
        """A <nav> is moved if it is early or long. A block only named like a menu must be mostly links."""
        lines, region, early = self.lines, Region(self.lines.region), self._before_content()
        start, linked, addresses = lines.characters, lines.linked_characters, lines.address_characters
        links, landmarks, inner = lines.links, self.landmarks + self.tables_seen, self._region(region)
        yield next(inner)
        lines.end_line()
        if declared:
            region.is_navigation = early or lines.characters - start >= _SOME_TEXT
        else:
            words = lines.characters - start - (lines.address_characters - addresses)
            is_links = lines.links - links > 2 and 2 * (lines.linked_characters - linked) > words
            region.is_navigation = is_links and self.landmarks + self.tables_seen == landmarks
        next(inner, None)

    def _list(self, tag: str, attributes: Attributes) -> Element:
        counts_down = tag == "ol" and "reversed" in attributes
        items = _List(_number(attributes, "start", 1) if tag == "ol" else None, -1 if counts_down else 1)
        self.lists.append(items)
        yield
        self.lines.end_line()
        self.lists.pop()
        if counts_down and "start" not in attributes:
            for number, start in enumerate(reversed(items.starts), 1):
                for line in self.lines.done[start : start + 1]:
                    line.marker = re.sub(r"-?\d+", str(number), line.marker)

    def _item_marker(self, attributes: Attributes) -> str:
        indent = "  " * min(len(self.lists) - 1, 8)
        if not self.lists or (items := self.lists[-1]).number is None:
            return f"{indent}- "
        number = _number(attributes, "value", items.number)
        items.number = number + items.step
        items.starts.append(len(self.lines.done))
        return f"{indent}{number}. "

    def _table(self) -> Element:
        table, self.lines.marker = HtmlTable(self.lines.region, self.budget), ""
        self.tables.append((len(self.open), table))
        yield
        self.lines.end_line()
        self.tables.pop()
        self.tables_seen += len(table.rows) > 1
        self.lines.done += table.lines()

    def _start_table_part(self, tag: str, attributes: Attributes, hidden: bool) -> None:
        place, table = self.tables[-1]
        # As in a browser, <td><b>1<td>2 is two cells.
        self._end_down_to(place + 1)
        if tag in tags.ROW_GROUPS:
            table.start_group(tag == "thead", hidden)
        elif tag == "tr":
            table.start_row(hidden)
        else:
            self._begin(self._cell(table, tag, attributes, hidden))

    def _cell(self, table: HtmlTable, tag: str, attributes: Attributes, hidden: bool) -> Element:
        start, table.in_cell = len(self.lines.done), True
        yield
        lines, table.in_cell = self.lines.take_from(start), False
        if hidden and not keeps_its_place(attributes):
            return
        if tag == "caption":
            table.caption = " ".join(line.text.replace("\n", " ") for line in lines)
            return
        across, down = max(_number(attributes, "colspan", 1), 1), _number(attributes, "rowspan", 1)
        table.add(HtmlCell([] if hidden else lines, tag == "th", across, down if down >= 0 else 1))


def _number(attributes: Attributes, name: str, default: int) -> int:
    """As a browser reads it: "2;" is 2, and "²" is nothing."""
    found = name in attributes and _NUMBER.match(attributes[name])
    return int(found[1]) if found else default
